"""The stages in order: the one path behind the command line and the Python API."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from kgreason.argument import ArgumentGraph, Inference
from kgreason.errors import InputError
from kgreason.runtime.catalogue import Model, starter_version
from kgreason.screening import screen
from kgreason.store import Store

if TYPE_CHECKING:
    from kgreason.explication.warrants import WarrantWriter
    from kgreason.knowledge.explainer import Explainer
    from kgreason.structure.parser import Parser

Stage = Literal["structure", "knowledge"]

GENERATORS = {"default": "warrants", "fast": "warrants-fast"}
MAX_WARRANTS = 12
MAX_STATEMENT_CHARACTERS = 2000
MAX_WARRANTS_A_PAIR = 10
REVISION = 1  # raise it when a change of code, not of weights, changes what a stage finds


class Reasoner:
    """Analyses texts. Each model is downloaded, built and loaded when it is first needed."""

    def __init__(
        self,
        store: Store | None = None,
        *,
        until: Stage | None = None,
        generator: str = "default",
        max_warrants: int = MAX_WARRANTS,
    ) -> None:
        if until not in (None, "structure", "knowledge"):
            raise ValueError(f"until is 'structure', 'knowledge' or None, not {until!r}")
        if generator not in GENERATORS:
            raise ValueError(f"generator is one of {list(GENERATORS)}, not {generator!r}")
        if max_warrants < 0:
            raise ValueError(f"max_warrants is 0 or more, not {max_warrants}")
        self._store = store
        self._until = until
        self._generator = GENERATORS[generator]
        self._max_warrants = max_warrants

    @cached_property
    def versions(self) -> dict[str, str]:
        """What an analysis depends on, for each stage that runs."""
        versions = {"structure": Model.named("parser").version}
        if self._until != "structure":
            versions["knowledge"] = starter_version()
        if self._until is None:
            versions["explication"] = f"{Model.named(self._generator).version}-{self._max_warrants}"
        return {stage: f"{version}-r{REVISION}" for stage, version in versions.items()}

    def __call__(self, text: str | ArgumentGraph) -> ArgumentGraph:
        """Analyses a text, or a document's text under its id. A stored analysis is reused."""
        screen(text.text if isinstance(text, ArgumentGraph) else text)
        given = text if isinstance(text, ArgumentGraph) else ArgumentGraph(text=text)
        graph = replace(given, versions=dict(self.versions), units=[], inferences=[])
        stored = self._store.find(graph.id) if self._store is not None else None
        if stored and (stored.text, stored.versions) == (graph.text, graph.versions):
            return replace(graph, units=stored.units, inferences=stored.inferences)
        graph = self._parser(graph)
        if graph.units and self._until != "structure":
            graph = self._explainer(graph)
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
        for name, statement in (("premise", premise), ("claim", claim)):
            if not 0 < len(statement.strip()) <= MAX_STATEMENT_CHARACTERS:
                raise InputError(
                    f"the {name} has {len(statement.strip()):,} characters: "
                    f"give a statement of 1 to {MAX_STATEMENT_CHARACTERS:,}"
                )
        screen(f"{premise} {claim}")
        inference = Inference(
            id="i1", premises=["premise"], target="claim", kind=kind, origin="user"
        )
        inference.paths = self._explainer.paths(premise, claim)
        self._writer.fill([(premise, claim, inference)], n)
        return inference

    # The stages are imported here, since a run that reuses stored results needs none of them.

    @cached_property
    def _parser(self) -> "Parser":
        from kgreason.structure.parser import Parser

        return Parser.load(Model.named("parser"))

    @cached_property
    def _explainer(self) -> "Explainer":
        from kgreason.knowledge.explainer import Explainer

        return Explainer.load()

    @cached_property
    def _writer(self) -> "WarrantWriter":
        from kgreason.explication.warrants import WarrantWriter

        lemmas = self._explainer.snapshot.content_lemmas
        return WarrantWriter(Model.named(self._generator), self._explainer.encoder, lemmas)


load = Reasoner
