"""The contract of a store. Every test runs on the embedded store and on Neo4j."""

import subprocess
import sys
from dataclasses import replace

import pytest

import kgreason
from kgreason import InputError, QueryError, StoreError
from kgreason.knowledge.batches import Concept, Fact, Label, batched
from kgreason.store.sources import Source

SLOW = "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b RETURN sum(a * b % 7)"
FACTS = "MATCH (a)-[r:RELATES]->(b) RETURN a.name AS a, r, b.name AS b ORDER BY a, b, r.relation"
BEES = [
    Fact("urn:x:bee", "Makes", "urn:x:honey", "farm", 0.5),
    Fact("urn:x:bee", "Eats", "urn:x:honey", "farm"),
    Concept("urn:x:bee", "honey bee", "farm", "an insect"),
    Label("urn:x:bee", "apis", 3),
]
COWS = [Fact("urn:x:cow", "Makes", "urn:x:milk", "farm")]


@pytest.fixture
def store(any_store):
    return any_store


def write(store, name, rows):
    return store.write_source(Source(name, "triples", f"{name}.csv"), batched(rows))


def held(store):
    return {
        source.name: {row for batch in store.read_source(source) for row in batch.rows()}
        for source in store.sources()
    }


def names(store):
    return [row["n"] for row in store.cypher("MATCH (c:Concept) RETURN c.name AS n ORDER BY n")]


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


def test_processes_can_write_one_store_at_once(store):
    script = (
        "import sys, kgreason\n"
        "with kgreason.open_store() as store:\n"
        "    for n in range(20): store.add(kgreason.ArgumentGraph(text=f'{sys.argv[1]} {n}'))"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, str(n)]) for n in range(4)]
    assert [writer.wait() for writer in writers] == [0] * 4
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
    with pytest.raises(QueryError, match="ran over"):
        store.cypher(SLOW, timeout=0.3)
    assert store.cypher("RETURN 1 AS n") == [{"n": 1}]


def test_odd_metadata_does_not_break_the_view(store, graph):
    store.add(replace(graph, metadata={"hash": 2**64, "cut": "\ud83d", "age": 7}))
    query = "MATCH (d:Document) RETURN d.metadata_hash AS hash, d.metadata_age AS age"
    assert store.cypher(query) == [{"hash": str(2**64), "age": 7}]


def test_a_graph_with_a_dangling_link_is_refused(store, graph):
    with pytest.raises(StoreError, match="refers to u4"):
        store.add(replace(graph, units=graph.units[:3]))


def test_documents_are_listed_as_last_written_and_found_as_asked(store, graph):
    a, b, c = (replace(graph, id=name, collection=name) for name in "abc")
    outcomes = store.add_all([c, a, b, a, replace(c, text="New")])
    assert outcomes == ["added", "added", "added", "unchanged", "replaced"]
    assert [row["id"] for row in store.documents()] == ["a", "b", "c"]
    assert [row["id"] for row in store.documents("b")] == ["b"]
    assert list(store.find_all(["b", "absent", "a"])) == [b, a]
    assert store.cypher("MATCH (u:Unit) RETURN count(u) AS n") == [{"n": 12}]


def test_the_stamp_and_revisions_change_only_with_a_document(store, graph):
    store.add(graph)
    first = store.stamp(), store.revisions()
    store.add(graph)
    store.set_corrections(graph.id, [{"quote": "Rain"}])
    assert (store.stamp(), store.revisions()) == first
    store.add(replace(graph, text="New"))
    second = store.stamp()
    assert second != first[0]
    assert store.revisions()[graph.id] != first[1][graph.id]
    store.delete(graph.id)
    assert store.stamp() != second
    assert store.revisions() == {}


def test_corrections_outlive_an_analysis_but_not_their_document(store, graph):
    corrections = [{"quote": "Rain \ud83d", "kind": None}]
    store.add(graph)
    store.set_corrections(graph.id, corrections)
    store.add(replace(graph, text="New"))
    assert store.corrections(graph.id) == corrections
    store.delete(graph.id)
    assert store.corrections(graph.id) == []


def test_text_that_engines_cannot_hold_comes_back_whole(store, graph):
    odd = "a\0b \ud83d `'\"}) DETACH DELETE n // $x \\u0027"
    graph.text += odd
    graph.units[1].text = graph.units[1].concepts[0].name = odd
    graph.inferences[0].paths[0].edges[0].head = odd
    graph.metadata = {odd: odd, "k" * 20_000: 1, "nested": {"a": [1, None]}}
    graph.extra[""] = 1
    store.add(graph)
    assert store.get(graph.id) == graph
    query = "MATCH (u:Unit {id: $id}) RETURN u.text AS text"
    assert store.cypher(query, {"id": f"{graph.id}/u2"}) == [
        {"text": odd.replace("\ud83d", "\\ud83d")}
    ]


