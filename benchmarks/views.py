"""What a query costs after one more document, against the query that built the view.

Every query runs in a new process, on made-up documents of five units with paths and premises.
With --facts it also imports so many made-up facts, and reports the query process's peak memory.
"""

import argparse
import random
import resource
import time
from collections.abc import Iterator
from itertools import pairwise
from tempfile import TemporaryDirectory
from typing import Any

import kgreason
from kgreason import ArgumentGraph, Edge, ImplicitPremise, Inference, Mention, Path, Unit
from kgreason.knowledge.batches import Fact, batched
from kgreason.knowledge.names import CONCEPTNET
from kgreason.store.named import Language
from kgreason.store.sources import Source

COUNTS: dict[Language, str] = {
    "cypher": "MATCH (d:Document) RETURN count(d) AS n",
    "sparql": "SELECT (COUNT(*) AS ?n) { ?d a kgr:Document }",
}


def document(number: int) -> ArgumentGraph:
    pick = random.Random(number)
    words = [f"word{pick.randrange(20_000)}" for _ in range(5)]
    graph = ArgumentGraph(id=f"text-{number}", text=" ".join(words * 20))
    for n, word in enumerate(words):
        unit = Unit(id=f"u{n}", start=None, end=None, text=f"{word} " * 8, kind="premise")
        unit.concepts = [Mention(start=0, end=5, id=CONCEPTNET + word, name=word)]
        graph.units.append(unit)
    for n, (tail, head) in enumerate(pairwise(words)):
        ids: dict[str, Any] = {"head_id": CONCEPTNET + head, "tail_id": CONCEPTNET + tail}
        edge = Edge(head=head, relation="Causes", tail=tail, source="made", score=1.0, **ids)
        link = Inference(id=f"i{n}", premises=[f"u{n + 1}"], target=f"u{n}", kind="support")
        link.paths = [Path(relevance=pick.random(), concepts=[*ids.values()], edges=[edge])]
        link.implicit_premises = [ImplicitPremise(text=f"{head} leads to {tail}.", score=0.5)]
        graph.inferences.append(link)
    return graph


def facts(count: int) -> Iterator[Fact]:
    pick = random.Random(0)
    for _ in range(count):
        head, tail = (f"{CONCEPTNET}word{pick.randrange(count // 3 + 1)}" for _ in range(2))
        yield Fact(head, pick.choice(["IsA", "RelatedTo", "Causes"]), tail, "made")


def seconds(folder: str, language: Language, expected: int) -> float:
    start = time.perf_counter()
    with kgreason.open_store(folder) as store:
        assert store.query(COUNTS[language], language=language) == [{"n": expected}]
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=10_000)
    parser.add_argument("--facts", type=int, default=0)
    parser.add_argument("--language", choices=COUNTS, action="append")
    options = parser.parse_args()
    languages, count = options.language or list(COUNTS), options.documents
    with TemporaryDirectory() as folder, kgreason.open_store(folder) as store:
        if options.facts:
            store.write_source(Source("made", "triples"), batched(facts(options.facts)))
        for language in languages:
            print(f"{language}: knowledge ready in {seconds(folder, language, 0):.1f} s")
        if options.facts:
            start = time.perf_counter()
            (row,) = store.cypher("MATCH ()-[r:RELATES]->() RETURN count(r) AS n")
            print(f"cypher: {row['n']} facts loaded in {time.perf_counter() - start:.1f} s")
        for first in range(0, count, 1000):
            store.add_all(map(document, range(first, min(first + 1000, count))))
        built = {language: seconds(folder, language, count) for language in languages}
        store.add(document(count))
        for language, build in built.items():
            later = seconds(folder, language, count + 1)
            print(
                f"{language}: {build:.1f} s to load {count} documents, "
                f"{later:.2f} s after one more: {build / later:.1f} times as fast"
            )
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(f"peak memory of a query process: {peak / 1024:.0f} MB")


if __name__ == "__main__":
    main()
