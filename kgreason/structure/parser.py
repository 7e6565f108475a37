"""Raw text in, a tree of units and inferences out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from tokenizers import Tokenizer

from kgreason.argument import ArgumentGraph, Inference, Unit
from kgreason.layout import Word, split_words
from kgreason.runtime.catalogue import Model
from kgreason.runtime.encoder import Encoder
from kgreason.runtime.progress import track
from kgreason.structure.decoding import Scores, best_spans, best_tree, log_softmax
from kgreason.structure.heads import (
    BEGIN,
    INSIDE,
    KINDS,
    OUTSIDE,
    THESIS,
    Heads,
    Indices,
    candidate_parents,
)
from kgreason.structure.windows import cut_windows

MAX_RESTATEMENTS = 2  # a long text has many local conclusions, and they are claims
# Logits that a window argues. A long report has a doubtful window or two, and still no thesis.
SURELY_ARGUES = 2.0
SURELY_DOES_NOT = -2.0


class Token(NamedTuple):
    text: str
    start: int
    end: int
    label: str  # "O", or "B-" or "I-" and the unit's kind
    confidence: float  # of the letter


@dataclass(frozen=True)
class Parser:
    tokenizer: Tokenizer
    encode: Callable[[Sequence[int]], Scores]
    heads: Heads

    @classmethod
    def load(cls, model: Model) -> Self:
        encoder = Encoder(model)
        return cls(encoder.tokenizer, encoder.token_vectors, Heads(model.heads()))

    def __call__(self, graph: ArgumentGraph) -> ArgumentGraph:
        self._parse(graph, split_words(graph.text))
        return graph

    def tag(self, text: str) -> list[Token]:
        """Each word with its IOB label."""
        graph, words = ArgumentGraph(text=text), split_words(text)
        word_scores = self._parse(graph, words)
        units = graph.units[::-1]
        tokens = []
        for word, scores in zip(words, word_scores, strict=True):
            tag, label = OUTSIDE, "O"
            if units and word.start >= (units[-1].start or 0):
                tag = BEGIN if word.start == units[-1].start else INSIDE
                label = f"{'OBI'[tag]}-{units[-1].kind}"
                if word.end == units[-1].end:
                    units.pop()
            written = text[word.start : word.end]
            tokens.append(Token(written, word.start, word.end, label, _probability(scores[tag])))
        return tokens

    def _parse(self, graph: ArgumentGraph, words: list[Word]) -> Scores:
        """Fills the graph, and returns each word's scores for the three tags."""
        graph.units, graph.inferences = [], []
        vectors, paragraphs, word_scores = [], [], [np.empty((0, 3), np.float32)]
        paragraph, arguing = 0, []
        for window in track(cut_windows(words, self.tokenizer), "Reading"):
            tokens = self.encode(window.token_ids)
            argues, tag_logits = self.heads.score_window(window, tokens)
            tag_scores = log_softmax(tag_logits)
            word_scores.append(tag_scores)
            spans = best_spans(window.words, tag_scores) if argues > SURELY_DOES_NOT else []
            arguing.append(argues)
            numbers = paragraph + np.cumsum([word.gap == "\n" for word in window.words])
            paragraph = numbers[-1]
            if spans:
                vectors.append(self.heads.pool_units(window, tokens, spans))
            for first, past in spans:
                start, end = window.words[first].start, window.words[past - 1].end
                paragraphs.append(numbers[first])
                graph.units.append(
                    Unit(
                        id=f"u{len(graph.units) + 1}",
                        start=start,
                        end=end,
                        text=graph.text[start:end],
                        kind="premise",
                    )
                )
        if graph.units and sum(arguing) <= 0 and max(arguing) <= SURELY_ARGUES:
            graph.units = []
        if graph.units:
            self._link_units(graph, np.concatenate(vectors), np.array(paragraphs))
            graph.assign_roles()
        return np.concatenate(word_scores)

    def _link_units(self, graph: ArgumentGraph, vectors: Scores, paragraphs: Indices) -> None:
        units = graph.units
        vectors, kind_logits, opposes = self.heads.score_units(vectors, paragraphs)
        kind_scores = log_softmax(kind_logits)
        thesis, *runners_up = np.argsort(-kind_scores[:, THESIS])[: MAX_RESTATEMENTS + 1].tolist()
        restatements = [unit for unit in runners_up if kind_scores[unit].argmax() == THESIS]
        parents, allowed = candidate_parents(len(units), thesis, restatements)
        link_logits, attacks = self.heads.score_links(vectors, paragraphs, thesis, parents)
        link_scores = log_softmax(np.where(allowed, link_logits, -np.inf))
        tree = best_tree(kind_scores, link_scores, parents, [thesis, *restatements])

        for index, unit in enumerate(units):
            kind = tree[index].kind if index in tree else THESIS
            unit.kind = KINDS[kind]
            unit.confidence = _probability(kind_scores[index, kind])
            unit.restates = units[thesis].id if index in restatements else None

        children = {}
        for number, (child, attachment) in enumerate(sorted(tree.items()), 1):
            children[f"i{number}"] = child
            graph.inferences.append(
                Inference(
                    id=f"i{number}",
                    premises=[units[child].id],
                    target=units[parents[child, attachment.choice]].id,
                    kind="support",
                )
            )

        # Two views of stance vote, from the thesis down: the link's own, and the two units' sides.
        opposed = {units[thesis].id: False}
        for _, inference in graph.walk():
            child = children[inference.id]
            choice = tree[child].choice
            other_side = -opposes[child] if opposed[inference.target] else opposes[child]
            attack = (attacks[child, choice] + other_side) / 2
            inference.kind = "attack" if attack > 0 else "support"
            inference.confidence = _probability(
                link_scores[child, choice] - np.logaddexp(0, -abs(attack))
            )
            opposed[units[child].id] = opposed[inference.target] != (attack > 0)


def _probability(log_probability: float) -> float:
    return round(float(np.exp(log_probability)), 3)
