import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import kgreason
from kgreason import StoreError
from kgreason.store.embedded import FILE_NAME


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


def test_cypher_reaches_the_starter_graph(store):
    query = (
        "MATCH (:Concept {name: 'dog'})-[r:RELATES]->() RETURN DISTINCT r.source AS s ORDER BY s"
    )
    assert store.cypher(query) == [{"s": "conceptnet"}, {"s": "wordnet"}]


def test_a_stored_analysis_is_reused_only_for_the_same_stages(store, letter):
    graph = kgreason.load(store, until="structure")(letter)
    graph.units[0].confidence = 0.123456
    store.add(graph)
    assert kgreason.load(store, until="structure")(letter) == graph
    assert kgreason.load(store, until="knowledge")(letter).units[0].confidence != 0.123456


def test_processes_can_create_one_store_at_once():
    script = (
        "import sys, kgreason; kgreason.open_store().add(kgreason.ArgumentGraph(text=sys.argv[1]))"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, str(n)]) for n in range(4)]
    assert [writer.wait() for writer in writers] == [0] * 4
    with kgreason.open_store() as store:
        assert len(store.documents()) == 4
