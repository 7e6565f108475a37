"""What the annotated formats share: building units, naming their kinds, and checking the graph."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from copy import deepcopy

from kgreason.argument import ArgumentGraph, Unit
from kgreason.errors import InputError
from kgreason.formats.losses import Losses


def unit_at(text: str, name: str, spans: Iterable[Sequence[int]]) -> Unit:
    """A premise over these spans. Those with only white space between them are one."""
    merged: list[list[int]] = []
    for start, end in sorted(map(list, spans)):
        if merged and not text[merged[-1][1] : start].strip():
            merged[-1][1] = max(end, merged[-1][1])
        else:
            merged.append([start, end])
    return Unit(
        id=name,
        start=merged[0][0],
        end=merged[-1][1],
        text=quote(text, merged),
        kind="premise",
        fragments=merged if len(merged) > 1 else [],
        origin="file",
    )


def quote(text: str, spans: Iterable[Sequence[int]]) -> str:
    return " ".join(text[start:end] for start, end in spans)


def append_to_text(graph: ArgumentGraph, units: Iterable[Unit]) -> None:
    """Gives each unit a paragraph of its own at the end of the text."""
    paragraphs = [graph.text] if graph.text else []
    offset = len(graph.text) + 2 if graph.text else 0
    for unit in units:
        unit.start, unit.end, unit.fragments = offset, offset + len(unit.text), []
        paragraphs.append(unit.text)
        offset = unit.end + 2
    graph.text = "\n\n".join(paragraphs)


def anchored(
    graph: ArgumentGraph, losses: Losses, *, overlaps: bool, fragments: bool
) -> ArgumentGraph:
    """A copy whose units all lie in the text, in order, as a format of spans needs them."""
    graph = deepcopy(graph)
    moved, taken = [], bytearray(len(graph.text))
    for unit in graph.units:
        if not unit.text.strip():
            unit.text, unit.start, fault = "[empty]", None, "empty units"
        elif not unit.spans:
            fault = "units that are not in the text"
        elif unit.fragments and not fragments:
            fault = "discontinuous units"
        elif not overlaps and any(1 in taken[start:end] for start, end in unit.spans):
            fault = "overlapping units"
        else:
            for start, end in unit.spans:
                taken[start:end] = b"\1" * (end - start)
            continue
        losses[f"{fault}, so they are written after the text"] += 1
        moved.append(unit)
    append_to_text(graph, moved)
    graph.units.sort(key=lambda unit: unit.spans)
    return graph


def derive_kinds(graph: ArgumentGraph) -> None:
    """For formats with no kinds. The thesis is the root with the most under it.

    Other roots are claims, and so are the thesis's own premises if they have support.
    """
    premises = {name for inference in graph.inferences for name in inference.premises}
    sizes: Counter[str] = Counter()
    root = ""
    for depth, inference in graph.walk():
        root = inference.target if depth == 1 else root
        sizes[root] += len(inference.premises) * (root not in premises)
    thesis = max(+sizes, key=sizes.__getitem__, default=None)
    supported = {i.target for i in graph.inferences if i.kind == "support"}
    claims = supported & {
        name for i in graph.inferences if i.target == thesis for name in i.premises
    }
    for unit in graph.units:
        is_claim = unit.id in claims or unit.id not in premises
        unit.kind = "major_claim" if unit.id == thesis else "claim" if is_claim else "premise"


def safe_names(graph: ArgumentGraph) -> dict[str, str]:
    """For each id, one that every format allows: lower case, and starting with a letter."""
    ids = [*(unit.id for unit in graph.units), *(i.id for i in graph.inferences)]
    names = [re.sub(r"^(?![a-z])", "n", re.sub("[^a-z0-9]", "_", name.lower())) for name in ids]
    if len(set(names)) < len(names):
        names = [f"{name}_{number}" for number, name in enumerate(names, 1)]
    return dict(zip(ids, names, strict=True))


def check(graph: ArgumentGraph) -> None:
    """Refuses a graph that the stages, the stores or the writers would trip over."""
    units = {unit.id for unit in graph.units}
    ids = Counter([*(unit.id for unit in graph.units), *(i.id for i in graph.inferences)])
    if wrong := [name for name, count in ids.items() if count > 1 or not name]:
        raise InputError(f'the id "{wrong[0]}" is empty or used twice: give each part its own')
    named = {name for i in graph.inferences for name in i.premises}
    named |= {unit.restates for unit in graph.units if unit.restates}
    if missing := graph.missing_references() | (named - units):
        raise InputError(f"a link refers to {min(missing)}, which is no unit here: add it")
    for unit in graph.units:
        inside = all(len(s) == 2 and 0 <= s[0] <= s[1] <= len(graph.text) for s in unit.spans)
        if unit.spans and not (inside and quote(graph.text, unit.spans) == unit.text):
            raise InputError(f"the offsets of {unit.id} do not give its text: mend either")
    for inference in graph.inferences:
        if not inference.premises:
            raise InputError(f"{inference.id} has no premise: add one or remove it")
        cited = {number for premise in inference.implicit_premises for number in premise.paths}
        if not cited <= set(range(len(inference.paths))) or any(
            set(path.concepts) - {end for e in path.edges for end in (e.head_id, e.tail_id)}
            for path in inference.paths
        ):
            raise InputError(f"{inference.id} cites a path or concept that it lacks: remove that")
    kept, lines = graph.extra.get("aif", {}), graph.extra.get("brat", [])
    kept = kept if isinstance(kept, dict) else {"nodes": None}
    parts = [kept.get("nodes", []), kept.get("edges", []), [kept.get("xaif", {})]]
    for items, kind in ((lines, str), *((part, dict) for part in parts)):
        if not isinstance(items, list) or not all(isinstance(item, kind) for item in items):
            raise InputError('the field "aif" or "brat" is not as it was written: remove it')
