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
_PLAIN = str.maketrans(
    {chr(c): unicodedata.normalize("NFKC", chr(c)) for c in range(0xFB00, 0xFB07)}
    | {chr(c): " " for c in range(0x20)}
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
    running = {text for text, count in heads.items() if count > 1 or _PAGE_NUMBER.fullmatch(text)}
    lines = [x for page in pages for x in page if not (x.in_margin and x.pattern in running)]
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
    layer = page.get_textpage()
    _, foot, _, top = page.get_bbox()
    last = layer.count_chars() - 1
    for match in re.finditer(f"\\S[^\r\n{_BROKEN_WORD}]*[{_BROKEN_WORD}]?", layer.get_text_range()):
        bottom = layer.get_charbox(min(match.start(), last), loose=True)[1]
        text = re.sub(f"[{_BROKEN_WORD}]", "\u00ad", match[0]).translate(_PLAIN).strip()
        yield _Line(text, bottom, not MARGIN < (bottom - foot) / (top - foot) < 1 - MARGIN)
    page.close()


def _mend_words(text: str) -> str:
    """A word broken at a line's end keeps its hyphen only if it has one elsewhere too."""
    compounds = set(re.findall(r"\b\w+-\w+", text.lower()))

    def mend(match: re.Match[str]) -> str:
        compound = f"{match[1]}-{match[2]}"
        word = compound if compound.lower() in compounds else match[1] + match[2]
        return word + match[3] + ("\n" if match[4] else "")

    return re.sub(r"\b(\w+)\u00ad\n+(\w+)(\S*)( ?)", mend, text)
