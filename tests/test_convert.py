"""The writers, and `convert`."""

import csv
import io
import json
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import networkx
import pytest
from bs4 import BeautifulSoup

from kgreason import ArgumentGraph, Inference, Unit
from kgreason.formats import WRITERS, write
from kgreason.formats.svg import draw
from kgreason.outline import outline

NASTY = '=SUM(A1) <script>alert("x")</script> \\N &amp; [a]: *b* // c \x0b'
SVG = "{http://www.w3.org/2000/svg}"


def only(graph, name):
    (text,) = write([graph], name).files.values()
    return text


@pytest.fixture
def nasty(graph):
    graph.text += NASTY
    end = len(graph.text)
    graph.units[0] = Unit(id="u1", start=end - len(NASTY), end=end, text=NASTY, kind="major_claim")
    graph.topic = graph.units[1].label = graph.inferences[0].implicit_premises[0].text = NASTY
    return graph


@pytest.fixture
def saved(graph, tmp_path):
    (tmp_path / "coat.json").write_text(json.dumps(graph.to_dict()))
    return tmp_path / "coat.json"


def tangle():
    """A cycle, a unit with two parents, undercuts that cut each other, and a loose unit."""
    units = [Unit(id=n, start=None, end=None, text=f"Say {n}", kind="claim") for n in "abcd"]
    links = [("a", "b", "support"), ("b", "a", "attack"), ("c", "a", "support")]
    links += [("c", "i4", "undercut"), ("c", "i3", "undercut")]
    inferences = [
        Inference(id=f"i{n}", premises=[premise], target=target, kind=kind)
        for n, (premise, target, kind) in enumerate(links)
    ]
    return ArgumentGraph(text="Other words.", units=units, inferences=inferences)


@pytest.mark.parametrize("name", WRITERS)
def test_every_writer_takes_every_shape(graph, name):
    empty = ArgumentGraph(id="../up", text="Half a \ud800.")
    files = write([graph, graph, tangle(), empty], name).files
    assert len(files) in (1, 4, 8)
    assert all(re.fullmatch(r"[\w-]+\.\w+", file) for file in files)
    assert (b"u3" if name == "apx" else b"heavy") in "".join(files.values()).encode()


def test_maps_and_outlines_hold_every_part_of_a_tangle():
    groups = list(ElementTree.fromstring(draw(tangle())).iter(f"{SVG}g"))
    assert {g.get("data-unit") for g in groups} == {None, *"abcd"}
    assert sorted(filter(None, (g.get("data-inference") for g in groups))) == [
        f"i{n}" for n in range(5)
    ]
    assert all(outline(tangle()).count(f"Say {name}") == 1 for name in "abcd")


def test_a_long_chain_is_drawn():
    units = [Unit(id=f"u{n}", start=None, end=None, text="So", kind="claim") for n in range(1500)]
    links = [
        Inference(id=f"i{n}", premises=[f"u{n + 1}"], target=f"u{n}", kind="support")
        for n in range(1499)
    ]
    assert draw(ArgumentGraph(text="", units=units, inferences=links)).count("data-unit") == 1500


def test_the_thesis_is_on_top_and_no_cards_overlap(graph):
    graph.units.reverse()
    cards = {}
    for group in ElementTree.fromstring(draw(graph)).iter(f"{SVG}g"):
        if name := group.get("data-unit") or group.get("data-inference"):
            x, y = map(float, re.findall(r"[\d.]+", group.get("transform")))
            size = group.find(f"{SVG}rect").attrib
            cards[name] = x, y, x + float(size["width"]), y + float(size["height"])
    assert all(cards["u1"][3] < card[1] for name, card in cards.items() if name != "u1")
    for a in cards.values():
        touching = [
            b for b in cards.values() if a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
        ]
        assert touching == [a]


def test_the_map_names_each_link_in_words(graph):
    words = "".join(ElementTree.fromstring(draw(graph)).itertext())
    assert all(part in words for part in ("supports", "attacks", "undercuts", "Coats keep rain"))


@pytest.mark.parametrize("name", ["svg", "graphml", "microtext"])
def test_text_stays_text_in_xml(nasty, name):
    root = ElementTree.fromstring(only(nasty, name))
    assert not any(element.tag.endswith("script") for element in root.iter())
    assert NASTY.strip() in "".join(root.itertext())


