"""Knowledge sources. Their Arrow batches are the record, and `RELATES` is derived from those.

A `KgreasonSource` node names its `pending` and its `current` generation of batches, and the
generation that its edges carry, `tag`. That stays when `refresh_sources` records edits.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from kgreason.errors import StoreError
from kgreason.store.neo4j.connection import STORE, Connection, key
from kgreason.store.sources import Source, SourceKeeper

if TYPE_CHECKING:
    from kgreason.knowledge.batches import Batch
    from kgreason.store.neo4j.tables import Tables

EDITS = "cypher"  # the source of the edges that users create, and their tag

_SOURCES = "MATCH (s:KgreasonSource)"
_BEGIN = """
MERGE (s:Kgreason:KgreasonSource {id: $id})
SET s.pending = $generation, s.generations = coalesce(s.generations, []) + $generation"""
_WRITE_BATCH = f"""
MATCH {STORE} {_SOURCES} WHERE s.pending = $generation
CREATE (:Kgreason:KgreasonBatch {{
    id: $prefix + store.turn, turn: store.turn, generation: $generation, kind: $kind, arrow: $arrow
}})"""
_BATCHES = "MATCH (batch:KgreasonBatch) WHERE batch.generation = $generation"
_MAKE_CURRENT = f"""
{_SOURCES} WHERE s.pending = $generation AND ($edited IS NULL OR s.current = $edited)
SET s.current = $generation, s.pending = null, s.source = $source, s.tag = $tag,
    s.generations = [other IN s.generations WHERE other <> $tag] + $tag
RETURN 1"""
_DEAD = f"""
{_SOURCES} UNWIND s.generations AS generation WITH s, generation
WHERE none(live IN [s.pending, s.current, s.tag] WHERE coalesce(live, '') = generation)
RETURN generation"""
_FORGET = f"""
CALL () {{ {_BATCHES} DETACH DELETE batch }}
{_SOURCES} WHERE $generation IN s.generations
SET s.generations = [other IN s.generations WHERE other <> $generation]"""


class Neo4jSources(SourceKeeper):
    _connection: Connection
    views_folder: Path

    def refresh_sources(self) -> None:
        from kgreason.store.neo4j import edges

        connection = self._connection
        stored = {source.name: source for source in self.sources() if source.generation}
        tag_of = {row[0]: row[1] for row in connection.read(f"{_SOURCES} RETURN s.current, s.tag")}
        tags = {EDITS: EDITS} | {name: tag_of.get(s.generation, "") for name, s in stored.items()}
        edges.adopt(connection, tags[EDITS], EDITS)
        with self._tables() as tables:
            edges.note_concepts(connection, tables, list(tags.values()))
            tables.find_renamed(EDITS)
            for name, tag in tags.items():
                source = stored.get(name) or Source(name, EDITS, "written in Cypher")
                tables.load_facts(self._read_batches(source, "facts"))
                edited = not edges.look_unchanged(connection, tables, tag) and tables.take_facts(
                    edges.facts(connection, tag, name)
                )
                if edited or tables.has_renamed(name):
                    self._record_edits(source, tag, tables)

    def _record_edits(self, source: Source, tag: str, tables: "Tables") -> None:
        labels = self._read_batches(source, "labels")
        with self._pending(source, chain(tables.edited(source.name), labels)) as edited:
            if not self._switch(edited, tag, source.generation or None):
                raise StoreError(f"{source.name} was imported meanwhile: refresh again")

    def _stored_sources(self) -> list[Source]:
        rows = self._connection.read(f"{_SOURCES} WHERE s.source IS NOT NULL RETURN s.source")
        return [Source(**json.loads(source)) for (source,) in rows]

    def _begin_generation(self, name: str, generation: str) -> None:
        self._connection.write(_BEGIN, id=key("source", name), generation=generation)

    def _write_batch(self, generation: str, batch: "Batch") -> bytes:
        data = batch.to_bytes()
        self._connection.write(
            _WRITE_BATCH,
            prefix=key("batch", ""),
            generation=generation,
            kind=batch.kind,
            arrow=data,
        )
        return data

    def _make_current(self, source: Source) -> bool:
        """Edges are written only now, so that a file that fails half way never shows in Cypher."""
        from kgreason.store.neo4j import edges

        before = [known for known in self._stored_sources() if known.name == source.name]
        with self._tables(source) as tables:
            tables.load_facts(self._read_batches(source, "facts"))
            tables.touch(b for s in (*before, source) for b in self._read_batches(s, "concepts"))
            if not edges.create(self._connection, tables, source.generation):
                return False
            if not self._switch(source, source.generation):
                return False
            self._sweep(source.generation)
            edges.settle_concepts(self._connection, tables)
        return True

    def _sweep(self, ended: str) -> None:
        from kgreason.store.neo4j import edges

        connection = self._connection
        connection.write(f"{_SOURCES} WHERE s.pending = $ended REMOVE s.pending", ended=ended)
        for (generation,) in connection.read(_DEAD):
            edges.delete(connection, generation)
            connection.write(_FORGET, generation=generation)

    def _read_batches(self, source: Source, kind: str | None = None) -> Iterator["Batch"]:
        from kgreason.knowledge.batches import Batch

        read = self._connection.read
        statement = f"{_BATCHES} AND batch.kind = coalesce($kind, batch.kind) RETURN batch.id"
        for (name,) in read(
            f"{statement} ORDER BY batch.turn", generation=source.generation, kind=kind
        ):
            for row in read("MATCH (b:Kgreason {id: $id}) RETURN b.kind, b.arrow", id=name):
                yield Batch.from_bytes(*row)

    def _switch(self, source: Source, tag: str, edited: str | None = None) -> bool:
        values = {"generation": source.generation, "source": json.dumps(asdict(source))}
        return bool(self._connection.write(_MAKE_CURRENT, tag=tag, edited=edited, **values))

    def _tables(self, *coming: Source) -> AbstractContextManager["Tables"]:
        """With the concepts of all sources, as they will be once those `coming` are current."""
        from kgreason.store.neo4j.tables import open_tables

        def batches(source: Source) -> Iterable["Batch"]:
            if source.generation:
                return self._read_batches(source, "concepts")
            return self.read_source(source)

        sources = {source.name: source for source in (*self.sources(), *coming)}
        return open_tables(self.views_folder, {s: batches(s) for s in sources.values()})
