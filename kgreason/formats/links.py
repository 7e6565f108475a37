"""Inferences as named links from one unit to another, which is all that brat and CoNLL have.

The names are those of the persuasive essays. `joins` ties a linked premise to the first one, and
`undercuts` points at the first premise of the inference that it cuts.
"""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

from kgreason.argument import ArgumentGraph, Inference, InferenceKind, Unit, UnitKind
from kgreason.errors import InputError
from kgreason.formats.annotation import check
from kgreason.formats.losses import Losses

Meaning = InferenceKind | Literal["join", "restate"]

STANCES: dict[str, InferenceKind] = {"for": "support", "against": "attack"}
_TYPES: dict[UnitKind, str] = {"major_claim": "MajorClaim", "claim": "Claim", "premise": "Premise"}
_MEANINGS: dict[Meaning, str] = {
    "undercut": r"undercut\w*|und",
    "attack": r"(\w*[-_])?(attack|rebut|refut|contradict|conflict|oppos)\w*|reb|con|against",
    "support": r"(partial\w*[-_])?support\w*|(reason|evidence|example)s?|sup|exa|pro|for",
    "rephrase": r"rephras\w*|\w*_same",
    "restate": r"restat\w*",
    "join": r"joins?|add",
}


class Link(NamedTuple):
    source: str
    name: str
    target: str | None  # none for a stance, "For" or "Against" the thesis


def meaning(name: str) -> Meaning | None:
    return next((m for m, names in _MEANINGS.items() if re.fullmatch(names, name.lower())), None)


def set_type(unit: Unit, name: str) -> Unit:
    unit.kind = _kind(name)
    unit.label = None if re.sub("[-_]", "", name).lower() == _TYPES[unit.kind].lower() else name
    return unit


def type_name(unit: Unit) -> str:
    """The label, unless a correction has since changed the kind."""
    label = re.sub(r"[^\w-]", "_", unit.label or "")
    return label if label and _kind(label) == unit.kind else _TYPES[unit.kind]


def connect(graph: ArgumentGraph, links: Iterable[Link]) -> ArgumentGraph:
    """Gives a graph that has only units its inferences, restatements and roles."""
    units = {unit.id: unit for unit in graph.units}
    links = list(links)
    for link in links:
        if missing := {link.source, link.target or link.source} - units.keys():
            raise InputError(
                f"a {link.name} link refers to {min(missing)}, which is not there: add it"
            )
    meanings = {name: meaning(name) for name in {link.name for link in links}}
    for link in links:
        if meanings[link.name] == "restate":
            units[link.source].restates = link.target
    thesis = _settle_thesis(graph, links)
    stated = {(link.source, meanings[link.name], link.target) for link in links}
    leaders = {link.source: link.target for link in links if meanings[link.name] == "join"}
    joined = []
    for source, name, target in links:
        kind = meanings[name]
        if kind is None or kind in ("join", "restate"):
            continue
        if target is None and (not thesis or thesis.id == source):
            units[source].extra["stance"] = name.lower()  # its thesis is in another paragraph
        elif target is None and thesis and (source, kind, thesis.id) not in stated:
            _add(graph, source, kind, thesis.id, None)
        elif (
            target
            and (leaders.get(source), kind, target) in stated
            and leaders[source] not in leaders
        ):
            joined.append((source, (leaders[source], kind, target)))
        elif target:
            _add(graph, source, kind, target, None if name.lower().rstrip("s") == kind else name)
    by_link = {(i.premises[0], i.kind, i.target): i for i in graph.inferences}
    first_of = {i.premises[0]: i for i in reversed(graph.inferences)}
    for source, key in joined:
        by_link[key].premises.append(source)  # type: ignore[index]
    for source, leader in leaders.items():  # a file may give a linked premise no link of its own
        if (
            source not in first_of
            and leader in first_of
            and source not in first_of[leader].premises
        ):
            first_of[leader].premises.append(source)
    for inference in graph.inferences:
        if inference.kind == "undercut" and inference.target in first_of:
            inference.target = first_of[inference.target].id
        elif inference.kind == "undercut":
            inference.kind, inference.label = "attack", "undercuts"
    check(graph)
    graph.assign_roles()
    return graph


def flatten(graph: ArgumentGraph, losses: Losses) -> list[Link]:
    """The links from which `connect` builds the same inferences. Units must be in text order."""
    units = {unit.id: unit for unit in graph.units}
    inferences = {inference.id: inference for inference in graph.inferences}
    uses = Counter(name for inference in graph.inferences for name in inference.premises)
    thesis = graph.thesis
    first = next((unit for unit in graph.units if unit.kind == "major_claim"), None)
    only_thesis = sum(u.kind == "major_claim" and not u.restates for u in graph.units) == 1
    links = [
        Link(unit.id, "restates", unit.restates)
        for unit in graph.units
        if unit.restates and not (unit.kind == "major_claim" and thesis is first and only_thesis)
    ]
    links += [
        Link(unit.id, unit.extra["stance"].title(), None)
        for unit in graph.units
        if unit.extra.get("stance") in tuple(STANCES) and not uses[unit.id]
    ]
    for inference in graph.inferences:
        leader, *others = inference.premises
        cut = inferences.get(inference.target)
        target = cut.premises[0] if cut else inference.target
        label = re.sub(r"[^\w-]", "_", inference.label or "")
        name = label if meaning(label) == inference.kind else f"{inference.kind}s"
        if (
            thesis
            and only_thesis
            and (target, units[leader].kind, uses[leader]) == (thesis.id, "claim", 1)
            and name in ("supports", "attacks")
            and not others
        ):
            links.append(Link(leader, "For" if name == "supports" else "Against", None))
            continue
        links += [Link(premise, name, target) for premise in inference.premises]
        links += [Link(premise, "joins", leader) for premise in others]
        losses["linked premises, so a `joins` link ties each to the first"] += len(others)
        losses["undercuts, so each points at the premise of the link it cuts"] += bool(cut)
        losses["which of a premise's links is undercut"] += bool(cut) and uses[target] > 1
        losses["the labels of some links"] += bool(label) and name != label
    return links


def _kind(name: str) -> UnitKind:
    plain = re.sub("[^a-z]", "", name.lower())
    if plain in ("majorclaim", "mainclaim", "centralclaim", "thesis"):
        return "major_claim"
    return "claim" if plain.endswith(("claim", "conclusion")) else "premise"


def _settle_thesis(graph: ArgumentGraph, links: list[Link]) -> Unit | None:
    """The first major claim that has links. Those with none restate it."""
    linked = {name for link in links if link.target for name in (link.source, link.target)}
    majors = [unit for unit in graph.units if unit.kind == "major_claim" and not unit.restates]
    thesis = max(majors, key=lambda unit: unit.id in linked, default=None)
    for unit in majors:
        if thesis and unit is not thesis and unit.id not in linked:
            unit.restates = thesis.id
    return thesis


def _add(
    graph: ArgumentGraph, source: str, kind: InferenceKind, target: str, label: str | None
) -> None:
    name = f"i{len(graph.inferences) + 1}"
    graph.inferences.append(
        Inference(id=name, premises=[source], target=target, kind=kind, label=label, origin="file")
    )
