"""A bounded search from both ends for the cheapest routes between two sets of concepts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kgreason.knowledge.snapshot import Integers, Snapshot
from kgreason.runtime.encoder import Vectors

HOP_COST = 0.2
OFF_TOPIC_COST = 1.0
STRANGERS_COST = 0.6
DEGREE_COST = 0.03


class Route(NamedTuple):
    cost: float
    concepts: tuple[int, ...]
    edges: tuple[int, ...]


class Bounds(NamedTuple):
    steps: int = 300  # from one concept, cheapest first
    beam: int = 100  # of each side's first steps, which get a second
    routes: int = 100  # of each length


@dataclass(frozen=True)
class Terrain:
    """What a route costs: its two ends together, its edges, and the concepts that it passes."""

    starts: Integers
    goals: Integers
    ends: Vectors  # a row for each start and a column for each goal
    edges: Callable[[Integers], Vectors]
    passing: Callable[[Integers], Vectors]
    blocked: Callable[[Integers], np.ndarray]


def relevance_terrain(
    snapshot: Snapshot, starts: dict[int, float], goals: dict[int, float], topic: Vectors
) -> Terrain:
    """Cheap routes are short, sure, specific and on topic. Each end comes with a cost of its own.

    A route never passes a hub, or a concept that only one side mentions: that is its better end.
    """
    one_sided = np.array(sorted(starts.keys() ^ goals.keys()))

    def passing(concepts: Integers) -> Vectors:
        off_topic = OFF_TOPIC_COST * (0.6 - snapshot.vectors(concepts) @ topic).clip(0)
        cost: Vectors = off_topic + DEGREE_COST * np.log(snapshot.degree[concepts], dtype="f4")
        return cost

    # Nearly any two concepts are three steps apart; the route matters if they belong together.
    kinship = snapshot.vectors(list(starts)) @ snapshot.vectors(list(goals)).T
    own_costs = np.add.outer(list(starts.values()), list(goals.values()))
    return Terrain(
        np.array(list(starts), np.int32),
        np.array(list(goals), np.int32),
        (own_costs + STRANGERS_COST * (0.5 - kinship).clip(0)).astype(np.float32),
        lambda edges: snapshot.edge_cost[edges] + HOP_COST,
        passing,
        lambda concepts: snapshot.is_hub[concepts] | np.isin(concepts, one_sided, kind="sort"),
    )


def flat_terrain(starts: list[int], goals: list[int]) -> Terrain:
    """A route costs its number of edges."""
    return Terrain(
        np.array(starts, np.int32),
        np.array(goals, np.int32),
        np.zeros((len(starts), len(goals)), np.float32),
        lambda edges: np.ones(len(edges), np.float32),
        lambda concepts: np.zeros(len(concepts), np.float32),
        lambda concepts: np.zeros(len(concepts), bool),
    )


@dataclass(frozen=True)
class _Frontier:
    """Routes of one length from one side. A cost leaves out the two concepts at the ends."""

    origins: Integers  # positions among the side's concepts
    concepts: Integers
    edges: Integers
    costs: Vectors

    @property
    def ends(self) -> Integers:
        return self.concepts[:, -1]

    def __getitem__(self, rows: np.ndarray) -> "_Frontier":
        return _Frontier(
            self.origins[rows], self.concepts[rows], self.edges[rows], self.costs[rows]
        )


class _Side(NamedTuple):
    standing: _Frontier
    stepped: _Frontier
    near: _Frontier  # one step, to a concept that can be passed
    outside_beam: _Frontier
    far: _Frontier  # two steps


def find_routes(snapshot: Snapshot, terrain: Terrain, bounds: Bounds) -> Iterator[Route]:
    """Routes of one to four edges that pass no concept twice, cheapest first."""
    if not terrain.ends.size:
        return
    forward = _explore(snapshot, terrain, bounds, terrain.starts, terrain.ends.min(axis=1))
    backward = _explore(snapshot, terrain, bounds, terrain.goals, terrain.ends.min(axis=0))
    found = [
        _meet(terrain, *halves, bounds.routes)
        for halves in (
            (forward.stepped, backward.standing),
            (forward.near, backward.near),
            (forward.far, backward.near),
            (forward.outside_beam, backward.far),
            (forward.far, backward.far),
        )
    ]
    places = [(part, row) for part in found for row in range(len(part.costs))]
    for number in np.argsort(np.concatenate([part.costs for part in found]), kind="stable"):
        part, row = places[number]
        steps = (tuple(table[row].tolist()) for table in (part.concepts, part.edges))
        yield Route(float(part.costs[row]), *steps)


def _explore(
    snapshot: Snapshot, terrain: Terrain, bounds: Bounds, concepts: Integers, end_costs: Vectors
) -> _Side:
    def step(frontier: _Frontier, costs: Vectors) -> _Frontier:
        rows, edges, ends = snapshot.neighbours(frontier.ends, bounds.steps)
        return _Frontier(
            frontier.origins[rows],
            np.column_stack([frontier.concepts[rows], ends]),
            np.column_stack([frontier.edges[rows], edges]),
            costs[rows] + terrain.edges(edges),
        )

    count = len(concepts)
    standing = _Frontier(
        np.arange(count), concepts[:, None], np.empty((count, 0), np.int32), np.zeros(count, "f4")
    )
    stepped = step(standing, standing.costs)
    near = stepped[np.flatnonzero(~terrain.blocked(stepped.ends))]
    entered = near.costs + terrain.passing(near.ends)
    order = np.argsort(entered + end_costs[near.origins], kind="stable")
    beam, rest = order[: bounds.beam], order[bounds.beam :]
    far = step(near[beam], entered[beam])
    return _Side(
        standing, stepped, near, near[rest], far[np.flatnonzero(~terrain.blocked(far.ends))]
    )


def _meet(terrain: Terrain, forward: _Frontier, backward: _Frontier, most: int) -> _Frontier:
    """The cheapest whole routes made of two halves that end at the same concept."""
    order = np.argsort(backward.ends, kind="stable")
    middles, firsts, counts = np.unique(backward.ends[order], return_index=True, return_counts=True)
    places = np.searchsorted(middles, forward.ends)
    met = np.flatnonzero(np.append(middles, -1)[places] == forward.ends)
    places, costs = places[met], forward.costs[met]
    if backward.edges.shape[1]:
        costs = costs + terrain.passing(middles[places])
    counts = counts[places]
    pairs = np.repeat(np.arange(len(met)), counts)
    behind = order[np.arange(len(pairs)) + (firsts[places] - np.cumsum(counts) + counts)[pairs]]
    ahead = met[pairs]
    ends = terrain.ends[forward.origins[ahead], backward.origins[behind]]
    costs = costs[pairs] + backward.costs[behind] + ends
    concepts = np.hstack([forward.concepts[ahead, :-1], backward.concepts[behind, ::-1]])
    rows = np.flatnonzero(np.diff(np.sort(concepts, axis=1), axis=1).all(axis=1))
    rows = rows[np.argsort(costs[rows], kind="stable")[:most]]
    edges = np.hstack([forward.edges[ahead[rows]], backward.edges[behind[rows], ::-1]])
    return _Frontier(forward.origins[ahead[rows]], concepts[rows], edges, costs[rows])
