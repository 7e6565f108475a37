import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from kgreason import ArgumentGraph, Inference, QueryError, StoreError, Unit
from kgreason.search import Searcher, ranking, rerank
from kgreason.search.passages import passages


def argument(name, thesis, reasons=(), objections=(), tail="", **more):
    statements = [thesis, *reasons, *objections]
    text = " ".join(f"{statement}." for statement in statements) + tail
    units = [
        Unit(
            id=f"u{number}",
            start=text.index(statement),
            end=text.index(statement) + len(statement),
            text=statement,
            kind="premise" if number > 1 else "major_claim",
        )
        for number, statement in enumerate(statements, 1)
    ]
    inferences = [
        Inference(
            id=f"i{unit.id}",
            premises=[unit.id],
            target="u1",
            kind="support" if unit.text in reasons else "attack",
        )
        for unit in units[1:]
    ]
    return ArgumentGraph(id=name, text=text, units=units, inferences=inferences, **more)


def documents():
    return [
        argument(
            "traffic",
            "The town should close its centre to cars",
            ["Exhaust fumes give children asthma", "Cyclists would feel safer"],
            ["Shops need deliveries by van"],
            tail=" Yours, Zebedee Quillfeather.",
            source="letters/traffic.txt",
            collection="letters",
            metadata={"year": 2020, "labels": ["transport", "health"]},
        ),
        argument(
            "uniforms",
            "Schools should drop uniforms",
            ["Blazers cost families too much", "Children learn by choosing their clothes"],
            ["A uniform hides who is poor"],
            collection="essays",
            metadata={"year": "2021"},
        ),
        ArgumentGraph(id="minutes", text="The meeting began at noon. The café served naïve soup."),
    ]


@pytest.fixture
def searcher(store):
    store.add_all(documents())
    return Searcher(store)


@pytest.fixture
def large(monkeypatch):
    """Makes a few documents count as a store that is too large to compare in full."""
    monkeypatch.setattr(ranking, "EXHAUSTIVE", 3)


def found(hits):
    return [(hit["document"], hit["unit"]) for hit in hits]


def view_bytes(store):
    return b"".join(path.read_bytes() for path in store.views_folder.glob("search*")).lower()


def test_a_hit_has_its_side_its_context_and_its_source(searcher):
    hit = searcher.search("delivery vans")[0]
    assert (hit["document"], hit["unit"], hit["kind"]) == ("traffic", "u4", "premise")
    assert (hit["stance"], hit["thesis"]) == ("against", "The town should close its centre to cars")
    assert hit["source"] == "letters/traffic.txt"
    assert hit["context"].startswith("Cyclists would feel safer. Shops")
    assert hit["context"][slice(*hit["span"])] == hit["text"] == "Shops need deliveries by van"
    assert [hit["context"][start:end] for start, end in hit["highlights"]] == ["deliveries", "van"]


def test_own_words_count_for_more_than_those_of_the_thesis(searcher):
    hits = searcher.search("uniforms")
    assert set(found(hits[:2])) == {("uniforms", "u1"), ("uniforms", "u4")}
    assert len(hits) == 4
    assert [hit["score"] for hit in hits] == sorted((hit["score"] for hit in hits), reverse=True)


def test_objections_come_with_a_thesis_that_fits_part_of_the_query(searcher):
    assert ("traffic", "u4") in found(searcher.search("closing the town centre permanently"))


def test_a_worked_out_argument_comes_before_a_bare_remark(store):
    reasons = ["They hurt", "They are so loud"]
    store.add_all([argument("a", "Ban fireworks"), argument("b", "Ban fireworks", reasons)])
    assert found(Searcher(store).search("fireworks")[:2]) == [("b", "u1"), ("a", "u1")]


def test_meaning_finds_a_unit_that_shares_no_word(searcher):
    hit = searcher.search("air pollution harms lungs")[0]
    assert (hit["text"], hit["highlights"]) == ("Exhaust fumes give children asthma", [])


@pytest.mark.parametrize("words", ["quantum chromodynamics", "how to give a good haircut", "xqzzy"])
def test_an_unrelated_query_finds_nothing(searcher, words):
    assert searcher.search(words) == []


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"collection": "essays"}, {"uniforms"}),
        ({"collection": "nowhere"}, set()),
        ({"metadata": {"year": "2020"}}, {"traffic"}),
        ({"metadata": {"year": 2021}}, {"uniforms"}),
        ({"metadata": {"labels": "health"}}, {"traffic"}),
        ({"metadata": {"labels": "health", "year": 2021}}, set()),
    ],
)
def test_filters_on_documents(searcher, filters, expected):
    assert {hit["document"] for hit in searcher.search("children", **filters)} == expected


