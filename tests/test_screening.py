import pytest

from kgreason import InputError
from kgreason.screening import MAX_CHARACTERS, screen


@pytest.mark.parametrize(
    "text",
    [
        "No.",
        "Ban cars.",
        "Taxes bad. Vote no!",
        "skool uniformz r rubbish coz evry1 lookz teh same lol",
        "Ths polcy iz stoopid becuz noone cn aford rnt",
        "Pasta carbonara: eggs, bacon, pecorino, pepper.",
        "wee shud ban kars becuz dey polute da air",
        "As they say, c'est la vie, but we should still complain.",
        "Renault Clio versus Peugeot 208: Renault wins",
        "Agenda: budget, parking, elections, pensions",
        "👍👍👍",
    ],
)
def test_short_or_misspelt_english_passes(text):
    assert screen(text) is None


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Il faut interdire les voitures parce qu'elles polluent.", "fr"),
        ("Nous devons fermer cette usine.", "fr"),
        ("Wir sollten Autos verbieten, weil sie die Luft verschmutzen.", "de"),
        ("No me gusta la idea porque es demasiado cara.", "es"),
        ("We moeten de auto in de stad verbieden, want het is er te druk.", "nl"),
        ("我们应该在2030年之前禁止汽车。", "zh"),
        ("Нужно запретить машины в центре города.", "ru"),
        ("我们应该禁止汽车进入市中心，因为它们污染空气。", "zh"),
    ],
)
def test_a_sentence_of_another_language_is_refused(text, language):
    with pytest.raises(InputError, match=f"not English.*'{language}'"):
        screen(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [(" \n", "empty"), ("a\0b", "binary"), ("a \ud83d", "binary"), (b"bytes", "string")],
)
def test_what_is_not_text_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        screen(text)


def test_the_length_limit_is_named():
    with pytest.raises(InputError, match="limit is 5,000,000"):
        screen("a" * (MAX_CHARACTERS + 1))
