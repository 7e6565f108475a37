"""The commands, end to end on Neo4j."""

import pytest
from test_store import held

import kgreason

PAIR = "--premise", "The zorb is wet.", "--claim", "The blicket will rust."


@pytest.fixture
def store(neo4j_store, monkeypatch):
    monkeypatch.setenv("KGREASON_STORE", neo4j_store.uri)
    return neo4j_store


def test_a_cypher_edit_reaches_paths_and_analyses_after_a_refresh(
    store, browser_query, run, tmp_path, letter
):
    def rows(*arguments):
        result = run(*arguments, "--format=jsonl")
        assert result.status == 0, result.err
        return result.rows

    def relations():
        [row] = rows("kg", "paths", *PAIR)
        return [edge["relation"] for path in row["paths"] for edge in path["edges"]]

    (tmp_path / "toys.csv").write_text("head,relation,tail\nzorb,PartOf,blicket\n")
    (tmp_path / "letter.txt").write_text(letter)
    rows("kg", "import", "triples", tmp_path / "toys.csv")
    [document] = rows("analyze", tmp_path / "letter.txt", "--until=knowledge")
    assert rows("show", "letter") == [document]
    assert rows("search", "library")[0]["document"] == document["id"]
    assert relations() == ["PartOf"]

    browser_query(
        "MATCH (a)-[r:RELATES]->(b) DELETE r CREATE (a)-[:RELATES {relation: 'Causes'}]->(b)"
    )
    assert relations() == ["PartOf"]
    [refreshed] = rows("kg", "refresh")
    assert refreshed["versions"]["knowledge"] != document["versions"]["knowledge"]
    assert relations() == ["Causes"]

    assert rows("delete", "letter") == [{"id": document["id"]}]
    assert rows("list") == []


def test_a_graph_of_the_users_own_is_imported_by_a_query(neo4j_uri, browser_query, run):
    browser_query("CREATE (:Tool {name: 'saw'})-[:CUTS]->(:Stuff {name: 'wood'})")
    query = "MATCH (a:Tool)-[r]->(b) RETURN a.name AS head, type(r) AS relation, b.name AS tail"
    importing = "kg", "import", "neo4j", neo4j_uri, "--name=tools", "--query"
    with kgreason.open_store() as folder:
        folder.remove_source("starter")
        assert run(*importing, query).status == 0
        assert folder.cypher("MATCH (a)-[:RELATES]->(b) RETURN a.name AS a, b.name AS b") == [
            {"a": "saw", "b": "wood"}
        ]
        before = held(folder)
        assert run(*importing, "MATCH (n) DETACH DELETE n RETURN 1 AS head").status == 1
        assert held(folder) == before
    assert browser_query("MATCH (n) RETURN count(n) AS n") == [{"n": 2}]
