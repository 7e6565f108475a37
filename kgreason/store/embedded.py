"""The record: one SQLite row for each document, written in one transaction."""

import json
import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, Self

from filelock import FileLock

from kgreason.argument import FORMAT_VERSION, ArgumentGraph
from kgreason.errors import StoreError
from kgreason.store.worker import QueryWorker, Row

FILE_NAME = "kgreason.sqlite3"
STORE_VERSION = 1
BUSY_SECONDS = 60
QUERY_SECONDS = 60.0

# A revision is never used twice, so a view sees what changed by comparing revisions.
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
CREATE TABLE documents (
    revision INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    summary TEXT NOT NULL,
    graph TEXT NOT NULL
);
PRAGMA user_version = {STORE_VERSION};
COMMIT;
"""


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._worker = QueryWorker(folder)
        self._lock = threading.RLock()
        with self._guarded():
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._database = sqlite3.connect(
                folder / FILE_NAME, BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            self._database.execute("PRAGMA secure_delete = ON")
            if self._version() == 0:
                with FileLock(folder / "create.lock"):
                    if self._version() == 0:
                        self._database.executescript(_SCHEMA)
            version = self._version()
        if version != STORE_VERSION:
            self.close()
            raise StoreError(
                f"the store in {folder} has format {version} and this release reads format "
                f"{STORE_VERSION}: upgrade kgreason"
            )

    def add(self, graph: ArgumentGraph) -> Literal["added", "replaced", "unchanged"]:
        """Stores a document whole, in place of any with the same id."""
        if graph.format_version != FORMAT_VERSION:
            raise StoreError(
                f"{graph.id} has format {graph.format_version} and this release writes format "
                f"{FORMAT_VERSION}: upgrade kgreason"
            )
        if missing := graph.missing_references():
            raise StoreError(
                f"{graph.id} refers to {min(missing)}, which it does not hold: mend it"
            )
        summary, body = json.dumps(_summary(graph)), json.dumps(graph.to_dict())
        with self._guarded(), self._database as database:
            database.execute("BEGIN IMMEDIATE")
            query = "SELECT graph = ? FROM documents WHERE id = ?"
            same = database.execute(query, (body, graph.id)).fetchone()
            if same and same[0]:
                return "unchanged"
            database.execute(
                "REPLACE INTO documents (id, summary, graph) VALUES (?, ?, ?)",
                (graph.id, summary, body),
            )
        return "replaced" if same else "added"

    def find(self, document_id: str) -> ArgumentGraph | None:
        rows = self._rows("SELECT graph FROM documents WHERE id = ?", document_id)
        return ArgumentGraph.from_dict(json.loads(rows[0][0])) if rows else None

    def get(self, name: str) -> ArgumentGraph:
        """The document with this id or, if there is only one, with this name before the digest."""
        if exact := self.find(name):
            return exact
        ids = [known for known in self.revisions() if known.rpartition("-")[0] == name.lower()]
        if len(ids) > 1:
            raise StoreError(f"{len(ids)} documents are named {name}: use an id, such as {ids[0]}")
        if graph := ids and self.find(ids[0]):
            return graph
        raise StoreError(f"no document {name} in {self.folder}: `kgreason list` shows the ids")

    def delete(self, name: str) -> str:
        """Removes the document that `get` gives, and returns its id."""
        document_id = self.get(name).id
        self._rows("DELETE FROM documents WHERE id = ?", document_id)
        return document_id

    def documents(self, collection: str | None = None) -> list[Row]:
        """A summary of each document, in the order in which they were last written."""
        rows = self._rows("SELECT summary FROM documents ORDER BY revision")
        summaries = [json.loads(summary) for (summary,) in rows]
        return [summary for summary in summaries if collection in (None, summary["collection"])]

    def revisions(self) -> dict[str, int]:
        return dict(self._rows("SELECT id, revision FROM documents"))

    def cypher(
        self,
        query: str,
        parameters: Mapping[str, Any] | None = None,
        timeout: float = QUERY_SECONDS,
    ) -> list[Row]:
        """The rows of a read-only query on the documents and the knowledge graph."""
        return self._worker.run(query, parameters or {}, timeout)

    def close(self) -> None:
        self._worker.stop()
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _version(self) -> int:
        return int(self._rows("PRAGMA user_version")[0][0])

    def _rows(self, statement: str, *values: object) -> list[Any]:
        with self._guarded():
            return self._database.execute(statement, values).fetchall()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (sqlite3.Error, OSError) as error:
            raise StoreError(
                f"cannot use the store in {self.folder} ({error}): check that it is a writable "
                "folder with free space, restore it from a backup, or name another"
            ) from error


def _summary(graph: ArgumentGraph) -> Row:
    return {
        "id": graph.id,
        "source": graph.source,
        "row_id": graph.row_id,
        "collection": graph.collection,
        "units": len(graph.units),
        "inferences": len(graph.inferences),
        "thesis": graph.thesis.text if graph.thesis else None,
    }
