"""The index file: concepts, their labels and the facts between them, as compressed columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


@dataclass
class Concept:
    id: str
    name: str
    labels: dict[str, int] = field(default_factory=dict)  # each lemma, and how often it means this


class Fact(NamedTuple):
    head_id: str
    relation: str
    tail_id: str
    source: str
    score: float


def write_index(
    path: Path, concepts: Iterable[Concept], facts: Iterable[Fact], irregular: Mapping[str, str]
) -> None:
    """Keeps the concepts that some fact names. The same input gives the same bytes."""
    rows = sorted(set(facts))
    used = {row.head_id for row in rows} | {row.tail_id for row in rows}
    kept = sorted((concept for concept in concepts if concept.id in used), key=lambda c: c.id)
    number = {concept.id: position for position, concept in enumerate(kept)}
    relations = sorted({row.relation for row in rows})
    sources = sorted({row.source for row in rows})
    labels = sorted((label, number[c.id], n) for c in kept for label, n in c.labels.items())
    np.savez_compressed(
        path,
        ids=pack([concept.id for concept in kept]),
        names=pack([concept.name for concept in kept]),
        relations=pack(relations),
        sources=pack(sources),
        head=np.array([number[row.head_id] for row in rows], np.int32),
        tail=np.array([number[row.tail_id] for row in rows], np.int32),
        relation=np.array([relations.index(row.relation) for row in rows], np.uint16),
        source=np.array([sources.index(row.source) for row in rows], np.uint8),
        score=np.array([row.score for row in rows], np.float16),
        labels=pack([label for label, _, _ in labels]),
        label_concept=np.array([concept for _, concept, _ in labels], np.int32),
        label_count=np.array([count for _, _, count in labels], np.int32),
        irregular=pack([word for pair in sorted(irregular.items()) for word in pair]),
    )


def pack(strings: Sequence[str]) -> NDArray[np.uint8]:
    return np.frombuffer("\0".join(strings).encode(), np.uint8)


def unpack(packed: NDArray[Any]) -> list[str]:
    return packed.tobytes().decode().split("\0")
