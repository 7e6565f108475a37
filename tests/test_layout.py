import textwrap

import pytest

from kgreason.layout import one_line, split_words

PARAGRAPHS = [
    "Why the ferry matters",
    "The well-known ferry to Arran should run all winter. Islanders need it for hospital visits "
    "in Glasgow - and I would add school trips. It is the only link. Nobody can swim that far.",
    "Critics call it a long-running waste. They have not seen it on Mondays, when it is full.",
]


def reading(text):
    return "".join(word.gap + word.text for word in split_words(text))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_wrapping_at_any_width_changes_nothing(newline):
    for width in range(30, 121):
        wrapped = "\n\n".join(textwrap.fill(paragraph, width) for paragraph in PARAGRAPHS)
        assert reading(wrapped.replace("\n", newline)) == "\n" + "\n".join(PARAGRAPHS), width


def test_a_paragraph_on_each_line_keeps_its_breaks():
    assert reading("\n".join(PARAGRAPHS)) == "\n" + "\n".join(PARAGRAPHS)


def test_list_items_stay_apart():
    text = "Reasons to move the launch\n- the payment tests still fail on phones\n- nobody is here"
    assert reading(text) == "\n" + text


def test_offsets_point_into_the_source():
    text = "Oh 👩‍🔧\r\n  cafe\u0301 isn’t\u00a0open"
    words = [word for word in split_words(text) if word.text[0].isalpha()]
    assert [text[w.start : w.end] for w in words] == ["Oh", "cafe\u0301", "isn’t", "open"]
    assert [word.text for word in words] == ["Oh", "café", "isn't", "open"]


def test_one_line():
    assert one_line("a well-\r\nknown\n  fact -\nreally") == "a well-known fact - really"


def test_one_long_line_does_not_hide_the_wrapping():
    footer = "Sent from " + "far " * 60 + "away."
    for width in range(40, 81):
        wrapped = f"{textwrap.fill(PARAGRAPHS[1], width)}\n\n{footer}"
        assert reading(wrapped) == f"\n{PARAGRAPHS[1]}\n{footer}", width


def test_soft_hyphens_and_dashes_at_a_wrap():
    text = "more infor\u00ad\nmation is cheap --\nand good"
    assert reading(text).strip() == one_line(text) == "more information is cheap -- and good"
