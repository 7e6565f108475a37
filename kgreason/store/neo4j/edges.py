"""Knowledge as `Concept` nodes and `RELATES` edges: writing them, and reading back users' edits."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

from kgreason.knowledge.batches import BATCH_ROWS, Batch, Fact, batched
from kgreason.knowledge.names import name_of, term_id
from kgreason.store.neo4j.connection import Connection
from kgreason.store.neo4j.documents import DROP_IF_UNUSED
from kgreason.store.neo4j.tables import PAIR_HASH, Tables

log = logging.getLogger(__name__)

_CREATE = """
MATCH (s:KgreasonSource) WHERE s.pending = $generation
CALL () {
    UNWIND range(0, size($ids) - 1) AS n
    MERGE (concept:Kgreason:Concept {id: $ids[n]}) ON CREATE SET concept.name = $names[n]
    WITH concept ORDER BY n RETURN collect(concept) AS concepts
}
CALL (concepts) {
    UNWIND range(0, size($heads) - 1) AS n
    WITH n, concepts[$heads[n]] AS a, concepts[$tails[n]] AS b
    CREATE (a)-[:RELATES {
        relation: $relations[n], source: $sources[n], score: $scores[n], generation: $generation
    }]->(b)
}
RETURN [n IN range(0, size($ids) - 1) WHERE coalesce(concepts[n].name, '') <> $names[n] | $ids[n]]
"""
_TAGGED = "MATCH (a)-[r:RELATES]->(b) USING INDEX r:RELATES(generation) WHERE r.generation = $tag"
_DELETE = f"""
{_TAGGED} WITH a, r, b LIMIT $limit DELETE r
WITH a, b UNWIND [a, b] AS concept {DROP_IF_UNUSED}
RETURN count(*)"""
_DECLARE = """
UNWIND $rows AS row MERGE (concept:Kgreason:Concept {id: row[0]})
WITH concept, row WHERE concept.name IS NULL OR concept.name <> row[1] SET concept.name = row[1]"""
# A concept that only documents still use keeps the name that it had.
_UNDECLARED = f"""
UNWIND $rows AS row MATCH (concept:Kgreason:Concept {{id: row[0]}}) USING INDEX concept:Kgreason(id)
CALL (concept, row) {{
    WITH * WHERE concept.name <> row[1] AND COUNT {{ (concept)-[:RELATES]-() }} > 0
    SET concept.name = row[1]
}}
{DROP_IF_UNUSED}"""

_NAMED = "coalesce(toStringOrNull({0}.id), toStringOrNull({0}.name)) IS NOT NULL"
_USABLE = f"{_NAMED.format('a')} AND {_NAMED.format('b')}"
_UNTAGGED = "MATCH (a:Concept)-[r:RELATES]->(b:Concept) WHERE r.generation IS NULL"
_JOINED = f"""{_UNTAGGED} AND {_USABLE} AND any(
    concept IN [a, b]
    WHERE concept:Kgreason OR EXISTS {{ (concept)-[:RELATES {{generation: $tag}}]-() }}
)"""
_DEFAULTED = (
    "coalesce(toStringOrNull(r.relation), 'RelatedTo')",
    "coalesce(toStringOrNull(r.source), $source)",
    "coalesce(toFloatOrNull(r.score), 1.0)",
)
_ADOPT = """{} WITH r LIMIT $limit
SET r += {{generation: $tag, relation: {}, source: {}, score: {}}}
RETURN count(*)""".format(_JOINED, *_DEFAULTED)
_ID = "coalesce(toStringOrNull({0}.id), [toStringOrNull({0}.name)])"  # a list: it has no id
_FACTS = f"""
{_TAGGED} AND {_USABLE} RETURN [{_ID.format("a")}, {_ID.format("b")}, {", ".join(_DEFAULTED)}]"""
_NAMES = f"""
MATCH (a)-[r:RELATES]->(b) WHERE r.generation IN $tags UNWIND [a, b] AS c
WITH DISTINCT c
WHERE {_NAMED.format("c")} AND (c:Kgreason OR NOT EXISTS {{ (:Kgreason {{id: c.id}}) }})
RETURN [{_ID.format("c")}, toStringOrNull(c.name), id(c)]"""
_FINGERPRINT = f"""
{_TAGGED} RETURN [r.relation, r.source, r.score], sum({PAIR_HASH.format(a="id(a)", b="id(b)")})"""


def create(connection: Connection, tables: Tables, generation: str) -> bool:
    """False, and unfinished, once the generation is no longer pending."""
    misnamed: list[str] = []
    for heads, head_names, tails, tail_names, relations, sources, scores in tables.edges():
        names = dict(zip(heads + tails, head_names + tail_names, strict=True))
        places = {iri: place for place, iri in enumerate(names)}
        written = connection.write(
            _CREATE,
            generation=generation,
            ids=list(names),
            names=[_name(iri, name) for iri, name in names.items()],
            heads=[places[iri] for iri in heads],
            tails=[places[iri] for iri in tails],
            relations=relations,
            sources=sources,
            scores=scores,
        )
        if not written:
            return False
        misnamed += written[0][0]
    tables.touch_ids(misnamed)
    return True


def delete(connection: Connection, tag: str) -> None:
    connection.drain(_DELETE, tag=tag)


def settle_concepts(connection: Connection, tables: Tables) -> None:
    """Names the concepts that a change of sources touched, and drops those left with no use."""
    for columns in tables.touched():
        rows: dict[str, list[list[str]]] = defaultdict(list)
        for iri, name, stored in zip(*columns, strict=True):
            rows[_DECLARE if stored else _UNDECLARED].append([iri, _name(iri, name)])
        for statement, some in rows.items():
            connection.write(statement, rows=some)


def adopt(connection: Connection, tag: str, source: str) -> None:
    """Tags the edges that users made, if they reach kgreason's concepts. Others are not ours."""
    if connection.read(f"{_JOINED} RETURN 1 LIMIT 1", tag=tag):
        connection.drain(_ADOPT, tag=tag, source=source)
    if left := connection.read(f"{_UNTAGGED} RETURN count(*)")[0][0]:
        log.warning(
            "Left out %d RELATES edges that reach none of kgreason's concepts, or whose ends have "
            "no name. To take them in, give their concepts a name and the label Kgreason.",
            left,
        )


def facts(connection: Connection, tag: str, source: str) -> Iterator[Batch]:
    rows = (row[0] for row in connection.stream(_FACTS, tag=tag, source=source))
    return batched(
        Fact(_id(head), relation, _id(tail), *rest) for head, tail, relation, *rest in rows
    )


def look_unchanged(connection: Connection, tables: Tables, tag: str) -> bool:
    """Compares sums that the server makes, since reading a million edges takes long."""
    in_graph = {repr(kind): total for kind, total in connection.read(_FINGERPRINT, tag=tag)}
    return in_graph == {repr(kind): total for *kind, total in tables.fingerprint()}


def note_concepts(connection: Connection, tables: Tables, tags: list[str]) -> None:
    rows = (row[0] for row in connection.stream(_NAMES, tags=tags))
    while some := [(_id(concept), *rest) for concept, *rest in islice(rows, BATCH_ROWS)]:
        tables.load_nodes(some)


def _name(iri: str, given: str | None) -> str:
    return name_of(iri) if given is None else given


def _id(value: Any) -> str:
    return value if isinstance(value, str) else term_id(value[0])
