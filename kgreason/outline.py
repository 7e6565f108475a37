"""An argument graph as an indented tree for people to read."""

import re
import textwrap
from collections.abc import Iterator

from kgreason.argument import ArgumentGraph, Inference, Unit
from kgreason.layout import one_line

DEEPEST_INDENT = 12
_VERBS = {"support": "+ supported by", "attack": "- attacked by", "undercut": "- undercut by"}
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def outline(graph: ArgumentGraph, width: int = 100, *, all_paths: bool = False) -> str:
    heading = printable(f"{graph.id}  {graph.source or ''}")
    lines = [
        textwrap.fill(
            printable(text),
            max(width, 4 * level + 40),
            initial_indent="    " * level,
            subsequent_indent="    " * level + "    ",
            break_on_hyphens=False,
        )
        for level, text in _entries(graph, all_paths)
    ]
    return "\n".join([heading, *lines])


def printable(text: str) -> str:
    """One line, with nothing in it that a terminal would obey."""
    return _CONTROL.sub("\ufffd", one_line(text))


def _entries(graph: ArgumentGraph, all_paths: bool) -> Iterator[tuple[int, str]]:
    if not graph.units:
        yield 0, "No argument found."
    units = {unit.id: unit for unit in graph.units}
    premises = {premise for inference in graph.inferences for premise in inference.premises}
    unlisted = {u.id: u for u in graph.units if u.id not in premises and not u.restates}
    restatements = [unit for unit in graph.units if unit.restates]

    def root(unit: Unit) -> Iterator[tuple[int, str]]:
        yield 0, _describe(unit)
        for other in restatements:
            if other.restates == unit.id:
                yield 1, f"= restated in {other.id}: {other.text}"

    for depth, inference in graph.walk():
        if inference.target in unlisted:
            yield from root(unlisted.pop(inference.target))
        level = min(depth, DEEPEST_INDENT)
        for premise in inference.premises:
            yield (
                level,
                f"{_VERBS.get(inference.kind, '= rephrased by')} {_describe(units[premise])}",
            )
        for note in _notes(inference, all_paths):
            yield level + 1, note
    for unit in unlisted.values():
        yield from root(unit)
    if deferred := sum(inference.deferred for inference in graph.inferences):
        yield 0, f"Inferences left without an implicit premise: {deferred}. Raise --max-warrants."


def _describe(unit: Unit) -> str:
    return f"{'thesis' if unit.kind == 'major_claim' else unit.kind} {unit.id}: {unit.text}"


def _notes(inference: Inference, all_paths: bool) -> Iterator[str]:
    for premise in inference.implicit_premises:
        yield f"unsaid: {premise.text}"
    if inference.deferred:
        yield "unsaid: (not sought)"
    for path in inference.paths[: None if all_paths else 1]:
        yield f"path: {path.text}"
