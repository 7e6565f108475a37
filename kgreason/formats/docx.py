"""Word: the body with tracked changes accepted, then the footnotes."""

from collections.abc import Iterator

from kgreason.errors import InputError
from kgreason.formats.file import Found, InputFile, damaged_if_it_fails
from kgreason.formats.office import checked_archive
from kgreason.formats.webpage import visible_text

MAX_XML_BYTES = 40_000_000  # the library holds all of it as a tree
_NOTE_MARKS = 'a[href^="#footnote-"], a[href^="#endnote-"]'


def read(file: InputFile) -> Iterator[Found]:
    import mammoth

    with damaged_if_it_fails("a Word document"):
        page = mammoth.convert_to_html(
            checked_archive(file, MAX_XML_BYTES),
            convert_image=lambda _: [],
            include_embedded_style_map=False,
        )
    if not (text := visible_text(page.value, _NOTE_MARKS)):
        raise InputError("the document has no text: if it holds a scan, run OCR on that first")
    yield file.name, file.document(text)
