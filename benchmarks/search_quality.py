"""nDCG of search against plain BM25, on the args.me judgements of Potthast et al. (SIGIR 2019).

    python benchmarks/search_quality.py DATA/argsme-sigir19 [--topics test|development]

Every topic searches all the judged arguments. A document ranks where its best hit does, its gain
is its relevance (1 to 4), and one that is unjudged or judged no argument gains nothing.
"""

import argparse
import csv
import math
import sqlite3
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

import kgreason
from kgreason.knowledge.words import FUNCTION_WORDS, WORD
from kgreason.search import MAX_HITS, Searcher

# Two topics share each subject. The weights of the ranking were chosen on these ten subjects.
DEVELOPMENT = {*range(1, 11), 24, *range(29, 38)}
DEPTHS = (5, 10)


def read(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def plain_bm25(texts: dict[str, str], queries: list[str]) -> list[list[str]]:
    """SQLite's own BM25 on whole texts, with stemming and with no stop words in the query."""
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE t USING fts5 (id UNINDEXED, text, tokenize = porter)")
    database.executemany("INSERT INTO t VALUES (?, ?)", texts.items())
    rankings = []
    for query in queries:
        match = " OR ".join(f'"{w}"' for w in WORD.findall(query) if w not in FUNCTION_WORDS)
        rows = database.execute("SELECT id FROM t WHERE t MATCH ? ORDER BY rank", [match])
        rankings.append([name for (name,) in rows])
    return rankings


def ours(graphs: list[kgreason.ArgumentGraph], queries: list[str]) -> list[list[str]]:
    with tempfile.TemporaryDirectory() as folder, kgreason.open_store(folder) as store:
        store.add_all(graphs)
        searcher = Searcher(store)
        hits = [searcher.search(query, limit=MAX_HITS) for query in queries]
    return [list(dict.fromkeys(hit["document"] for hit in each)) for each in hits]


def ndcg(ranking: list[str], gains: dict[str, int], depth: int) -> float:
    def dcg(values: list[int]) -> float:
        return sum(gain / math.log2(rank) for rank, gain in enumerate(values[:depth], 2))

    return dcg([gains.get(name, 0) for name in ranking]) / dcg(sorted(gains.values())[::-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds Data/arguments.csv")
    parser.add_argument("--topics", choices=["test", "development"], default="test")
    options = parser.parse_args()
    topics = {
        int(row["Topic ID"]): row["Query"]
        for row in read(options.data / "Data" / "topics.csv")
        if (int(row["Topic ID"]) in DEVELOPMENT) == (options.topics == "development")
    }
    gains: dict[int, dict[str, int]] = defaultdict(dict)
    graphs = {}
    for row in read(options.data / "Data" / "arguments.csv"):
        name = f"{row['Discussion ID']}-{row['Argument ID']}"
        gains[int(row["Topic ID"])][name] = max(int(row["Relevance"]), 0)
        graphs[name] = kgreason.ArgumentGraph(id=name, text=row["Premise"], topic=row["Conclusion"])
    reasoner, refused = kgreason.load(until="structure"), 0
    for name, graph in graphs.items():
        try:
            graphs[name] = reasoner(graph)
        except kgreason.InputError:
            graph.text, refused = "", refused + 1
    print(f"{len(graphs)} arguments ({refused} refused), {len(topics)} {options.topics} topics")

    queries = list(topics.values())
    for setting in ("with the debate's title", "text alone"):
        texts = {name: f"{graph.topic or ''} {graph.text}" for name, graph in graphs.items()}
        systems = plain_bm25(texts, queries), ours(list(graphs.values()), queries)
        for depth in DEPTHS:
            plain, joined = (
                np.array([ndcg(r, gains[t], depth) for t, r in zip(topics, rankings, strict=True)])
                for rankings in systems
            )
            means = np.random.default_rng(0).choice(joined - plain, (10_000, len(topics))).mean(1)
            low, high = np.quantile(means, [0.025, 0.975])
            print(
                f"{setting}, nDCG@{depth}: BM25 {plain.mean():.3f}, kgreason {joined.mean():.3f} "
                f"(95% interval of the difference: {low:+.3f} to {high:+.3f})"
            )
        for graph in graphs.values():
            graph.topic = None


if __name__ == "__main__":
    main()
