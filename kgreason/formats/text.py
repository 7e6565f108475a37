"""Plain text: one document a file."""

from collections.abc import Iterator
from pathlib import Path

from kgreason.argument import ArgumentGraph, document_id
from kgreason.formats.source import Source


def read_documents(source: Source, collection: str | None) -> Iterator[tuple[str, ArgumentGraph]]:
    name = document_id(Path(source.path).stem, collection, source.path) if source.path else ""
    yield (
        source.name,
        ArgumentGraph(id=name, text=source.text, source=source.path, collection=collection),
    )
