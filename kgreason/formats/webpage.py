"""HTML: the text that a browser would show, with a blank line between blocks."""

import re
import warnings
from collections.abc import Iterator

from kgreason.errors import InputError
from kgreason.formats.file import Found, InputFile, damaged_if_it_fails

_UNSEEN = "title, script, style, template, noscript, nav, svg, select, iframe, [hidden]"
_STYLED_AWAY = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_OPTIONAL_ENDS = ("p", "li", "dt", "dd", "td", "th")
_BLOCKS = frozenset(
    "address article aside blockquote caption dd details div dl dt figcaption figure footer form "
    "h1 h2 h3 h4 h5 h6 header hr li main ol p pre section summary table td th tr ul".split()
)


def recognises(file: InputFile) -> bool:
    return bool(re.match(r"\s*(<\?xml[^>]*>\s*)?<(!doctype )?html", file.text, re.IGNORECASE))


def read(file: InputFile) -> Iterator[Found]:
    with damaged_if_it_fails("HTML"):
        text = visible_text(file.text)
    if not text:
        raise InputError("the page shows no text without its scripts: copy the text into a file")
    yield file.name, file.document(text)


def visible_text(markup: str, unseen: str = _UNSEEN) -> str:
    from bs4 import BeautifulSoup
    from bs4.element import NavigableString, PageElement, Tag

    with warnings.catch_warnings(action="ignore"):  # of markup that looks like XML or an address
        page = BeautifulSoup(markup, "html.parser")
    for tag in (*page.select(unseen), *page.find_all(style=_STYLED_AWAY)):
        # The parser nests what follows a <p> that is left open, and that part is not hidden.
        if tag.name not in _OPTIONAL_ENDS or not tag.find(list(_BLOCKS)):
            tag.extract()
    pieces: list[str] = []
    pending: list[tuple[PageElement | None, bool]] = [(page, False)]  # None ends a block
    while pending:
        node, preformatted = pending.pop()
        if node is None:
            pieces.append("\n\n")
        elif type(node) is NavigableString:  # not a comment or a declaration
            pieces.append(node if preformatted else re.sub(r"[ \t\r\n\f]+", " ", node))
        elif isinstance(node, Tag):
            if node.name == "br":
                pieces.append("\n")
            edge = [None] if node.name in _BLOCKS else []
            inside = preformatted or node.name == "pre"
            pending += [(child, inside) for child in (*edge, *reversed(node.contents), *edge)]
    lines = (re.sub(" +", " ", line).strip() for line in "".join(pieces).splitlines())
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
