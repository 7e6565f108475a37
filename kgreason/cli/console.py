"""Results go to stdout; messages and progress bars go to stderr."""

import io
import json
import logging
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

from kgreason.argument import ArgumentGraph
from kgreason.outline import outline, printable
from kgreason.runtime import progress
from kgreason.tables import as_csv, json_line

ROW_FORMATS = ("text", "jsonl", "csv")


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tqdm.write(printable(record.getMessage()), sys.stderr)


@contextmanager
def console() -> Iterator[None]:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    logger, handler = logging.getLogger("kgreason"), _Messages()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    token = progress.display.set(_bar)
    try:
        yield
    finally:
        progress.display.reset(token)
        logger.removeHandler(handler)


def complain(message: str) -> None:
    tqdm.write(f"kgreason: {printable(message)}", sys.stderr)


def say(text: str) -> None:
    tqdm.write(text, sys.stdout)


def say_json(value: object) -> None:
    say(json_line(value))


def say_graph(graph: ArgumentGraph, output_format: str, *, all_paths: bool) -> None:
    if output_format == "jsonl":
        say_json(graph.to_dict())
    else:
        say(outline(graph, shutil.get_terminal_size((100, 24)).columns, all_paths=all_paths) + "\n")


def say_rows(rows: Sequence[Mapping[str, Any]], output_format: str) -> None:
    if output_format == "jsonl":
        for row in rows:
            say_json(row)
    elif output_format == "csv" and rows:
        sys.stdout.write(as_csv(rows))
    elif rows:
        table = [list(rows[0]), *([_cell(value) for value in row.values()] for row in rows)]
        widths = [min(max(map(len, column)), 70) for column in zip(*table, strict=True)]
        table.insert(1, ["-" * width for width in widths])
        say("\n".join("  ".join(map(str.ljust, cells, widths)).rstrip() for cells in table))
    else:
        tqdm.write("No rows.", sys.stderr)


def _cell(value: object) -> str:
    if value is None:
        return ""
    return printable(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _bar(items: Sequence[Any], description: str) -> Iterable[Any]:
    if len(items) < 2:
        return items
    return tqdm(items, description, leave=False, disable=None, delay=0.5)
