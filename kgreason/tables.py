"""Rows for other programs: CSV that a spreadsheet can open safely, and lines of JSON."""

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence

_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")
# Some readers take the Unicode line separators for the end of a row.
_SEPARATORS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def json_line(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).translate(_SEPARATORS)


def as_csv(rows: Sequence[Mapping[str, object]], columns: Iterable[str] = ()) -> str:
    """`columns` makes the header where there is no row."""
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(map(_cell, rows[0] if rows else columns))
    writer.writerows(map(_cell, row.values()) for row in rows)
    return output.getvalue()


def inert(value: object) -> object:
    """An apostrophe stops a spreadsheet from running text as a formula. Numbers stay numbers."""
    formula = isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS)
    return f"'{value}" if formula else value


def _cell(value: object) -> object:
    if value is None:
        return ""
    return inert(value) if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
