import json

from kgreason import ArgumentGraph, Inference
from kgreason.outline import outline


def test_json_round_trip(graph):
    assert ArgumentGraph.from_dict(json.loads(json.dumps(graph.to_dict()))) == graph


def test_unknown_fields_are_kept(graph):
    values = graph.to_dict() | {"later": 1}
    values["inferences"][0]["paths"][0]["edges"][0]["model"] = "x"
    assert ArgumentGraph.from_dict(values).to_dict() == values


def test_a_text_with_no_source_is_keyed_by_its_content():
    assert ArgumentGraph(text="a").id == ArgumentGraph(text="a").id != ArgumentGraph(text="b").id


def test_each_attack_changes_sides(graph):
    graph.assign_roles()
    assert [u.role for u in graph.units] == ["proponent", "proponent", "opponent", "proponent"]


def test_walk_visits_a_cycle_once(graph):
    graph.inferences.append(Inference(id="i4", premises=["u1"], target="u2", kind="attack"))
    assert sorted(inference.id for _, inference in graph.walk()) == ["i1", "i2", "i3", "i4"]


def test_outline(graph):
    assert outline(graph).splitlines() == [
        "coat-0123456789ab",
        "thesis u1: Take a coat",
        "    + supported by premise u2: Rain is due",
        "        unsaid: Coats keep rain off.",
        "        path: coat is used for rain",
        "    - attacked by premise u3: It is heavy",
        "        - undercut by premise u4: We drive",
    ]


def test_text_stays_text_in_a_terminal_and_a_notebook(graph):
    graph.units[0].text = "<script>\x1b[2J"
    assert "\x1b" not in outline(graph)
    assert "&lt;script&gt;" in graph._repr_html_()
