"""The half of a store that keeps knowledge: named sources, each replaced whole or not at all."""

import hashlib
import uuid
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

from kgreason.errors import InputError, StoreError
from kgreason.runtime.catalogue import starter_graph, starter_version

if TYPE_CHECKING:
    from kgreason.knowledge.batches import Batch

STARTER = "starter"


@dataclass(frozen=True)
class Source:
    name: str
    kind: str  # the importer that read it
    origin: str = ""  # its paths or addresses
    version: str | None = None
    licence: str | None = None
    facts: int = 0
    digest: str = ""  # of its content; empty for the mark that the starter graph was removed
    generation: str = ""  # what its batches are filed under; empty for the shipped starter graph


@cache
def starter_source() -> Source:
    licence = "CC BY 4.0; WordNet licence"
    version = "ConceptNet 4, WordNet 3.0"
    with zipfile.ZipFile(starter_graph()) as columns:  # one byte a fact, after numpy's header
        facts = columns.getinfo("source.npy").file_size - 128
    return Source(STARTER, STARTER, "shipped", version, licence, facts, starter_version())


class SourceKeeper(ABC):
    def sources(self) -> list[Source]:
        """By name. The starter graph is among them until it is removed."""
        known = {STARTER: starter_source()} | {s.name: s for s in self._stored_sources()}
        return [known[name] for name in sorted(known) if known[name].digest]

    def knowledge_version(self) -> str:
        return knowledge_version(self.sources())

    def write_source(self, source: Source, batches: Iterable["Batch"]) -> Source:
        """Adds a source, in place of any of its name. After any failure, nothing has changed.

        A `digest` that the source already has is kept, so that a copy has the same version.
        """
        with self._pending(source, batches) as written:
            if not written.digest:
                raise InputError(
                    f"{source.origin} holds nothing to import as {source.kind}: check its kind"
                )
            written = replace(written, digest=source.digest or written.digest)
            if not self._make_current(written):
                raise StoreError(f"another import of {source.name} began, and replaces this one")
        return written

    def read_source(self, source: Source) -> Iterator["Batch"]:
        if not source.generation:
            from kgreason.knowledge.starter import read_starter

            yield from read_starter()
            return
        yield from self._read_batches(source)
        if source.generation not in [current.generation for current in self.sources()]:
            raise StoreError(f"{source.name} was replaced while it was being read: run it again")

    def remove_source(self, name: str) -> None:
        names = [source.name for source in self.sources()]
        if name not in names:
            raise StoreError(f"there is no source {name}: the store has {names}")
        generation = uuid.uuid4().hex
        self._begin_generation(name, generation)
        self._make_current(Source(name, "removed", generation=generation))
        self._sweep(generation)

    def refresh_sources(self) -> None:  # noqa: B027  (only Neo4j can be edited from outside)
        """Takes in knowledge that was edited behind kgreason's back."""

    @contextmanager
    def _pending(self, source: Source, batches: Iterable["Batch"]) -> Iterator[Source]:
        """The source as a new generation, which is dropped unless the block makes it current.

        With no rows, it has no digest.
        """
        generation = uuid.uuid4().hex
        digest, facts, rows = hashlib.sha256(), 0, 0
        try:
            self._begin_generation(source.name, generation)
            for batch in batches:
                digest.update(self._write_batch(generation, batch))
                rows += len(batch.table)
                facts += len(batch.table) * (batch.kind == "facts")
            content = digest.hexdigest()[:16] if rows else ""
            yield replace(source, facts=facts, digest=content, generation=generation)
        finally:
            with suppress(StoreError):  # the next import sweeps again
                self._sweep(generation)

    @abstractmethod
    def _stored_sources(self) -> list[Source]:
        """The current source of each name, the removed ones too."""

    @abstractmethod
    def _begin_generation(self, name: str, generation: str) -> None:
        """Makes this the one pending generation of the name."""

    @abstractmethod
    def _write_batch(self, generation: str, batch: "Batch") -> bytes:
        """Returns bytes that depend on the batch's content alone, for the digest."""

    @abstractmethod
    def _make_current(self, source: Source) -> bool:
        """One small write. It does nothing unless the source's generation is still pending."""

    @abstractmethod
    def _sweep(self, ended: str) -> None:
        """Ends a pending generation, and drops every one that is neither current nor pending."""

    @abstractmethod
    def _read_batches(self, source: Source) -> Iterator["Batch"]: ...


def knowledge_version(sources: Iterable[Source]) -> str:
    content = " ".join(f"{source.name} {source.digest}" for source in sources)
    return f"knowledge-{hashlib.sha256(content.encode()).hexdigest()[:10]}"
