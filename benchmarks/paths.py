"""Path search beside CCKG (Plenz et al. 2023): speed, relevance, recall and coverage.

    python benchmarks/paths.py --data FOLDER --work FOLDER

The graph is the starter graph with `conceptnet5-english-part`. The first run embeds every edge
for CCKG, which takes minutes, and keeps the result in the work folder.
"""

import argparse
import re
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Set
from itertools import islice
from pathlib import Path
from statistics import mean

import igraph
import numpy as np

import kgreason
from kgreason import Edge
from kgreason.background import RANKINGS, Background
from kgreason.knowledge.explainer import Explainer
from kgreason.knowledge.paths import terrain_between
from kgreason.knowledge.relations import clauses, usual_name
from kgreason.knowledge.search import Bounds, find_routes
from kgreason.runtime.catalogue import SENTENCE_ENCODER
from kgreason.runtime.encoder import Vectors
from kgreason.runtime.hub import base_folder
from kgreason.training.corpora import everyday_texts

Triple = tuple[str, str, str]
Example = tuple[str, str, list[Triple]]  # premise, claim and the human graph
Method = Callable[[str, str], list[Edge]]

UNBOUNDED = Bounds(steps=10**9, beam=10**9)

warnings.filterwarnings("ignore", "Couldn.t reach some vertices")


class Cckg:
    """Each side's likeliest edge gives its concepts. Dijkstra joins every two of them."""

    def __init__(self, explainer: Explainer, embeddings: Vectors) -> None:
        self._explainer, self._embeddings = explainer, embeddings
        columns = explainer.snapshot.columns
        self._ends = np.column_stack([columns["head"], columns["tail"]])
        self._graph = igraph.Graph(len(explainer.snapshot.ids), self._ends)

    def __call__(self, premise: str, claim: str) -> list[Edge]:
        queries = self._explainer.encoder.embed([premise, claim, f"{premise} {claim}"])
        cosines = self._embeddings @ queries.T
        concepts = np.unique(self._ends[cosines[:, :2].argmax(axis=0)]).tolist()
        costs = ((1 - cosines[:, 2]).clip(0) / 2).astype(np.float64).data
        edges = set()
        for number, start in enumerate(concepts[:-1], 1):
            for path in self._graph.get_shortest_paths(
                start, concepts[number:], costs, output="epath", algorithm="dijkstra"
            ):
                edges.update(path)
        return [self._explainer.snapshot.edge(edge) for edge in edges]


