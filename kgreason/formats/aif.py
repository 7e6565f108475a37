"""AIF as AIFdb's JSON, and xAIF, which wraps it and adds the text.

An I-node is a unit. An RA, CA or MA node with a premise and a conclusion is an inference. All
else (the dialogue, links that hang loose) is kept in the document's `aif` and written back.
What AIF has no place for is written in `kgreason` fields, which other tools pass over.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from kgreason.argument import ArgumentGraph, Inference, Record
from kgreason.errors import InputError
from kgreason.formats import native
from kgreason.formats.annotation import append_to_text, check, derive_kinds, quote
from kgreason.formats.file import InputFile
from kgreason.formats.losses import Losses
from kgreason.formats.markup import escape
from kgreason.formats.webpage import visible_text

Json = dict[str, Any]

OURS = "kgreason"
_KINDS = {"RA": "support", "CA": "attack", "MA": "rephrase"}
_OTHER_TYPES = ("I", "PA", "L", "YA", "TA")
_NODES = {
    "support": ("RA", "Default Inference"),
    "attack": ("CA", "Default Conflict"),
    "undercut": ("CA", "Default Conflict"),
    "rephrase": ("MA", "Default Rephrase"),
}
_UNNAMED = re.compile(r"|[RCM]A|Default ?(Inference|Conflict|Rephrase)", re.IGNORECASE)
_XAIF_LISTS = ("schemefulfillments", "participants", "descriptorfulfillments")


def is_map(value: Mapping[str, Any]) -> bool:
    return isinstance(_core(value).get("nodes"), list) and "units" not in value


def read(file: InputFile, value: Json) -> ArgumentGraph:
    core = _core(value)
    listed = _items(core, "nodes", ("nodeID", "type"))
    for node in listed:
        node["type"] = node["type"].strip().upper()
    nodes = {node["nodeID"]: node for node in listed}
    if twice := [node["nodeID"] for node in listed if node != nodes[node["nodeID"]]]:
        raise InputError(f"two different nodes have the nodeID {twice[0]}: give each its own")
    edges = _items(core, "edges", ("fromID", "toID"))
    units = [_unit(node) for node in nodes.values() if node["type"] == "I"]
    if not units:
        raise InputError(f"the map has no I-nodes among its {len(nodes)} nodes: add the statements")
    inferences, used = _inferences(nodes, edges)
    ours = _ours(value)
    text = ours["text"] if "text" in ours else _source_text(file, value)
    graph = native.from_json(ours | {"text": text, "units": units, "inferences": inferences})
    _anchor(graph)
    check(graph)
    if not any("kind" in _ours(node) for node in nodes.values()):
        derive_kinds(graph)
        graph.assign_roles()

    held = {part["id"] for part in (*units, *inferences)}
    restatements = {
        name for name, n in nodes.items() if n["type"] == "MA" and _ours(n).get("restates")
    }
    kept = core | {
        "nodes": [
            node for name, node in nodes.items() if name not in held and name not in restatements
        ],
        "edges": [
            edge
            for edge in edges
            if (ends := (edge["fromID"], edge["toID"])) not in used
            and restatements.isdisjoint(ends)
        ],
        "xaif": {
            k: v
            for k, v in value.items()
            if core is not value and k not in ("AIF", "aif", "text", OURS)
        },
    }
    if kept := {name: part for name, part in kept.items() if part and name not in ("text", OURS)}:
        graph.extra["aif"] = kept
    if loose := sum(node["type"] in (*_KINDS, "PA") for node in kept.get("nodes", ())):
        file.note(f"{loose} scheme nodes do not link I-nodes: they are kept, but not as inferences")
    if unknown := sorted({node["type"] for node in listed} - {*_KINDS, *_OTHER_TYPES}):
        file.note(f"nodes of the unknown type {unknown[0]!r} are kept, but not read")
    keyed = file.document(graph.text, annotated=True)
    return replace(graph, id=keyed.id, source=keyed.source, collection=keyed.collection)


def write(graph: ArgumentGraph, losses: Losses) -> dict[str, str]:
    return _dump(_map(graph, losses) | _document_fields(graph))


def write_extended(graph: ArgumentGraph, losses: Losses) -> dict[str, str]:
    core: Json = {name: [] for name in _XAIF_LISTS} | _map(graph, losses)
    text = escape(graph.text).replace("\n", "<br>")  # OVA shows it as HTML
    outer = graph.extra.get("aif", {}).get("xaif", {})
    return _dump({"AIF": core, "text": text, **outer, **_document_fields(graph)})


def _core(value: Mapping[str, Any]) -> Any:
    return next((value[key] for key in ("AIF", "aif") if isinstance(value.get(key), dict)), value)


def _ours(value: Json) -> Json:
    return value[OURS] if isinstance(value.get(OURS), dict) else {}


def _items(core: Json, part: str, required: tuple[str, ...]) -> list[Json]:
    """Nodes or edges, with their ids as strings, since xAIF often has numbers."""
    items = core.get(part) or []
    for number, item in enumerate(items if isinstance(items, list) else [None], 1):
        for name in required:
            if not isinstance(item, dict) or not isinstance(item.get(name), str | int):
                raise InputError(f'item {number} of "{part}" has no {name}: export the map as AIF')
    return [item | {name: str(item[name]) for name in required} for item in items]


def _record(node: Json, *said: str) -> Json:
    details = {k: v for k, v in node.items() if k not in ("nodeID", "type", OURS, *said)}
    return (
        _ours(node)
        | {"id": node["nodeID"], "origin": "file"}
        | ({"aif": details} if details else {})
    )


def _unit(node: Json) -> Json:
    if not isinstance(node.get("text"), str):
        raise InputError(f"the I-node {node['nodeID']} has no text: add it")
    return (
        {"start": None, "end": None, "kind": "claim"}
        | _record(node, "text")
        | {"text": node["text"]}
    )


def _inferences(
    nodes: dict[str, Json], edges: list[Json]
) -> tuple[list[Json], set[tuple[str, str]]]:
    """The inferences, and the edges that they stand for."""
    premises: dict[str, list[str]] = {}
    into: dict[str, list[str]] = {}
    for start, end in dict.fromkeys((edge["fromID"], edge["toID"]) for edge in edges):
        if start in nodes and end in nodes:
            into.setdefault(end, []).append(start)
            if nodes[start]["type"] == "I" and nodes[end]["type"] in _KINDS:
                premises.setdefault(end, []).append(start)
    # From the I-nodes outwards, so that an undercut is read only if what it cuts is.
    targets: dict[str, list[str]] = {}
    reached = [name for name, node in nodes.items() if node["type"] == "I"]
    for target in reached:
        for name in into.get(target, ()):
            aims_well = nodes[target]["type"] == "I" or nodes[name]["type"] == "CA"
            if name in premises and aims_well and not _ours(nodes[name]).get("restates"):
                reached += [] if name in targets else [name]
                targets.setdefault(name, []).append(target)
    inferences = []
    for name, node in nodes.items():
        title = str(node.get("scheme") or node.get("text") or "").strip()
        words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", title)
        is_named = OURS not in node and not _UNNAMED.fullmatch(title)
        named = {"label": title, "scheme": "_".join(words).lower()} if is_named else {}
        for number, target in enumerate(targets.get(name, ())):  # one for each conclusion
            inferences.append(
                named
                | _record(node, "text")
                | {
                    "id": f"{name}-{number + 1}" if number else name,
                    "premises": list(premises[name]),
                    "target": target,
                    "kind": _KINDS[node["type"]] if nodes[target]["type"] == "I" else "undercut",
                }
            )
    used = {(name, target) for name, ends in targets.items() for target in ends}
    return inferences, used | {(premise, name) for name in targets for premise in premises[name]}


def _source_text(file: InputFile, value: Json) -> str:
    """xAIF's own text, or the one that AIFdb keeps beside a map. OVA saves both as HTML."""
    text = value.get("text")
    text = text.get("txt") if isinstance(text, dict) else text
    if not isinstance(text, str):
        text = companion.decoded if (companion := file.companion()) else ""
    return (
        visible_text(text)
        if re.search(r"<(span|br|div|p)\b", text)
        else text
        if text.strip()
        else ""
    )


