"""DBpedia's dumps: labels, redirects, types, categories and links between things."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from pyoxigraph import Literal, NamedNode, RdfFormat, parse

from kgreason.knowledge.batches import Batch, Concept, Fact, Label, Row, batched
from kgreason.knowledge.importers.files import fault, files_in, opened, suffix_of
from kgreason.knowledge.importers.vocabulary import NAMING, OWL, RELATING, TYPE, is_english
from kgreason.knowledge.names import DBPEDIA, name_of

ONTOLOGY = "http://dbpedia.org/ontology/"
REDIRECTS = f"{ONTOLOGY}wikiPageRedirects"
_SYNTAXES = {
    ".ttl": RdfFormat.TURTLE,
    ".nt": RdfFormat.TURTLE,
    ".tql": RdfFormat.N_QUADS,
    ".nq": RdfFormat.N_QUADS,
}


def read_dbpedia(paths: Sequence[Path], _name: str) -> Iterator[Batch]:
    return batched(row for path in files_in(paths, list(_SYNTAXES)) for row in _rows(path))


def link_row(subject: str, predicate: str, target: str) -> Row | None:
    """What a link between two IRIs says, unless it is about a wiki page or leaves DBpedia."""
    if predicate == REDIRECTS:
        return Label(target, name_of(subject))
    relation = _relation(predicate)
    classes = predicate == TYPE or subject.startswith(ONTOLOGY)
    if relation and target.startswith(ONTOLOGY if classes else DBPEDIA):
        return Fact(subject, relation, target, "dbpedia")
    return None


@lru_cache(10_000)
def _relation(predicate: str) -> str | None:
    if predicate.startswith((ONTOLOGY, "http://dbpedia.org/property/")):
        name = predicate.rpartition("/")[2]
        return None if name.startswith("wikiPage") else name
    return None if predicate.startswith(OWL) else RELATING.get(predicate)


def _rows(path: Path) -> Iterator[Row]:
    with opened(path) as file:
        try:
            # The dumps have IRIs that a strict parser refuses.
            syntax = _SYNTAXES.get(suffix_of(path), RdfFormat.TURTLE)
            for subject, predicate, target, _ in parse(file, syntax, lenient=True):
                if not isinstance(subject, NamedNode):
                    continue
                if isinstance(target, NamedNode):
                    if row := link_row(subject.value, predicate.value, target.value):
                        yield row
                elif predicate.value in NAMING and isinstance(target, Literal):
                    iri, name = subject.value, target.value
                    is_property = iri.startswith(ONTOLOGY) and iri[len(ONTOLOGY) :][:1].islower()
                    if name and is_english(target.language) and not is_property:
                        yield Concept(iri, name, "dbpedia")
        except SyntaxError as error:
            raise fault(path, error.lineno or 1, "not whole Turtle or N-Quads") from error
