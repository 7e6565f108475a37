"""The Cypher view, in kglite: the starter graph and the stored documents. It can be thrown away.

Run as a module, it is the process that answers a `QueryWorker`.
"""

import json
import logging
import os
import queue
import sys
import threading
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import kglite
import numpy as np

from kgreason.errors import KgreasonError, QueryError
from kgreason.knowledge.index import unpack
from kgreason.runtime.cache import cached
from kgreason.runtime.catalogue import starter_graph, starter_version
from kgreason.store.base import Store
from kgreason.store.elements import DOCUMENT_LABELS, Node, Relationship, elements
from kgreason.store.embedded import EmbeddedStore
from kgreason.store.worker import Row

log = logging.getLogger("kgreason.store.view")

BATCH_DOCUMENTS = 500

_DELETE = "MATCH (n:{label}) WHERE n.document IN $rows DETACH DELETE n"
_CREATE = "UNWIND $rows AS row CREATE (n:{label} {{id: row.id}}) SET n += row.properties"
_MERGE_CONCEPTS = (
    "UNWIND $rows AS row MERGE (n:Concept {id: row.id}) ON CREATE SET n += row.properties"
)
_RELATE = (
    "UNWIND $rows AS row MATCH (a:{} {{id: row.a}}) MATCH (b:{} {{id: row.b}}) "
    "CREATE (a)-[r:{}]->(b) SET r += row.properties"
)


class View:
    def __init__(self, store: Store) -> None:
        folder = cached(f"cypher-{starter_version()}-{kglite.__version__}", _build_knowledge)
        kglite.set_query_warning_policy("silent")
        self._graph = kglite.load(str(folder / "knowledge.kgl"))
        self._store = store
        self._revisions: dict[str, str] = {}

    def catch_up(self) -> None:
        current = self._store.revisions()
        self._graph.read_only(False)
        if stale := [name for name, seen in self._revisions.items() if current.get(name) != seen]:
            for label in DOCUMENT_LABELS:
                self._graph.cypher(_DELETE.format(label=label), params={"rows": stale})
        fresh = [name for name in current if self._revisions.get(name) != current[name]]
        for start in range(0, len(fresh), BATCH_DOCUMENTS):
            graphs = filter(None, map(self._store.find, fresh[start : start + BATCH_DOCUMENTS]))
            self._write(element for graph in graphs for element in elements(graph))
        self._graph.read_only(True)
        self._revisions = current

    def query(self, query: str, parameters: Row) -> list[Row]:
        try:
            result = self._graph.cypher(query, params=parameters)
        except kglite.ReadOnlyError as error:
            raise QueryError(
                "queries are read-only: change the store with analyze and delete"
            ) from error
        except (kglite.KgError, ValueError, TypeError, OverflowError) as error:
            raise QueryError(str(error).partition("\n")[0]) from error
        if isinstance(result, str):
            raise QueryError("FORMAT is not part of Cypher: leave it out")
        return [{name: _plain(value) for name, value in row.items()} for row in result.to_list()]

    def _write(self, found: Iterable[Node | Relationship]) -> None:
        nodes: dict[str, dict[str, Row]] = defaultdict(dict)
        relationships: dict[str, list[Row]] = defaultdict(list)
        for item in found:
            row: Row = {"properties": item.properties}
            if isinstance(item, Node):
                create = (
                    _MERGE_CONCEPTS if item.label == "Concept" else _CREATE.format(label=item.label)
                )
                nodes[create][item.id] = row | {"id": item.id}
            else:
                relate = _RELATE.format(item.start.label, item.end.label, item.type)
                relationships[relate].append(row | {"a": item.start.id, "b": item.end.id})
        for statement, by_id in nodes.items():
            self._graph.cypher(statement, params={"rows": list(by_id.values())})
        for statement, rows in relationships.items():
            self._graph.cypher(statement, params={"rows": rows})


def _build_knowledge(folder: Path) -> None:
    log.info("Loading the knowledge graph for Cypher, once.")
    columns = np.load(starter_graph())
    ids, names, relations, sources = (
        unpack(columns[name]) for name in ("ids", "names", "relations", "sources")
    )
    facts = zip(
        *(columns[name].tolist() for name in ("head", "tail", "relation", "source", "score")),
        strict=True,
    )
    concepts = {
        "type": "Concept",
        "id_field": "id",
        "title_field": "name",
        "records": [{"id": iri, "name": name} for iri, name in zip(ids, names, strict=True)],
    }
    relates = {
        "type": "RELATES",
        "source_type": "Concept",
        "source_id_field": "a",
        "target_type": "Concept",
        "target_id_field": "b",
        "records": [
            {
                "a": ids[head],
                "b": ids[tail],
                "relation": relations[relation],
                "source": sources[source],
                "score": round(score, 2),
            }
            for head, tail, relation, source, score in facts
        ],
    }
    graph = kglite.from_records({"nodes": [concepts], "connections": [relates]})
    graph.save(str(folder / "knowledge.kgl"))


def _plain(value: Any) -> Any:
    """Nodes and relationships become their properties, less the two that kglite adds to nodes."""
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if not isinstance(value, dict):
        return value
    if value.keys() == {"id", "labels", "properties"}:
        return _plain(value["properties"])
    if value.keys() == {"id", "start", "end", "type", "properties"}:
        return {"type": value["type"], **value["properties"]}
    is_node = "title" in value and value.get("type") in (*DOCUMENT_LABELS, "Concept")
    return {k: _plain(v) for k, v in value.items() if not (is_node and k in ("title", "type"))}


def _send(**message: Any) -> None:
    print(json.dumps(message, default=str), flush=True)


class _Relay(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _send(note=record.getMessage())


def _serve(folder: Path) -> None:
    logging.basicConfig(handlers=[_Relay()])
    log.setLevel(logging.INFO)
    requests: queue.Queue[str] = queue.Queue()

    def listen() -> None:
        for line in sys.stdin:
            requests.put(line)
        os._exit(0)  # the parent is gone, and no query may outlive it

    threading.Thread(target=listen, daemon=True).start()
    view = None
    while True:
        request = json.loads(requests.get())
        try:
            view = view or View(EmbeddedStore(folder))
            view.catch_up()
            _send(started=True)
            _send(rows=view.query(request["query"], request["parameters"]))
        except KgreasonError as error:
            _send(error=str(error))
        except Exception as error:  # the parent would otherwise see only a closed pipe
            view = None
            _send(error=f"the Cypher view failed: {error!r}")


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
