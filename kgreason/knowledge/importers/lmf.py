"""Wordnets in the Global WordNet Association's LMF XML."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote
from xml.etree import ElementTree

from kgreason.knowledge.importers.files import fault, opened
from kgreason.knowledge.importers.wndb import Sense, Synset

_MARKS = {
    **{"hypernym": "@", "instance_hypernym": "@i", "holo_part": "#p", "holo_member": "#m"},
    **{"hyponym": "~", "instance_hyponym": "~i", "mero_part": "%p", "mero_member": "%m"},
    **{"mero_substance": "%s", "entails": "*", "causes": ">", "antonym": "!", "similar": "&"},
    **{"domain_topic": ";c", "derivation": "+", "pertainym": "\\"},
}


def read_synsets(path: Path) -> Iterator[Synset]:
    senses: dict[str, list[Sense]] = defaultdict(list)
    synset_of: dict[str, str] = {}  # of a sense's id, and of a synset's own
    links: dict[str, list[tuple[str, str]]] = defaultdict(list)
    glosses: dict[str, str] = {}
    for element in _elements(path):
        if element.tag == "Synset":
            members = [(element.get("id", ""), element)]
            glosses[members[0][0]] = (element.findtext("Definition") or "").strip()
        else:
            members = [(sense.get("synset", ""), sense) for sense in element.iter("Sense")]
            word = next((lemma.get("writtenForm", "") for lemma in element.iter("Lemma")), "")
            for rank, (synset, sense) in enumerate(members, 1):
                counts = [(count.text or "").strip() for count in sense.iter("Count")]
                tagged = sum(int(count) for count in counts if count.isdecimal())
                senses[synset].append(Sense(word.lower(), rank, tagged))
        for synset, member in members:
            synset_of[member.get("id", "")] = synset
            links[synset] += [(link.get("relType", ""), link.get("target", "")) for link in member]
    named = {synset for synset in glosses if synset in senses}
    for synset in sorted(named):
        pointers = [
            (_MARKS[kind], _iri(synset_of[target]))
            for kind, target in links[synset]
            if kind in _MARKS and synset_of.get(target) in named
        ]
        yield Synset(_iri(synset), senses[synset], pointers, glosses[synset])


def _elements(path: Path) -> Iterator[ElementTree.Element]:
    with opened(path) as file:
        try:
            for _, element in ElementTree.iterparse(file):
                if element.tag in ("LexicalEntry", "Synset"):
                    yield element
                    element.clear()
        except ElementTree.ParseError as error:
            cause = f"not whole WordNet LMF XML ({str(error).partition(':')[0]})"
            raise fault(path, error.position[0], cause) from error
        except ValueError as error:
            raise fault(path, 1, "its encoding cannot be read: save it as UTF-8") from error
    if element.tag != "LexicalResource":
        raise fault(path, 1, "not WordNet LMF XML, which is a <LexicalResource>")


def _iri(synset: str) -> str:
    prefix = "https://en-word.net/id/" if synset.startswith("oewn-") else "urn:kgreason:wordnet:"
    return prefix + quote(synset)
