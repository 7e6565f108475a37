"""What only the Neo4j store does. tests/test_store.py holds what both stores do."""

import socket
import stat
import subprocess
import sys
import time
from dataclasses import replace

import pytest
from test_store import BEES, COWS, FACTS, SLOW, held, names, write

import kgreason
from kgreason import QueryError, StoreError
from kgreason.knowledge.batches import Concept, Fact
from kgreason.store import existing_store
from kgreason.store.neo4j import edges
from kgreason.store.neo4j.queries import Query
from kgreason.store.sources import starter_source

EVERYTHING = """MATCH (n) OPTIONAL MATCH (n)-[r]->(m)
RETURN labels(n) AS labels, n, type(r) AS type, properties(r) AS r, m ORDER BY n.id, m.id"""
SCHEMA = "SHOW INDEXES YIELD name WHERE name STARTS WITH 'kgreason' RETURN name"


@pytest.fixture
def store(neo4j_store):
    return neo4j_store


def test_a_shared_database_keeps_its_own_nodes(neo4j_uri, browser_query, graph, run):
    browser_query(
        """CREATE (:Document {id: $id, document: $id})-[:CONTAINS]->(:Unit {id: $id + '/u1'}),
           (:Concept {id: 'urn:x:bee', name: 'mine'})-[:RELATES {relation: 'Own'}]->
           (:Concept {id: 'urn:x:own', name: 'own'})""",
        id=graph.id,
    )
    theirs = browser_query(EVERYTHING)
    with kgreason.open_store(neo4j_uri) as store:
        assert store.add(graph) == "added"
        store.delete(graph.id)
        store.add(graph)
        store.set_corrections(graph.id, [{"quote": "Rain"}])
        write(store, "farm", BEES)
        version = store.knowledge_version()
        store.refresh_sources()
        assert store.knowledge_version() == version
        (store.views_folder / "text").write_text(graph.text)

        unconfirmed = run("purge", "--store", neo4j_uri)
        assert (unconfirmed.status, store.get(graph.id)) == (2, graph)
        assert "1 documents" in unconfirmed.err
        assert run("purge", "--store", neo4j_uri, "--yes").status == 0
        assert browser_query(EVERYTHING) == theirs
        assert browser_query(SCHEMA) == list(store.views_folder.iterdir()) == []

        assert store.add(graph) == "added"  # an open store makes its schema again
        assert len(browser_query(SCHEMA)) == 4


def test_purge_leaves_a_folder_alone(run, graph):
    with kgreason.open_store() as folder:
        folder.add(graph)
        assert "delete its folder" in run("purge", "--yes").complaints[0]
        assert folder.get(graph.id) == graph


def test_reading_writes_nothing(neo4j_uri, browser_query, graph, caplog):
    with kgreason.open_store(neo4j_uri) as store:
        store.purge()
        assert (store.documents(), store.sources()) == ([], [starter_source()])
        assert stat.S_IMODE(store.views_folder.stat().st_mode) == 0o700
    with existing_store(neo4j_uri) as store:
        assert store.find(graph.id) is None
        assert store.cypher(FACTS) == []
        assert "does not see the starter graph" in caplog.text
        with pytest.raises(StoreError, match="only to read"):
            store.add(graph)
    assert browser_query(EVERYTHING) == browser_query(SCHEMA) == []


def test_processes_can_make_the_schema_at_once(store):
    store.purge()
    script = "import sys, kgreason as k; k.open_store(sys.argv[1]).add(k.ArgumentGraph(text='t'))"
    writers = [subprocess.Popen([sys.executable, "-c", script, store.uri]) for _ in range(3)]
    assert [writer.wait() for writer in writers] == [0] * 3
    assert len(store.documents()) == 1


def test_more_documents_than_one_transaction_holds(store, graph):
    graphs = [replace(graph, id=f"coat-{n}") for n in range(450, 0, -1)]
    assert store.add_all(graphs) == ["added"] * 450
    assert list(store.find_all([row["id"] for row in store.documents()])) == graphs


def test_a_newer_store_is_refused(store, browser_query):
    browser_query("MATCH (s:KgreasonStore) SET s.version = 2")
    with pytest.raises(StoreError, match="has format 2"):
        kgreason.open_store(store.uri)


def test_an_import_that_fails_among_its_edges_leaves_none(store, monkeypatch):
    source = write(store, "farm", BEES)
    many = [Fact("urn:x:bee", "Sees", f"urn:x:{n}", "farm") for n in range(9)]
    monkeypatch.setattr("kgreason.store.neo4j.tables.BATCH_ELEMENTS", 4)
    with pytest.raises(StoreError, match="over 8,000 bytes"):
        write(store, "farm", [*many, Fact("urn:x:z", "Is", "urn:x:" + "z" * 9000, "farm")])
    assert (store.sources(), names(store)) == ([source], ["honey", "honey bee"])


