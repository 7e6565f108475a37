import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest

import kgreason
from kgreason import QueryError, StoreError
from kgreason.store.embedded import FILE_NAME


def test_a_document_comes_back_whole(store, graph):
    graph.text += " \"'}) DETACH DELETE n; -- 😀"
    graph.extra["later"] = [1]
    assert store.add(graph) == "added"
    with kgreason.open_store() as again:
        assert again.get(graph.id) == graph


def test_the_same_id_replaces(store, graph):
    store.add(graph)
    assert store.add(graph) == "unchanged"
    assert store.add(replace(graph, text="New")) == "replaced"
    assert [row["id"] for row in store.documents()] == [graph.id]


def test_a_name_is_enough_until_two_documents_share_it(store, graph):
    store.add(graph)
    assert store.get("coat") == graph
    store.add(replace(graph, id="coat-ba9876543210"))
    with pytest.raises(StoreError, match="2 documents are named coat"):
        store.delete("coat")
    with pytest.raises(StoreError, match="no document coa "):
        store.delete("coa")


def test_a_stored_analysis_is_reused_only_for_the_same_stages(store, letter):
    graph = kgreason.load(store, until="structure")(letter)
    graph.units[0].confidence = 0.123456
    store.add(graph)
    assert kgreason.load(store, until="structure")(letter) == graph
    assert kgreason.load(store, until="knowledge")(letter).units[0].confidence != 0.123456


def test_a_newer_store_is_refused_untouched(tmp_path):
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as database:
        database.execute("PRAGMA user_version = 2")
    before = (tmp_path / FILE_NAME).read_bytes()
    with pytest.raises(StoreError, match="has format 2"):
        kgreason.open_store(tmp_path)
    assert (tmp_path / FILE_NAME).read_bytes() == before


def test_a_damaged_store_is_named(tmp_path):
    (tmp_path / FILE_NAME).write_text("not a database" * 100)
    with pytest.raises(StoreError, match="restore it from a backup"):
        kgreason.open_store(tmp_path)


def test_processes_can_create_and_write_one_store_at_once(tmp_path):
    script = (
        "import sys, kgreason\n"
        "with kgreason.open_store() as store:\n"
        "    for n in range(20): store.add(kgreason.ArgumentGraph(text=f'{sys.argv[1]} {n}'))"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, str(n)]) for n in range(4)]
    assert [writer.wait() for writer in writers] == [0] * 4
    with kgreason.open_store() as store:
        assert len(store.documents()) == 80


def test_cypher_sees_the_documented_graph(store, graph):
    store.add(graph)
    assert store.cypher(
        """MATCH (:Document {id: $id})-[:CONTAINS]->(p:Unit)-[:PREMISE_OF]->(i:Inference)
           -[:SUPPORTS]->(t:Unit), (w:ImplicitPremise)-[:WARRANTS]->(i), (p)-[:MENTIONS]->(m),
           (i)-[:EXPLAINED_BY]->(:Path)-[:THROUGH {position: 1}]->(c:Concept)
           RETURN p.text AS p, t.kind AS t, w.text AS w, m.name AS m, c""",
        {"id": graph.id},
    ) == [
        {
            "p": "Rain is due",
            "t": "major_claim",
            "w": "Coats keep rain off.",
            "m": "rain",
            "c": {"id": "http://conceptnet.io/c/en/coat", "name": "coat"},
        }
    ]
    undercut = "MATCH (:Inference)-[:UNDERCUTS]->(i)-[:ATTACKS]->(:Unit) RETURN i.id AS id"
    assert store.cypher(undercut) == [{"id": f"{graph.id}/i2"}]


def test_cypher_reaches_the_starter_graph(store):
    query = (
        "MATCH (:Concept {name: 'dog'})-[r:RELATES]->() RETURN DISTINCT r.source AS s ORDER BY s"
    )
    assert store.cypher(query) == [{"s": "conceptnet"}, {"s": "wordnet"}]


def test_the_view_follows_the_record(store, graph):
    def count():
        return store.cypher("MATCH (u:Unit) RETURN count(u) AS n")[0]["n"]

    assert count() == 0
    store.add(graph)
    assert count() == 4
    store.add(replace(graph, units=graph.units[:2], inferences=graph.inferences[:1]))
    assert count() == 2
    store.delete(graph.id)
    assert count() == 0


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("MATCH (n:Unit) DETACH DELETE n", "read-only"),
        ("MATCH (n RETURN n", "syntax error"),
        ("RETURN $absent", "absent"),
    ],
)
def test_a_bad_query_gets_one_line_and_changes_nothing(store, graph, query, cause):
    store.add(graph)
    with pytest.raises(QueryError, match=cause) as raised:
        store.cypher(query)
    assert "\n" not in str(raised.value)
    assert store.cypher("MATCH (u:Unit) RETURN count(u) AS n") == [{"n": 4}]


def test_a_slow_query_is_stopped_and_the_next_one_runs(store):
    slow = "MATCH (a:Concept)--(b)--(c) WHERE a.name < c.name RETURN count(*)"
    with pytest.raises(QueryError, match="ran over"):
        store.cypher(slow, timeout=0.05)
    assert store.cypher("RETURN 1 AS n") == [{"n": 1}]


def test_odd_metadata_does_not_break_the_view(store, graph):
    store.add(replace(graph, metadata={"hash": 2**64, "cut": "\ud83d", "age": 7}))
    query = "MATCH (d:Document) RETURN d.metadata_hash AS hash, d.metadata_age AS age"
    assert store.cypher(query) == [{"hash": str(2**64), "age": 7}]


def test_a_graph_with_a_dangling_link_is_refused(store, graph):
    with pytest.raises(StoreError, match="refers to u4"):
        store.add(replace(graph, units=graph.units[:3]))
