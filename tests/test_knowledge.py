from itertools import pairwise

import pytest

from kgreason.knowledge.explainer import Explainer
from kgreason.knowledge.index import Concept, Fact, write_index
from kgreason.knowledge.linking import link_concepts
from kgreason.knowledge.snapshot import Snapshot
from kgreason.knowledge.words import HUB_WORDS
from kgreason.runtime.catalogue import starter_graph


@pytest.fixture(scope="module")
def explainer():
    return Explainer.load()


@pytest.fixture
def miniature(explainer, tmp_path, monkeypatch):
    facts = [
        ("cigarette", "Causes", "smoke"),
        ("smoke", "Causes", "cough"),
        ("illness", "HasSubevent", "cough"),
        ("cigarette", "IsA", "thing"),
        ("bicycle", "IsA", "thing"),
    ]
    names = {name for head, _, tail in facts for name in (head, tail)}
    write_index(
        tmp_path / "mini.npz",
        [Concept(f"urn:{name}", name, {name: 0}) for name in names],
        [Fact(f"urn:{head}", relation, f"urn:{tail}", "mine", 1) for head, relation, tail in facts],
        {},
    )
    monkeypatch.setenv("KGREASON_CACHE", str(tmp_path))
    return Explainer(Snapshot(tmp_path / "mini.npz", "mini", explainer.encoder), explainer.encoder)


def test_an_edge_keeps_its_direction_when_walked_backwards(miniature):
    (path,) = miniature.paths("He buys cigarettes", "he risks illness")
    assert path.text == "cigarette causes smoke; smoke causes cough; illness involves cough"
    assert path.concepts == ["urn:cigarette", "urn:smoke", "urn:cough", "urn:illness"]


def test_no_path_passes_through_a_hub(miniature):
    assert miniature.paths("He buys cigarettes", "he owns a bicycle") == []


def test_words_that_name_no_concept_give_no_path(explainer):
    assert explainer.paths("it is so", "qwzx") == []


@pytest.mark.parametrize(
    ("word", "lemma"),
    [("children", "child"), ("voted", "vote"), ("cheaper", "cheap"), ("news", "news")],
)
def test_lemmas(explainer, word, lemma):
    assert explainer.snapshot.lemma(word) == lemma


def test_mentions_cover_phrases_and_point_into_the_text(explainer):
    text = "Her credit\r\ncards expired"
    mentions = link_concepts(explainer.snapshot, text, text, offset=10)
    assert {(m.start, m.end) for m in mentions if m.name == "credit card"} == {(14, 27)}


def test_context_picks_the_sense(explainer):
    def senses(context):
        return {m.id for m in link_concepts(explainer.snapshot, "bank", context) if "wn30" in m.id}

    river, money = senses("a bank by the river's water"), senses("a bank lends money on deposit")
    assert len(river) == len(money) == 1
    assert river != money


def test_starter_paths_are_connected_and_ranked(explainer):
    paths = explainer.paths("Cars fill the air with exhaust", "we must cut pollution in the city")
    assert "pollution" in paths[0].text
    assert [p.relevance for p in paths] == sorted((p.relevance for p in paths), reverse=True)
    for path in paths:
        steps = [set(step) for step in pairwise(path.concepts)]
        assert steps == [{edge.head_id, edge.tail_id} for edge in path.edges]
        assert not HUB_WORDS & {name for edge in path.edges for name in (edge.head, edge.tail)}


def test_the_shipped_files_stay_within_their_budgets():
    assert starter_graph().stat().st_size <= 10e6
    assert sum(p.stat().st_size for p in starter_graph().parent.glob("*.safetensors")) <= 60e6
