"""Importers: each reads one kind of file, as a stream, into batches."""

import tomllib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kgreason.knowledge.batches import Batch

Importer = Callable[[Sequence[Path], str], Iterator["Batch"]]  # of files, and the source's name

IMPORTERS = {
    "conceptnet": "conceptnet:read_conceptnet",
    "wordnet": "wordnet:read_wordnet",
    "dbpedia": "dbpedia:read_dbpedia",
    "rdf": "rdf:read_rdf",
    "triples": "triples:read_triples",
}


def importer(kind: str) -> Importer:
    read: Importer = resolve_name(f"{__name__}.{IMPORTERS[kind]}")
    return read


def published() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_name("published.toml").read_text("utf-8"))
