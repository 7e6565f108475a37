"""The user's own RDF: ontologies, SKOS thesauri and data. Nothing that it points to is fetched."""

import json
import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import rdflib
from rdflib.plugins.stores.memory import Memory
from rdflib.util import SUFFIX_FORMAT_MAP

from kgreason.errors import InputError
from kgreason.knowledge.batches import BATCH_ROWS, Batch, Concept, Fact, Label, Row, batched
from kgreason.knowledge.importers import vocabulary as terms
from kgreason.knowledge.importers.files import fault, files_in, opened, suffix_of
from kgreason.knowledge.importers.vocabulary import DCT, OWL, RDF, RDFS, SKOS, TYPE
from kgreason.knowledge.names import name_of
from kgreason.knowledge.relations import usual_name

_SYNTAXES = {
    f".{ending}": syntax
    for ending, syntax in SUFFIX_FORMAT_MAP.items()
    if syntax in ("xml", "turtle", "nt", "nquads", "trig", "json-ld", "n3")
}
_W3C = (RDF, RDFS, OWL, "http://www.w3.org/2001/XMLSchema#")
_XL = "http://www.w3.org/2008/05/skos-xl#"
_ABOUT_THE_FILE = (RDF, RDFS, OWL, SKOS, DCT, _XL, terms.OBO, "http://www.w3.org/ns/prov#")
_MEDIA = ("depiction", "thumbnail", "homepage", "image", "isPrimaryTopicOf", "wikiPageExternalLink")
_SUBCLASS, _DOMAIN, _RANGE = (f"{RDFS}{name}" for name in ("subClassOf", "domain", "range"))
_ALL_OF = (f"{OWL}intersectionOf", f"{RDF}first", f"{RDF}rest")
_DESCRIBING = (
    *(_DOMAIN, _RANGE, *_ALL_OF, f"{_XL}literalForm"),
    *(f"{OWL}{name}" for name in ("onProperty", "someValuesFrom", "hasValue")),
)

logging.getLogger("rdflib").addHandler(logging.NullHandler())  # it warns of odd literals


def read_rdf(paths: Sequence[Path], name: str) -> Iterator[Batch]:
    sink = _Sink(name)
    for path in files_in(paths, list(_SYNTAXES)):
        _parse(path, sink, f"http://kgreason.invalid/{quote(name)}/{quote(path.name)}")
    return batched(sink.rows())


