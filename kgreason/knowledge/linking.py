"""Finds the concepts that a text mentions: phrases and words, each in the sense that fits."""

import numpy as np

from kgreason.argument import Mention
from kgreason.knowledge.snapshot import Snapshot
from kgreason.knowledge.words import FUNCTION_WORDS, HUB_WORDS, WORD, normal_form
from kgreason.runtime.encoder import Vectors

LONGEST_PHRASE = 3
FREQUENCY_WEIGHT = 0.06
_JOINING_WORDS = frozenset(["a", "an", "the", "of", "to", "their", "your", "our", "my", "its"])


def link_concepts(snapshot: Snapshot, text: str, context: str, offset: int = 0) -> list[Mention]:
    """Mentions in `text`, which stands at `offset` of its document. `context` picks the senses."""
    matches = list(WORD.finditer(text))
    forms = [normal_form(match[0]) for match in matches]
    context_words = [normal_form(word) for word in WORD.findall(context)]
    mentions = []
    for first, form in enumerate(forms):
        for last in range(first, min(first + LONGEST_PHRASE, len(forms))):
            phrase = forms[first : last + 1]
            between = text[matches[last - 1].end() : matches[last].start()] if last > first else ""
            if form in FUNCTION_WORDS or between.strip().strip("-"):
                break
            if forms[last] in FUNCTION_WORDS or len(forms[last]) < 2 or forms[last].isdigit():
                continue
            if meanings := _meanings(snapshot, phrase):
                start, end = matches[first].start(), matches[last].end()
                # The word itself is close to all of its senses, so it would blur the choice.
                around = snapshot.direction(" ".join(w for w in context_words if w not in phrase))
                mentions += [
                    Mention(
                        start=offset + start,
                        end=offset + end,
                        id=snapshot.ids[concept],
                        name=snapshot.names[concept],
                    )
                    for concept in _choose(snapshot, meanings, around)
                ]
    return mentions


def _meanings(snapshot: Snapshot, phrase: list[str]) -> list[tuple[int, int]]:
    lemmas = [snapshot.lemma(word) for word in phrase]
    if set(lemmas) <= HUB_WORDS | FUNCTION_WORDS:
        return []
    spellings = (
        lemmas,
        [*phrase[:-1], lemmas[-1]],
        [word for word in lemmas if word not in _JOINING_WORDS],
    )
    return next(filter(None, (snapshot.meanings(" ".join(words)) for words in spellings)), [])


def _choose(snapshot: Snapshot, meanings: list[tuple[int, int]], around: Vectors) -> list[int]:
    """Each concept that stands for the word in all its senses (count 0), and the best one sense."""
    chosen = [concept for concept, count in meanings if not count]
    if senses := [(concept, count) for concept, count in meanings if count]:
        concepts, counts = np.array(senses).T
        fit = snapshot.vectors(concepts) @ around + FREQUENCY_WEIGHT * np.log(counts)
        chosen.append(int(concepts[fit.argmax()]))
    return chosen
