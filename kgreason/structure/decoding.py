"""From the heads' scores to spans and a valid tree."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kgreason.layout import Word
from kgreason.structure.heads import BEGIN, CLAIM, INSIDE, OUTSIDE, PREMISE, Indices, Span

Scores = NDArray[np.float32]

MIN_UNIT_WORDS = 2
# The tagger scores each word alone, so without these it cuts a clause wherever it wavers.
UNIT_COST = 2.0
ENDING_BETWEEN_WORDS_COST = 3.0
_PUNCTUATION = frozenset(",;:.!?-")


@dataclass(frozen=True)
class Attachment:
    choice: int  # a column of the candidate parents
    kind: int


def log_softmax(logits: Scores) -> Scores:
    normalised: Scores = logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True)
    return normalised


def best_spans(words: list[Word], tag_scores: Scores) -> list[Span]:
    """The likeliest tagging (Viterbi) in which each unit has a beginning and one paragraph."""
    totals = [0.0, -np.inf, -np.inf]
    came_from = []
    after_word = False
    for word, scores in zip(words, tag_scores.tolist(), strict=True):
        is_word, new_paragraph = word.text[0].isalnum(), word.gap == "\n"
        ending = ENDING_BETWEEN_WORDS_COST * (after_word and is_word and not new_paragraph)
        closed = [totals[OUTSIDE], totals[BEGIN] - ending, totals[INSIDE] - ending]
        free = closed.index(max(closed))
        running = BEGIN if totals[BEGIN] > totals[INSIDE] else INSIDE
        came_from.append((free, free, running))
        totals = [
            closed[free] + scores[OUTSIDE],
            closed[free] + scores[BEGIN] - UNIT_COST,
            -np.inf if new_paragraph else totals[running] + scores[INSIDE],
        ]
        after_word = is_word

    spans = []
    tag, end = totals.index(max(totals)), len(words)
    for position in reversed(range(len(words))):
        if tag == BEGIN and sum(w.text[0].isalnum() for w in words[position:end]) >= MIN_UNIT_WORDS:
            kept = [n for n in range(position, end) if words[n].text not in _PUNCTUATION]
            spans.append((kept[0], kept[-1] + 1))
        if tag in (BEGIN, OUTSIDE):
            end = position
        tag = came_from[position][tag]
    return spans[::-1]


def best_tree(
    kind_scores: Scores, link_scores: Scores, parents: Indices, theses: list[int]
) -> dict[int, Attachment]:
    """A kind and a parent for each unit but the theses, surest first, closing no cycle.

    A claim can only bear on the thesis (column 0); a premise can bear on any unit.
    """
    as_premise = link_scores + kind_scores[:, [PREMISE]]
    as_claim = link_scores[:, :1] + kind_scores[:, [CLAIM]]
    options = np.hstack([as_claim, as_premise])
    options[theses] = -np.inf
    tree: dict[int, Attachment] = {}
    for flat in np.argsort(-options, axis=None, kind="stable")[: np.isfinite(options).sum()]:
        unit, column = divmod(int(flat), options.shape[1])
        if unit in tree:
            continue
        choice = max(column - 1, 0)
        ancestor = int(parents[unit, choice])
        while ancestor in tree:
            ancestor = int(parents[ancestor, tree[ancestor].choice])
        if ancestor != unit:
            tree[unit] = Attachment(choice, PREMISE if column else CLAIM)
    return tree
