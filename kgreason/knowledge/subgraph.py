"""An argument's subgraph, and the simpler rankings that relevance is compared with."""

import random
from collections.abc import Iterable, Sequence
from typing import Any

import networkx as nx
import numpy as np
from scipy.sparse.csgraph import shortest_path

from kgreason.knowledge.search import Bounds, Route, find_routes, flat_terrain
from kgreason.knowledge.snapshot import Snapshot

NEIGHBOURS = 25
WIDE = Bounds(steps=500, beam=500, routes=1000)


def shortest_routes(snapshot: Snapshot, starts: list[int], goals: list[int]) -> list[Route]:
    """The routes with the fewest edges between each start and each goal, shortest first."""
    fewest: dict[tuple[int, int], float] = {}
    return [
        route
        for route in find_routes(snapshot, flat_terrain(starts, goals), WIDE)
        if fewest.setdefault((route.concepts[0], route.concepts[-1]), route.cost) == route.cost
    ]


def subgraph(snapshot: Snapshot, mentioned: Sequence[int], routes: Iterable[Route]) -> Any:
    """The routes and the mentioned concepts' neighbours, as a `MultiDiGraph` of concept ids."""
    graph = nx.MultiDiGraph()
    around = snapshot.neighbours(np.array(mentioned, np.int32), NEIGHBOURS)[1]
    for concept in mentioned:
        graph.add_node(snapshot.ids[concept], name=snapshot.names[concept], mentioned=True)
    for number in sorted({*around.tolist(), *(edge for route in routes for edge in route.edges)}):
        edge = snapshot.edge(number)
        for iri, name in ((edge.head_id, edge.head), (edge.tail_id, edge.tail)):
            if iri not in graph:
                graph.add_node(iri, name=name, mentioned=False)
        facts = {"relation": edge.relation, "source": edge.source, "score": edge.score}
        graph.add_edge(edge.head_id, edge.tail_id, edge.relation, **facts)
    return graph


def rank_routes(
    snapshot: Snapshot, starts: list[int], goals: list[int], ranking: str
) -> list[Route]:
    routes = shortest_routes(snapshot, starts, goals)
    random.Random(0).shuffle(routes)
    if ranking == "shortest":
        routes.sort(key=lambda route: route.cost)
    if ranking == "centrality" and routes:
        scores = _centrality(snapshot, [*starts, *goals], routes)
        routes.sort(key=lambda route: -np.mean([scores[concept] for concept in route.concepts]))
    return routes


def _centrality(snapshot: Snapshot, mentioned: list[int], routes: list[Route]) -> dict[int, float]:
    """Closeness plus personalised PageRank (Paul and Frank 2019), each scaled to a top of 1."""
    graph = nx.Graph(subgraph(snapshot, mentioned, routes))
    concepts = sorted({concept for route in routes for concept in route.concepts})
    ids = [snapshot.ids[concept] for concept in concepts]
    ranks = nx.pagerank(graph, personalization=dict(graph.nodes(data="mentioned")))
    pagerank = np.array([ranks[iri] for iri in ids])
    rows = {iri: row for row, iri in enumerate(graph)}
    distances = shortest_path(
        nx.to_scipy_sparse_array(graph), unweighted=True, indices=[rows[iri] for iri in ids]
    )
    reached = np.isfinite(distances)
    closeness = (reached.sum(axis=1) - 1) ** 2 / distances.sum(axis=1, where=reached)
    scores = closeness / closeness.max() + pagerank / pagerank.max()
    return dict(zip(concepts, scores.tolist(), strict=True))
