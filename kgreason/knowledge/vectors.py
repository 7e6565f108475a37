"""Cheap vectors: each token is encoded once, and a phrase is the sum of its tokens."""

import logging
from pathlib import Path

import numpy as np

from kgreason.knowledge.words import FUNCTION_WORDS
from kgreason.runtime.cache import cached
from kgreason.runtime.catalogue import SENTENCE_ENCODER
from kgreason.runtime.encoder import Encoder, Vectors
from kgreason.runtime.progress import track

log = logging.getLogger(__name__)

DIMENSIONS = 128


def token_vectors(encoder: Encoder) -> Vectors:
    folder = cached(f"tokens-{SENTENCE_ENCODER.version}", lambda target: _build(encoder, target))
    return np.asarray(np.load(folder / "vectors.npy", mmap_mode="r"))


def unit_length(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-6)
    return scaled


def _build(encoder: Encoder, folder: Path) -> None:
    log.info("Encoding the vocabulary, once.")
    vocabulary = {n: token.removeprefix("##") for token, n in encoder.tokenizer.get_vocab().items()}
    used = sorted(number for number, piece in vocabulary.items() if piece.isalnum())
    pieces = [vocabulary[number] for number in used]
    embedded = np.concatenate(
        [encoder.embed(pieces[n : n + 500]) for n in track(range(0, len(used), 500), "Encoding")]
    )
    embedded -= embedded.mean(axis=0)
    components = np.linalg.eigh(embedded.T @ embedded)[1][:, -DIMENSIONS:]
    weights = np.array([0.1 if piece in FUNCTION_WORDS else 1 for piece in pieces])
    vectors = np.zeros((len(vocabulary), DIMENSIONS), np.float32)
    vectors[used] = unit_length(embedded @ components) * weights[:, None]
    np.save(folder / "vectors", vectors)
