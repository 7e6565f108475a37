"""Generates several implicit premises for each inference, and keeps the best that add something."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from kgreason.argument import ImplicitPremise, Inference, Path
from kgreason.explication.novelty import adds_something
from kgreason.explication.prompt import warrant_prompt
from kgreason.layout import one_line
from kgreason.runtime.catalogue import Model
from kgreason.runtime.encoder import Encoder
from kgreason.runtime.generator import Generator, Line
from kgreason.runtime.progress import track

Gap = tuple[str, str, Inference]  # a premise, its target, and the inference between them
Lemmas = Callable[[str], list[str]]  # of a text's content words

CANDIDATES = 4
BATCH_LINES = 12
MIN_SIMILARITY = 0.2  # to the nearer side; below it a sentence has wandered off
MAX_SIMILARITY = 0.88  # above it, two sentences say the same

# A line ends at its first full stop, which may belong to "U.S." or "2.5".
_SENTENCE = re.compile(r"[A-Z].* (?!(?:Dr|Mr|Mrs|St|vs)\.)\S*[^\W\d]{2}\.")


@dataclass(frozen=True)
class WarrantWriter:
    model: Model
    encoder: Encoder

    @cached_property
    def _generator(self) -> Generator:
        return Generator(self.model)

    def fill(self, gaps: Sequence[Gap], keep: int, lemmas: Lemmas) -> None:
        count = max(CANDIDATES, keep + 2)
        size = max(1, BATCH_LINES // count)
        for start in track(range(0, len(gaps), size), "Writing implicit premises"):
            batch = gaps[start : start + size]
            prompts = [
                warrant_prompt(premise, claim, i.kind, i.paths) for premise, claim, i in batch
            ]
            for gap, lines in zip(batch, self._generator.complete(prompts, count), strict=True):
                gap[2].implicit_premises = self.rank(gap, lines, lemmas)[:keep]

    def rank(self, gap: Gap, lines: Sequence[Line], lemmas: Lemmas) -> list[ImplicitPremise]:
        """Likely sentences that are near both sides come first; each differs from those before."""
        sides = [one_line(side) for side in gap[:2]]
        said = [lemmas(side) for side in sides]
        lines = [
            line
            for line in lines
            if _SENTENCE.fullmatch(line.text) and adds_something(lemmas(line.text), *said)
        ]
        vectors = self.encoder.embed([*(line.text for line in lines), *sides])
        similarity = vectors[: len(lines)] @ vectors.T
        scores = [
            1 / (1 + math.exp(-(line.log_probability + 2 * row[-2] + 2 * row[-1])))
            for line, row in zip(lines, similarity, strict=True)
        ]
        kept: list[int] = []
        for number in sorted(range(len(lines)), key=lambda n: -scores[n]):
            row = similarity[number]
            if row[-2:].max() >= MIN_SIMILARITY and row[[-2, -1, *kept]].max() <= MAX_SIMILARITY:
                kept.append(number)
        return [
            ImplicitPremise(
                text=lines[number].text,
                score=round(scores[number], 3),
                paths=self._paths_behind(lines[number].text, gap[2].paths, lemmas),
            )
            for number in kept
        ]

    def _paths_behind(self, sentence: str, paths: Sequence[Path], lemmas: Lemmas) -> list[int]:
        """The paths whose concepts the sentence all names."""
        words = set(lemmas(sentence))
        return [
            number
            for number, path in enumerate(paths)
            if all(words >= set(lemmas(f"{e.head} {e.tail}")) for e in path.edges)
        ]