@pytest.mark.parametrize(
    ("kind", "units"),
    [("claim", {"u1"}), ("major_claim", {"u1"}), ("premise", {"u2", "u3", "u4"})],
)
def test_filters_on_kind(searcher, kind, units):
    assert {hit["unit"] for hit in searcher.search("uniforms", kind=kind)} == units


@pytest.mark.parametrize("words", ["CAFE", "nai\u0308ve"])
def test_a_text_with_no_argument_is_found_whatever_the_case_and_accents(searcher, words):
    hit = searcher.search(words)[0]
    assert (hit["document"], hit["unit"], hit["stance"]) == ("minutes", None, None)
    assert hit["text"] == "The café served naïve soup."


def test_words_beside_a_unit_lead_to_it(searcher):
    assert found(searcher.search("Quillfeather")) == [("traffic", "u4")]


def test_every_word_of_a_text_is_in_some_passage():
    graph = argument("long", "Go", tail=" One. Two\n\nThree " + "word " * 300 + "x" * 900 + " end")
    cut = list(passages(graph))
    held = "".join(passage.text + passage.nearby for passage in cut)
    assert "".join(held.split()) == "".join(graph.text.split())
    assert max(len(passage.text) for passage in cut) < 410


def test_a_reply_to_an_objection_is_for_the_thesis(graph):
    assert [passage.stance for passage in passages(graph)] == ["for", "for", "against", "for"]


def test_an_imported_map_has_sides_on_its_own_conclusions(store):
    texts = ["Bridges need tolls", "Tolls slow the traffic", "Tolls are collected in Lyon"]
    units = [
        Unit(id=f"n{n}", start=None, end=None, text=text, kind="claim")
        for n, text in enumerate(texts)
    ]
    attack = Inference(id="i", premises=["n1"], target="n0", kind="attack")
    store.add(ArgumentGraph(id="map", text="", units=units, inferences=[attack]))
    hits = Searcher(store).search("tolls")
    assert {hit["context"]: (hit["stance"], hit["thesis"]) for hit in hits} == {
        texts[0]: ("for", texts[0]),
        texts[1]: ("against", texts[0]),
        texts[2]: (None, None),
    }


@pytest.mark.parametrize("words", ['asthma" OR (', "own: asthma* NEAR", "-asthma^ \0 \udcff"])
def test_query_syntax_is_only_text(searcher, words):
    assert found(searcher.search(words))[0] == ("traffic", "u2")


@pytest.mark.parametrize(
    ("words", "options", "message"),
    [
        (" ?! ", {}, "no words"),
        ("car " * 600, {}, "shorten it"),
        ("car", {"kind": "warrant"}, "make it one of"),
        ("car", {"limit": 0}, "ask for 1 to"),
    ],
)
def test_a_bad_query_is_refused(searcher, words, options, message):
    with pytest.raises(QueryError, match=message):
        searcher.search(words, **options)


def test_catching_up_gives_what_a_new_view_gives(any_store):
    store, searcher = any_store, Searcher(any_store)
    store.add_all(documents())
    searcher.search("children")
    store.delete("minutes")
    store.add(argument("traffic", "Children should walk to school", ["Walking is healthy"]))
    store.add(argument("parks", "Parks need swings", ["Children love to play"]))
    hits = searcher.search("children")
    assert {hit["document"] for hit in hits} == {"traffic", "uniforms", "parks"}
    assert searcher.search("Quillfeather") == []
    (store.views_folder / "search.sqlite3").unlink()
    assert searcher.search("children") == [
        hit | {"score": pytest.approx(hit["score"], abs=0.005)} for hit in hits
    ]


def test_a_deleted_document_leaves_no_word_in_the_view(searcher, store):
    searcher.search("asthma")
    assert b"zebede" in view_bytes(store)
    store.delete("traffic")
    for word in (b"zebede", b"quillfeath", b"asthma", b"traffic"):
        assert word not in view_bytes(store)
    assert found(searcher.search("blazers"))[0] == ("uniforms", "u2")


