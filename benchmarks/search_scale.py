"""How much longer a search takes in a store ten times as large.

    python benchmarks/search_scale.py [--units 1000000]

Documents are generated as they are asked for; indexing and searching are the product's own.
Below 700,000 units, the filter leaves so few in the smaller store that all are embedded at once.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from kgreason import ArgumentGraph, Inference, Unit
from kgreason.knowledge.words import FUNCTION_WORDS
from kgreason.runtime.catalogue import SENTENCE_ENCODER
from kgreason.runtime.encoder import Encoder
from kgreason.search import Searcher
from kgreason.search.searcher import FILE_NAME
from kgreason.store.embedded import EmbeddedStore

UNITS_A_DOCUMENT = 10
WORDS_A_UNIT = 8
QUERIES_A_KIND = 5


class GeneratedStore(EmbeddedStore):
    """Units of content words in Zipf's proportions: the commonest is in more than half of them."""

    def __init__(self, folder: Path, units: int, words: list[str]) -> None:
        super().__init__(folder)
        self._ids = [f"{number:07}" for number in range(units // UNITS_A_DOCUMENT)]
        self._words = np.array(words, object)

    def stamp(self) -> str:
        return str(len(self._ids))

    def revisions(self) -> dict[str, str]:
        return dict.fromkeys(self._ids, "generated")

    def find_all(self, document_ids: Sequence[str]) -> Iterator[ArgumentGraph]:
        for name in document_ids:
            draws = np.random.default_rng(int(name)).random((UNITS_A_DOCUMENT, WORDS_A_UNIT))
            ranks = (len(self._words) ** draws).astype(int) - 1
            texts = [" ".join(words) for words in self._words[ranks].tolist()]
            units, start = [], 0
            for number, text in enumerate(texts):
                end = start + len(text)
                units.append(Unit(id=f"u{number}", start=start, end=end, text=text, kind="premise"))
                start = end + len(". ")
            units[0].kind = "major_claim"
            yield ArgumentGraph(
                id=name,
                text=". ".join(texts),
                collection=f"c{int(name) % 2}",
                metadata={"author": int(name) % 3},
                units=units,
                inferences=[
                    Inference(id=f"i{unit.id}", premises=[unit.id], target="u0", kind="support")
                    for unit in units[1:]
                ],
            )


def english_words() -> list[str]:
    vocabulary = Encoder(SENTENCE_ENCODER).tokenizer.get_vocab()
    words = [word for word in vocabulary if word.isascii() and word.isalpha() and len(word) > 3]
    return sorted(set(words) - FUNCTION_WORDS, key=vocabulary.__getitem__)


def queries(words: list[str], n: int) -> dict[str, tuple[str, dict[str, Any]]]:
    filters = {"kind": "premise", "collection": "c1", "metadata": {"author": 2}}
    return {
        "a commonest word": (words[n], {}),
        "three commonest words": (" ".join(words[n : n + 3]), {}),
        "eight commonest words": (" ".join(words[n : n + 8]), {}),
        "three middling words": (" ".join(words[100 + n : 400 : 100]), {}),
        "a rare word": (words[10_000 + n], {}),
        "twenty words": (" ".join(words[n : 100 + n : 5]), {}),
        "common words, filtered": (" ".join(words[n : n + 2]), filters),
    }


def seconds(searcher: Searcher, words: str, **filters: Any) -> float:
    start = time.perf_counter()
    searcher.search(words, **filters)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--units", type=int, default=1_000_000, help="in the larger store")
    units = parser.parse_args().units
    words = english_words()
    with tempfile.TemporaryDirectory() as folder:
        searchers = []
        for size in (units // 10, units):
            store = GeneratedStore(Path(folder, str(size)), size, words)
            searchers.append(Searcher(store))
            print(f"first search of {size:,} units: {seconds(searchers[-1], 'start'):.1f} s")
        print(f"view: {(store.views_folder / FILE_NAME).stat().st_size / 1e6:.0f} MB")
        print(f"{'median ms':40}{units // 10:>12,}{units:>12,}{'ratio':>8}")
        worst = 0.0
        for visit in ("new", "again"):  # a new query embeds its finalists
            for name in queries(words, 0):
                asked = [queries(words, n)[name] for n in range(QUERIES_A_KIND)]
                times = [[seconds(s, text, **more) for s in searchers] for text, more in asked]
                small, large = (1000 * statistics.median(each) for each in zip(*times, strict=True))
                worst = max(worst, large / small)
                print(f"{f'{name}, {visit}':40}{small:12.0f}{large:12.0f}{large / small:8.2f}")
        print(f"worst ratio: {worst:.2f}")


if __name__ == "__main__":
    main()
