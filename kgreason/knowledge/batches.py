"""The form in which importers hand knowledge to a store, and stores hand it back."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import pyarrow as pa

BATCH_ROWS = 100_000


class Concept(NamedTuple):
    """Optional: a concept that only facts name is called by `names.name_of` its id."""

    id: str
    name: str
    source: str
    gloss: str | None = None


class Label(NamedTuple):
    """Words that name a concept besides its name.

    `frequency` is 0 if they always do. Otherwise the concept is one of their senses, and it says
    how often they mean this one.
    """

    id: str
    label: str
    frequency: int = 0


class Fact(NamedTuple):
    head_id: str
    relation: str
    tail_id: str
    source: str
    score: float = 1.0


Row = Concept | Label | Fact

ROWS: dict[str, type[Row]] = {"concepts": Concept, "labels": Label, "facts": Fact}
_NUMBERS = {"frequency": pa.int32(), "score": pa.float64()}
SCHEMAS = {
    kind: pa.schema([(name, _NUMBERS.get(name, pa.string())) for name in row._fields])
    for kind, row in ROWS.items()
}


class Batch(NamedTuple):
    """Rows of one kind. A source's batches come in any order, and may repeat a row."""

    kind: str
    table: pa.Table

    @classmethod
    def of(cls, kind: str, *columns: Any) -> "Batch":
        return cls(kind, pa.table(list(columns), schema=SCHEMAS[kind]))

    def rows(self) -> Iterator[Any]:
        return map(ROWS[self.kind], *(column.to_pylist() for column in self.table.columns))

    def to_bytes(self) -> bytes:
        sink = pa.BufferOutputStream()
        options = pa.ipc.IpcWriteOptions(compression="zstd")
        with pa.ipc.new_stream(sink, self.table.schema, options=options) as writer:
            writer.write_table(self.table)
        return bytes(sink.getvalue())

    @classmethod
    def from_bytes(cls, kind: str, data: bytes) -> "Batch":
        return cls(kind, pa.ipc.open_stream(data).read_all())


def batched(rows: Iterable[Row]) -> Iterator[Batch]:
    kinds = {row: kind for kind, row in ROWS.items()}
    pending: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        kind = kinds[type(row)]
        pending[kind].append(row)
        if len(pending[kind]) == BATCH_ROWS:
            yield Batch.of(kind, *zip(*pending.pop(kind), strict=True))
    for kind, rest in pending.items():
        yield Batch.of(kind, *zip(*rest, strict=True))
