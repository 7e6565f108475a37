"""GraphML, for Gephi, Cytoscape and yEd. Inferences are nodes, so that one can be undercut."""

from typing import Any

from kgreason.argument import ArgumentGraph, Inference, Record, Unit
from kgreason.formats.losses import Losses
from kgreason.formats.markup import legal
from kgreason.outline import tree


def write(graph: ArgumentGraph, losses: Losses) -> dict[str, str]:
    import networkx

    network = networkx.MultiDiGraph(**_attributes(graph))
    edges: list[tuple[str, str, str]] = []
    for node in (branch.node for branch in tree(graph) if branch.node.id and not branch.repeated):
        if isinstance(node, Unit):
            more = {
                "type": "unit",
                "label": node.text,
                "concepts": "\n".join(c.name for c in node.concepts),
            }
            edges += [(node.id, node.restates, "restates")] if node.restates else []
        else:
            more = _inference_attributes(node)
            edges += [(premise, node.id, "premise_of") for premise in node.premises]
            edges.append((node.id, node.target, f"{node.kind}s"))
        network.add_node(legal(node.id), **_attributes(node, **more, finer_label=node.label))
    for number, (start, end, label) in enumerate(edges, 1):
        network.add_edge(legal(start), legal(end), key=f"edge-{number}", label=label)
    lines = networkx.generate_graphml(network, named_key_ids=False)
    return {".graphml": "\n".join(['<?xml version="1.0" encoding="UTF-8"?>', *lines, ""])}


def _inference_attributes(inference: Inference) -> dict[str, str]:
    return {
        "type": "inference",
        "label": inference.kind,
        "implicit_premises": "\n".join(premise.text for premise in inference.implicit_premises),
        "paths": "\n".join(path.text for path in inference.paths),
    }


def _attributes(record: Record, **more: Any) -> dict[str, Any]:
    return {
        name: legal(value)
        if isinstance(value, str)
        else float(value)
        if name in ("confidence", "strength")
        else value
        for name, value in (vars(record) | more).items()
        if isinstance(value, str | int | float)
        and value != ""
        and name not in ("id", "target", "restates")
    }
