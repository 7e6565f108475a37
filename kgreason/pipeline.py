"""The stages in order: the one path behind the command line and the Python API."""

import hashlib
from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from kgreason.argument import ArgumentGraph, Inference
from kgreason.background import Background
from kgreason.errors import InputError
from kgreason.runtime.catalogue import Model
from kgreason.screening import screen, screen_pair
from kgreason.store import Store

if TYPE_CHECKING:
    from kgreason.explication.warrants import WarrantWriter
    from kgreason.structure.parser import Parser

Stage = Literal["structure", "knowledge"]

GENERATORS = {"default": "warrants", "fast": "warrants-fast"}
MAX_WARRANTS = 12
MAX_WARRANTS_A_PAIR = 10
REVISION = 1  # raise it when a change of code, not of weights, changes what a stage finds
_INPUTS = ("text", "options", "versions")


class Reasoner:
    """Analyses texts. Each model is downloaded, built and loaded when it is first needed."""

    def __init__(
        self,
        store: Store | None = None,
        *,
        until: Stage | None = None,
        generator: str = "default",
        max_warrants: int = MAX_WARRANTS,
        dbpedia: str | None = None,
        entities: str | None = None,
    ) -> None:
        if until not in (None, "structure", "knowledge"):
            raise ValueError(f"until is 'structure', 'knowledge' or None, not {until!r}")
        if generator not in GENERATORS:
            raise ValueError(f"generator is one of {list(GENERATORS)}, not {generator!r}")
        if max_warrants < 0:
            raise ValueError(f"max_warrants is 0 or more, not {max_warrants}")
        self.knowledge = Background(store, dbpedia, entities)
        self.options: dict[str, Any] = {
            "until": until,
            "generator": generator,
            "max_warrants": max_warrants,
            "dbpedia": dbpedia,
            "entities": entities,
        }
        self._store = store
        self._until = until
        self._max_warrants = max_warrants

    def __call__(self, text: str | ArgumentGraph) -> ArgumentGraph:
        """Analyses a text, or a document under its id. A stored analysis is reused.

        A document whose units come from a file keeps its structure.
        """
        screen(text.text if isinstance(text, ArgumentGraph) else text)
        graph = deepcopy(text) if isinstance(text, ArgumentGraph) else ArgumentGraph(text=text)
        annotated = any(unit.origin == "file" for unit in graph.units)
        graph.options, graph.versions = dict(self.options), self._versions(graph, annotated)
        stored = self._store.find(graph.id) if self._store is not None else None
        if stored and all(getattr(stored, name) == getattr(graph, name) for name in _INPUTS):
            return replace(graph, units=stored.units, inferences=stored.inferences)
        if not annotated:
            graph = self._parser(graph)
        if graph.units and self._until != "structure":
            graph = self.knowledge.explainer()(graph)
        if graph.inferences and self._until is None:
            graph = self._writer(graph, self._max_warrants)
        return graph

    def pipe(self, texts: Iterable[str | ArgumentGraph]) -> Iterator[ArgumentGraph]:
        """Analyses a stream of texts, in order, each when it is asked for."""
        if isinstance(texts, str):
            raise TypeError("pipe takes several texts; call the reasoner itself on one")
        return map(self, texts)

    def warrant(
        self, premise: str, claim: str, kind: Literal["support", "attack"] = "support", n: int = 3
    ) -> Inference:
        """The inference between two statements, with paths and up to `n` implicit premises."""
        if kind not in ("support", "attack"):
            raise InputError(f"kind is {kind!r}: make it 'support' or 'attack'")
        if not 1 <= n <= MAX_WARRANTS_A_PAIR:
            raise ValueError(f"n is from 1 to {MAX_WARRANTS_A_PAIR}, not {n}")
        screen_pair(premise, claim)
        inference = Inference(
            id="i1", premises=["premise"], target="claim", kind=kind, origin="user"
        )
        inference.paths = self.knowledge.explainer().paths(premise, claim)
        self._writer.fill([(premise, claim, inference)], n)
        return inference

    def _versions(self, graph: ArgumentGraph, annotated: bool) -> dict[str, str]:
        """What an analysis depends on, for each stage that runs."""
        structure = _structure_digest(graph) if annotated else self._parser_model.version
        versions = {"structure": f"{structure}-r{REVISION}"}
        if self._until != "structure":
            versions["knowledge"] = self.knowledge.version()
        if self._until is None:
            versions["explication"] = self._generator_model.version
        return versions

    @cached_property
    def _parser_model(self) -> Model:
        return Model.named("parser")

    @cached_property
    def _generator_model(self) -> Model:
        return Model.named(GENERATORS[self.options["generator"]])

    # The stages are imported here, since a run that reuses stored results needs none of them.

    @cached_property
    def _parser(self) -> "Parser":
        from kgreason.structure.parser import Parser

        return Parser.load(self._parser_model)

    @cached_property
    def _writer(self) -> "WarrantWriter":
        from kgreason.explication.warrants import WarrantWriter

        explainer = self.knowledge.explainer()
        lemmas = explainer.snapshot.content_lemmas
        return WarrantWriter(self._generator_model, explainer.encoder, lemmas)


def _structure_digest(graph: ArgumentGraph) -> str:
    structure = [
        *((u.id, u.start, u.end, u.text, u.kind, u.restates, u.extra) for u in graph.units),
        *((i.id, i.premises, i.target, i.kind, i.scheme, i.extra) for i in graph.inferences),
    ]
    return f"file-{hashlib.sha256(repr(structure).encode()).hexdigest()[:10]}"


load = Reasoner
