"""brat standoff: an `.ann` file, and the `.txt` file of the same name."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from kgreason.argument import ArgumentGraph
from kgreason.errors import InputError
from kgreason.formats import links
from kgreason.formats.annotation import anchored, quote, unit_at
from kgreason.formats.file import Found, InputFile
from kgreason.formats.losses import Losses

_SPAN = re.compile(r"(T\d\S*)\s+(\S+)\s+(\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)(?:\s(.*))?")
_RELATION = re.compile(r"R\S*\s+(\S+)\s+(\w+):(T\S+)\s+\w+:(T\S+)")
_STANCE = re.compile(r"[AM]\S*\s+(?i:stance)\s+(T\S+)\s+((?i:for|against))")
_OTHER = re.compile(r"([REAMN#]\d\S*|[#*])\s.*")
# How many positions a character took in the tool that counted the offsets. Line ends often
# change on the way, and tools in Java or JavaScript count UTF-16.
_WIDTHS: tuple[Callable[[str], int], ...] = (
    lambda c: 1,
    lambda c: c != "\r",
    lambda c: 1 + (c == "\n"),
    lambda c: 1 + (c > "\uffff"),
)


class _Span(NamedTuple):
    id: str
    type: str
    offsets: list[tuple[int, ...]]
    quoted: str


def read(file: InputFile) -> Iterator[Found]:
    yield file.name, document(file)


def document(file: InputFile) -> ArgumentGraph:
    if not (companion := file.companion()):
        name = Path(file.name).stem if file.suffix else "NAME"
        raise InputError(f"brat keeps the text in {name}.txt: read the two files from one folder")
    spans, found, others = [], [], []
    for number, line in file.lines():
        line = line.strip()
        if match := _SPAN.fullmatch(line):
            offsets = [tuple(map(int, pair.split())) for pair in match[3].split(";")]
            spans.append(_Span(match[1], match[2], offsets, match[4] or ""))
        elif (match := _RELATION.fullmatch(line)) and links.meaning(match[1]):
            source, target = (match[4], match[3]) if match[2] == "Arg2" else (match[3], match[4])
            found.append(links.Link(source, match[1], target))
        elif match := _STANCE.fullmatch(line):
            found.append(links.Link(match[1], match[2], None))
        elif _OTHER.fullmatch(line):
            others.append(line)
        elif line:
            raise InputError(f"line {number} is not a brat annotation: mend {line[:60]!r}")
    graph = file.document(companion.text, annotated=True)
    units = [
        links.set_type(unit_at(graph.text, span.id, span.offsets), span.type)
        for span in _located(spans, companion)
    ]
    graph.units = sorted(units, key=lambda unit: unit.spans)
    if others:
        graph.extra["brat"] = others
    if labels := sorted({u.label for u in units if u.label and u.kind == "premise"}):
        file.note(f"spans of type {', '.join(labels[:8])} are read as premises")
    if unknown := sorted({line.split()[1] for line in others if line[0] == "R"}):
        file.note(f"relations of type {', '.join(unknown)} are kept, but not as inferences")
    return links.connect(graph, found)


def write(graph: ArgumentGraph, losses: Losses) -> dict[str, str]:
    graph = anchored(graph, losses, overlaps=True, fragments=True)
    kept = {unit.id for unit in graph.units if re.fullmatch(r"T\d+", unit.id)}
    others: list[str] = graph.extra.get("brat", [])
    known = kept | {line.partition("\t")[0] for line in others}
    intact = [
        line
        for line in others
        if known.issuperset(re.findall(r"\b[TREA]\d+\b", " ".join(line.split("\t")[:2])))
    ]
    losses["annotations of parts that were renamed or removed"] += len(others) - len(intact)
    fresh = {
        letter: filter(lambda name: name not in known, map(f"{letter}{{}}".format, count(1)))
        for letter in "TRA"
    }
    names = {u.id: u.id if u.id in kept else next(fresh["T"]) for u in graph.units}
    lines = []
    for unit in graph.units:
        spans = [  # an annotation is one line, so a line break in a unit parts two fragments
            (start + match.start(), start + match.end())
            for start, end in unit.spans
            for match in re.finditer(
                r"[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+", graph.text[start:end]
            )
        ]
        offsets = ";".join(f"{start} {end}" for start, end in spans)
        lines.append(
            f"{names[unit.id]}\t{links.type_name(unit)} {offsets}\t{quote(graph.text, spans)}"
        )
    for source, name, target in links.flatten(graph, losses):
        if target:
            lines.append(f"{next(fresh['R'])}\t{name} Arg1:{names[source]} Arg2:{names[target]}")
        else:
            lines.append(f"{next(fresh['A'])}\tStance {names[source]} {name}")
    return {".ann": "".join(f"{line}\n" for line in (*lines, *intact)), ".txt": graph.text}


def _located(spans: Sequence[_Span], companion: InputFile) -> list[_Span]:
    """The spans as offsets of our text, counted in the first way that gives each its words."""
    text = companion.text
    marks = ([0], []) if companion.data.startswith("\ufeff".encode()) else ([], [0])
    misfits = []
    for width, mark in ((width, mark) for width in _WIDTHS for mark in marks):
        places = [*mark, *(n for n, c in enumerate(text) for _ in range(width(c))), len(text)]
        located = [_moved(span, places, text) for span in spans]
        misfits.append(
            [
                s
                for s in located
                if _words(quote(text, s.offsets)) != _words(s.quoted) or not s.offsets
            ]
        )
        if not misfits[-1]:
            return located
    span = min(misfits, key=len)[0]
    raise InputError(
        f"the offsets of {span.id} give {quote(text, span.offsets)[:40]!r}, not "
        f"{span.quoted[:40]!r}: use the text that was annotated, or mend the offsets"
    )


def _moved(span: _Span, places: list[int], text: str) -> _Span:
    pairs = [
        (places[start], places[end]) for start, end in span.offsets if start < end < len(places)
    ]
    return span._replace(offsets=[(start, end - (text[end - 1] == "\r")) for start, end in pairs])


def _words(text: str) -> list[str]:
    return text.replace("\ufeff", "").split()
