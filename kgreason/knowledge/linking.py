"""Finds the concepts that a text mentions: phrases and words, each in the sense that fits."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from kgreason.argument import Mention
from kgreason.knowledge.names import term_id
from kgreason.knowledge.snapshot import Meaning, Snapshot
from kgreason.knowledge.vectors import unit_length
from kgreason.knowledge.words import FUNCTION_WORDS, HUB_WORDS, WORD, label_form, normal_form
from kgreason.runtime.encoder import Vectors

LONGEST_PHRASE = 8
FREQUENCY_WEIGHT = 0.06
OWN_NAME_BONUS = 0.08  # over a sense that is mostly called something else
FAR_WEIGHT, NEAR_WEIGHT = 1.0, 3.0  # of a word in the context, and its extra for being next door
LETTERS = frozenset("ABCDEFGHJK")
_JOINING_WORDS = frozenset(["a", "an", "the", "of", "to", "their", "your", "our", "my", "its"])
_EMPTY_WORDS = HUB_WORDS | FUNCTION_WORDS
_WITHIN_PHRASE = re.compile(r"(?:\s*[-\u2010-\u2013&]?\s*|['\u2019]\s+|[./])")


def link_concepts(snapshot: Snapshot, text: str, context: str = "") -> list[Mention]:
    """The known concepts in `text`. Its words and those of `context` pick the senses."""
    matches = list(WORD.finditer(text))
    forms = [normal_form(match[0]) for match in matches]
    vectors = np.array([snapshot.word_vector(form) for form in forms])
    subject = FAR_WEIGHT * snapshot.text_vector(context)
    places = np.arange(len(forms))
    mentions = []

    def is_acronym(word: str) -> bool:
        return len(word) > 1 and word.isupper() and not text.isupper()

    for first, form in enumerate(forms):
        # "The Hague" is a name, but "the cost" is not.
        opens_name = all(match[0][0].isupper() for match in matches[first : first + 2])
        if form in FUNCTION_WORDS and not opens_name and not is_acronym(matches[first][0]):
            continue
        for last in range(first, min(first + LONGEST_PHRASE, len(forms))):
            if last > first and not _adjoin(text, matches[last - 1], matches[last], in_name=True):
                break
            phrase, written = forms[first : last + 1], matches[last][0]
            spellings = _spellings(snapshot, phrase)
            is_name = is_acronym(written) or (last > first and written in LETTERS)  # "vitamin A"
            if is_name or _has_content(snapshot, phrase):
                # The word itself is close to all of its senses, so it would blur the choice.
                distances = np.maximum(first - places, places - last)
                weights = (FAR_WEIGHT + NEAR_WEIGHT / distances.clip(1)) * (distances > 0)
                around = subject + weights.astype(np.float32) @ vectors
                mentions += [
                    Mention(
                        start=matches[first].start(),
                        end=matches[last].end(),
                        id=snapshot.ids[concept],
                        name=snapshot.names[concept],
                        source=snapshot.source(concept),
                    )
                    for concept in _choose(snapshot, spellings, around)
                ]
            if not any(map(snapshot.begins_label, spellings)):
                break
    return mentions


def unknown_phrases(snapshot: Snapshot, text: str, known: Sequence[Mention]) -> list[Mention]:
    """The names and noun phrases that no source knows as a whole."""
    return [
        unknown_mention(text, start, end)
        for start, end in noun_phrases(snapshot, text)
        if not any((m.start or 0) <= start and end <= (m.end or 0) for m in known)
    ]


def unknown_mention(text: str, start: int, end: int) -> Mention:
    name = label_form(text[start:end])
    return Mention(start=start, end=end, id=term_id(name), name=name)


def _adjoin(text: str, before: re.Match[str], after: re.Match[str], in_name: bool = False) -> bool:
    capitalised = before[0][0].isupper() and after[0][0].isupper()
    if in_name and capitalised and text[before.end() : after.start()].strip() in (".", ","):
        return True  # "St. Louis", "Paris, Texas"
    return bool(_WITHIN_PHRASE.fullmatch(text, before.end(), after.start()))


def _spellings(snapshot: Snapshot, phrase: list[str]) -> list[str]:
    lemmas = [snapshot.lemma(word) for word in phrase]
    bare = [*(word for word in lemmas[:-1] if word not in _JOINING_WORDS), lemmas[-1]]
    spellings = (lemmas, phrase, [*phrase[:-1], lemmas[-1]], bare)
    return list(dict.fromkeys(map(" ".join, spellings)))


def _has_content(snapshot: Snapshot, phrase: list[str]) -> bool:
    is_number = len(phrase) == 1 and (len(phrase[0]) < 2 or phrase[0].isdigit())
    is_empty = all(snapshot.lemma(word) in _EMPTY_WORDS for word in phrase)
    return not (is_number or is_empty or phrase[-1] in FUNCTION_WORDS)


def _choose(snapshot: Snapshot, spellings: list[str], around: Vectors) -> list[int]:
    """From each source, the concepts that the words always name, and the sense that fits best."""
    meanings = [meaning for spelling in spellings for meaning in snapshot.meanings(spelling)]
    # Categories have plural names.
    meanings += [m for m in snapshot.meanings(f"{spellings[0]}s") if m.source == "dbpedia"]
    if spellings[0] in FUNCTION_WORDS:  # "WHO" is not the pronoun
        meanings = [m for m in meanings if m.source != "conceptnet"]
    chosen = [meaning.concept for meaning in meanings if not meaning.frequency]
    for _, group in groupby(sorted(meanings, key=_source), key=_source):
        concepts, frequencies, _ = zip(*group, strict=True)
        if any(frequencies):
            fit = snapshot.vectors(list(concepts)) @ unit_length(around)
            fit += FREQUENCY_WEIGHT * np.log([frequency or 5 for frequency in frequencies])
            fit += [OWN_NAME_BONUS * (snapshot.names[c].lower() in spellings) for c in concepts]
            chosen.append(concepts[fit.argmax()])
    return list(dict.fromkeys(chosen))


def _source(meaning: Meaning) -> str:
    return meaning.source


def noun_phrases(snapshot: Snapshot, text: str) -> Iterator[tuple[int, int]]:
    """Runs of adjectives, nouns and unknown words, judged by each word's commonest use."""
    runs: list[list[tuple[re.Match[str], bool]]] = []
    for match in WORD.finditer(text):
        form = normal_form(match[0])
        part = snapshot.part_of_speech(snapshot.lemma(form))
        if not _has_content(snapshot, [form]) or part in ("v", "r"):
            continue
        if not (runs and _adjoin(text, runs[-1][-1][0], match)):
            runs.append([])
        elif runs[-1][-1][0][0].istitle() != match[0].istitle() and len(runs[-1]) > 1:
            runs.append([])  # a name ends where its capitals do
        runs[-1].append((match, part != "a"))
    for run in runs:
        if nouns := [match for match, is_noun in run if is_noun]:
            yield run[0][0].start(), nouns[-1].end()
