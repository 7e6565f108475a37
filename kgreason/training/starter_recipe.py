"""Builds the starter graph from WordNet 3.0 and ConceptNet 4: facts only, no gloss sentences."""

import ast
import gzip
import re
from collections import Counter
from collections.abc import Callable, Container, Iterator
from functools import cache
from pathlib import Path

from kgreason.knowledge import words
from kgreason.knowledge.batches import Concept, Fact, Label
from kgreason.knowledge.importers.wndb import PARTS, Synset, read_synsets
from kgreason.knowledge.importers.wordnet import pointer_facts
from kgreason.knowledge.names import CONCEPTNET, name_of
from kgreason.knowledge.relations import RELATIONS
from kgreason.knowledge.starter import write_starter
from kgreason.training.corpora import corpus_folder

OFFENSIVE_USAGES = ("ethnic slur", "obscenity", "disparagement")
RENAMED = {
    "ConceptuallyRelatedTo": "RelatedTo",
    "HasFirstSubevent": "HasSubevent",
    "HasLastSubevent": "HasSubevent",
}
# A word game filled these relations with guesses, so one vote is not enough for them.
GUESSED = ("AtLocation", "DefinedAs", "HasA", "HasProperty", "IsA", "LocatedNear", "RelatedTo")
DOUBTFUL = ("InstanceOf", "ObstructedBy", "SymbolOf")
COMMON_SENSES = 2  # of each part of speech; rarer ones are kept only if seen in tagged text
KEY_WORDS = 5


def build_starter(data: Path, output: Path) -> None:
    wordnet = corpus_folder(data, "wordnet-3.0")
    synsets = {synset.id: synset for synset in read_synsets(wordnet)}
    labels = {name: _common_labels(synset) for name, synset in synsets.items()}
    names = {n: max(labels[n], key=labels[n].__getitem__, default="") for n in synsets}
    irregular = _read_irregular(wordnet)
    frequency: Counter[str] = Counter()
    offensive: Counter[str] = Counter()
    for name, synset in synsets.items():
        frequency.update(labels[name])
        if any(mark == ";u" and names[to] in OFFENSIVE_USAGES for mark, to in synset.pointers):
            offensive.update(labels.pop(name))
    vocabulary = {word for word, count in frequency.items() if offensive[word] < count / 3}
    senses = {name: own for name, own in labels.items() if own}

    @cache
    def lemma(word: str) -> str:
        return words.lemma(word, irregular, frequency.__getitem__)

    facts = list(_conceptnet_facts(corpus_folder(data, "conceptnet4-english"), vocabulary))
    for name, own in senses.items():
        facts += [
            f for f in pointer_facts(synsets[name]) if f.head_id == name and f.tail_id in senses
        ]
        facts += _definition_facts(synsets[name], own, lemma, vocabulary)
    mentions = Counter(name for fact in facts for name in (fact.head_id, fact.tail_id))
    # A phrase that only one unconfirmed fact names is mostly someone's stray sentence.
    facts = [f for f in facts if f.score > 0.5 or min(mentions[f.head_id], mentions[f.tail_id]) > 1]
    terms = [Concept(iri, name_of(iri), "conceptnet") for iri in mentions if CONCEPTNET in iri]
    write_starter(
        output / "starter.npz",
        [*terms, *(Concept(name, names[name], "wordnet") for name in senses)],
        [
            *(Label(term.id, term.name) for term in terms),
            *(Label(name, *label) for name, own in senses.items() for label in own.items()),
        ],
        facts,
        irregular,
    )


def _common_labels(synset: Synset) -> dict[str, int]:
    """The words that commonly mean a synset, with their sense counts plus one."""
    return {word: n + 1 for word, rank, n in synset.senses if n or rank <= COMMON_SENSES}


def _read_irregular(folder: Path) -> dict[str, str]:
    lines = [line for p in PARTS for line in (folder / f"{p}.exc").read_text("ascii").splitlines()]
    return {form: base for form, base, *_ in map(str.split, reversed(lines)) if form.isalpha()}


def _definition_facts(
    synset: Synset, labels: Container[str], lemma: Callable[[str], str], vocabulary: set[str]
) -> list[Fact]:
    """A definition's words are not told apart by sense, so these edges join the two sources."""
    definition = re.sub(r"\(.*?\)", "", synset.gloss.partition('"')[0])
    found = dict.fromkeys(map(lemma, re.findall("[a-z]{3,}", definition.lower())))
    dull = (words.FUNCTION_WORDS, words.HUB_WORDS, labels)
    key_words = [w for w in found if w in vocabulary and not any(w in some for some in dull)]
    return [
        Fact(synset.id, "DefinedBy", _term_id(w), "wordnet", 0.9) for w in key_words[:KEY_WORDS]
    ]


def _conceptnet_facts(folder: Path, vocabulary: set[str]) -> Iterator[Fact]:
    votes: Counter[tuple[str, str, str]] = Counter()
    with gzip.open(folder / "conceptnet_en.graph.gz", "rt", encoding="utf-8") as file:
        for line in file:
            head, tail, literal = line.split("\t")
            if head != tail and all(_is_plain_term(term, vocabulary) for term in (head, tail)):
                details = ast.literal_eval(literal)
                relation = RENAMED.get(details["rel"], details["rel"])
                if relation in RELATIONS and relation not in DOUBTFUL:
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
    return CONCEPTNET + term.replace(" ", "_")
