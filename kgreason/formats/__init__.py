"""Turns files, folders and standard input into documents. One module reads each format."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from kgreason.argument import ArgumentGraph
from kgreason.errors import InputError
from kgreason.formats import jsonl, text
from kgreason.formats.source import STDIN, Source

log = logging.getLogger(__name__)

# Each item is a place ("notes.jsonl, line 3") and what was found there.
Found = tuple[str, ArgumentGraph | InputError]
Reader = Callable[[Source, str | None], Iterable[Found]]

READERS: dict[str, Reader] = {"text": text.read_documents, "jsonl": jsonl.read_documents}
SUFFIXES = {".txt": "text", ".text": "text", ".md": "text", ".jsonl": "jsonl", ".ndjson": "jsonl"}
# Read as plain text, these would give an analysis of their markup.
OTHER_FORMATS = ".csv .doc .docx .htm .html .json .odt .pdf .rtf .tsv .xls .xlsx .xml".split()


def read_documents(
    inputs: Iterable[str], collection: str | None = None, input_format: str | None = None
) -> Iterator[Found]:
    """Every document, not yet analysed. A bad file or row gives its error and stops nothing."""
    for name in inputs:
        try:
            files = _files_in(Path(name)) if name != STDIN and Path(name).is_dir() else [name]
        except (InputError, OSError) as error:
            yield name, InputError(str(error))
            continue
        for file in files:
            try:
                yield from READERS[input_format or _format_of(file)](Source.read(file), collection)
            except InputError as error:
                yield file, error


def _format_of(name: str) -> str:
    suffix = Path(name).suffix.lower()
    if suffix in OTHER_FORMATS:
        raise InputError(f"{suffix} files cannot be read: save it as plain text or JSONL")
    return SUFFIXES.get(suffix, "text")


def _files_in(folder: Path) -> list[str]:
    visible: list[Path] = []
    unreadable: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=unreadable.append):
        folders[:] = [name for name in folders if not name.startswith(".")]
        links = [name for name in folders if Path(parent, name).is_symlink()]
        visible += [Path(parent, name) for name in files + links if not name.startswith(".")]
    readable = [str(path) for path in sorted(visible) if path.suffix.lower() in SUFFIXES]
    readable += [error.filename for error in unreadable]  # opening one reports its error
    if not readable:
        raise InputError(
            f"the folder has no {', '.join(SUFFIXES)} files: name the files themselves"
        )
    if skipped := [path.name for path in visible if path.suffix.lower() not in SUFFIXES]:
        log.info("%s: skipped %d of other types, such as %s.", folder, len(skipped), skipped[0])
    return readable
