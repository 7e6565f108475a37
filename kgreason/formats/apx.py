"""ASPARTIX: an abstract framework of the units and the attacks between them, for solvers."""

from kgreason.argument import ArgumentGraph
from kgreason.formats.annotation import safe_names
from kgreason.formats.losses import Losses
from kgreason.outline import tree


def write(graph: ArgumentGraph, losses: Losses) -> dict[str, str]:
    names = safe_names(graph)
    units = {unit.id for unit in graph.units}
    premises = {inference.id: inference.premises for inference in graph.inferences}
    lines = [f"arg({names[b.node.id]})." for b in tree(graph) if b.node.id in units]
    for inference in graph.inferences:
        if inference.kind not in ("attack", "undercut"):
            losses["supports and rephrasings"] += 1
            continue
        targets = premises.get(inference.target, [inference.target])
        lines += [f"att({names[p]},{names[t]})." for p in inference.premises for t in targets]
        losses["undercuts, so they attack the premises"] += inference.kind == "undercut"
        losses["linked premises, so each attacks alone"] += len(inference.premises) > 1
    losses["the words and kinds of units"] += len(units)
    return {".apx": "".join(f"{line}\n" for line in dict.fromkeys(lines))}
