"""Rows as CSV that a spreadsheet can open safely."""

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence


def as_csv(rows: Sequence[Mapping[str, object]], columns: Iterable[str] = ()) -> str:
    """`columns` makes the header where there is no row."""
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(map(_cell, rows[0] if rows else columns))
    writer.writerows(map(_cell, row.values()) for row in rows)
    return output.getvalue()


def _cell(value: object) -> str:
    """Text that would be taken for a formula gets an apostrophe. Numbers stay numbers."""
    if value is None:
        return ""
    if not isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
