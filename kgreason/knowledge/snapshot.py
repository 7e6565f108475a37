"""An index laid out for search: memory-mapped adjacency (CSR) and a cheap vector a concept."""

import logging
from bisect import bisect_left, bisect_right
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgreason.argument import Edge
from kgreason.knowledge import words
from kgreason.knowledge.index import unpack
from kgreason.knowledge.relations import vagueness
from kgreason.runtime.cache import cached
from kgreason.runtime.encoder import Encoder, Vectors
from kgreason.runtime.progress import track

log = logging.getLogger(__name__)

Integers = NDArray[np.integer[Any]]

LAYOUT_VERSION = 1  # raise it when _build writes something else
DIMENSIONS = 128
HUB_DEGREE = 700
DEFINING = ("DefinedBy", "IsA", "SimilarTo")


class Snapshot:
    def __init__(self, index: Path, version: str, encoder: Encoder) -> None:
        folder = cached(
            f"{version}-{LAYOUT_VERSION}", lambda target: _build(index, encoder, target)
        )
        self._columns = columns = {
            path.stem: np.asarray(np.load(path, mmap_mode="r")) for path in folder.glob("*.npy")
        }
        self.ids, self.names = unpack(columns["ids"]), unpack(columns["names"])
        self._relations, self._sources = unpack(columns["relations"]), unpack(columns["sources"])
        self._labels = unpack(columns["labels"])
        irregular = unpack(columns["irregular"])
        self._irregular = dict(zip(irregular[::2], irregular[1::2], strict=False))
        self._tokenizer = encoder.tokenizer
        self.degree: Integers = columns["degree"]
        self.is_hub: NDArray[np.bool_] = columns["is_hub"]
        self.edge_cost: Vectors = columns["edge_cost"]
        self.lemma = lru_cache(maxsize=100_000)(self._lemma)

    def meanings(self, label: str) -> list[tuple[int, int]]:
        """The concepts that a lemma or phrase names, each with how often it does."""
        rows = slice(bisect_left(self._labels, label), bisect_right(self._labels, label))
        concepts, counts = self._columns["label_concept"][rows], self._columns["label_count"][rows]
        return list(zip(concepts.tolist(), counts.tolist(), strict=True))

    def number(self, concept_id: str) -> int:
        return bisect_left(self.ids, concept_id)

    def neighbours(self, concepts: Integers) -> tuple[Integers, Integers, Integers]:
        """Every step from `concepts`, either way: its position among them, its edge and its end."""
        counts = self.degree[concepts]
        origin = np.repeat(np.arange(len(concepts)), counts)
        shifts = self._columns["first_step"][concepts] - (np.cumsum(counts) - counts)
        steps = np.arange(len(origin)) + shifts[origin]
        return origin, self._columns["step_edge"][steps], self._columns["step_end"][steps]

    def vectors(self, concepts: Integers | list[int]) -> Vectors:
        """Of length 1, so that their products are cosines."""
        vectors: Vectors = self._columns["vectors"][concepts].astype(np.float32) / 127
        return vectors

    def direction(self, text: str) -> Vectors:
        """A text's vector in the space of the concepts' vectors."""
        token_ids = self._tokenizer.encode(text, add_special_tokens=False).ids
        return _unit_length(self._columns["token_vectors"][token_ids].sum(axis=0))

    def edge(self, number: int) -> Edge:
        head, tail = self._columns["head"][number], self._columns["tail"][number]
        return Edge(
            head=self.names[head],
            relation=self._relations[self._columns["relation"][number]],
            tail=self.names[tail],
            head_id=self.ids[head],
            tail_id=self.ids[tail],
            source=self._sources[self._columns["source"][number]],
            score=round(float(self._columns["score"][number]), 2),
        )

    def content_lemmas(self, text: str) -> list[str]:
        forms = map(words.normal_form, words.WORD.findall(text))
        return [self.lemma(form) for form in forms if form not in words.FUNCTION_WORDS]

    def _lemma(self, word: str) -> str:
        def frequency(label: str) -> float:
            return sum(count + 0.1 for _, count in self.meanings(label))

        return words.lemma(word, self._irregular, frequency)


def _build(index: Path, encoder: Encoder, folder: Path) -> None:
    log.info("Indexing the knowledge graph for search, once.")
    columns = dict(np.load(index))
    names, relations = unpack(columns["names"]), unpack(columns["relations"])
    head, tail, relation = columns["head"], columns["tail"], columns["relation"]
    starts = np.concatenate([head, tail])
    order = np.argsort(starts, kind="stable")
    degree = np.bincount(starts, minlength=len(names))
    token_vectors, vectors = _static_vectors(names, encoder)

    # Crowd facts and words in a definition are doubtful where the two names have nothing in common.
    unrelatedness = (0.4 - np.einsum("ij,ij->i", vectors[head], vectors[tail])).clip(0)
    doubt = 1 - columns["score"].astype(np.float32)

    # A name does not tell senses apart, but the concepts that define them do.
    defining = np.isin(relation, [n for n, name in enumerate(relations) if name in DEFINING])
    context = np.zeros_like(vectors)
    np.add.at(context, head[defining], vectors[tail[defining]])
    vectors = _unit_length(vectors + 0.8 * _unit_length(context))

    vague = np.array([vagueness(name) for name in relations], np.float32)
    empty_words = words.HUB_WORDS | words.FUNCTION_WORDS
    columns |= {
        "degree": degree,
        "first_step": np.cumsum(degree) - degree,
        "step_edge": (order % len(head)).astype(np.int32),
        "step_end": np.concatenate([tail, head])[order],
        "is_hub": (degree > HUB_DEGREE) | [set(name.split()) <= empty_words for name in names],
        "edge_cost": vague[relation] + 0.6 * doubt + unrelatedness * (0.4 + 2 * doubt),
        "token_vectors": token_vectors,
        "vectors": np.rint(vectors * 127).astype(np.int8),
    }
    for name, column in columns.items():
        np.save(folder / name, column)


def _static_vectors(names: list[str], encoder: Encoder) -> tuple[Vectors, Vectors]:
    """Encoding every name takes too long, so each token is encoded once and names are sums."""
    encoded = encoder.tokenizer.encode_batch_fast(names, add_special_tokens=False)
    token_ids = np.concatenate([item.ids for item in encoded]).astype(np.int64)
    owners = np.repeat(np.arange(len(names)), [len(item) for item in encoded])
    used = np.unique(token_ids)
    pieces = [encoder.tokenizer.id_to_token(token).removeprefix("##") for token in used.tolist()]
    embedded = np.concatenate(
        [encoder.embed(pieces[n : n + 500]) for n in track(range(0, len(used), 500), "Indexing")]
    )
    embedded -= embedded.mean(axis=0)
    components = np.linalg.eigh(embedded.T @ embedded)[1][:, -DIMENSIONS:]
    weights = np.array([0.1 if piece in words.FUNCTION_WORDS else 1 for piece in pieces])
    token_vectors = np.zeros((encoder.tokenizer.get_vocab_size(), DIMENSIONS), np.float32)
    token_vectors[used] = _unit_length(embedded @ components) * weights[:, None]
    vectors = np.zeros((len(names), DIMENSIONS), np.float32)
    np.add.at(vectors, owners, token_vectors[token_ids])
    return token_vectors, _unit_length(vectors)


def _unit_length(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-6)
    return scaled
