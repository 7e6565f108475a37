"""The starter graph's file: concepts, labels, facts and irregular forms, as compressed columns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from kgreason.knowledge.batches import BATCH_ROWS, Batch, Concept, Fact, Label
from kgreason.knowledge.names import CONCEPTNET
from kgreason.runtime.catalogue import starter_graph


def write_starter(
    path: Path,
    concepts: Iterable[Concept],
    labels: Iterable[Label],
    facts: Iterable[Fact],
    irregular: Mapping[str, str],
) -> None:
    """Keeps the concepts that some fact names. The same input gives the same bytes."""
    rows = sorted(set(facts))
    used = {row.head_id for row in rows} | {row.tail_id for row in rows}
    kept = sorted(concept for concept in concepts if concept.id in used)
    number = {concept.id: position for position, concept in enumerate(kept)}
    relations = sorted({row.relation for row in rows})
    sources = sorted({row.source for row in rows})
    named = sorted((label, number[iri], n) for iri, label, n in labels if iri in used)
    np.savez_compressed(
        path,
        ids=_pack([concept.id for concept in kept]),
        names=_pack([concept.name for concept in kept]),
        relations=_pack(relations),
        sources=_pack(sources),
        head=np.array([number[row.head_id] for row in rows], np.int32),
        tail=np.array([number[row.tail_id] for row in rows], np.int32),
        relation=np.array([relations.index(row.relation) for row in rows], np.uint16),
        source=np.array([sources.index(row.source) for row in rows], np.uint8),
        score=np.array([row.score for row in rows], np.float16),
        labels=_pack([label for label, _, _ in named]),
        label_concept=np.array([concept for _, concept, _ in named], np.int32),
        label_count=np.array([count for _, _, count in named], np.int32),
        irregular=_pack([word for pair in sorted(irregular.items()) for word in pair]),
    )


def read_starter() -> Iterator[Batch]:
    with np.load(starter_graph()) as file:
        columns = dict(file)
    ids, names, relations, sources, labels = (
        _unpack(columns[name]) for name in ("ids", "names", "relations", "sources", "labels")
    )
    origins = ["conceptnet" if iri.startswith(CONCEPTNET) else "wordnet" for iri in ids]
    pick = pa.array(ids).take
    for kind, table in (
        Batch.of("concepts", ids, names, origins, [None] * len(ids)),
        Batch.of("labels", pick(columns["label_concept"]), labels, columns["label_count"]),
        Batch.of(
            "facts",
            pick(columns["head"]),
            pa.array(relations).take(columns["relation"]),
            pick(columns["tail"]),
            pa.array(sources).take(columns["source"]),
            columns["score"].astype(float).round(2),
        ),
    ):
        for start in range(0, len(table), BATCH_ROWS):
            yield Batch(kind, table.slice(start, BATCH_ROWS))


def _pack(strings: Sequence[str]) -> NDArray[np.uint8]:
    return np.frombuffer("\0".join(strings).encode(), np.uint8)


def _unpack(packed: NDArray[Any]) -> list[str]:
    return packed.tobytes().decode().split("\0")
