"""Excel: every visible sheet that has the header, with the values that its formulas last gave."""

import datetime
import warnings
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from kgreason.errors import InputError
from kgreason.formats import table
from kgreason.formats.file import MAX_BYTES, InputFile, damaged_if_it_fails
from kgreason.formats.office import checked_archive

MAX_CELLS = 10_000_000  # with the empty ones, which take no room in the file


def read_rows(file: InputFile, required: Sequence[str]) -> Iterator[table.FoundRow]:
    # The library warns of each style and extension that it does not know.
    with damaged_if_it_fails("an Excel workbook"), warnings.catch_warnings(action="ignore"):
        sheets = _sheets(file)
    headers = {title: table.find_header(grid, required) for title, grid in sheets.items()}
    if not any(headers.values()):
        raise table.no_header(chain(*sheets.values()), required)
    for title, header in headers.items():
        if header:
            yield from table.rows(sheets[title], header, required)
        elif sheets[title]:
            file.note(f'skipped the sheet "{title}", which has no "{required[0]}" column')


def _sheets(file: InputFile) -> dict[str, list[table.Cells]]:
    from openpyxl import load_workbook

    archive = checked_archive(file, MAX_BYTES)
    # The library gives a cell's formula or its saved value, but not both.
    books: list[Any] = [load_workbook(archive, read_only=True, data_only=d) for d in (True, False)]
    sheets: dict[str, list[table.Cells]] = {}
    size = 0
    for sheet, typed in zip(*(book.worksheets for book in books), strict=True):
        if sheet.sheet_state != "visible":
            file.note(f'skipped the hidden sheet "{sheet.title}"')
            continue
        sheet.reset_dimensions()  # some programs declare a wrong size
        typed.reset_dimensions()
        grid = sheets[sheet.title] = []
        for number, row in enumerate(zip(sheet.rows, typed.values, strict=True), 1):
            if (size := size + len(row[0]) + 1) > MAX_CELLS:
                raise InputError(f"the workbook spans over {MAX_CELLS:,} cells: save it as CSV")
            if any(entry is not None for entry in row[1]):
                grid.append((f"{file.name}, {sheet.title}, row {number}", [*map(_plain, *row)]))
    return sheets


def _plain(cell: Any, typed: Any) -> Any:
    value = cell.value
    if value is None:  # a formula that was never worked out is most likely text that starts with =
        return typed if cell.data_type == "n" and isinstance(typed, str) else None
    if cell.data_type == "e":  # such as #N/A
        return None
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if isinstance(value, int | float) else str(value).replace("_x000D_", "\r")