def test_the_edges_of_a_killed_import_go_with_the_next(store, monkeypatch):
    create = edges.create
    with monkeypatch.context() as killed:
        killed.setattr(edges, "create", lambda *values: create(*values) and sys.exit())
        killed.setattr(store, "_sweep", lambda _: None)
        with pytest.raises(SystemExit):
            write(store, "farm", BEES)
    store.refresh_sources()
    assert store.sources() == []
    write(store, "farm", COWS)
    assert names(store) == ["cow", "milk"]


@pytest.mark.parametrize(
    ("edit", "lost", "gained"),
    [
        ("MATCH ()-[r {relation: 'Eats'}]->() DELETE r", [BEES[1]], []),
        (
            "MATCH ()-[r {score: 0.5}]->() SET r.score = 1, r.relation = 'Sells'",
            [BEES[0]],
            [BEES[0]._replace(relation="Sells", score=1.0)],
        ),
        (
            "MATCH (a)-[r {relation: 'Eats'}]->(b) CREATE (b)-[s:RELATES]->(a) SET s = r DELETE r",
            [BEES[1]],
            [Fact("urn:x:honey", "Eats", "urn:x:bee", "farm")],
        ),
        (
            "MATCH (c {name: 'honey'}) SET c.id = 'urn:y:honey'",
            BEES[:2],
            [fact._replace(tail_id="urn:y:honey") for fact in BEES[:2]],
        ),
        (
            "MATCH (c {name: 'honey bee'}) SET c.name = 'worker'",
            [BEES[2]],
            [BEES[2]._replace(name="worker")],
        ),
    ],
)
def test_refresh_takes_in_an_edit_once(store, browser_query, edit, lost, gained):
    farm, dairy = write(store, "farm", BEES), write(store, "dairy", COWS)
    browser_query(edit)
    shown = store.cypher(FACTS)
    store.refresh_sources()
    assert held(store) == {"dairy": set(COWS), "farm": set(BEES) - set(lost) | set(gained)}
    after = store.sources()
    assert (after[0], after[1].digest != farm.digest) == (dairy, True)
    store.refresh_sources()
    assert (store.sources(), store.cypher(FACTS)) == (after, shown)
    store.remove_source("farm")
    assert names(store) == ["cow", "milk"]


def test_refresh_makes_a_source_of_what_the_user_adds(store, browser_query):
    dairy = write(store, "dairy", COWS)
    browser_query(
        """MATCH (milk {name: 'milk'}) SET milk.name = 'fresh milk'
           CREATE (milk)-[:RELATES {relation: 'Becomes'}]->(:Concept {name: 'Blue cheese'})
           -[:RELATES {source: 'me', score: 0.5}]->(:Concept {id: 'urn:x:mould'})"""
    )
    store.refresh_sources()
    cheese = "urn:kgreason:term:blue_cheese"
    assert held(store)["cypher"] == {
        Concept("urn:x:milk", "fresh milk", "cypher"),
        Concept(cheese, "Blue cheese", "cypher"),
        Fact("urn:x:milk", "Becomes", cheese, "cypher", 1.0),
        Fact(cheese, "RelatedTo", "urn:x:mould", "me", 0.5),
    }
    sources = store.sources()
    store.refresh_sources()
    assert store.sources() == sources == [sources[0], dairy]
    store.remove_source("cypher")
    store.refresh_sources()
    assert [(row["a"], row["b"]) for row in store.cypher(FACTS)] == [("cow", "milk")]
    assert store.sources() == [dairy]


def test_a_source_with_nothing_left_is_gone(store, browser_query):
    write(store, "dairy", COWS)
    browser_query("MATCH (c:Concept) DETACH DELETE c")
    store.refresh_sources()
    assert store.sources() == []


def test_only_a_query_that_can_see_knowledge_waits_for_it(store):
    expected = {
        "RETURN 1": False,
        "MATCH (u:Unit) WHERE u.text CONTAINS 'x' RETURN count(u)": False,
        "MATCH (d:Document)-->(u) RETURN u": False,
        "MATCH (:Unit)-[:MENTIONS]->(c:Concept) RETURN c.name": False,
        "MATCH (u:Unit:Kgreason {id: 'x'}) RETURN u": False,
        "MATCH (n) RETURN count(n)": True,
        "MATCH (c:Unit|Concept) RETURN c": True,
        "MATCH (c:Concept) WHERE NOT (c)<-[:MENTIONS]-() RETURN c": True,
        "MATCH (:Unit)-[:MENTIONS]->(c)-[`an edge`]-(other) RETURN other": True,
        "MATCH (:Unit)-[:MENTIONS]->(c) RETURN COUNT { (c)--() }": True,
        "MATCH (:Document)-[*..3]->(n) RETURN n": True,
        "MATCH ()-[r:RELATES]->() RETURN count(r)": True,
    }
    assert {q: Query(store._connection, q, {}, 9).sees_knowledge for q in expected} == expected


