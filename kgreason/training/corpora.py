"""Reads the data that the models learn from and are scored on, and fixes its splits."""

import csv
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple
from xml.etree import ElementTree

from kgreason.argument import ArgumentGraph, Inference, InferenceKind, Unit, UnitKind
from kgreason.errors import InputError

WRITTEN = Path(__file__).parent / "written"

DEVELOPMENT_SUBJECTS = ("libraries", "hotels", "diet")

Split = Literal["train", "dev", "test"]

_BRAT_KINDS: dict[str, UnitKind] = {
    "MajorClaim": "major_claim",
    "Claim": "claim",
    "Premise": "premise",
}
_MARKED_KINDS: dict[str, UnitKind] = {"T": "major_claim", "C": "claim", "P": "premise"}
_MARKED_UNIT = re.compile(r"\{(\d+) ([TCP])(?: ([-+=])(\d+))?\|([^{}]+)\}")
# Microtext segments include their connective and punctuation; units in the other corpora do not.
_SEGMENT_CORE = re.compile(
    r"(?:(?:and|but|yet|so|as|since|because|although|though|even though|however|besides|also"
    r"|therefore|thus|hence|still|of course|admittedly|moreover|furthermore|in addition|yes"
    r"|nevertheless|after all|that's why|that is why|on the other hand|on the one hand)\b,? )*"
    r"(.+?)[ .,;:!?-]*$",
    re.IGNORECASE,
)


class WarrantRow(NamedTuple):
    premise: str
    claim: str
    kind: str
    scheme: str
    warrants: list[str]


def corpus_folder(data: Path, name: str) -> Path:
    if not (data / name).is_dir():
        raise InputError(f"{data / name} is missing: docs/training.md says where to get it")
    return data / name


def essays(data: Path, split: Split) -> list[ArgumentGraph]:
    """`aaec-v2`, with its official test essays; a tenth of the others are for development."""
    folder = corpus_folder(data, "aaec-v2")
    with (folder / "train-test-split.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter=";"))
    return [
        _read_essay(folder / "brat-project-final" / f"{row['ID']}.txt")
        for row in rows
        if split == ("test" if row["SET"] == "TEST" else train_or_dev(row["ID"]))
    ]


def microtexts(data: Path) -> list[ArgumentGraph]:
    folder = corpus_folder(data, "microtexts-1") / "corpus" / "en"
    return [_read_microtext(path) for path in sorted(folder.glob("*.xml"))]


def everyday_texts(split: Split) -> list[ArgumentGraph]:
    """The model-labelled texts written for this project. A tenth are for development too."""
    if split == "test":
        return list(read_marked(WRITTEN / "genres.txt"))
    graphs = [g for path in sorted(WRITTEN.glob("structure/*.txt")) for g in read_marked(path)]
    graphs = [graph for graph in graphs if train_or_dev(graph.text) == split]
    return graphs if split == "train" else [*graphs, *read_marked(WRITTEN / "opinion.txt")]


def warrant_rows(split: Split) -> list[WarrantRow]:
    rows = []
    for path in sorted(WRITTEN.glob("warrants/*.txt")):
        for line in path.read_text("utf-8").splitlines():
            subject, premise, claim, kind, scheme, *warrants = line.split(" | ")
            if split == ("dev" if subject in DEVELOPMENT_SUBJECTS else "train"):
                rows.append(WarrantRow(premise, claim, kind, scheme, warrants))
    return rows


def read_marked(path: Path) -> Iterator[ArgumentGraph]:
    """Texts under `### genre` lines, with units marked as `{2 P +1|the text}`."""
    for entry in re.split(r"^### ", path.read_text("utf-8"), flags=re.MULTILINE)[1:]:
        genre, _, marked = entry.strip().partition("\n")
        graph = ArgumentGraph(text=_MARKED_UNIT.sub(r"\5", marked), metadata={"genre": genre})
        removed = 0
        for match in _MARKED_UNIT.finditer(marked):
            number, kind, sign, target, text = match.groups()
            unit = _add_unit(graph, number, match.start() - removed, len(text), _MARKED_KINDS[kind])
            removed += len(match[0]) - len(text)
            if sign == "=":
                unit.restates = target
            elif sign:
                _add_link(graph, number, target, attacks=sign == "-")
        graph.assign_roles()
        yield graph


def train_or_dev(key: str) -> Split:
    return "dev" if zlib.crc32(key.encode()) % 10 == 0 else "train"


def _read_essay(path: Path) -> ArgumentGraph:
    graph = ArgumentGraph(id=path.stem, text=path.read_text("utf-8"))
    rows = [line.split() for line in path.with_suffix(".ann").read_text("utf-8").splitlines()]
    for name, kind, start, end, *_ in (row for row in rows if row[0][0] == "T"):
        _add_unit(graph, name, int(start), int(end) - int(start), _BRAT_KINDS[kind])
    graph.units.sort(key=lambda unit: unit.start or 0)
    thesis, *restatements = (unit for unit in graph.units if unit.kind == "major_claim")
    for unit in restatements:
        unit.restates = thesis.id
    for name, label, first, second, *_ in rows:
        if name[0] == "A":
            _add_link(graph, first, thesis.id, attacks=second == "Against")
        elif name[0] == "R":
            _add_link(graph, first[5:], second[5:], attacks=label == "attacks")
    graph.assign_roles()
    return graph


def _read_microtext(path: Path) -> ArgumentGraph:
    root = ElementTree.parse(path).getroot()
    segments = {edu.attrib["id"]: (edu.text or "").strip() for edu in root.iter("edu")}
    graph = ArgumentGraph(id=path.stem, text=" ".join(segments.values()))
    edges = {edge.attrib["id"]: edge.attrib for edge in root.iter("edge")}
    unit_of = {edge["src"]: edge["trg"] for edge in edges.values() if edge["type"] == "seg"}
    for edge in edges.values():
        link = edge
        while link["type"] == "add":  # a linked premise does what its partner does
            link = edges[link["trg"]]
        if link["type"] != "seg":
            target = edges[link["trg"]]["src"] if link["trg"] in edges else link["trg"]
            _add_link(graph, edge["src"], target, attacks=link["type"] in ("reb", "und"))

    parent = {inference.premises[0]: inference.target for inference in graph.inferences}
    supported = {inference.target for inference in graph.inferences if inference.kind == "support"}
    offset = 0
    for name, segment in segments.items():
        unit = unit_of[name]
        kind: UnitKind = "premise" if unit in parent else "major_claim"
        if unit in parent and unit in supported and parent[unit] not in parent:
            kind = "claim"
        if core := _SEGMENT_CORE.match(segment):
            _add_unit(graph, unit, offset + core.start(1), len(core[1]), kind)
        offset += len(segment) + 1
    graph.assign_roles()
    return graph


def _add_unit(graph: ArgumentGraph, name: str, start: int, length: int, kind: UnitKind) -> Unit:
    end = start + length
    unit = Unit(id=name, start=start, end=end, text=graph.text[start:end], kind=kind, origin="file")
    graph.units.append(unit)
    return unit


def _add_link(graph: ArgumentGraph, premise: str, target: str, *, attacks: bool) -> None:
    kind: InferenceKind = "attack" if attacks else "support"
    name = f"i{len(graph.inferences) + 1}"
    graph.inferences.append(
        Inference(id=name, premises=[premise], target=target, kind=kind, origin="file")
    )
