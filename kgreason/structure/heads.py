"""The parser's layers above the encoder.

They use only operations that numpy and torch share, so training and inference run the same code.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgreason.argument import UnitKind
from kgreason.structure.windows import Window

Array = Any  # a numpy array or a torch tensor
Indices = NDArray[np.int64]
Span = tuple[int, int]  # first word, and one past the last

OUTSIDE, BEGIN, INSIDE = range(3)
KINDS: tuple[UnitKind, ...] = ("major_claim", "claim", "premise")
THESIS, CLAIM, PREMISE = range(3)

REACH = 12  # a unit links to the thesis or to a unit at most this many units away
LEAD_WORDS = 6  # the words before a unit hold its connective
CONTEXT_LAYERS = 2
HIDDEN = 256
FEATURE_VALUES = 16
PAIRS_AT_ONCE = 10_000  # bounds the memory that a book needs


def weight_shapes(encoder_size: int) -> dict[str, tuple[int, ...]]:
    dense = {
        "argues": (encoder_size, 1),
        "word": (3 * encoder_size, HIDDEN),
        "tag": (HIDDEN, 3),
        "unit": (4 * encoder_size, HIDDEN),
        **{f"context{layer}": (5 * HIDDEN, HIDDEN) for layer in range(CONTEXT_LAYERS)},
        "kind": (HIDDEN, 3),
        "opposes": (HIDDEN, 1),
        "child": (HIDDEN, HIDDEN),
        "parent": (HIDDEN, HIDDEN),
        "pair": (3 * HIDDEN, HIDDEN),
        "link": (HIDDEN, 2),
    }
    return {
        **{f"{name}.weight": shape for name, shape in dense.items()},
        **{f"{name}.bias": shape[1:] for name, shape in dense.items()},
        "unit.features": (6, FEATURE_VALUES, HIDDEN),
        "pair.features": (4, FEATURE_VALUES, HIDDEN),
    }


@dataclass(frozen=True)
class Heads:
    weights: Mapping[str, Array]
    xp: ModuleType = np
    dropout: Callable[[Array], Array] = lambda values: values

    def score_window(self, window: Window, tokens: Array) -> tuple[Array, Array]:
        """The logit that the window argues at all, and each word's logits for the three tags."""
        first, last = window.first_token, window.last_token
        words = self._join(tokens[first - 1], (tokens[first] + tokens[last]) / 2, tokens[last + 1])
        tags = self._dense("tag", self._hidden("word", words))
        return self._dense("argues", tokens.mean(0))[0], tags

    def pool_units(self, window: Window, tokens: Array, spans: Sequence[Span]) -> Array:
        """One vector a unit, from its mean, its two ends and the words that lead up to it."""
        pooling = np.zeros((len(spans), 4, len(window.token_ids)), np.float32)
        previous_end = 0
        for row, (start, end) in zip(pooling, spans, strict=True):
            first, last = window.first_token[start], window.last_token[end - 1]
            lead = min(window.first_token[max(previous_end, start - LEAD_WORDS)], first - 1)
            row[0, first : last + 1] = 1 / (last + 1 - first)
            row[1, first] = row[2, last] = 1
            row[3, lead:first] = 1 / (first - lead)
            previous_end = end
        pooled = self.xp.asarray(pooling) @ tokens
        return self._hidden("unit", pooled.reshape(len(spans), -1))

    def score_units(self, units: Array, paragraphs: Indices) -> tuple[Array, Array, Array]:
        """Units in the context of their neighbours, their kind logits, and their opponent logit."""
        index = np.arange(len(paragraphs))
        opening = np.searchsorted(paragraphs, paragraphs, side="left")
        closing = np.searchsorted(paragraphs, paragraphs, side="right") - 1
        rank = np.unique(paragraphs, return_inverse=True)[1]
        places = [index, index[::-1], index - opening, closing - index, rank, rank[-1] - rank]
        units = units + self._features("unit", [np.minimum(place, 3) for place in places])
        neighbours = np.maximum(index - 1, 0), np.minimum(index + 1, index[-1]), opening, closing
        for layer in range(CONTEXT_LAYERS):
            context = self._join(units, *(units[which] for which in neighbours))
            units = units + self._hidden(f"context{layer}", context)
        return units, self._dense("kind", units), self._dense("opposes", units)[:, 0]

    def score_links(
        self, units: Array, paragraphs: Indices, thesis: int, parents: Indices
    ) -> tuple[Array, Array]:
        """For each unit and each of its `parents`, the logit of the link and of its attacking."""
        child = np.broadcast_to(np.arange(len(parents))[:, None], parents.shape).ravel()
        parent = parents.ravel()
        distance = np.clip(parent - child, -7, 7) + 7
        paragraphs_apart = np.clip(paragraphs[parent] - paragraphs[child], -2, 2) + 2
        to_thesis = (parent == thesis).astype(np.int64)
        places = [distance, paragraphs_apart, to_thesis, to_thesis * 5 + paragraphs_apart]
        as_child, as_parent = (self.xp.tanh(self._dense(n, units)) for n in ("child", "parent"))

        def score(rows: slice) -> Array:
            below, above = as_child[child[rows]], as_parent[parent[rows]]
            pairs = self._dense("pair", self._join(below, above, below * above))
            features = self._features("pair", [place[rows] for place in places])
            return self._dense("link", self._activate(pairs + features))

        starts = range(0, len(child), PAIRS_AT_ONCE)
        scores = self.xp.concatenate([score(slice(n, n + PAIRS_AT_ONCE)) for n in starts])
        return scores[:, 0].reshape(parents.shape), scores[:, 1].reshape(parents.shape)

    def _dense(self, name: str, values: Array) -> Array:
        return self.dropout(values) @ self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]

    def _hidden(self, name: str, values: Array) -> Array:
        return self._activate(self._dense(name, values))

    def _activate(self, values: Array) -> Array:
        return values * (1 + self.xp.tanh(0.85 * values)) / 2  # close to GELU

    def _features(self, name: str, columns: list[Indices]) -> Array:
        table = self.weights[f"{name}.features"]
        return sum(table[number][column] for number, column in enumerate(columns))

    def _join(self, *parts: Array) -> Array:
        return self.xp.concatenate(parts, axis=-1)


def candidate_parents(
    count: int, thesis: int, restatements: Sequence[int]
) -> tuple[Indices, NDArray[np.bool_]]:
    """Each unit's possible parents, the thesis first, and which of them are real choices."""
    index = np.arange(count)[:, None]
    reach = min(REACH, count - 1)
    nearby = index + np.r_[-reach:0, 1 : reach + 1]
    allowed = (nearby >= 0) & (nearby < count) & ~np.isin(nearby, [thesis, *restatements])
    parents = np.hstack([np.full_like(index, thesis), nearby.clip(0, count - 1)])
    return parents, np.hstack([np.ones_like(index, bool), allowed])