def test_the_page_is_inert_and_needs_nothing_else(nasty):
    page = BeautifulSoup(only(nasty, "html"), "html.parser")
    assert not page.select("script, link, [src], [href]")
    assert page.select_one("mark.thesis").text.strip() == NASTY.strip()
    assert page.select("svg [data-unit]")
    assert "coat is used for rain" in page.text


def test_xaif_text_is_escaped_since_its_viewer_takes_it_for_html(nasty):
    assert "<script>" not in json.loads(only(nasty, "xaif"))["text"]


def test_csv_has_a_row_for_each_unit_and_no_formula(nasty):
    rows = list(csv.DictReader(io.StringIO(only(nasty, "csv"))))
    assert [(row["unit"], row["relation"], row["target"]) for row in rows] == [
        ("u1", "", ""),
        ("u2", "support", "u1"),
        ("u3", "attack", "u1"),
        ("u4", "undercut", "i2"),
    ]
    assert rows[0]["text"] == rows[1]["target_text"] == rows[0]["topic"] == f"'{NASTY}"


def test_dot_escapes_quotes_backslashes_and_entities(nasty):
    dot = only(nasty, "dot")
    assert all(part in dot for part in (r"alert(\"x\")", r"\\N", "&amp;amp;", 'sink; "u1"'))


def test_argdown(nasty):
    argdown = only(nasty, "argdown")
    assert r'[u1]: =SUM(A1) \<script\>alert("x")\</script\> \\N &amp; \[a\]: \*b\* \// c' in argdown
    assert "<i2>\n  + [u3]: It is heavy #premise\n  _ [u4]: We drive #premise" in argdown


def test_graphml(graph):
    network = networkx.parse_graphml(only(graph, "graphml"))
    assert network.nodes["u1"]["kind"] == "major_claim"
    assert network.edges["i3", "i2"]["label"] == "undercuts"
    assert len(network.edges) == 6


def test_apx_says_what_it_lost(graph):
    written = write([graph], "apx")
    assert "".join(written.files.values()).split() == [
        *(f"arg(u{n})." for n in (1, 2, 3, 4)),
        "att(u3,u1).",
        "att(u4,u3).",
    ]
    assert all(part in " ".join(written.losses) for part in ("supports", "undercuts", "paths (1)"))
    assert write([graph], "json").losses == []


def test_convert_prints_the_result_and_reports_losses_apart(run, saved, graph):
    assert run("convert", saved, "--format", "jsonl").rows == [graph.to_dict()]
    result = run("convert", saved, "--format", "conll")
    assert result.out.startswith("1\tTake\t_\t_\tB-MajorClaim\n")
    assert "implicit premises (1)" in result.err


def test_convert_loads_no_model_and_opens_no_store(saved, tmp_path):
    code = (
        "import sys; from kgreason.cli import main; main(sys.argv[1:]);"
        "print({'onnxruntime', 'tokenizers', 'torch'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", code, "convert", saved, "-o", tmp_path / "a.html"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[1])
    assert done.stdout == "set()\n"
    assert (tmp_path / "a.html").exists()
    assert not (tmp_path / "store").exists()


def test_a_different_file_is_replaced_only_by_force(run, saved, tmp_path):
    (tmp_path / "a.txt").write_text("Mine")
    command = ("convert", saved, "--output", tmp_path / "a.ann")
    assert "--force" in run(*command).complaints[0]
    assert (tmp_path / "a.txt").read_text() == "Mine"
    assert not (tmp_path / "a.ann").exists()
    assert run(*command, "--force").status == run(*command).status == 0
    assert (tmp_path / "a.txt").read_text().startswith("Take a coat")


def test_an_input_is_never_replaced(run, saved, tmp_path):
    before = saved.read_text()
    (tmp_path / "link.json").symlink_to(saved)
    result = run("convert", saved, "--format", "aif", "-o", tmp_path / "link.json", "--force")
    assert "is an input" in result.complaints[0]
    assert saved.read_text() == before


def test_several_documents_go_to_a_folder(run, saved, tmp_path):
    assert run("convert", saved, saved, "--format", "svg").status == 2
    result = run(
        "convert", saved, "missing.json", saved, "--format", "svg", "-o", tmp_path / "maps"
    )
    assert (result.status, len(list((tmp_path / "maps").iterdir()))) == (1, 2)


def test_analyze_takes_the_same_formats(run, saved):
    result = run("analyze", saved, "--until", "structure", "--format", "argdown")
    assert "[u1]: Take a coat #thesis" in result.out
    assert len(run("list", "--format", "jsonl").rows) == 1
