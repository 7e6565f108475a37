"""HTML, Word and PDF files."""

import io
import zipfile

import pytest

from kgreason import InputError
from kgreason.formats import read_bytes, read_documents


def text_of(name, data):
    ((_, found),) = read_bytes(name, data)
    return found if isinstance(found, InputError) else found.text


def archive(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in members.items():
            file.writestr(name, content)
    return data.getvalue()


def docx(body, prolog="", **more):
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    document = f'{prolog}<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>'
    return archive({"word/document.xml": document, **more})


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def pdf(*pages):
    """Each page is a list of (height, text)."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for lines in pages:
        stream = "\n".join(f"BT /F 12 Tf 72 {y} Td ({text}) Tj ET" for y, text in lines)
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
        ]
    body = "".join(f"{n} 0 obj{item}\nendobj\n" for n, item in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def test_html_gives_what_a_browser_shows():
    page = b"""<!DOCTYPE html><head><title>Site</title><style>p {}</style><nav>Home</nav>
        <h1>Close  the road</h1><!-- draft --><P>It is un<b>safe</b> &amp;
        loud.<script>track()</script><p hidden>Old</p><p hidden>
        <ul><li>Dust<br>and fumes<li>1 &lt; 2</ul>"""
    expected = "Close the road\n\nIt is unsafe & loud.\n\nDust\nand fumes\n\n1 < 2"
    assert text_of("a.HTML", page) == text_of("saved page", page) == expected


def test_markdown_is_unchanged_so_that_offsets_point_into_the_file():
    assert text_of("a.md", b"# Roads\n\nClose *it*.\n") == "# Roads\n\nClose *it*.\n"


def test_word_accepts_tracked_changes_and_reads_tables():
    body = (
        f"<w:p>{run('Close the r')}{run('oad ')}<w:ins>{run('now.')}</w:ins>"
        "<w:del><w:r><w:delText>later.</w:delText></w:r></w:del></w:p><w:p/>"
        f"<w:tbl><w:tr><w:tc><w:p>{run('&lt;b&gt; is loud.')}</w:p></w:tc></w:tr></w:tbl>"
    )
    assert text_of("a.docx", docx(body)) == "Close the road now.\n\n<b> is loud."


def test_pdf_keeps_paragraphs_and_drops_running_heads():
    first = [(770, "Parish news"), (700, "Close the road, since it is dan-")]
    first += [(686, "gerous at night."), (658, "Lorries use it"), (644, "as a short"), (30, "1")]
    second = [(770, "Parish news"), (700, "cut, a dangerous one."), (30, "2")]
    assert text_of("a.pdf", pdf(first, second)) == (
        "Close the road, since it is dangerous\nat night.\n\n"
        "Lorries use it\nas a short\ncut, a dangerous one."
    )


def test_pdf_keeps_a_hyphen_that_may_be_the_writers():
    lines = [(700, "It is a well-"), (686, "known risk."), (120, "Page 1 of 1")]
    assert text_of("a.pdf", pdf(lines)) == "It is a well-known\nrisk."


def test_a_pdf_page_with_no_text_is_reported(caplog):
    caplog.set_level("INFO", "kgreason")
    assert text_of("a.pdf", pdf([(700, "Close it.")], [])) == "Close it."
    assert "page 2" in caplog.text


LAUGHS = '<!DOCTYPE d [<!ENTITY a "ha"><!ENTITY b "&a;&a;&a;">]>'


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.pdf", pdf([]), "no text"),
        ("a.pdf", b"%PDF-1.4 and no more", "damaged"),
        ("a.pdf", pdf(*[[]] * 2001), "limit is 2,000"),
        ("a.docx", docx("<w:p/>"), "no text"),
        ("a.docx", docx("<w:p/>")[:60], "damaged"),
        ("a.docx", b"\xd0\xcf\x11\xe0\xa1\xb1", "password"),
        ("a.docx", docx(f"<w:p>{run('&b;')}</w:p>", LAUGHS), "entities"),
        ("a.docx", docx("<w:p/>", **{"big.xml": " " * 41_000_000}), "limit is 40 MB"),
        ("a.xlsx", archive({"xl/workbook.xml": f"{LAUGHS}<d>&b;</d>"}), "entities"),
        ("a.xlsx", docx(""), "not an Excel"),
        ("a.xml", f"{LAUGHS}<arggraph>&b;</arggraph>".encode(), "entities"),
        ("a.html", b"<html><script>draw()</script></html>", "no text"),
        ("a.doc", b"\xd0\xcf\x11\xe0", "use docx"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gives_its_cause(name, data, cause):
    error = text_of(name, data)
    assert isinstance(error, InputError)
    assert cause in str(error)


def test_an_upload_reads_nothing_from_the_disk(tmp_path):
    (tmp_path / "a.txt").write_text("Private")
    error = text_of(str(tmp_path / "a.ann"), b"T1\tClaim 0 7\tPrivate")
    assert "keeps the text in a.txt" in str(error)


def test_a_folder_passes_over_the_lock_file_of_an_open_document(tmp_path):
    (tmp_path / "a.docx").write_bytes(docx(f"<w:p>{run('Close it.')}</w:p>"))
    (tmp_path / "~$a.docx").write_bytes(b"\x05owner")
    assert [found.text for _, found in read_documents([str(tmp_path)])] == ["Close it."]
