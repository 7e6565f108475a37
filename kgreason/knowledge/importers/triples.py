"""Plain triples in CSV or TSV: head, relation, tail and perhaps a score."""

import csv
import io
import math
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from bs4.dammit import UnicodeDammit

from kgreason.knowledge.batches import Batch, Fact, batched
from kgreason.knowledge.importers.files import fault, files_in, opened
from kgreason.knowledge.names import term_id
from kgreason.knowledge.relations import RELATIONS, usual_name

SAMPLE_LINES = 30
_HEADERS = (
    ("head", "subject", "start", "from", "source"),
    ("relation", "predicate", "relationship", "rel", "label", "type"),
    ("tail", "object", "end", "to", "target"),
    ("score", "weight", "confidence"),
)
_IRI = re.compile(r"<?((?:https?://|urn:)[^\s<>]+)>?")


def read_triples(paths: Sequence[Path], name: str) -> Iterator[Batch]:
    files = files_in(paths, [".csv", ".tsv", ".txt"])
    return batched(fact for path in files for fact in _facts(path, name))


def plain_fact(head: str, relation: str, tail: str, score: str, source: str) -> Fact:
    """Raises ValueError, with the cause."""
    for column, value in (("head", head), ("relation", relation), ("tail", tail)):
        if not value.strip():
            raise ValueError(f"the {column} is empty")
    try:
        weight = float(score.strip().replace(",", ".") or 1)
    except ValueError:
        weight = math.nan
    if not 0 <= weight < math.inf:
        raise ValueError(f"the score is {score!r}, not a number of 0 or more")
    head, tail = (m[1] if (m := _IRI.fullmatch(v.strip())) else term_id(v) for v in (head, tail))
    return Fact(head, usual_name(" ".join(relation.split())), tail, source, weight)


def find_columns(cells: Sequence[str]) -> list[int | None] | None:
    """Where the head, relation, tail and score are, if these cells are a header."""
    names = [cell.strip().lower() for cell in cells]
    found = [next((names.index(n) for n in known if n in names), None) for known in _HEADERS]
    return None if None in found[:3] else found


def _facts(path: Path, source: str) -> Iterator[Fact]:
    with opened(path) as file:
        # Cut at a line's end, and so between two characters.
        start = file.peek().rpartition(b"\n")[0] or file.peek()  # type: ignore[attr-defined]
        encoding = UnicodeDammit(
            start[: len(start) // 2 * 2] if b"\0" in start else start,
            user_encodings=["utf-8", "windows-1252"],
        ).original_encoding
        text = io.TextIOWrapper(file, encoding, "replace", newline="")
        sample = [line.lstrip("\ufeff") for line in islice(text, SAMPLE_LINES)]
        delimiter, skipped, columns = _layout(path, sample)
        reader = csv.reader(
            chain(sample[skipped:], text),
            delimiter=delimiter,
            skipinitialspace=True,
            strict=delimiter != "\t",
        )
        width = len(_cells(sample[skipped - 1], delimiter)) if columns else 4
        try:
            for cells in reader:
                if not "".join(cells).strip():
                    continue
                if {"\ufffd", "\0"} & set("".join(cells)):
                    raise ValueError("not text in one encoding: save it as UTF-8")
                if "".join(cells[width:]).strip():
                    raise ValueError(f"more than {width} cells: quote those with {delimiter!r}")
                cells += [""] * width
                wanted = ("" if n is None else cells[n] for n in columns or range(4))
                yield plain_fact(next(wanted), next(wanted), next(wanted), next(wanted), source)
        except (ValueError, csv.Error) as error:
            raise fault(path, skipped + reader.line_num, str(error)) from error


def _layout(path: Path, sample: list[str]) -> tuple[str, int, list[int | None] | None]:
    """The delimiter, the number of lines before the first triple, and the header's columns."""
    for number, line in enumerate(sample, 1):
        for delimiter in "\t;,|":
            if columns := find_columns(_cells(line, delimiter)):
                return delimiter, number, columns
    delimiter = max("\t;,|", key=lambda d: sum(len(_cells(line, d)) in (3, 4) for line in sample))
    rows = [cells for line in sample if len(cells := _cells(line, delimiter)) >= 3]
    first, second = (sum(row[n].removeprefix("Not") in RELATIONS for row in rows) for n in (0, 1))
    if first > second:
        raise fault(path, 1, "the relation seems to come first: add a header to name the columns")
    return delimiter, 0, None


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), [])
