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
from kgreason.knowledge.importers.vocabulary import relation_name
from kgreason.knowledge.names import CONCEPTNET, term_id
from kgreason.knowledge.relations import RELATIONS, usual_name

SAMPLE_LINES = 30
_HEADERS = tuple(
    names.split()
    for names in (
        "head subject start from source s h node1 concept1 entity1",
        "relation predicate relationship rel p r label type",
        "tail object end to target o t node2 concept2 entity2",
        "score weight confidence",
    )
)
_COMMENT = re.compile(r"#(?:\s|$)|sep=.\s*$")
_IRI = re.compile(r"<?((?:https?://|urn:)[^\s<>]+)>?")


def read_triples(paths: Sequence[Path], name: str) -> Iterator[Batch]:
    files = files_in(paths, [".csv", ".tsv"])
    return batched(fact for path in files for fact in _facts(path, name) if fact.score)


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
    is_iri = _IRI.fullmatch(relation := " ".join(relation.split()))
    if relation.lower() in ("directed", "undirected"):
        raise ValueError(f"{relation} is no relation: name the right column `relation`")
    name = relation_name(is_iri[1]) if is_iri else usual_name(relation.removeprefix("/r/"))
    return Fact(_concept_id(head.strip()), name, _concept_id(tail.strip()), source, weight)


def _concept_id(value: str) -> str:
    if value.startswith("/c/en/"):
        return CONCEPTNET + value.split("/")[3]
    return match[1] if (match := _IRI.fullmatch(value)) else term_id(value)


def find_columns(cells: Sequence[str]) -> list[int | None] | None:
    """Where the head, relation, tail and score are, if these cells are a header."""
    names = [cell.strip().lower() for cell in cells]
    found = [next((names.index(n) for n in known if n in names), None) for known in _HEADERS]
    return None if None in found[:3] else found


def _facts(path: Path, source: str) -> Iterator[Fact]:
    with opened(path) as file:
        # Cut at a line's end, and so between two characters.
        start = file.peek().rpartition(b"\n")[0] or file.peek()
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
                if not "".join(cells).strip() or _COMMENT.match(delimiter.join(cells)):
                    continue
                if "\n" in "".join(
                    cell for n, cell in enumerate(cells) if n in (columns or range(4))
                ):
                    raise ValueError("a quoted cell runs on to here from an earlier line: close it")
                if columns and find_columns(cells) == columns:
                    continue  # the header of a second file that was joined to the first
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
    delimiter = max("\t;,|", key=lambda d: sum(len(_cells(line, d)) >= 3 for line in sample))
    rows = [[cell.strip() for cell in _cells(line, delimiter)] for line in sample]
    full = [
        n
        for n, row in enumerate(rows)
        if sum(map(bool, row)) >= 3 and not _COMMENT.match(sample[n])
    ]
    for number in full[:1]:  # only a title can stand above a header
        if columns := find_columns(rows[number]):
            return delimiter, number + 1, columns
        if {"relation", "predicate"} & {cell.lower() for cell in rows[number]}:
            raise fault(path, number + 1, "name the columns head, relation and tail")
    known = [
        sum(usual_name(rows[n][column]).removeprefix("Not") in RELATIONS for n in full)
        for column in range(3)
    ]
    if known[1] < max(known) >= len(full) / 2:
        raise fault(path, 1, "the relation is not the second column: add a header to name them")
    return delimiter, 0, None


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), [])
