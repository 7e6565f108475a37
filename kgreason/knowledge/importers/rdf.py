"""The user's own RDF: ontologies, SKOS thesauri and data. Nothing that it points to is fetched."""

import json
import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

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
_ABOUT_THE_FILE = (RDF, RDFS, OWL, SKOS, DCT, terms.OBO)
_RESTRICTING = (f"{OWL}onProperty", f"{OWL}someValuesFrom", f"{OWL}hasValue")

logging.getLogger("rdflib").addHandler(logging.NullHandler())  # it warns of odd literals


def read_rdf(paths: Sequence[Path], name: str) -> Iterator[Batch]:
    sink = _Sink(name)
    for path in files_in(paths, list(_SYNTAXES)):
        _parse(path, sink)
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
        self._restrictions: dict[str, dict[str, str]] = defaultdict(dict)
        self._restricted: list[tuple[str, str]] = []
        self._not_concepts: set[str] = set()

    def add(self, triple: Any, context: Any, quoted: bool = False) -> None:
        subject, predicate, target = map(str, triple)
        if isinstance(triple[0], rdflib.BNode):
            if predicate in _RESTRICTING and isinstance(triple[2], rdflib.URIRef):
                self._restrictions[subject][predicate] = target
        elif isinstance(triple[2], rdflib.Literal):
            wanted = (*terms.NAMING, *terms.LABELLING, *terms.DEFINING)
            if predicate in wanted and target.strip() and terms.is_english(triple[2].language):
                self._texts[subject].append((predicate, " ".join(target.split())))
        elif isinstance(triple[2], rdflib.BNode):
            if predicate == f"{RDFS}subClassOf":
                self._restricted.append((subject, target))
        elif predicate == TYPE and target.startswith(_ABOUT_THE_FILE):
            if target.endswith(("Property", "Ontology", "ConceptScheme")):
                self._not_concepts.add(subject)
        elif predicate in terms.INVERSES:
            self._keep(target, terms.INVERSES[predicate], subject)
        elif predicate in terms.RELATING or not predicate.startswith(_ABOUT_THE_FILE):
            self._keep(subject, predicate, target)

    def rows(self) -> Iterator[Row]:
        for subject, blank in self._restricted:
            predicate, some, value = map(self._restrictions[blank].get, _RESTRICTING)
            if predicate and (target := some or value):
                self._keep(subject, predicate, target)
        waiting = (Batch.from_bytes("facts", data).rows() for data in self._waiting)
        relations = dict(terms.RELATING)
        for facts in (*waiting, self._recent):
            for fact in facts:
                if fact.relation not in relations:
                    local_name = re.split("[/#:]", fact.relation.rstrip("/#"))[-1]
                    opaque = re.search(r"\d", local_name) and self._texts_of(fact.relation)
                    relations[fact.relation] = usual_name(opaque[0] if opaque else local_name)
                if fact.head_id not in self._not_concepts and not fact.tail_id.startswith(OWL):
                    yield fact._replace(relation=relations[fact.relation])
        for iri in sorted(self._texts.keys() - self._not_concepts - relations.keys()):
            name, *others = self._texts_of(iri, (*terms.NAMING, *terms.LABELLING)) or [name_of(iri)]
            glosses = self._texts_of(iri, terms.DEFINING)
            yield Concept(iri, name, self._source, glosses[0] if glosses else None)
            yield from (Label(iri, label) for label in others)

    def _keep(self, head: str, predicate: str, tail: str) -> None:
        self._recent.append(Fact(head, predicate, tail, self._source))
        if len(self._recent) == BATCH_ROWS:
            self._waiting += map(Batch.to_bytes, batched(self._recent))
            self._recent = []

    def _texts_of(self, iri: str, predicates: Sequence[str] = terms.NAMING) -> list[str]:
        found = self._texts.get(iri, ())
        return [text for wanted in predicates for predicate, text in found if predicate == wanted]


def _parse(path: Path, sink: _Sink) -> None:
    with opened(path) as file:
        start = file.peek(200).lstrip(b"\xef\xbb\xbf \r\n\t")  # type: ignore[attr-defined]
        syntax = _SYNTAXES.get(suffix_of(path), "turtle")
        if syntax == "xml" and not re.match(rb"<[?!]|<[\w:]+\s", start):
            syntax = "turtle"  # .owl files come in either
        try:
            source = _own_json(path, file.read()) if syntax == "json-ld" else file
            rdflib.Graph(sink).parse(source, "urn:kgreason:rdf:/", syntax)
        except InputError:
            raise
        except Exception as error:  # rdflib's parsers share no class of errors
            raise fault(path, _line_of_fault(path, syntax, error), f"not whole {syntax}") from error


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
