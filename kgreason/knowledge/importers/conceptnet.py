"""ConceptNet 5 assertions: the edges between English terms, with their weights."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from kgreason.knowledge.batches import BATCH_ROWS, Batch
from kgreason.knowledge.importers.files import fault, files_in, opened
from kgreason.knowledge.names import CONCEPTNET

BLOCK_BYTES = 4 << 20
_COLUMNS = ["uri", "relation", "start", "end", "details"]
_NOT_AN_ASSERTION = "not a whole ConceptNet 5 assertion (five columns with tabs between them)"


def read_conceptnet(paths: Sequence[Path], _name: str) -> Iterator[Batch]:
    for path in files_in(paths, [".csv", ".tsv"]):
        pending: list[pa.Table] = []
        line = 1
        with opened(path) as file:
            while block := file.read(BLOCK_BYTES) + file.readline(BLOCK_BYTES):
                rows = _parse(block, path, line)
                pending.append(_english_facts(rows, path, line))
                line += len(rows)
                if sum(map(len, pending)) >= BATCH_ROWS:
                    yield Batch("facts", pa.concat_tables(pending).combine_chunks())
                    pending = []
        if any(map(len, pending)):
            yield Batch("facts", pa.concat_tables(pending).combine_chunks())


def _parse(block: bytes, path: Path, first_line: int) -> pa.Table:
    """One row for each line, the empty ones too."""
    try:
        rows = csv.read_csv(
            pa.BufferReader(block),
            csv.ReadOptions(column_names=_COLUMNS, use_threads=False, block_size=len(block) + 1),
            csv.ParseOptions(delimiter="\t", quote_char=False, ignore_empty_lines=False),
            csv.ConvertOptions(
                column_types=dict.fromkeys(_COLUMNS, pa.string()), include_columns=_COLUMNS[1:]
            ),
        )
    except pa.ArrowInvalid as error:
        lines = block.splitlines()
        wrong = (n for n, line in enumerate(lines) if line and not _is_assertion(line))
        raise fault(path, first_line + next(wrong, 0), _NOT_AN_ASSERTION) from error
    # A wrong file shows in its first line, and one that is cut off in its last.
    first, last = block[: block.find(b"\n") % (len(block) + 1)], block[block.rfind(b"\n") + 1 :]
    for number, line in ((0, first), (len(rows) - 1, last)):
        if line.strip() and not _is_assertion(line):
            raise fault(path, first_line + number, _NOT_AN_ASSERTION)
    return rows


def _is_assertion(line: bytes) -> bool:
    try:
        _, relation, _, _, details = line.decode().split("\t")
        return relation.startswith("/r/") and isinstance(json.loads(details), dict)
    except ValueError:
        return False


def _english_facts(rows: pa.Table, path: Path, first_line: int) -> pa.Table:
    english = pc.and_(*(pc.starts_with(rows[end], "/c/en/") for end in ("start", "end")))
    rows = rows.filter(english)
    pattern = r'"weight": ?(?P<weight>-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)[,} ]'
    weights = pc.struct_field(pc.extract_regex(rows["details"], pattern), "weight")
    if weights.null_count:
        row = pc.indices_nonzero(english)[pc.index(weights.is_null(), True).as_py()].as_py()
        raise fault(path, first_line + row, "the assertion has no weight")
    # `/c/en/test/n/wn/act` is the term `test`: few of a term's edges name a sense.
    head, tail = (
        pc.binary_join_element_wise(
            CONCEPTNET, pc.list_element(pc.split_pattern(rows[end], "/", max_splits=4), 3), ""
        )
        for end in ("start", "end")
    )
    relation = pc.utf8_slice_codeunits(rows["relation"], len("/r/"))
    source = pa.repeat("conceptnet", len(rows))
    facts = Batch.of("facts", head, relation, tail, source, weights.cast(pa.float64())).table
    return facts.filter(pc.and_(pc.not_equal(head, tail), pc.greater(facts["score"], 0)))
