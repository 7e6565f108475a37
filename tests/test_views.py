import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import debate
import pytest
from debate import TERM

import kgreason
from kgreason import Mention
from kgreason.knowledge.batches import Concept, Fact
from kgreason.store.cypher_view import CypherView, reaches_facts
from kgreason.store.sparql_view import SparqlView
from kgreason.store.view import CHECKPOINT_DOCUMENTS
from kgreason.store.worker import CHECKPOINTS, DOCUMENTS

QUERIES = {
    "cypher": {
        "documents": "MATCH (d:Document) RETURN d.text AS text ORDER BY text",
        "concepts": "MATCH (c:Concept) RETURN c.name AS name ORDER BY name",
    },
    "sparql": {
        "documents": "SELECT ?text { ?d a kgr:Document ; kgr:text ?text } ORDER BY ?text",
        "concepts": "SELECT ?name { ?c kgr:name ?name } ORDER BY ?name",
    },
}
MANY = CHECKPOINT_DOCUMENTS + 5
KNOWN = ["book", "library", "money", "printed matter", "school"]


@pytest.fixture(params=QUERIES)
def language(request):
    return request.param


@pytest.fixture
def filled(store, graph):
    debate.learn(store)
    store.add_all(replace(graph, id=f"d{n}", text=f"Text {n:02} " * 9) for n in range(MANY))
    return store


@pytest.fixture
def open_view(filled, language, tmp_path_factory):
    """In this process, which is quicker, and shows what a view reads."""

    def opened():
        kind = {"cypher": CypherView, "sparql": SparqlView}[language]
        view = kind(filled, tmp_path_factory.mktemp("scratch"))
        view.catch_up()
        return view

    return opened


@pytest.fixture
def reads(filled, monkeypatch):
    read, find_all = [], filled.find_all
    monkeypatch.setattr(filled, "find_all", lambda ids: read.extend(ids) or find_all(ids))
    return read


def column(view, subject):
    view.catch_up()
    if isinstance(view, CypherView):
        return [
            value for row in view.query(QUERIES["cypher"][subject], {}) for value in row.values()
        ]
    return [row[0].value for row in view.query(QUERIES["sparql"][subject])]


def files(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("(a)-[:MENTIONS]->(c:Concept {name: 'relates -- to'})", False),
        ("(a)<-[r:SUPPORTS | ATTACKS*1..3]-(b) CALL (a) { RETURN 1 AS n }", False),
        ("(a)-[:MENTIONS|RELATES]->(b)", True),
        ("(a)-[r]->(b)", True),
        ("(a)-[*2]-(b)", True),
        ("(a)-[r WHERE a:Concept]-(b)", True),
        ("(a)-[{score: 1}]-(b)", True),
        ("(a)-[:!MENTIONS]-(b)", True),
        ("(a)-[:$type]-(b)", True),
        ("(a)- // far apart\n->(b)", True),
        ("(a) WHERE outDegree(a) > 1", True),
        ("(a) CALL pagerank() YIELD score", True),
    ],
)
def test_cypher_loads_facts_only_if_they_could_matter(pattern, expected):
    assert reaches_facts(f"MATCH {pattern} RETURN a") is expected


def test_a_new_process_reads_only_what_changed(filled, open_view, reads, graph):
    open_view()
    reads.clear()
    filled.add_all([graph, replace(graph, id="d3", text="Changed")])
    texts = column(open_view(), "documents")
    assert sorted(reads) == [graph.id, "d3"]
    assert (len(texts), texts[0]) == (MANY + 1, "Changed")


def test_a_concept_goes_with_its_last_mention_unless_it_is_known(filled, open_view, graph):
    graph.units[0].concepts = [
        Mention(start=0, end=1, id=TERM + "money", name="cash"),
        Mention(start=0, end=1, id="urn:x:2", name="zeugma"),
    ]
    filled.add(graph)
    assert column(open_view(), "concepts") == sorted([*KNOWN, "coat", "rain", "zeugma"])
    filled.add(replace(graph, units=[], inferences=[]))
    assert column(open_view(), "concepts") == sorted([*KNOWN, "coat", "rain"])


def test_a_view_follows_the_knowledge_and_keeps_no_old_version(filled, open_view):
    view = open_view()
    rows = [
        Fact(f"{TERM}rain", "IsA", f"{TERM}bad_weather", "mine"),
        Concept(f"{TERM}rain", "wet", ""),
    ]
    debate.learn(filled, rows)
    assert column(view, "concepts") == ["bad weather", "coat", "wet"]
    versions = {path.name for path in filled.views_folder.rglob("knowledge-*")}
    assert versions == {filled.knowledge_version()}


def test_a_deletion_made_elsewhere_rebuilds_the_view(filled, open_view, reads):
    view = open_view()
    reads.clear()
    filled._remove("d0")  # as on a Neo4j server, by another machine
    assert len(column(view, "documents")) == len(reads) == MANY - 1


def test_a_deleted_document_leaves_every_view_file_at_once(filled, language):
    query = QUERIES[language]["documents"]
    filled.query(query, language=language)
    assert files(filled.views_folder / CHECKPOINTS)
    with kgreason.open_store() as other:
        other.delete("d0")
    assert not files(filled.views_folder / DOCUMENTS)
    assert len(filled.query(query, language=language)) == MANY - 1


@pytest.mark.parametrize("silently", [False, True])
def test_a_damaged_view_is_rebuilt(filled, open_view, language, silently):
    open_view()
    for path in files(filled.views_folder / CHECKPOINTS):
        if path.name != "manifest.json" and not (silently and path.stat().st_nlink > 1):
            before = path.stat()
            path.write_bytes(b"x" * before.st_size)
            if silently:
                os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert len(filled.query(QUERIES[language]["documents"], language=language)) == MANY


def test_processes_query_at_once_and_clean_up(filled, language):
    def count(_):
        with kgreason.open_store() as own:
            return len(own.query(QUERIES[language]["documents"], language=language))

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(count, range(2))) == [MANY] * 2
    assert not list(filled.views_folder.rglob("scratch-*"))


def test_a_store_with_no_knowledge_shows_concepts_as_any_other(store, graph):
    store.remove_source("starter")
    store.add(graph)
    rows = store.cypher("MATCH (c:Concept {name: 'rain'}) RETURN properties(c) AS c")
    assert rows == [{"c": {"id": f"{TERM}rain", "name": "rain"}}]


def test_stores_share_the_starter_graph_and_documents_need_none_of_its_facts(store, graph):
    store.add(graph)
    query = "SELECT ?n { ?u kgr:mentions/kgr:name ?n . ?c kgr:name 'poodle' } LIMIT 1"
    assert store.sparql(query) == [{"n": "rain"}]
    assert not (store.views_folder / "query-knowledge").exists()