def _drop_a_table(path):
    with sqlite3.connect(path) as database:
        database.execute("DROP TABLE terms")
    database.close()


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b"not a database" * 99),
        lambda path: path.write_bytes(path.read_bytes()[:9000]),
        lambda path: path.write_bytes(path.read_bytes().replace(b'{"unit"', b"rubbish")),
        _drop_a_table,
    ],
)
def test_a_damaged_view_is_rebuilt(searcher, store, damage):
    before = searcher.search("asthma")
    damage(store.views_folder / "search.sqlite3")
    assert found(searcher.search("asthma")) == found(before) != []


def test_a_view_that_cannot_be_written_is_named(searcher, store):
    (store.views_folder / "search.sqlite3").mkdir(parents=True)
    with pytest.raises(StoreError, match="cannot keep the search index"):
        searcher.search("asthma")


def test_threads_and_processes_search_while_documents_arrive(searcher, store):
    command = [sys.executable, "-m", "kgreason", "search", "asthma", "--store", store.uri]
    others = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]

    def add_and_find(number):
        store.add(argument(f"d{number}", f"Route {number}00 needs a bus"))
        return searcher.search(f"{number}00")[0]["document"]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(add_and_find, range(1, 9))) == [f"d{n}" for n in range(1, 9)]
    assert all("*asthma*" in other.communicate()[0] for other in others)


def test_a_large_store_is_searched_by_meaning_through_related_words(searcher, large):
    assert found(searcher.search("breathing disease"))[0] == ("traffic", "u2")
    assert searcher.search("quantum chromodynamics") == []


def test_a_large_store_finds_an_old_unit_by_common_words_alone(store, large, monkeypatch):
    monkeypatch.setattr(ranking, "ROWS_A_LOOKUP", 3)
    store.add(argument("a-old", "Taxes pay for roads"))
    store.add_all(argument(f"n{n}", ["Taxes rise", "Roads crack"][n % 2]) for n in range(40))
    assert found(Searcher(store).search("road tax", limit=1)) == [("a-old", "u1")]
    with sqlite3.connect(store.views_folder / "search.sqlite3") as database:
        ((embedded,),) = database.execute("SELECT count(vector) FROM passages")
    database.close()
    assert embedded < 10


def test_the_command_groups_hits_and_says_what_they_are_against(searcher, run):
    lines = run("search", "uniforms", "poor", "-n", "2").out.splitlines()
    against = lines[lines.index("Against the thesis of their own text (1)") :]
    assert lines[0] == "For the thesis of their own text (1)"
    assert against[2].endswith("premise u4 in uniforms")
    assert "[A *uniform* hides who is *poor*]." in against[3]
    assert against[4].strip() == "against: Schools should drop uniforms"


def test_the_command_prints_the_same_rows_as_python(searcher, run):
    result = run("search", "children", "--metadata", "year=2020", "--format", "jsonl")
    assert result.rows == searcher.search("children", metadata={"year": 2020}) != []


def test_stored_text_cannot_drive_the_terminal(store, run):
    store.add(argument("odd", "Ban \x1b[2J fireworks", source="\x1b[2J.txt"))
    out = run("search", "fireworks").out
    assert "*fireworks*" in out
    assert "\x1b" not in out


def test_searching_no_store_makes_none(run, tmp_path):
    result = run("search", "cars")
    assert (result.status, result.out) == (0, "")
    assert not (tmp_path / "store").exists()


ARGUED = "We should ban cars from the centre, because their fumes make children ill."
PLAIN = "The office opens at nine. The car park is behind the building."


def test_rerank_puts_arguments_first_and_keeps_what_it_cannot_read(parser):
    rows = rerank([PLAIN, "", ARGUED], parser)
    assert [row["index"] for row in rows] == [2, 0, 1]
    assert rows[0]["score"] > 0.7 > rows[1]["score"]
    assert "empty" in rows[2]["error"]


def test_the_rerank_command_keeps_each_row_s_columns(run, tmp_path):
    path = tmp_path / "results.jsonl"
    path.write_text(f'{{"text": "{PLAIN}"}}\nbroken\n{{"id": 7, "url": "b", "text": "{ARGUED}"}}\n')
    result = run("rerank", path, "--format", "jsonl")
    assert [(row["id"], row["metadata"]) for row in result.rows] == [
        ("7", {"url": "b"}),
        (None, {}),
    ]
    assert (result.status, len(result.complaints)) == (1, 1)
