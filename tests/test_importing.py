import json
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

import pyoxigraph
import pytest

import kgreason
from kgreason import InputError, QueryError, StoreError
from kgreason.background import Background
from kgreason.knowledge import endpoint
from kgreason.knowledge.batches import Fact, batched
from kgreason.runtime.cache import cache_root
from kgreason.store.sources import Source

CATEGORIES = """@prefix : <http://dbpedia.org/resource/> .
@prefix cat: <http://dbpedia.org/resource/Category:> .
@prefix dct: <http://purl.org/dc/terms/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
:Alternative_medicine dct:subject cat:Alternative_medical_systems .
:Conventional_medicine <http://dbpedia.org/ontology/wikiPageRedirects> :Evidence-based_care .
:Evidence-based_care dct:subject cat:Clinical_practice .
cat:Alternative_medical_systems skos:broader cat:Health_care .
cat:Clinical_practice skos:broader cat:Health_care .
"""
MEDICINE = "alternative medicine is unproven", "patients should use conventional medicine"
BEES = "varroa has reached our apiary", "we will have less honey"


def write(folder, name, content):
    (folder / name).write_text(content, "utf-8")
    return folder / name


def names(store):
    return [source.name for source in store.sources()]


@pytest.fixture
def bare(store):
    """With no starter graph, a snapshot is built in an instant."""
    store.remove_source("starter")
    return store


@contextmanager
def serving(respond):
    """A local server. `respond(request, body)` gives a status, headers and bytes."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()
            status, headers, data = respond(self, body)
            self.send_response(status)
            for name, value in ({"Content-Length": len(data)} | headers).items():
                self.send_header(name, str(value))
            with suppress(ConnectionError):  # the client may have given up
                self.end_headers()
                self.wfile.write(data)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_imports_join_the_starter_graph_and_change_the_paths(store, tmp_path):
    knowledge = kgreason.load(store).knowledge
    before = knowledge.paths(*BEES)
    ontology = """@prefix : <http://example.org/> .
    :c1 <http://www.w3.org/2000/01/rdf-schema#label> "varroa" ; :kills :Honeybee ."""
    kgreason.import_knowledge(store, "rdf", write(tmp_path, "bees.ttl", ontology))
    kgreason.import_knowledge(store, "dbpedia", write(tmp_path, "cats.ttl", CATEGORIES))

    best = knowledge.paths(*BEES)[0]
    assert best not in before
    assert best.text.startswith("Varroa kills honeybee")
    assert {edge.source for edge in best.edges} > {"bees"}

    (meeting,) = [path for path in knowledge.paths(*MEDICINE) if "Health care" in path.text]
    assert [e.relation for e in meeting.edges] == ["InCategory", "Broader", "Broader", "InCategory"]


def test_a_redirect_to_a_wider_article_still_meets_through_categories(bare, tmp_path):
    content = CATEGORIES.replace("Evidence-based_care", "Medicine")
    kgreason.import_knowledge(bare, "dbpedia", write(tmp_path, "cats.ttl", content))
    assert "Health care" in Background(bare).paths(*MEDICINE)[0].text


def test_a_source_is_replaced_or_removed_whole(bare, tmp_path):
    def path_texts():
        return [path.text for path in Background(bare).paths("frost is due", "cover the plants")]

    table = write(tmp_path, "garden.csv", "frost,kills,plant")
    kgreason.import_knowledge(bare, "triples", table)
    assert path_texts() == ["Frost kills plant."]
    kgreason.import_knowledge(bare, "triples", write(tmp_path, "garden.csv", "frost,harms,plant"))
    assert path_texts() == ["Frost harms plant."]
    bare.remove_source("garden")
    assert (path_texts(), names(bare)) == ([], [])
    kept = b"".join(path.read_bytes() for path in cache_root().glob("store-*/codes.json"))
    assert b"harms" not in kept


def test_another_file_of_the_same_name_replaces_nothing_unasked(bare, tmp_path):
    (tmp_path / "other").mkdir()
    kgreason.import_knowledge(bare, "triples", write(tmp_path, "facts.csv", "a,IsA,b"))
    other = write(tmp_path / "other", "facts.csv", "c,IsA,d")
    with pytest.raises(InputError, match="--name facts to replace it"):
        kgreason.import_knowledge(bare, "triples", other)
    kgreason.import_knowledge(bare, "triples", other, name="more")
    assert names(bare) == ["facts", "more"]


@pytest.mark.parametrize("content", ["a,IsA,b\nc,IsA\n", ""])
def test_a_bad_file_leaves_the_knowledge_as_it_was(store, tmp_path, content):
    kgreason.import_knowledge(store, "triples", write(tmp_path, "facts.csv", "a,IsA,b"))
    before = store.sources()
    with pytest.raises(InputError, match=r"facts\.csv"):
        kgreason.import_knowledge(store, "triples", write(tmp_path, "facts.csv", content))
    assert store.sources() == before


