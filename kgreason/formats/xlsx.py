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

MAX_CELLS = 20_000_000  # with the empty ones, which take no room in the file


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

    book = load_workbook(checked_archive(file, MAX_BYTES), read_only=True, data_only=True)
    sheets: dict[str, list[table.Cells]] = {}
    size = 0
    sheet: Any
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible":
            file.note(f'skipped the hidden sheet "{sheet.title}"')
            continue
        sheet.reset_dimensions()  # some programs declare a wrong size
        grid = sheets[sheet.title] = []
        for number, cells in enumerate(sheet.values, 1):
            if (size := size + len(cells) + 1) > MAX_CELLS:
                raise InputError(f"the workbook spans over {MAX_CELLS:,} cells: save it as CSV")
            if any(cell is not None for cell in cells):
                grid.append((f"{file.name}, {sheet.title}, row {number}", [*map(_plain, cells)]))
    return sheets


def _plain(cell: Any) -> Any:
    from openpyxl.utils.escape import unescape

    if isinstance(cell, datetime.date | datetime.time):
        return cell.isoformat().removesuffix("T00:00:00")
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    return cell if cell is None or isinstance(cell, int | float) else unescape(str(cell))
