"""CoNLL: a token a line, with its IOB tag last, and a blank line after each document.

Tags are those of Eger et al. (2017): `B-Premise:-1:Support` supports the unit before it. In a
file named `.abs`, the number is that of the target's first token.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from kgreason.argument import ArgumentGraph
from kgreason.errors import InputError
from kgreason.formats import links
from kgreason.formats.annotation import anchored, unit_at
from kgreason.formats.file import Found, InputFile, attempt
from kgreason.formats.losses import Losses

_TAG = re.compile(r"O|([BIES])-([^\s:]+)((?::-?\d{1,9}:[\w-]+)*)(?::(For|Against))?", re.IGNORECASE)
_TOKEN = re.compile(r"\w+(?:['\u2019-]\w+)*|\S")
_NEW_DOCUMENT = re.compile(r"-DOCSTART-|# ?newdoc\b(?: id ?= ?(.*))?")
# White space between tokens, as Universal Dependencies writes it.
_SPACES = {" ": r"\s", "\n": r"\n", "\r": r"\r", "\t": r"\t"}
_SPACING = re.compile(r"Spaces?(Before|After)=(?:No|((?:\\[snrt]|\\u[0-9a-f]{4})+))")


class _Token(NamedTuple):
    line: int
    cells: list[str]


def recognises(file: InputFile) -> bool:
    rows = list(islice(filter(None, (_cells(line) for _, line in file.lines())), 40))
    tagged = [row for row in rows if len(row) > 1 and _tag(row[-1]) and " " not in "".join(row)]
    return len(tagged) > max(2, 0.9 * len(rows))


def read(file: InputFile) -> Iterator[Found]:
    blocks = list(_blocks(file))
    if not blocks:
        raise InputError("the file has no tokens: write one on each line, with its tag")
    for name, tokens in blocks:
        place = f"{file.name}, line {tokens[0].line}"
        yield place, attempt(_document, file, name, tokens, len(blocks) == 1)


def write(graphs: Sequence[ArgumentGraph], losses: Losses) -> str:
    return "".join(f"{line}\n" for graph in graphs for line in (*_lines(graph, losses), ""))


def _cells(line: str) -> list[str]:
    cells = (
        [cell.strip() for cell in line.strip().split("\t")]
        if "\t" in line.strip()
        else line.split()
    )
    is_comment = line.startswith("#") and not _tag(cells[-1])
    return [] if is_comment else cells


def _tag(cell: str) -> re.Match[str] | None:
    return _TAG.fullmatch(re.sub(r"^(?![BIES]-)([^\s:]+)-([BIES])$", r"\2-\1", cell))  # or Claim-B


def _blocks(file: InputFile) -> Iterator[tuple[str | None, list[_Token]]]:
    """Where the file marks its documents, a blank line ends only a sentence."""
    marked = any(_NEW_DOCUMENT.match(line) for _, line in file.lines())
    name = None
    tokens: list[_Token] = []
    for number, line in file.lines():
        mark = _NEW_DOCUMENT.match(line)
        if mark or not (marked or line.strip()):
            if tokens:
                yield name, tokens
            name, tokens = mark[1] if mark else None, []
        elif cells := _cells(line):
            tokens.append(_Token(number, cells))
    if tokens:
        yield name, tokens


def _document(
    file: InputFile, name: str | None, tokens: list[_Token], alone: bool
) -> ArgumentGraph:
    numbered = all(len(token.cells) > 2 and token.cells[0].isdecimal() for token in tokens)
    pieces, offset, previous = [], 0, None
    spans: list[list[int]] = []
    openers: list[tuple[_Token, re.Match[str]]] = []
    for token in tokens:
        if len(token.cells) < 2 or not (tag := _tag(token.cells[-1])):
            raise InputError(
                f"line {token.line} does not end in a tag: add one, such as O or B-Claim"
            )
        spacing = {side: _spaces(code) for side, code in _SPACING.findall(token.cells[-2])}
        before, word = spacing.get("Before", ""), token.cells[numbered]
        after = spacing.get("After", "" if token is tokens[-1] else " ")
        start, end = offset + len(before), offset + len(before + word)
        pieces.append(before + word + after)
        offset = end + len(after)
        position = (tag[1] or "O").upper()
        if position in "IE" and previous == tag[2].lower():
            spans[-1][1] = end
        elif position != "O":
            spans.append([start, end])
            openers.append((token, tag))
        previous = tag[2].lower() if position in "BI" else None
    text = "".join(pieces)
    graph = file.document(text, annotated=True) if alone and not name else file.row(text, name)
    graph.versions = {} if spans else {"structure": "file"}  # all O says that there is no unit
    graph.units = [
        links.set_type(unit_at(text, f"u{number}", [span]), tag[2])
        for number, (span, (_, tag)) in enumerate(zip(spans, openers, strict=True), 1)
    ]
    return links.connect(graph, _links(openers, absolute=file.suffix == ".abs"))


def _links(openers: list[tuple[_Token, re.Match[str]]], *, absolute: bool) -> Iterator[links.Link]:
    starting_at = {token.cells[0]: number for number, (token, _) in enumerate(openers, 1)}
    for number, (token, tag) in enumerate(openers, 1):
        for head, name in re.findall(r":(-?\d+):([\w-]+)", tag[3]):
            target = starting_at.get(head, 0) if absolute else number + int(head)
            if not 0 < target <= len(openers):
                raise InputError(
                    f"the tag in line {token.line} points at no unit: mend it, or name the file "
                    ".abs if and only if its links give token numbers"
                )
            if not links.meaning(name):
                raise InputError(f"line {token.line} has the link {name}: use Support or Attack")
            yield links.Link(f"u{number}", name, f"u{target}")
        if tag[4]:
            yield links.Link(f"u{number}", tag[4], None)


def _lines(graph: ArgumentGraph, losses: Losses) -> Iterator[str]:
    graph = anchored(graph, losses, overlaps=False, fragments=False)
    numbers = {unit.id: number for number, unit in enumerate(graph.units)}
    tags = {unit.id: links.type_name(unit) for unit in graph.units}
    for source, name, target in sorted(links.flatten(graph, losses), key=lambda k: not k.target):
        name = name[:-1].title() if name.removesuffix("s") == links.meaning(name) else name
        tags[source] += f":{numbers[target] - numbers[source]}:{name}" if target else f":{name}"
    cuts = sorted({0, len(graph.text), *(cut for unit in graph.units for cut in unit.spans[0])})
    tag_at = {unit.start: tags[unit.id] for unit in graph.units}
    tokens = [
        (match, f"{'I' if number else 'B'}-{tag_at[start]}" if start in tag_at else "O")
        for start, end in pairwise(cuts)
        for number, match in enumerate(_TOKEN.finditer(graph.text, start, end))
    ]
    for number, (match, tag) in enumerate(tokens, 1):
        last = number == len(tokens)
        before = graph.text[: match.start()] if number == 1 else ""
        after = graph.text[match.end() : None if last else tokens[number][0].start()]
        spacing = [f"SpacesBefore={_code(before)}"] if before else []
        if after != ("" if last else " "):
            spacing.append(f"SpacesAfter={_code(after)}" if after else "SpaceAfter=No")
        yield f"{number}\t{match[0]}\t_\t{'|'.join(spacing) or '_'}\t{tag}"


def _code(spaces: str) -> str:
    return "".join(_SPACES.get(space, f"\\u{ord(space):04x}") for space in spaces)


def _spaces(code: str) -> str:
    return code.replace(r"\s", " ").encode().decode("unicode_escape")
