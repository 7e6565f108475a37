"""JSON Lines: one object a line, for tables of texts and of pairs."""

import io
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from kgreason.argument import ArgumentGraph, document_id
from kgreason.errors import InputError
from kgreason.formats.source import Source

Row = dict[str, Any]


def read_rows(source: Source, required: Sequence[str]) -> Iterator[tuple[str, Row | InputError]]:
    """Each line's place and its object, in which the `required` fields are strings."""
    for number, line in enumerate(io.StringIO(source.text, newline=None), 1):
        if line.strip():
            place = f"{source.name}, line {number}"
            try:
                yield place, _parse(line, required)
            except InputError as error:
                yield place, error


def read_documents(
    source: Source, collection: str | None
) -> Iterator[tuple[str, ArgumentGraph | InputError]]:
    occurrences: Counter[tuple[str | None, str | None]] = Counter()
    for place, row in read_rows(source, ["text"]):
        if isinstance(row, InputError):
            yield place, row
            continue
        text = row.pop("text")
        row_id, topic = (_as_name(row.pop(column, None)) for column in ("id", "topic"))
        key = source.path or text, row_id
        occurrences[key] += 1
        name = row_id or f"{Path(source.path or 'row').stem[:16]}-{occurrences[key]}"
        yield (
            place,
            ArgumentGraph(
                id=document_id(name, collection, *key, occurrences[key]),
                text=text,
                source=source.path,
                row_id=row_id,
                collection=collection,
                topic=topic,
                metadata=row,
            ),
        )


def _parse(line: str, required: Sequence[str]) -> Row:
    try:
        row = json.loads(line, parse_constant=lambda _: None)  # NaN marks an empty cell
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", "too large or deep")
        raise InputError(f"not valid JSON ({reason}): write one object on each line") from error
    if not isinstance(row, dict):
        raise InputError("not a JSON object: write one {...} on each line")
    for name in required:
        if not isinstance(row.get(name), str):
            raise InputError(f'the row needs a string in "{name}"; its fields are {list(row)}')
    return row


def _as_name(value: object) -> str | None:
    return None if value is None else str(value)
