"""Links each unit to concepts, and gives each inference the paths most relevant to it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from kgreason.argument import ArgumentGraph, Mention, Path
from kgreason.knowledge.linking import link_concepts
from kgreason.knowledge.relations import as_clause
from kgreason.knowledge.search import Route, find_routes
from kgreason.knowledge.snapshot import Snapshot
from kgreason.layout import one_line
from kgreason.runtime.catalogue import SENTENCE_ENCODER, starter_graph, starter_version
from kgreason.runtime.encoder import Encoder, Vectors
from kgreason.runtime.progress import track

FINALISTS = 12
MAX_PATHS = 3
MIN_RELEVANCE = 0.08
RUNNER_UP_SHARE = 0.6  # of the best path's relevance
COST_WEIGHT = 0.6
SHARED_END_COST = 0.35  # a concept that both sides name does not bridge their gap


@dataclass(frozen=True)
class Statement:
    text: str
    concepts: Sequence[Mention]


@dataclass(frozen=True)
class Explainer:
    snapshot: Snapshot
    encoder: Encoder

    @classmethod
    def load(cls) -> Self:
        encoder = Encoder(SENTENCE_ENCODER)
        return cls(Snapshot(starter_graph(), starter_version(), encoder), encoder)

    def __call__(self, graph: ArgumentGraph) -> ArgumentGraph:
        thesis = graph.thesis.text if graph.thesis else ""
        statements = {}
        for unit in graph.units:
            context = one_line(f"{unit.text} {thesis}")
            unit.concepts = link_concepts(self.snapshot, unit.text, context, unit.start or 0)
            statements[unit.id] = Statement(one_line(unit.text), unit.concepts)
        sides = graph.sides()
        for inference in track(graph.inferences, "Finding paths"):
            premises, targets = sides[inference.id]
            if premises and targets:
                inference.paths = self._paths(statements[premises[0].id], statements[targets[0].id])
        return graph

    def paths(self, premise: str, claim: str) -> list[Path]:
        """The best paths between two statements that are not part of a document."""
        sides = [one_line(premise), one_line(claim)]
        context = " ".join(sides)
        return self._paths(*(Statement(s, link_concepts(self.snapshot, s, context)) for s in sides))

    def _paths(self, premise: Statement, target: Statement) -> list[Path]:
        argument = f"{premise.text}. {target.text}."
        topic = self.snapshot.direction(argument)
        starts, goals = self._ends(premise, target, topic), self._ends(target, premise, topic)
        finalists = self._finalists(starts, goals, topic)
        if not finalists:
            return []
        paths = [self._as_path(route) for route in finalists]
        vectors = self.encoder.embed([argument, *(path.text for path in paths)])
        costs = np.array([route.cost for route in finalists])
        relevances = vectors[1:] @ vectors[0] * np.exp(-COST_WEIGHT * (costs - 1).clip(0))

        floor = max(MIN_RELEVANCE, RUNNER_UP_SHARE * relevances.max())
        chosen: list[Path] = []
        covered: list[set[str]] = []
        for number in np.argsort(-relevances, kind="stable"):
            names = {self.snapshot.names[concept] for concept in finalists[number].concepts}
            if relevances[number] >= floor and all(len(names & c) < 2 for c in covered):
                paths[number].relevance = round(float(relevances[number]), 3)
                chosen.append(paths[number])
                covered.append(names)
        return chosen[:MAX_PATHS]

    def _ends(self, side: Statement, other: Statement, topic: Vectors) -> dict[int, float]:
        shared = {mention.id for mention in other.concepts}
        concepts = [self.snapshot.number(mention.id) for mention in side.concepts]
        costs = 0.7 * (0.6 - self.snapshot.vectors(concepts) @ topic).clip(0)
        costs += [SHARED_END_COST * (mention.id in shared) for mention in side.concepts]
        return dict(zip(concepts, costs.tolist(), strict=True))

    def _finalists(
        self, starts: dict[int, float], goals: dict[int, float], topic: Vectors
    ) -> list[Route]:
        finalists: list[Route] = []
        ends_seen: Counter[tuple[str, str]] = Counter()
        for route in find_routes(self.snapshot, starts, goals, topic):
            names = [self.snapshot.names[concept] for concept in route.concepts]
            ends = names[0], names[-1]
            both_shared = route.concepts[0] in goals and route.concepts[-1] in starts
            # "school bus is a kind of bus" says nothing that its words do not.
            same_word = set(ends[0].split()) & set(ends[1].split())
            if both_shared or same_word or len(set(names)) < len(names) or ends_seen[ends] == 2:
                continue
            ends_seen[ends] += 1
            finalists.append(route)
            if len(finalists) == FINALISTS:
                break
        return finalists

    def _as_path(self, route: Route) -> Path:
        edges = [self.snapshot.edge(number) for number in route.edges]
        return Path(
            relevance=0,
            text="; ".join(as_clause(edge.head, edge.relation, edge.tail) for edge in edges),
            concepts=[self.snapshot.ids[concept] for concept in route.concepts],
            edges=edges,
        )
