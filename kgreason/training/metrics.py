"""Scores predicted argument graphs against annotated ones."""

from collections.abc import Callable, Sequence, Set

from kgreason.argument import ArgumentGraph, Unit

Pair = tuple[ArgumentGraph, ArgumentGraph]  # annotated, predicted
Item = tuple[object, ...]


def components(graph: ArgumentGraph) -> set[Item]:
    return {(unit.start, unit.end, unit.kind) for unit in graph.units}


def premise_links(graph: ArgumentGraph) -> set[Item]:
    """Links from premises, with both spans, both kinds and the label."""
    units = {unit.id: (unit.start, unit.end, unit.kind) for unit in graph.units}
    return {
        (units[premise], units[inference.target], inference.kind)
        for inference in graph.inferences
        for premise in inference.premises
        if units[premise][2] == "premise"
    }


def exact_f1(pairs: Sequence[Pair], items: Callable[[ArgumentGraph], set[Item]]) -> float:
    return _f1([(items(gold), items(found)) for gold, found in pairs])


def overlap_figures(pairs: Sequence[Pair]) -> dict[str, float]:
    """Two units match if they share over half of the longer one; their kinds do not count.

    A link to any statement of the thesis is a link to the thesis.
    """
    units, links, labelled, attacks = [], [], [], []
    theses = 0
    for gold, found in pairs:
        own = {unit.id: unit.id for unit in gold.units}
        matched = {unit.id: _match(unit, gold) for unit in found.units}
        root = {unit.id: unit.restates for unit in gold.units if unit.restates}
        rooted = {name: root.get(match, match) for name, match in matched.items()}
        sides = _links(gold, own), _links(found, rooted)
        units.append(({(name,) for name in own}, {(name,) for name in matched.values()}))
        labelled.append(sides)
        links.append([{link[:2] for link in side} for side in sides])
        attacks.append([{link for link in side if link[2] == "attack"} for side in sides])
        statements = {unit.id for unit in gold.units if unit.kind == "major_claim"}
        theses += found.thesis is not None and matched[found.thesis.id] in statements
    return {
        "thesis found": theses / len(pairs),
        "unit F1": _f1(units),
        "attachment F1": _f1(links),
        "labelled link F1": _f1(labelled),
        "attack F1": _f1(attacks),
    }


def _match(unit: Unit, gold: ArgumentGraph) -> str:
    for other in gold.units:
        shared = min(unit.end or 0, other.end or 0) - max(unit.start or 0, other.start or 0)
        if shared > max(len(unit.text), len(other.text)) / 2:
            return other.id
    return f"unmatched {unit.id}"


def _links(graph: ArgumentGraph, names: dict[str, str]) -> set[Item]:
    return {(names[i.premises[0]], names[i.target], i.kind) for i in graph.inferences}


def _f1(sets: Sequence[Sequence[Set[Item]]]) -> float:
    """Over all documents together (micro)."""
    size = sum(len(gold) + len(found) for gold, found in sets)
    return 2 * sum(len(gold & found) for gold, found in sets) / max(size, 1)