def _anchor(graph: ArgumentGraph) -> None:
    """Finds each unit's words in the text. A map with no text gets one made of its units."""
    if not graph.text:
        append_to_text(graph, graph.units)
    taken = set()
    for unit in graph.units:
        fits = all(len(span) == 2 for span in unit.spans)
        if not (unit.spans and fits and quote(graph.text, unit.spans) == unit.text):
            places = (
                re.finditer(rf"(?<!\w){re.escape(unit.text)}(?!\w)", graph.text)
                if unit.text.strip() and unit.text in graph.text
                else ()
            )
            free = (match.span() for match in places if match.span() not in taken)
            unit.start, unit.end = next(free, (None, None))
            unit.fragments = []
        taken.add((unit.start, unit.end))


def _map(graph: ArgumentGraph, losses: Losses) -> Json:
    kept = graph.extra.get("aif", {})
    nodes = [_node(unit, unit.id, "I", unit.text, "text") for unit in graph.units]
    links = list(graph.inferences)
    for inference in links:
        node_type, default = _NODES[inference.kind]
        title = inference.label or (inference.scheme or "").replace("_", " ").title() or default
        nodes.append(_node(inference, inference.id, node_type, title, "premises", "target", "kind"))
        losses["implicit premises and paths, so other tools will not show them"] += len(
            inference.implicit_premises
        ) + len(inference.paths)
    for unit in graph.units:
        if unit.restates:
            name = f"{unit.id}-restates"
            nodes.append(
                {
                    "nodeID": name,
                    "text": _NODES["rephrase"][1],
                    "type": "MA",
                    OURS: {"restates": True},
                }
            )
            links.append(
                Inference(id=name, premises=[unit.id], target=unit.restates, kind="rephrase")
            )
    ends = [pair for i in links for pair in (*((p, i.id) for p in i.premises), (i.id, i.target))]
    edges = [*({"fromID": start, "toID": end} for start, end in ends), *kept.get("edges", ())]
    return (
        {"locutions": []}
        | {name: part for name, part in kept.items() if name != "xaif"}
        | {
            "nodes": [*nodes, *kept.get("nodes", ())],
            "edges": [
                {"formEdgeID": None} | edge | {"edgeID": str(number)}
                for number, edge in enumerate(edges, 1)
            ],
        }
    )


def _node(record: Record, name: str, node_type: str, text: str, *said: str) -> Json:
    fields = _filled(record.to_dict(), "id", "origin", *said)
    details = fields.pop("aif", None)
    details = details if isinstance(details, dict) else {}
    return details | {"nodeID": name, "text": text, "type": node_type, OURS: fields}


def _document_fields(graph: ArgumentGraph) -> Json:
    keyed = ("id", "source", "row_id", "collection")
    return {OURS: _filled(graph.to_dict(), *keyed, "units", "inferences", "aif")}


def _filled(fields: Json, *left_out: str) -> Json:
    return {
        name: value
        for name, value in fields.items()
        if name not in left_out and value is not False and value not in (None, [], {})
    }


def _dump(value: Json) -> dict[str, str]:
    return {".json": json.dumps(value, ensure_ascii=False, indent=1) + "\n"}
