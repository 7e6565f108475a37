"""Plain text and Markdown: one document a file, unchanged, so that offsets point into the file."""

from collections.abc import Iterator
from pathlib import Path

from kgreason.formats.file import Found, InputFile


def read(file: InputFile) -> Iterator[Found]:
    if file.path and (notes := Path(file.name).with_suffix(".ann")).is_file():
        file.note(f"read as plain text; name {notes.name} to keep its annotation")
    yield file.name, file.document(file.text)
