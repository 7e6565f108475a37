"""Scores passages for a query. Each step reads a bounded number of rows, in any store."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest

from kgreason.runtime.encoder import Vectors
from kgreason.search.index import FIELDS, Candidate, Document, Index, Table

# BM25F: the weight of a word in each of FIELDS, how soon repeats stop counting, and length.
FIELD_WEIGHTS = (1.0, 0.3, 0.4)
SATURATION = 1.2
LENGTH_EFFECT, DOCUMENT_LENGTH_EFFECT = 0.5, 0.3
SHORTEST_MEAN = 5  # a field that is mostly empty would punish every passage that has it
# The parts of a score, which add up to 1.
WORDS_WEIGHT, MEANING_WEIGHT, DOCUMENT_WEIGHT = 0.3, 0.35, 0.35
BARE_DISCOUNT = 0.25  # lost by a text with no unit; half as much with two units, and so on
REPEAT_DISCOUNT = 0.95  # for each better hit in the same document, so that none fills the list

# A hit has most of the query's words, or some of them and a like meaning, or a close meaning.
MOST_WORDS, LIKE_MEANING, CLOSE_MEANING = 0.6, 0.25, 0.35
SAME_SUBJECT = 0.5  # a passage this close vouches for the meaning of its whole document

EXHAUSTIVE = 10_000  # up to this many passages are all compared by meaning
VOCABULARY = 20_000  # beyond that, the commonest words are, and lead to the passages
RELATED_TERMS, RELATED_MEANING = 12, 0.35
LOOKUP_TERMS = 8
ROWS_A_LOOKUP = 200
FINALISTS = 60


@dataclass
class Ranking:
    index: Index
    embed: Callable[[list[str]], Vectors]
    words: str
    wanted: Sequence[str]  # the query's terms
    tagged: Sequence[str]

    def __post_init__(self) -> None:
        self._totals = self.index.totals()
        self._counts = self.index.counts(self.wanted)
        self._weights = {name: self._rarity(self._counts.get(name, 0)) for name in self.wanted}

    def best(self, limit: int) -> list[tuple[Candidate, float]]:
        scope = self.index.holding([], [], self.tagged, EXHAUSTIVE + 1)
        if not scope:
            return []
        (self._vector,) = self.embed([self.words])
        finalists = max(FINALISTS, limit)
        if len(scope) <= EXHAUSTIVE:
            meanings = self._meanings("passages", scope)
            nearest = nlargest(ROWS_A_LOOKUP + limit, meanings, key=meanings.__getitem__)
            candidates = self.index.candidates({*nearest, *self._with_query_words(EXHAUSTIVE)})
        else:
            found = self._with_query_words(max(ROWS_A_LOOKUP, limit))
            candidates = self._shortlist(found, self._weights, finalists)
            candidates += self._with_related_words({c.number for c in candidates}, finalists)
            meanings = self._meanings("passages", [c.number for c in candidates])
        hits = self._hits(candidates, meanings)
        documents = self.index.documents({hit.document for hit in hits})
        scores = {
            hit.number: self._score(hit, meanings[hit.number], documents[hit.document])
            for hit in hits
        }

        def order(hit: Candidate) -> tuple[float, str, int]:
            return -round(scores[hit.number], 4), documents[hit.document].id, hit.number

        better: Counter[int] = Counter()
        for hit in sorted(hits, key=order):
            scores[hit.number] *= REPEAT_DISCOUNT ** min(better[hit.document], 5)
            better[hit.document] += 1
        return [(hit, round(scores[hit.number], 4)) for hit in sorted(hits, key=order)[:limit]]

    def _with_query_words(self, rows: int) -> set[int]:
        """Passages with each of the rarest words, then with the two rarest, the three, ..."""
        rarest = sorted(self._counts, key=lambda name: (self._counts[name], name))[:LOOKUP_TERMS]
        found: set[int] = set()
        for fields in (FIELDS[:1], FIELDS):
            for name in rarest[1:]:
                found.update(self.index.holding([name], fields, self.tagged, rows))
            for size in range(1, len(rarest) + 1):
                numbers = self.index.holding(rarest[:size], fields, self.tagged, rows)
                found.update(numbers)
                if len(numbers) < rows:  # these are all, so more words can find no others
                    break
        return found

    def _with_related_words(self, taken: set[int], count: int) -> list[Candidate]:
        vocabulary = self.index.commonest(VOCABULARY)
        meanings = self._meanings("terms", vocabulary)
        related = {
            vocabulary[number]: meanings[number]
            for number in nlargest(RELATED_TERMS, meanings, key=meanings.__getitem__)
            if meanings[number] >= RELATED_MEANING and vocabulary[number] not in self._weights
        }
        found = {
            number
            for name in related
            for number in self.index.holding([name], FIELDS[:1], self.tagged, ROWS_A_LOOKUP)
        }
        return self._shortlist(found - taken, related, count)

    def _shortlist(self, found: set[int], weights: dict[str, float], count: int) -> list[Candidate]:
        return nlargest(
            count,
            self.index.candidates(found),
            key=lambda c: _bm25(self._frequencies(c, weights), weights),
        )

    def _hits(self, candidates: list[Candidate], meanings: dict[int, float]) -> list[Candidate]:
        on_subject = {c.document for c in candidates if meanings[c.number] >= SAME_SUBJECT}
        most = MOST_WORDS * sum(self._weights.values())

        def is_hit(c: Candidate) -> bool:
            held = sum(self._weights[name] for name in self._frequencies(c, self._weights))
            if not held:
                return meanings[c.number] >= CLOSE_MEANING
            return held >= most or meanings[c.number] >= LIKE_MEANING or c.document in on_subject

        return list(filter(is_hit, candidates))

    def _score(self, hit: Candidate, meaning: float, document: Document) -> float:
        each = self._worth(document.length, "whole", "documents", DOCUMENT_LENGTH_EFFECT)
        in_document = {name: each * document.counts.get(name, 0) for name in self._weights}
        match = (
            WORDS_WEIGHT * _bm25(self._frequencies(hit, self._weights), self._weights)
            + MEANING_WEIGHT * meaning
            + DOCUMENT_WEIGHT * _bm25(in_document, self._weights)
        )
        return match * (1 - BARE_DISCOUNT * 2 / (document.units + 2))

    def _frequencies(self, candidate: Candidate, wanted: Collection[str]) -> dict[str, float]:
        frequencies: dict[str, float] = {}
        for field, held, weight in zip(FIELDS, candidate.fields, FIELD_WEIGHTS, strict=True):
            for name in filter(wanted.__contains__, held):
                each = weight * self._worth(len(held), field, "passages", LENGTH_EFFECT)
                frequencies[name] = frequencies.get(name, 0) + each
        return frequencies

    def _worth(self, length: int, total: str, among: str, effect: float) -> float:
        """What one use of a word counts for in a text of this length."""
        mean = max(self._totals[total] / self._totals[among], SHORTEST_MEAN)
        return 1 / (1 - effect + effect * length / mean)

    def _rarity(self, count: int) -> float:
        return math.log(1 + (self._totals["passages"] - count + 0.5) / (count + 0.5))

    def _meanings(self, table: Table, numbers: Collection[int]) -> dict[int, float]:
        """The cosine between the query and each row, or 0 if it is less."""
        if not numbers:
            return {}
        found, vectors = self.index.vectors(table, numbers, self.embed)
        return dict(zip(found, (vectors @ self._vector).clip(0, 1).tolist(), strict=True))


def _bm25(frequencies: Mapping[str, float], weights: Mapping[str, float]) -> float:
    """From 0 to 1: a share of what a text could reach for these words."""
    reached = sum(weights[name] * f / (SATURATION + f) for name, f in frequencies.items())
    return reached and reached / sum(weights.values())