def test_a_full_disk_leaves_the_knowledge_as_it_was(store):
    before = store.sources()
    store._rows("PRAGMA max_page_count = 40")
    facts = (Fact(f"urn:{n}", "IsA", f"urn:{n * n}", "big") for n in range(150_000))
    with pytest.raises(StoreError, match="full"):
        store.write_source(Source("big", "triples"), batched(facts))
    assert store.sources() == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_import_leaves_the_knowledge_as_it_was(store, tmp_path, stop):
    kgreason.import_knowledge(store, "triples", write(tmp_path, "facts.csv", "a,IsA,b"))
    before = store.sources()
    command = [sys.executable, "-m", "kgreason", "kg", "import", "triples", "/dev/stdin"]
    with subprocess.Popen(
        [*command, "--name", "facts"],
        stdin=subprocess.PIPE,
        # A shell's background jobs ignore Ctrl-C, and their children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdin.write(b"cat,IsA,pet\n" * 150_000)  # returns once a batch has been written
        process.stdin.flush()
        process.send_signal(stop)
        process.wait(60)
    assert store.sources() == before
    kgreason.import_knowledge(store, "triples", tmp_path / "facts.csv")
    assert store._rows("SELECT count(*) FROM batches") == [(1,)]


def test_info_counts_outdated_analyses_and_refresh_redoes_them(run, bare, tmp_path):
    note = write(tmp_path, "note.txt", "We should cover the plants, because frost is due tonight.")
    run("analyze", note, "--until", "knowledge")
    table = write(tmp_path, "garden.csv", "frost,kills,plant")
    assert run("kg", "import", "triples", table, "--licence", "CC0").status == 0
    (row,) = run("kg", "info", "--format", "jsonl").rows
    assert row.items() >= {"name": "garden", "facts": 1, "licence": "CC0", "outdated": 1}.items()
    (document,) = run("kg", "refresh", "--format", "jsonl").rows
    assert [p["text"] for p in document["inferences"][0]["paths"]] == ["Frost kills plant."]
    assert "explication" not in document["versions"]
    run("kg", "import", "triples", table)
    assert "predate this knowledge: 0" in run("kg", "info").out
    assert "Frost kills plant." in run("analyze", note, "--until", "knowledge", "--no-store").out
    assert run("kg", "link", "Frost!", "--format", "jsonl").rows[0]["source"] == "garden"
    pair = "--premise", "frost is due", "--claim", "cover the plants", "--format", "jsonl"
    assert run("kg", "paths", *pair).rows[0]["paths"][0]["edges"][0]["relation"] == "kills"


def test_a_broken_download_resumes(store):
    data, ranges = b"cat,IsA,pet\n" * 1000, []

    def respond(request, _):
        ranges.append((request.headers["Range"], request.headers["If-Range"]))
        if len(ranges) == 1:
            return 200, {"Content-Length": len(data), "ETag": '"v1"'}, data[:5000]
        return 206, {}, data[5000:]

    with serving(respond) as address:
        with pytest.raises(InputError, match="run it again to resume"):
            kgreason.import_knowledge(store, "triples", f"{address}/pets.csv")
        assert kgreason.import_knowledge(store, "triples", f"{address}/pets.csv").facts == 1000
    assert ranges == [(None, None), ("bytes=5000-", '"v1"')]


@pytest.fixture
def answer(monkeypatch, tmp_path):
    """A real SPARQL engine on the categories."""
    monkeypatch.setattr(endpoint, "PAUSES", (0, 0))
    monkeypatch.setattr(endpoint, "cache_root", lambda: tmp_path)
    engine = pyoxigraph.Store()
    engine.load(CATEGORIES, pyoxigraph.RdfFormat.TURTLE)

    def respond(body):
        solutions = engine.query(parse_qs(body)["query"][0])
        return json.loads(solutions.serialize(format=pyoxigraph.QueryResultsFormat.JSON))

    return respond


def test_dbpedia_on_demand_pages_retries_and_caches(answer):
    requests = []

    def respond(_, body):
        requests.append(body)
        reply = answer(body)
        del reply["results"]["bindings"][1:]
        capped = {"X-SPARQL-MaxRows": 1} if reply["results"]["bindings"] else {}
        return (503, {}, b"") if len(requests) == 2 else (200, capped, json.dumps(reply).encode())

    with serving(respond) as address:
        Background().paths(*MEDICINE)
        assert not requests
        paths = Background(dbpedia=address).paths(*MEDICINE)
    assert any("Health care" in path.text for path in paths)
    assert Background(dbpedia=address).paths(*MEDICINE) == paths


@pytest.mark.parametrize(
    ("headers", "length", "cause"),
    [({"X-SQL-State": "S1TAT"}, None, "partial"), ({}, 20, "partial"), (None, None, "timed out")],
)
def test_a_partial_or_late_reply_is_never_taken_for_an_empty_one(
    answer, monkeypatch, tmp_path, headers, length, cause
):
    monkeypatch.setattr(endpoint, "TIMEOUT_SECONDS", 1)
    monkeypatch.setattr(endpoint, "PAUSES", ())
    done = threading.Event()

    def respond(_, body):
        done.wait(30 if headers is None else 0)
        return 200, headers or {}, json.dumps(answer(body)).encode()[:length]

    with serving(respond) as address:
        with pytest.raises(QueryError, match=cause):
            Background(dbpedia=address).paths(*MEDICINE)
        done.set()
    assert not list(tmp_path.glob("dbpedia-*/*"))
