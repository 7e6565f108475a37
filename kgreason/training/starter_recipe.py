"""Builds the starter graph from WordNet 3.0 and ConceptNet 4: facts only, no gloss sentences."""

import ast
import gzip
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from kgreason.knowledge import words
from kgreason.knowledge.index import Concept, Fact, write_index
from kgreason.knowledge.relations import RELATIONS
from kgreason.training.corpora import corpus_folder

TERM = "http://conceptnet.io/c/en/"
SYNSET = "http://wordnet-rdf.princeton.edu/wn30/"
PARTS = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}
POINTERS = {
    **{"@": "IsA", "@i": "IsA", "#p": "PartOf", "#m": "PartOf", "%s": "MadeOf", "*": "Entails"},
    **{">": "Causes", "!": "Antonym", "&": "SimilarTo", ";c": "HasContext"},
    **{"+": "DerivedFrom", "\\": "DerivedFrom"},
}
SYMMETRIC = ("!", "&", "+")
OFFENSIVE_USAGES = ("ethnic slur", "obscenity", "disparagement")
RENAMED = {
    "ConceptuallyRelatedTo": "RelatedTo",
    "HasFirstSubevent": "HasSubevent",
    "HasLastSubevent": "HasSubevent",
}
# A word game filled these relations with guesses, so one vote is not enough for them.
GUESSED = ("AtLocation", "DefinedAs", "HasA", "HasProperty", "IsA", "LocatedNear", "RelatedTo")
COMMON_SENSES = 2  # of each part of speech; rarer ones are kept only if seen in tagged text
KEY_WORDS = 5


@dataclass(frozen=True)
class Synset:
    concept: Concept
    pointers: list[tuple[str, str]]
    definition: str


def build_starter(data: Path, output: Path) -> None:
    wordnet = corpus_folder(data, "wordnet-3.0")
    synsets = {synset.concept.id: synset for synset in _read_synsets(wordnet)}
    irregular = _read_irregular(wordnet)
    frequency: Counter[str] = Counter()
    offensive: Counter[str] = Counter()
    for synset in list(synsets.values()):
        frequency.update(synset.concept.labels)
        usages = [synsets[target].concept.name for mark, target in synset.pointers if mark == ";u"]
        if any(usage in OFFENSIVE_USAGES for usage in usages):
            offensive.update(synset.concept.labels)
            synset.concept.labels.clear()
    vocabulary = {word for word, count in frequency.items() if offensive[word] < count / 3}
    senses = {name: synset for name, synset in synsets.items() if synset.concept.labels}

    @cache
    def lemma(word: str) -> str:
        return words.lemma(word, irregular, frequency.__getitem__)

    facts = [
        *_pointer_facts(senses),
        *_definition_facts(senses, lemma, vocabulary),
        *_conceptnet_facts(corpus_folder(data, "conceptnet4-english"), vocabulary),
    ]
    mentions = Counter(name for fact in facts for name in (fact.head_id, fact.tail_id))
    # A phrase that only one unconfirmed fact names is mostly someone's stray sentence.
    facts = [f for f in facts if f.score > 0.5 or min(mentions[f.head_id], mentions[f.tail_id]) > 1]
    terms = [name.removeprefix(TERM).replace("_", " ") for name in mentions if TERM in name]
    concepts = [Concept(_term_id(term), term, {term: 0}) for term in terms]
    concepts += [synset.concept for synset in senses.values()]
    write_index(output / "starter.npz", concepts, facts, irregular)


def _read_synsets(folder: Path) -> Iterator[Synset]:
    """A synset's labels are the lemmas that commonly mean it, with their sense counts plus one."""
    counts = {}
    for line in (folder / "index.sense").read_text("ascii").splitlines():
        key, offset, rank, count = line.split()
        word, _, details = key.partition("%")
        if int(count) or int(rank) <= COMMON_SENSES:
            counts[word, offset, "nvara"[int(details[0]) - 1]] = int(count) + 1
    for part, letter in PARTS.items():
        for line in (folder / f"data.{part}").read_text("ascii").splitlines():
            if line.startswith(" "):
                continue
            record, _, gloss = line.partition(" | ")
            offset, _, _, size, *rest = record.split()
            lemmas = [word.partition("(")[0] for word in rest[: 2 * int(size, 16) : 2]]
            pointer_count, *rest = rest[2 * len(lemmas) :]
            pointers = [
                (rest[n], f"{SYNSET}{rest[n + 1]}-{rest[n + 2]}")
                for n in range(0, 4 * int(pointer_count), 4)
            ]
            labels = {
                re.sub("[_-]", " ", word.lower()): counts[word.lower(), offset, letter]
                for word in lemmas
                if (word.lower(), offset, letter) in counts
            }
            name = max(labels, key=labels.__getitem__, default=lemmas[0])
            definition = re.sub(r"\(.*?\)", "", gloss.partition('"')[0])
            yield Synset(Concept(f"{SYNSET}{offset}-{letter}", name, labels), pointers, definition)


def _read_irregular(folder: Path) -> dict[str, str]:
    lines = [line for p in PARTS for line in (folder / f"{p}.exc").read_text("ascii").splitlines()]
    return {form: base for form, base, *_ in map(str.split, reversed(lines)) if form.isalpha()}


def _pointer_facts(senses: dict[str, Synset]) -> Iterator[Fact]:
    for name, synset in senses.items():
        for mark, target in synset.pointers:
            if mark in POINTERS and target in senses and not (mark in SYMMETRIC and target < name):
                yield Fact(name, POINTERS[mark], target, "wordnet", 1.0)


def _definition_facts(
    senses: dict[str, Synset], lemma: Callable[[str], str], vocabulary: set[str]
) -> Iterator[Fact]:
    """A definition's words are not told apart by sense, so these edges join the two sources."""
    for name, synset in senses.items():
        found = dict.fromkeys(map(lemma, re.findall("[a-z]{3,}", synset.definition.lower())))
        dull = (words.FUNCTION_WORDS, words.HUB_WORDS, synset.concept.labels)
        key_words = [w for w in found if w in vocabulary and not any(w in some for some in dull)]
        for word in key_words[:KEY_WORDS]:
            yield Fact(name, "DefinedBy", _term_id(word), "wordnet", 0.9)


def _conceptnet_facts(folder: Path, vocabulary: set[str]) -> Iterator[Fact]:
    votes: Counter[tuple[str, str, str]] = Counter()
    with gzip.open(folder / "conceptnet_en.graph.gz", "rt", encoding="utf-8") as file:
        for line in file:
            head, tail, literal = line.split("\t")
            if head != tail and all(_is_plain_term(term, vocabulary) for term in (head, tail)):
                details = ast.literal_eval(literal)
                relation = RENAMED.get(details["rel"], details["rel"])
                if relation in RELATIONS:
                    votes[head, relation, tail] += details["score"] * (-1) ** (details["freq"] < 0)
    for (head, relation, tail), balance in votes.items():
        if abs(balance) > (relation in GUESSED):
            score = {1: 0.5, 2: 0.85}.get(abs(balance), 1.0)
            signed = relation if balance > 0 else f"Not{relation}"
            yield Fact(_term_id(head), signed, _term_id(tail), "conceptnet", score)


def _is_plain_term(term: str, vocabulary: set[str]) -> bool:
    parts = term.split()
    known = all(part.isalpha() and part in vocabulary for part in parts)
    return known and 0 < len(parts) <= 3 and not set(parts) <= words.FUNCTION_WORDS


def _term_id(term: str) -> str:
    return TERM + term.replace(" ", "_")
