"""PDF: the text layer, in paragraphs, less page numbers and running heads."""

import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from statistics import median_low
from typing import Any, NamedTuple

from kgreason.errors import InputError
from kgreason.formats.file import Found, InputFile, damaged_if_it_fails

MAX_PAGES = 2000
MARGIN = 0.08  # of the page's height
PARAGRAPH_GAP = 1.25  # times the usual distance between lines

_PAGE_NUMBER = re.compile(r"\W*(page )?#( ?(of|/) ?#)?\W*", re.IGNORECASE)
# PDFium joins two lines with one of these where the first ends in a hyphen.
_BROKEN_WORD = "\x02\ufffe"
_BREAK = re.compile(r"\b(\w+)\u00ad\n+(\w+)([^\s\u00ad]*)( ?)")
_PLAIN = str.maketrans(
    {chr(c): unicodedata.normalize("NFKC", chr(c)) for c in range(0xFB00, 0xFB07)}
    | {chr(c): " " for c in range(0x20)}
    | dict.fromkeys(_BROKEN_WORD, "\u00ad")
)
_PDFIUM = threading.Lock()  # it is not thread-safe


class _Line(NamedTuple):
    text: str
    bottom: float
    in_margin: bool

    @property
    def pattern(self) -> str:
        return re.sub(r"\d+", "#", self.text)


def recognises(file: InputFile) -> bool:
    return file.data.startswith(b"%PDF-")


def read(file: InputFile) -> Iterator[Found]:
    with _PDFIUM, damaged_if_it_fails("a PDF"):
        pages = _pages(file.data)
    heads = Counter(text for page in pages for text in {x.pattern for x in page if x.in_margin})
    lines = [line for page in pages for line in page if not _is_furniture(line, page, heads)]
    if not lines:
        raise InputError("the PDF has no text, as is usual for a scan: run OCR on it first")
    if blank := [number for number, page in enumerate(pages, 1) if not page]:
        file.note(f"{len(blank)} pages have no text, such as page {blank[0]}; scans need OCR")
    drops = [above.bottom - below.bottom for above, below in pairwise(lines)]
    usual = median_low([drop for drop in drops if drop > 1] or [0])
    text = "".join(
        line.text + ("\n\n" if drop > PARAGRAPH_GAP * usual else "\n")
        for line, drop in zip(lines, [*drops, 0], strict=True)
    )
    yield file.name, file.document(_mend_words(text.strip()))


def _pages(data: bytes) -> list[list[_Line]]:
    import pypdfium2

    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise InputError("the PDF has a password: save a copy without one") from error
        raise
    with document:
        if len(document) > MAX_PAGES:
            raise InputError(
                f"the PDF has {len(document):,} pages and the limit is {MAX_PAGES:,}: split it"
            )
        return [list(_lines(page)) for page in document]


def _lines(page: Any) -> Iterator[_Line]:
    from pypdfium2.raw import FPDFText_GetUnicode

    layer = page.get_textpage()
    _, foot, _, top = page.get_bbox()
    # One by one, since the positions in the library's own string drift from those of the boxes.
    characters = "".join(chr(FPDFText_GetUnicode(layer, n)) for n in range(layer.count_chars()))
    for match in re.finditer(f"\\S[^\r\n{_BROKEN_WORD}]*[{_BROKEN_WORD}]?", characters):
        bottom = layer.get_charbox(match.start(), loose=True)[1]
        text = match[0].encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if not (text := text.translate(_PLAIN).strip()):
            continue
        yield _Line(text, bottom, not MARGIN < (bottom - foot) / (top - foot) < 1 - MARGIN)
    page.close()


def _is_furniture(line: _Line, page: list[_Line], heads: Counter[str]) -> bool:
    if _PAGE_NUMBER.fullmatch(line.pattern):
        return line.in_margin or line.bottom == min(other.bottom for other in page)
    return line.in_margin and heads[line.pattern] > 1


def _mend_words(text: str) -> str:
    """Joins words that are broken at a line's end.

    The hyphen is the typesetter's if some such word is whole elsewhere, and this one has no
    hyphen elsewhere. Most programs break a line only at a hyphen of the writer's.
    """
    words = set(re.findall(r"\w+(?:-\w+)?", text.lower()))
    hyphenates = any((a + b).lower() in words for a, b, *_ in _BREAK.findall(text))

    def mend(match: re.Match[str]) -> str:
        head, tail, rest, space = match.groups()
        hyphen = "" if hyphenates and f"{head}-{tail}".lower() not in words else "-"
        return head + hyphen + tail + rest + "\n" * len(space)

    return _BREAK.sub(mend, text).replace("\u00ad", "-")
