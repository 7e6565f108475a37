"""Turns an edit's ids and offsets into quotes, and quotes back into those of a later analysis."""

import hashlib
import json
import re
import textwrap
from collections.abc import Mapping
from typing import Any

from kgreason.argument import ArgumentGraph, Inference, Unit
from kgreason.errors import InputError
from kgreason.layout import one_line

Row = dict[str, Any]
Span = tuple[int, int]

CONTEXT = 24  # characters on each side, which tell the occurrences of a quote apart
SAME_UNIT = 0.5  # the share of the longer span that two versions of one unit have in common
_NODES = ("unit", "target", "inference")


class _Missing(InputError):
    """The words are still in the text, but the analysis has no such unit or link."""


def anchored(graph: ArgumentGraph, arguments: Mapping[str, Any]) -> Row:
    nodes: dict[str, Unit | Inference] = {unit.id: unit for unit in graph.units}
    nodes |= {inference.id: inference for inference in graph.inferences}

    def anchor(name: str, within: tuple[str, ...] = ()) -> Row:
        if name not in nodes:
            raise InputError(f"the document has no unit or link {name!r}: load it again")
        if name in within:
            raise InputError(f"link {name} undercuts itself: mend the file that it came from")
        node = nodes[name]
        if isinstance(node, Inference):
            *premises, target = (anchor(n, (*within, name)) for n in (*node.premises, node.target))
            return {"id": name, "premises": premises, "target": target}
        if node.start is None or node.end is None or not node.text.strip():
            return {"id": name, "text": node.text}
        return {"id": name} | _quote(graph.text, node.start, node.end)

    row = dict(arguments)
    row |= {name: anchor(row[name]) for name in _NODES if row.get(name) is not None}
    if "premises" in row:
        row["premises"] = [anchor(name) for name in row["premises"]]
    if "start" in row:
        row["span"] = _quote(graph.text, *trimmed(graph.text, row.pop("start"), row.pop("end")))
    return row


def resolved(graph: ArgumentGraph, action: str, anchors: Row) -> Row | None:
    """The arguments of the same edit on this graph, or none if there is nothing left to do."""
    row = dict(anchors)
    if "span" in row:
        row["start"], row["end"] = _locate(graph.text, row.pop("span"))
    if "premises" in row:
        row["premises"] = [_find(graph, anchor) for anchor in row["premises"]]
    for name in filter(row.get, _NODES):
        try:
            row[name] = _find(graph, row[name])
        except _Missing:
            if action in ("remove_unit", "remove_link"):
                return None
            if (action, name) != ("link", "inference"):
                raise
            row[name] = None  # the link to be replaced is gone already
    return row


def trimmed(text: str, start: int, end: int) -> Span:
    if not 0 <= start < end <= len(text):
        raise InputError(f"{start} to {end} is no span of this text: use 0 to {len(text)}")
    words = text[start:end]
    if not re.search(r"\w", words):
        raise InputError("the span holds no word: select some text")
    return end - len(words.lstrip()), start + len(words.rstrip())


def overlap(unit: Unit, span: Span) -> float:
    """What the two have in common, as a share of the longer."""
    if unit.start is None or unit.end is None:
        return 0
    shared = min(unit.end, span[1]) - max(unit.start, span[0])
    return max(shared, 0) / max(unit.end - unit.start, span[1] - span[0], 1)


def quoted(text: str) -> str:
    line = one_line(text)
    return f"“{textwrap.shorten(line, 48, placeholder='…') if ' ' in line[:40] else line[:48]}”"


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()[:10]


def _quote(text: str, start: int, end: int) -> Row:
    before, after = _context(text, (start, end))
    repeated = len(_occurrences(text, text[start:end])) > 1
    return {
        "quote": text[start:end],
        "before": before,
        "after": after,
        "start": start,
        "repeated": repeated,
    }


def _context(text: str, span: Span) -> tuple[str, str]:
    start, end = span
    before, after = text[max(start - 8 * CONTEXT, 0) : start], text[end : end + 8 * CONTEXT]
    return one_line(before)[-CONTEXT:], one_line(after)[:CONTEXT]


def _occurrences(text: str, words: str) -> list[Span]:
    """However the text is wrapped, and even where they overlap."""
    pattern = r"\s+".join(map(re.escape, words.split()))
    return [match.span(1) for match in re.finditer(f"(?=({pattern}))", text)]


def _locate(text: str, anchor: Row) -> Span:
    def agreement(span: Span) -> int:
        before, after = _context(text, span)
        return int(before == anchor["before"]) + int(after == anchor["after"])

    spans = _occurrences(text, anchor["quote"])
    if anchor["repeated"] or len(spans) > 1:
        spans = [span for span in spans if agreement(span)]
    if not spans:
        raise InputError(f"{quoted(anchor['quote'])} is no longer at its place in the text")
    return max(spans, key=lambda span: (agreement(span), -abs(span[0] - anchor["start"])))


def _find(graph: ArgumentGraph, anchor: Row) -> str:
    """The id only chooses between equals, such as two units of a file on the same words."""
    if "premises" in anchor:
        ends = {_find(graph, part) for part in anchor["premises"]}, _find(graph, anchor["target"])
        fits = {i.id: 1.0 for i in graph.inferences if (set(i.premises), i.target) == ends}
        sought = "that link"
    elif "text" in anchor:
        fits = {unit.id: 1.0 for unit in graph.units if unit.text == anchor["text"]}
        sought = f"the unit {quoted(anchor['text'])}"
    else:
        span = _locate(graph.text, anchor)
        fits = {u.id: share for u in graph.units if (share := overlap(u, span)) >= SAME_UNIT}
        sought = f"a unit at {quoted(anchor['quote'])}"
    if not fits:
        raise _Missing(f"the analysis no longer has {sought}")
    return max(fits, key=lambda name: (fits[name], name == anchor["id"]))