def test_the_starter_graph_is_copied_in_once_when_cypher_needs_it(neo4j_uri, graph, caplog):
    query = (
        "MATCH (:Concept {name: 'dog'})-[r:RELATES]->() RETURN DISTINCT r.source AS s ORDER BY s"
    )
    with kgreason.open_store(neo4j_uri) as store:
        version = store.knowledge_version()
        store.add(graph)
        assert store.cypher("MATCH (u:Unit) RETURN count(u) AS n") == [{"n": 4}]
        assert store.sources() == [starter_source()]
        assert store.cypher(query) == [{"s": "conceptnet"}, {"s": "wordnet"}]
        count = store.cypher("MATCH ()-[r:RELATES]->() RETURN count(r) AS n")
        assert count == [{"n": store.sources()[0].facts}]
        assert store.knowledge_version() == version
    assert caplog.text.count("Copying the starter graph") == 1


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("CREATE INDEX FOR (u:Unit) ON (u.text)", "read-only"),
        ("CALL db.createLabel('Mine')", "read-only"),
        ("TERMINATE TRANSACTIONS 'neo4j-transaction-999999999'", "read-only"),
        ("LOAD CSV FROM 'file:///absent.csv' AS row RETURN row", "LOAD CSV is refused"),
        ("MATCH (n RETURN n", r"syntax error.*\(line 1, column 10\)"),
        ("RETURN 1 / 0", "by zero"),
        ("RETURN '\ud83d'", "cannot take"),
    ],
)
def test_what_is_refused(store, query, cause):
    with pytest.raises(QueryError, match=cause):
        store.cypher(query)


def test_the_server_stops_a_slow_query_too(store, browser_query):
    with pytest.raises(QueryError, match="ran over"):
        store.cypher(SLOW, timeout=0.3)
    running = "SHOW TRANSACTIONS YIELD currentQuery WHERE currentQuery = $slow"
    for _ in range(300):  # left alone, the query would run for many minutes
        if not browser_query(running, slow=SLOW):
            return
        time.sleep(0.1)
    pytest.fail("the query still runs")


def refusal(run, address):
    result = run("list", "--store", address)
    assert (result.status, result.out, len(result.err.splitlines())) == (1, "", 1)
    assert "hunter" not in result.err
    return result.err


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("bolt://neo4j:hunter2@127.0.0.1:{}", "set NEO4J_USERNAME and NEO4J_PASSWORD"),
        ("bolt://neo4j:hunter/2#@127.0.0.1:{}", "set NEO4J_USERNAME and NEO4J_PASSWORD"),
        ("bolt://127.0.0.1:{}?password=hunter2", "bolt://HOST:PORT"),
        ("bolt://127.0.0.1:hunter2", "bolt://HOST:PORT"),
        ("bolt://127.0.0.1:99999", "bolt://HOST:PORT"),
        ("http://neo4j:hunter2@127.0.0.1:{}", "starts with bolt://"),
        ("neo4j:hunter2@127.0.0.1:{}", "starts with bolt://"),
        ("127.0.0.1:{}", "starts with bolt://"),
        ("bolt://127.0.0.1:{}", "no Neo4j answers"),
        ("neo4j://127.0.0.1:{}", "no Neo4j answers"),
    ],
)
def test_a_bad_address_gets_one_line_with_no_password(run, monkeypatch, tmp_path, address, cause):
    monkeypatch.setenv("NEO4J_PASSWORD", "hunter2")
    monkeypatch.chdir(tmp_path)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert cause in refusal(run, address.format(closed.getsockname()[1]))
    assert list(tmp_path.iterdir()) == []


def test_wrong_credentials_get_one_line(neo4j_uri, run, monkeypatch):
    assert "only if the server has TLS" in refusal(run, neo4j_uri.replace("://", "+s://"))
    monkeypatch.setenv("NEO4J_DATABASE", "absent")
    assert "has no database absent" in refusal(run, neo4j_uri)
    monkeypatch.setenv("NEO4J_PASSWORD", "hunter2")
    assert "refused the user or password" in refusal(run, neo4j_uri)
    monkeypatch.delenv("NEO4J_PASSWORD")
    assert "NEO4J_PASSWORD" in refusal(run, neo4j_uri)