def test_cypher_gives_plain_values(store, graph):
    store.add(graph)
    [row] = store.cypher(
        """MATCH (d:Document), p = (:Unit)-[m:MENTIONS]->(c:Concept)
           RETURN d, m, {all: [c]} AS map, p, date('2020-02-03') AS day"""
    )
    rain = {"id": "http://conceptnet.io/c/en/rain", "name": "rain"}
    mention = {"type": "MENTIONS", "start": 13, "end": 17}
    path = row.pop("p")
    assert (path["nodes"][1], path["relationships"]) == (rain, [mention])
    assert row == {
        "d": {"id": graph.id, "document": graph.id, "text": graph.text, "format_version": 1},
        "m": mention,
        "map": {"all": [rain]},
        "day": "2020-02-03",
    }


def test_a_source_comes_back_and_shows_in_cypher_once(store):
    source = write(store, "farm", BEES + BEES[:1])
    assert store.sources() == [source]
    assert held(store) == {"farm": set(BEES)}
    edge = {"type": "RELATES", "source": "farm"}
    assert store.cypher(FACTS) == [
        {"a": "honey bee", "r": edge | {"relation": "Eats", "score": 1.0}, "b": "honey"},
        {"a": "honey bee", "r": edge | {"relation": "Makes", "score": 0.5}, "b": "honey"},
    ]


def test_a_source_is_replaced_whole_and_its_version_follows_its_content(store):
    write(store, "farm", BEES)
    version = store.knowledge_version()
    write(store, "farm", COWS)
    assert (held(store), names(store)) == ({"farm": set(COWS)}, ["cow", "milk"])
    assert store.knowledge_version() != version
    write(store, "farm", BEES)
    assert store.knowledge_version() == version


def test_removing_a_source_keeps_what_others_use(store, graph):
    rain = graph.units[1].concepts[0].id
    store.add(graph)
    write(store, "farm", [*BEES, Fact(rain, "Wets", "urn:x:hive", "farm")])
    write(store, "lone", [Concept("urn:x:lone", "unrelated", "lone")])
    write(store, "wild", [Fact("urn:x:bear", "Fears", "urn:x:bee", "wild")])
    assert names(store) == ["bear", "coat", "hive", "honey", "honey bee", "rain", "unrelated"]
    store.remove_source("farm")
    store.remove_source("lone")
    assert names(store) == ["bear", "bee", "coat", "rain"]
    store.delete(graph.id)
    assert names(store) == ["bear", "bee"]
    with pytest.raises(StoreError, match="there is no source farm"):
        store.remove_source("farm")


def test_knowledge_names_a_concept_that_a_document_brought(store, graph):
    rain = graph.units[1].concepts[0]
    rain.name = "drizzle"
    store.add(replace(graph, inferences=[]))
    assert names(store) == ["drizzle"]
    write(store, "farm", [Fact(rain.id, "Wets", "urn:x:hive", "farm")])
    assert names(store) == ["hive", "rain"]


@pytest.mark.parametrize("failure", [InputError("line 9 is cut short"), KeyboardInterrupt()])
def test_a_failed_import_changes_nothing(store, failure):
    def batches():
        yield from batched([*COWS, Concept("urn:x:bee", "wasp", "farm")])
        raise failure

    source = write(store, "farm", BEES)
    with pytest.raises(type(failure)):
        store.write_source(Source("farm", "triples"), batches())
    assert (store.sources(), held(store)) == ([source], {"farm": set(BEES)})
    assert names(store) == ["honey", "honey bee"]


def test_an_empty_import_is_refused(store):
    write(store, "farm", BEES)
    with pytest.raises(InputError, match="holds nothing"):
        write(store, "farm", [])
    assert held(store) == {"farm": set(BEES)}


def test_of_two_imports_of_one_name_the_later_wins(store):
    def overtaken():
        yield from batched(BEES[:1])
        with kgreason.open_store() as other:
            write(other, "farm", COWS)
        yield from batched(BEES[1:])

    with pytest.raises(StoreError, match="another import of farm began"):
        store.write_source(Source("farm", "triples"), overtaken())
    assert (held(store), names(store)) == ({"farm": set(COWS)}, ["cow", "milk"])


def test_a_reader_is_told_that_its_source_was_replaced(store):
    batches = store.read_source(write(store, "farm", BEES))
    next(batches)
    write(store, "farm", COWS)
    with pytest.raises(StoreError, match="replaced while it was being read"):
        list(batches)


def test_a_refresh_with_no_edits_changes_nothing(store):
    source = write(store, "farm", BEES + BEES[:1])
    store.refresh_sources()
    assert store.sources() == [source]
