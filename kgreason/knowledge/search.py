"""A bounded search from both ends for the cheapest paths between two sets of concepts."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kgreason.knowledge.snapshot import Integers, Snapshot
from kgreason.runtime.encoder import Vectors

BEAM = 150
HOP_COST = 0.2
OFF_TOPIC_COST = 1.0
STRANGERS_COST = 1.0
DEGREE_COST = 0.03


class Route(NamedTuple):
    cost: float
    concepts: tuple[int, ...]
    edges: tuple[int, ...]


@dataclass(frozen=True)
class _Frontier:
    """Routes of one length: a row of concepts, a row of edges and a cost for each."""

    concepts: Integers
    edges: Integers
    costs: Vectors

    @property
    def ends(self) -> Integers:
        return self.concepts[:, -1]

    def where(self, rows: Integers) -> "_Frontier":
        return _Frontier(self.concepts[rows], self.edges[rows], self.costs[rows])

    def cheapest_to_each_end(self) -> "_Frontier":
        """Sorted by end."""
        order = np.argsort(self.costs, kind="stable")
        return self.where(order[np.unique(self.ends[order], return_index=True)[1]])


def find_routes(
    snapshot: Snapshot, starts: dict[int, float], goals: dict[int, float], topic: Vectors
) -> Iterator[Route]:
    """Routes of one to three edges, cheapest first. `starts` and `goals` give each end a cost.

    A route never passes through a hub, or through a concept that either side mentions.
    """
    if not starts or not goals:
        return
    mentioned = [*starts, *goals]

    def passing_cost(concepts: Integers) -> Vectors:
        off_topic = OFF_TOPIC_COST * (0.6 - snapshot.vectors(concepts) @ topic).clip(0)
        cost: Vectors = off_topic + DEGREE_COST * np.log(snapshot.degree[concepts])
        return cost

    def step(frontier: _Frontier) -> _Frontier:
        origin, edges, ends = snapshot.neighbours(frontier.ends)
        return _Frontier(
            np.column_stack([frontier.concepts[origin], ends]),
            np.column_stack([frontier.edges[origin], edges]),
            frontier.costs[origin] + snapshot.edge_cost[edges] + HOP_COST,
        )

    def passable(frontier: _Frontier) -> _Frontier:
        blocked = snapshot.is_hub[frontier.ends] | np.isin(frontier.ends, mentioned)
        return frontier.where(np.flatnonzero(~blocked)).cheapest_to_each_end()

    def entered(frontier: _Frontier) -> _Frontier:
        costs = frontier.costs + passing_cost(frontier.ends)
        return _Frontier(frontier.concepts, frontier.edges, costs)

    at_goals, from_starts = _standing_at(goals), step(_standing_at(starts))
    near_starts = entered(passable(from_starts))
    beam = near_starts.where(np.argsort(near_starts.costs, kind="stable")[:BEAM])
    routes = [
        *_meet(snapshot, from_starts, at_goals),
        *_meet(
            snapshot, step(near_starts.where(np.argsort(near_starts.costs)[: 10 * BEAM])), at_goals
        ),
        *_meet(snapshot, step(beam), entered(passable(step(at_goals)))),
    ]
    yield from (route for route in sorted(routes) if len(set(route.concepts)) > len(route.edges))


def _standing_at(costs: dict[int, float]) -> _Frontier:
    concepts = sorted(costs)
    return _Frontier(
        np.array(concepts)[:, None],
        np.empty((len(concepts), 0), np.int32),
        np.array([costs[concept] for concept in concepts], np.float32),
    )


def _meet(snapshot: Snapshot, forward: _Frontier, backward: _Frontier) -> Iterator[Route]:
    """Joins routes that end at the same concept. `backward` is sorted by end."""
    forward = forward.where(np.flatnonzero(np.isin(forward.ends, backward.ends)))
    backward = backward.where(np.searchsorted(backward.ends, forward.ends))
    concepts = np.hstack([forward.concepts[:, :-1], backward.concepts[:, ::-1]])
    # Nearly any two concepts are three steps apart; the route matters if they belong together.
    kinship = (snapshot.vectors(concepts[:, 0]) * snapshot.vectors(concepts[:, -1])).sum(axis=1)
    costs = forward.costs + backward.costs + STRANGERS_COST * (0.5 - kinship).clip(0)
    edges = np.hstack([forward.edges, backward.edges[:, ::-1]])
    for row in np.argsort(costs, kind="stable")[:BEAM]:
        yield Route(float(costs[row]), tuple(concepts[row].tolist()), tuple(edges[row].tolist()))