class _Sink(Memory):
    """Takes triples from rdflib's parsers. A predicate's label may come last, so facts wait here.

    They wait compressed, where a graph would need a hundred times the memory.
    """

    def __init__(self, source: str) -> None:
        super().__init__()
        self._source = source
        self._recent: list[Fact] = []
        self._waiting: list[bytes] = []
        self._texts: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self._described: dict[str, dict[str, str]] = defaultdict(dict)
        self._indirect: list[tuple[str, str, str]] = []  # to an OWL expression or a SKOS-XL label
        self._not_concepts: set[str] = set()

    def add(self, triple: Any, context: Any, quoted: bool = False) -> None:
        subject, predicate, target = map(_as_text, triple)
        is_literal = isinstance(triple[2], rdflib.Literal)
        if is_literal and not (target and terms.is_english(triple[2].language)):
            return
        if predicate in _DESCRIBING:
            if not is_literal or predicate.startswith(_XL):
                self._described[subject][predicate] = target
        elif subject.startswith("_:") or predicate.endswith(_MEDIA):
            return
        elif is_literal:
            if predicate in (*terms.NAMING, *terms.LABELLING, *terms.DEFINING):
                self._texts[subject].append((predicate, target))
        elif target.startswith("_:") or predicate.startswith(_XL):
            self._indirect.append((subject, predicate, target))
        elif predicate == TYPE and target.startswith(_ABOUT_THE_FILE):
            if target.endswith(("Property", "Ontology", "ConceptScheme")):
                self._not_concepts.add(subject)
        elif predicate in terms.INVERSES:
            self._keep(target, terms.INVERSES[predicate], subject)
        elif predicate in terms.RELATING or not predicate.startswith(_ABOUT_THE_FILE):
            self._keep(subject, predicate, target)

    def rows(self) -> Iterator[Row]:
        self._resolve()
        waiting = (Batch.from_bytes("facts", data).rows() for data in self._waiting)
        relations: dict[str, str] = {}
        for facts in (*waiting, self._recent):
            for fact in facts:
                if fact.relation not in relations:
                    name = terms.relation_name(fact.relation)
                    opaque = re.search(r"\d", name) and self._texts_of(fact.relation)
                    relations[fact.relation] = usual_name(opaque[0]) if opaque else name
                if fact.head_id not in self._not_concepts and not fact.tail_id.startswith(_W3C):
                    yield fact._replace(relation=relations[fact.relation])
        for iri in sorted(self._texts.keys() - self._not_concepts - relations.keys()):
            name, *others = self._texts_of(iri, (*terms.NAMING, *terms.LABELLING)) or [name_of(iri)]
            glosses = self._texts_of(iri, terms.DEFINING)
            yield Concept(iri, name, self._source, glosses[0] if glosses else None)
            yield from (Label(iri, label) for label in others)

    def _resolve(self) -> None:
        for predicate, about in self._described.items():
            if _DOMAIN in about and _RANGE in about:
                self._keep(about[_DOMAIN], predicate, about[_RANGE])
        for subject, predicate, target in self._indirect:
            if text := self._described[target].get(f"{_XL}literalForm"):
                self._texts[subject].append((predicate.replace(_XL, SKOS), text))
            elif predicate in (_SUBCLASS, f"{OWL}equivalentClass"):
                parts = [target]
                for part in parts:
                    about = self._described[part]
                    parts += [about[p] for p in _ALL_OF if p in about and about[p] not in parts]
                    value = about.get(f"{OWL}someValuesFrom") or about.get(f"{OWL}hasValue")
                    self._keep(subject, _SUBCLASS, part)
                    if value and f"{OWL}onProperty" in about:
                        self._keep(subject, about[f"{OWL}onProperty"], value)

    def _keep(self, head: str, predicate: str, tail: str) -> None:
        if any(term.startswith("_:") for term in (head, predicate, tail)):
            return
        self._recent.append(Fact(head, predicate, tail, self._source))
        if len(self._recent) == BATCH_ROWS:
            self._waiting += map(Batch.to_bytes, batched(self._recent))
            self._recent = []

    def _texts_of(self, iri: str, predicates: Sequence[str] = terms.NAMING) -> list[str]:
        found = self._texts.get(iri, ())
        return [text for wanted in predicates for predicate, text in found if predicate == wanted]


def _as_text(term: Any) -> str:
    # N-Triples may spell an emoji as two halves.
    text = " ".join(term.split()).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return f"_:{text}" if isinstance(term, rdflib.BNode) else text


def _parse(path: Path, sink: _Sink, base: str) -> None:
    """Relative IRIs get a base of the file's own, so that two files' `#a` stay apart."""
    with opened(path) as file:
        start = file.peek(200).lstrip()
        syntax = _SYNTAXES.get(suffix_of(path), "turtle")
        if syntax == "xml" and not re.match(rb"<[?!]|<[\w:]+\s", start):
            syntax = "turtle"  # .owl files come in either
        try:
            source = _own_json(path, file.read()) if syntax == "json-ld" else file
            rdflib.Graph(sink).parse(source, base, syntax)
        except InputError:
            raise
        except Exception as error:  # rdflib's parsers share no class of errors
            raise fault(
                path, _line_of_fault(path, syntax, error), f"not whole RDF in {syntax} and UTF-8"
            ) from error


def _own_json(path: Path, data: bytes) -> bytes:
    def check(members: dict[str, Any]) -> dict[str, Any]:
        context = members.get("@context")
        named = [*(context if isinstance(context, list) else [context]), members.get("@import")]
        if any(isinstance(item, str) for item in named):
            raise InputError(f"{path} names an outside @context: paste the context into the file")
        return members

    return json.dumps(json.loads(data, object_hook=check)).encode()


def _line_of_fault(path: Path, syntax: str, error: Exception) -> int:
    """rdflib gives the line for only some syntaxes and faults, so a second parser looks."""
    from pyoxigraph import RdfFormat, parse

    ending = {"xml": "rdf", "turtle": "ttl", "json-ld": "jsonld", "nquads": "nq"}.get(
        syntax, syntax
    )
    if line := getattr(error, "lineno", None) or getattr(error, "_linenum", None):
        return int(line)
    with opened(path) as file:
        try:
            for _ in parse(
                file, RdfFormat.from_extension(ending), base_iri="urn:x:/", lenient=True
            ):
                pass
        except SyntaxError as found:
            return found.lineno or 1
    return 1
