import json
from pathlib import Path

import pytest

import kgreason
from kgreason import ArgumentGraph, Edge, ImplicitPremise, Inference, Mention, Unit
from kgreason.cli import main

TERM = "http://conceptnet.io/c/en/"


@pytest.fixture(autouse=True)
def _own_store(tmp_path, monkeypatch):
    monkeypatch.setenv("KGREASON_STORE", str(tmp_path / "store"))


@pytest.fixture(scope="session")
def letter():
    return (Path(__file__).parent.parent / "examples" / "library.txt").read_text("utf-8")


@pytest.fixture(scope="session")
def reasoner():
    return kgreason.load(generator="fast")


@pytest.fixture(scope="session")
def parser():
    return kgreason.load(until="structure")


@pytest.fixture
def store():
    with kgreason.open_store() as opened:
        yield opened


@pytest.fixture
def graph():
    """A thesis with a reason, an objection, and a reply that undercuts the objection."""
    text = "Take a coat. Rain is due. It is heavy. We drive."

    def unit(name, words, kind, **more):
        start = text.index(words)
        return Unit(id=name, start=start, end=start + len(words), text=words, kind=kind, **more)

    edge = Edge(
        head="coat",
        relation="UsedFor",
        tail="rain",
        head_id=f"{TERM}coat",
        tail_id=f"{TERM}rain",
        source="conceptnet",
        score=1.0,
    )
    path = kgreason.Path(
        relevance=0.7,
        text="coat is used for rain",
        concepts=[edge.tail_id, edge.head_id],
        edges=[edge],
    )
    rain = Mention(start=13, end=17, id=edge.tail_id, name="rain")
    return ArgumentGraph(
        id="coat-0123456789ab",
        text=text,
        units=[
            unit("u1", "Take a coat", "major_claim"),
            unit("u2", "Rain is due", "premise", concepts=[rain]),
            unit("u3", "It is heavy", "premise"),
            unit("u4", "We drive", "premise"),
        ],
        inferences=[
            Inference(
                id="i1",
                premises=["u2"],
                target="u1",
                kind="support",
                paths=[path],
                implicit_premises=[
                    ImplicitPremise(text="Coats keep rain off.", score=1, paths=[0])
                ],
            ),
            Inference(id="i2", premises=["u3"], target="u1", kind="attack"),
            Inference(id="i3", premises=["u4"], target="i2", kind="undercut"),
        ],
    )


class Result:
    def __init__(self, status, captured):
        self.status, self.out, self.err = status, captured.out, captured.err

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def complaints(self):
        return [line for line in self.err.splitlines() if line.startswith("kgreason: ")]


@pytest.fixture
def run(capsys):
    def command(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Result(status, capsys.readouterr())

    return command
