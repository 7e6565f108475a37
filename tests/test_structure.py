import textwrap

import numpy as np
import pytest

from kgreason.layout import one_line, split_words
from kgreason.runtime.catalogue import Model
from kgreason.runtime.encoder import Encoder
from kgreason.structure.decoding import best_spans, best_tree, log_softmax
from kgreason.structure.heads import CLAIM, candidate_parents
from kgreason.structure.parser import Parser
from kgreason.structure.windows import MAX_TOKENS, cut_windows


def tree(graph):
    units = [(one_line(unit.text), unit.kind, unit.confidence) for unit in graph.units]
    return units, [(i.premises, i.target, i.kind) for i in graph.inferences]


def test_a_reason_supports_its_conclusion(parser):
    graph = parser("We should repaint the hall, because the old paint is peeling off the walls.")
    assert [(unit.text, unit.kind) for unit in graph.units] == [
        ("We should repaint the hall", "major_claim"),
        ("the old paint is peeling off the walls", "premise"),
    ]
    assert tree(graph)[1] == [(["u2"], "u1", "support")]


def test_an_objection_is_on_the_other_side(parser, letter):
    graph = parser(letter)
    assert graph.thesis.text == "The town library should open on Sundays"
    assert [u.text for u in graph.units if u.role == "opponent"] == [
        "an extra day would raise the wage bill"
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Peel the pears and halve them. Simmer for ten minutes, then leave them to cool.",
        "A lorry overturned on the ring road on Tuesday. Police said that nobody was hurt.",
        "The meeting opened at 7 pm. The minutes were approved. The next meeting is on 4 May.",
        "...",
        "\u200b",
    ],
)
def test_a_text_with_no_argument_gets_no_thesis(parser, text):
    assert parser(text).units == []


def test_an_argument_after_a_long_report_is_found(parser, letter):
    report = "The ferry left at noon. It carried forty cars. The crossing took an hour.\n\n" * 120
    assert parser(report).units == []
    assert parser(report + letter).thesis.start > len(report)


def test_offsets_hold_with_crlf_emoji_and_wraps(parser, letter):
    text = textwrap.fill(letter.replace("Councillor", "Councillor 👩‍⚖️📚"), 40).replace("\n", "\r\n")
    graph = parser(text)
    assert graph.text == text
    assert any("\r\n" in unit.text for unit in graph.units)
    assert all(text[unit.start : unit.end] == unit.text for unit in graph.units)


@pytest.mark.parametrize("width", [40, 72])
def test_hard_wraps_change_nothing(parser, letter, width):
    wrapped = "\r\n".join(textwrap.fill(line, width) for line in letter.split("\n"))
    assert tree(parser(wrapped)) == tree(parser(letter))


def test_a_long_text_is_read_to_its_end_and_is_one_tree(parser, letter):
    text = "\n\n".join([letter.split("\n\n")[1]] * 30)
    graph = parser(text)
    assert graph.units[-1].end > len(text) - 200
    assert sum(u.kind == "major_claim" and not u.restates for u in graph.units) == 1
    reached = [inference.premises[0] for _, inference in graph.walk()]
    assert sorted(reached) == sorted(u.id for u in graph.units if u.kind != "major_claim")


@pytest.mark.parametrize("text", ["Buses are late. " * 400, "word " * 1500, "x" * 9000, "😀" * 900])
def test_windows_cover_every_word(text):
    words = split_words(text)
    windows = cut_windows(words, Encoder(Model.named("parser")).tokenizer)
    assert [word for window in windows for word in window.words] == words
    assert all(len(window.token_ids) <= MAX_TOKENS + 2 for window in windows)
    assert all((window.first_token <= window.last_token).all() for window in windows)


def test_tokens_carry_their_unit_s_kind():
    tokens = Parser.load(Model.named("parser")).tag("We should leave, because it is late.")
    assert [token.label for token in tokens] == [
        *("B-major_claim", "I-major_claim", "I-major_claim", "O", "O"),
        *("B-premise", "I-premise", "I-premise", "O"),
    ]
    assert all(0.5 < token.confidence <= 1 for token in tokens)


def test_a_span_stops_at_a_paragraph_break():
    scores = np.log([[0.01, 0.89, 0.1], *[[0.01, 0.19, 0.8]] * 3]).astype(np.float32)
    assert best_spans(split_words("aa bb\n\ncc dd"), scores) == [(0, 2), (2, 4)]


@pytest.mark.parametrize("seed", range(20))
def test_any_scores_decode_to_a_tree(seed):
    chance = np.random.default_rng(seed)
    count = int(chance.integers(3, 40))
    thesis, restated = chance.choice(count, 2, replace=False).tolist()
    parents, allowed = candidate_parents(count, thesis, [restated])
    links = log_softmax(np.where(allowed, chance.normal(size=parents.shape) * 5, -np.inf))
    found = best_tree(
        log_softmax(chance.normal(size=(count, 3))), links, parents, [thesis, restated]
    )
    assert set(found) == set(range(count)) - {thesis, restated}
    for unit, attachment in found.items():
        assert attachment.kind != CLAIM or parents[unit, attachment.choice] == thesis
        for _ in range(count):
            unit = parents[unit, found[unit].choice] if unit != thesis else thesis
        assert unit == thesis