def embed_edges(explainer: Explainer, path: Path) -> Vectors:
    """In torch, whose bf16 is the quickest way through ten million tokens."""
    if not path.exists():
        import torch
        from transformers import AutoModel

        from kgreason.training.loop import IN_BF16

        model = AutoModel.from_pretrained(
            base_folder(SENTENCE_ENCODER.base),
            dtype=torch.bfloat16 if IN_BF16 else torch.float32,
            attn_implementation="eager",
        )
        count = len(explainer.snapshot.edge_cost)
        texts = [clauses([explainer.snapshot.edge(number)])[0] for number in range(count)]
        by_length = defaultdict(list)
        for number, item in enumerate(explainer.encoder.tokenizer.encode_batch_fast(texts)):
            by_length[len(item)].append((number, item.ids))
        vectors = np.empty((count, model.config.hidden_size), np.float16)
        for length, rows in by_length.items():
            for start in range(0, len(rows), 1024 // length):
                numbers, token_ids = zip(*rows[start : start + 1024 // length], strict=True)
                with torch.inference_mode():
                    pooled = model(torch.tensor(token_ids)).last_hidden_state.float().mean(1)
                vectors[list(numbers)] = torch.nn.functional.normalize(pooled).numpy()
        np.save(path, vectors)
    embeddings: Vectors = np.load(path).astype(np.float32)
    return embeddings


def read_explagraphs(path: Path) -> list[Example]:
    rows = [line.split("\t") for line in path.read_text("utf-8").splitlines()]
    pattern = r"\(([^;]+); ([^;]+); ([^;)]+)\)"
    return [(argument, belief, re.findall(pattern, graph)) for belief, argument, _, graph in rows]


def score(explainer: Explainer, method: Method, examples: list[Example]) -> tuple[float, ...]:
    """Mean F1 on concepts, triples and unlabelled links, and milliseconds.

    Concepts match by their content lemmas.
    """

    def normal(triples: Iterable[Triple]) -> set[Triple]:
        lemmas = explainer.snapshot.content_lemmas
        return {
            (
                " ".join(lemmas(head)) or head,
                usual_name(relation.replace("nym of", "nym")),
                " ".join(lemmas(tail)) or tail,
            )
            for head, relation, tail in triples
        }

    def f1(found: Set[object], gold: Set[object]) -> float:
        return 2 * len(found & gold) / (len(found) + len(gold))

    method("warm up the caches", "before the clock starts")
    rows = []
    for premise, claim, human in examples:
        started = time.perf_counter()
        edges = method(premise, claim)
        milliseconds = 1000 * (time.perf_counter() - started)
        both = normal((e.head, e.relation, e.tail) for e in edges), normal(human)
        concepts = f1(*({name for triple in side for name in triple[::2]} for side in both))
        links = f1(*({frozenset(triple[::2]) for triple in side} for side in both))
        rows.append((concepts, f1(*both), links, milliseconds))
    return tuple(map(mean, zip(*rows, strict=True)))


def ranked(knowledge: Background, ranking: str) -> Method:
    return lambda a, b: [edge for path in knowledge.paths(a, b, ranking) for edge in path.edges]


def recall(explainer: Explainer, examples: list[Example], top: int) -> float:
    """The share of the cheapest routes of an unbounded search that the bounded one finds."""
    shares, snapshot = [], explainer.snapshot
    for premise, claim, _ in examples:
        terrain = terrain_between(snapshot, *explainer.statements(premise, claim, [snapshot]))
        found, best = (
            {route[1:] for route in islice(find_routes(snapshot, terrain, bounds), top)}
            for bounds in (Bounds(), UNBOUNDED)
        )
        shares += [len(found & best) / len(best)] if best else []
    return mean(shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--split", choices=["train", "dev"], default="dev")
    parser.add_argument("--pairs", type=int, help="only the first so many")
    options = parser.parse_args()
    examples = read_explagraphs(options.data / f"explagraphs/{options.split}.tsv")[: options.pairs]
    with kgreason.open_store(options.work / "store") as store:
        dump = options.data / "conceptnet5-english-part/assertions.csv.gz"
        kgreason.import_knowledge(store, "conceptnet", dump)
        knowledge = Background(store)
        explainer = knowledge.explainer()
        print(f"{len(explainer.snapshot.edge_cost):,} edges, {len(examples)} pairs")
        embeddings = embed_edges(explainer, options.work / f"{knowledge.version()}.npy")
        methods = {ranking: ranked(knowledge, ranking) for ranking in RANKINGS}
        methods["CCKG"] = Cckg(explainer, embeddings)
        scores = {name: score(explainer, method, examples) for name, method in methods.items()}
        print("Method     Concept F1  Triple F1  Link F1  ms a pair")
        for name, figures in scores.items():
            print("{:10} {:10.3f} {:10.4f} {:8.4f} {:10.1f}".format(name, *figures))
        print(f"CCKG's time over ours: {scores['CCKG'][-1] / scores['relevance'][-1]:.1f}")
        print(f"Recall of the ten cheapest routes: {recall(explainer, examples[:100], 10):.3f}")
        pairs = [side for graph in everyday_texts("test") for side in graph.sides().values()]
        covered = sum(bool(knowledge.paths(a[0].text, b[0].text)) for a, b in pairs)
        print(f"Everyday pairs with a path: {covered} of {len(pairs)}")


if __name__ == "__main__":
    main()
