import pytest

from kgreason import InputError
from kgreason.formats import read_documents


def read(*paths, **options):
    return [found for _, found in read_documents(map(str, paths), **options)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_is_unchanged_but_for_the_byte_order_mark(tmp_path, encoding):
    text = "The café’s “deal” costs £5.\r\nSkip it.\r\n"
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert read(tmp_path / "a.txt")[0].text == text


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"", "empty"),
        ("a.txt", b"\xef\xbb\xbf \r\n", "empty"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        ("a.txt", b"don\xe2\x80\x99t go to the caf\xe9", "mixes UTF-8"),
        ("a.rtf", b"{\\rtf1 Hello}", "cannot be read"),
        ("a.txt", None, "No such file"),
    ],
)
def test_a_bad_file_gives_its_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    (error,) = read(tmp_path / name)
    assert isinstance(error, InputError)
    assert cause in str(error)


def test_a_folder_is_read_in_order_and_namesakes_stay_apart(tmp_path):
    for name in ("b/note.txt", "a/note.txt", ".git/note.txt", "a/photo.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    first, second = read(tmp_path)
    assert (first.text, second.text) == ("a/note.txt", "b/note.txt")
    assert first.id != second.id


def test_the_id_depends_on_the_file_and_collection_only(tmp_path, monkeypatch):
    (tmp_path / "note.txt").write_text("Old")
    (before,) = read(tmp_path / "note.txt")
    (tmp_path / "note.txt").write_text("New")
    monkeypatch.chdir(tmp_path)
    assert read("./note.txt")[0].id == before.id != read("note.txt", collection="c")[0].id


def test_jsonl_keeps_every_row_and_column(tmp_path):
    (tmp_path / "t.jsonl").write_text(
        '{"id": 7, "text": "A\u2028B", "topic": "T", "age": NaN, "town": "Ayr"}\r\n\r\n'
        '{"id": 7, "text": "A"}\n{"text": "A"}\n{"text": "A"}',
        "utf-8",
    )
    rows = read(tmp_path / "t.jsonl")
    assert len({row.id for row in rows}) == 4
    assert (rows[0].text, rows[0].row_id, rows[0].topic) == ("A\u2028B", "7", "T")
    assert rows[0].metadata == {"age": None, "town": "Ayr"}


def test_a_bad_row_names_its_line_and_stops_nothing(tmp_path):
    (tmp_path / "t.jsonl").write_text('{oops\n[1]\n{"body": "A"}\n{"text": "A"}\n')
    found = list(read_documents([str(tmp_path / "t.jsonl")]))
    assert [isinstance(item, InputError) for _, item in found] == [True, True, True, False]
    assert found[2][0].endswith("t.jsonl, line 3")
    assert "['body']" in str(found[2][1])
