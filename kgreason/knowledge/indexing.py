"""Writes a snapshot's columns: strings, adjacency (CSR), a vector a concept and a cost an edge."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kgreason.knowledge import words
from kgreason.knowledge.batches import Batch
from kgreason.knowledge.merge import merged
from kgreason.knowledge.relations import vagueness
from kgreason.knowledge.vectors import DIMENSIONS, token_vectors, unit_length
from kgreason.runtime.encoder import Encoder, Vectors
from kgreason.runtime.progress import track

Columns = dict[str, NDArray[Any]]

CHUNK = 50_000
HUB_DEGREE = 700
MOST_HUBS = 300  # in a large graph, ordinary words have many edges too
DEFINING = ("DefinedBy", "IsA", "SimilarTo", "InCategory", "InstanceOf")
_BREAK = "¶"  # a token of its own


def write_snapshot(
    shipped: Iterable[Batch], imported: Iterable[Batch], encoder: Encoder, folder: Path
) -> None:
    with merged(shipped, imported, folder) as database:
        codes = {
            "relation": _enumerate(database, "relation", "SELECT relation FROM edges"),
            "source": _enumerate(
                database, "source", "SELECT source FROM edges UNION ALL SELECT source FROM nodes"
            ),
        }
        (folder / "codes.json").write_text(json.dumps(codes), "utf-8")
        for name, query in {
            "ids": "SELECT id FROM nodes ORDER BY n",
            "names": "SELECT name FROM nodes ORDER BY n",
            "glosses": "SELECT coalesce(gloss, '') FROM nodes ORDER BY n",
            "labels": "SELECT form FROM names ORDER BY form, n",
        }.items():
            _write_strings(_chunks(database, query), folder, name)
        empty_words = f"(({'|'.join(sorted(words.HUB_WORDS | words.FUNCTION_WORDS))})( |$))+"
        columns: Columns = {}
        for query, parameters in (
            (
                "SELECT enum_code(source::source) AS concept_source, "
                "regexp_full_match(lower(name), ?) AS is_hub FROM nodes ORDER BY n",
                [empty_words],
            ),
            ("SELECT n AS label_concept, frequency FROM names ORDER BY form, n", []),
            (
                "SELECT head, tail, enum_code(relation::relation) AS relation, "
                "enum_code(source::source) AS source, score::FLOAT AS score, doubt::FLOAT AS doubt "
                "FROM edges ORDER BY 1, 2, 3",
                [],
            ),
        ):
            fetched = database.execute(query, parameters).fetchnumpy()
            columns |= {name: np.asarray(column) for name, column in fetched.items()}
        count = len(columns["is_hub"])
        named = _text_vectors(database, "name", count, encoder)
        vectors = _text_vectors(database, "gloss", count, encoder)

    columns["edge_cost"] = _edge_costs(columns, codes["relation"], named)
    columns["vectors"] = _add_context(columns, codes["relation"], named, vectors)
    del columns["doubt"], named
    _add_adjacency(columns, count)
    for name, column in columns.items():
        np.save(folder / name, column)


def _enumerate(database: duckdb.DuckDBPyConnection, name: str, query: str) -> list[str]:
    values = f"SELECT * FROM ({query} UNION SELECT '') ORDER BY 1"  # an enum cannot be empty
    database.execute(f"CREATE TYPE {name} AS ENUM ({values})")
    return [value for (value,) in database.execute(values).fetchall()]


def _chunks(database: duckdb.DuckDBPyConnection, query: str) -> Iterator[pa.RecordBatch]:
    yield from database.sql(query).to_arrow_reader(CHUNK)


def _write_strings(chunks: Iterable[pa.RecordBatch], folder: Path, name: str) -> None:
    offsets = [np.zeros(1, np.int64)]
    with (folder / f"{name}.utf8").open("wb") as file:
        for chunk in chunks:
            _, ends, data = chunk[0].cast(pa.large_string()).buffers()
            ends = np.frombuffer(ends, np.int64)[1 : len(chunk) + 1]
            offsets.append(ends + file.tell())
            file.write(data[: ends[-1]])
        file.write(b"\0")  # an empty file cannot be mapped
    np.save(folder / f"{name}_offsets", np.concatenate(offsets))


def _text_vectors(
    database: duckdb.DuckDBPyConnection, column: str, count: int, encoder: Encoder
) -> NDArray[np.int8]:
    tokens, separator = token_vectors(encoder), encoder.tokenizer.token_to_id(_BREAK)
    vectors = np.zeros((count, DIMENSIONS), np.int8)
    query = f"SELECT n, replace({column}[:300], '{_BREAK}', '') FROM nodes WHERE {column} != ''"
    for chunk in _chunks(database, query):
        texts = chunk[1].to_pylist()
        # Many texts to a call, since the tokenizer's result objects cost more than its work.
        joined = [_BREAK.join([*texts[n : n + 500], ""]) for n in range(0, len(texts), 500)]
        encoded = encoder.tokenizer.encode_batch_fast(joined, add_special_tokens=False)
        token_ids = np.concatenate([item.ids for item in encoded])
        ends = np.r_[0, np.flatnonzero(token_ids == separator) + 1]
        counts = csr_array(
            (np.ones(len(token_ids), np.float32), token_ids, ends), (len(texts), len(tokens))
        )
        vectors[chunk[0].to_numpy()] = _quantised(counts @ tokens)
    return vectors


def _edge_costs(columns: Columns, relations: list[str], named: NDArray[np.int8]) -> Vectors:
    """Crowd facts and words in a definition are doubtful where two names have nothing in common."""
    head, tail, doubt = columns["head"], columns["tail"], columns["doubt"]
    closeness = np.empty(len(head), np.float32)
    for start in track(range(0, len(head), CHUNK), "Weighing facts"):
        rows = slice(start, start + CHUNK)
        closeness[rows] = np.einsum("ij,ij->i", named[head[rows]], named[tail[rows]], dtype="i4")
    unrelatedness = (0.4 - closeness / 127**2).clip(0)
    vague = np.array([vagueness(name) for name in relations], np.float32)
    costs: Vectors = vague[columns["relation"]] + 0.6 * doubt + unrelatedness * (0.4 + 2 * doubt)
    return costs


def _add_context(
    columns: Columns, relations: list[str], named: NDArray[np.int8], glossed: NDArray[np.int8]
) -> NDArray[np.int8]:
    """A name does not tell senses apart, but its gloss and the concepts that define it do."""
    defining = np.array([name in DEFINING for name in relations])[columns["relation"]]
    tails = columns["tail"][defining]
    firsts = np.searchsorted(columns["head"][defining], np.arange(len(named) + 1))
    for start in track(range(0, len(named), CHUNK), "Placing concepts"):
        rows, ends = slice(start, start + CHUNK), firsts[start : start + CHUNK + 1]
        defined_by = named[tails[ends[0] : ends[-1]]].astype(np.float32)
        size = len(defined_by)
        owners = csr_array(
            (np.ones(size, np.float32), np.arange(size), ends - ends[0]), (len(ends) - 1, size)
        )
        context = unit_length(owners @ defined_by + 2 * glossed[rows].astype(np.float32))
        glossed[rows] = _quantised(named[rows] + 0.8 * 127 * context)
    return glossed


def _add_adjacency(columns: Columns, count: int) -> None:
    """Each concept's steps, along an edge or against it, cheapest first."""
    edges = np.argsort(columns["edge_cost"], kind="stable").astype(np.int32)
    starts = np.column_stack([columns["head"][edges], columns["tail"][edges]]).ravel()
    steps = np.arange(len(starts), dtype=np.int32)
    table = csr_array((np.ones(len(starts), bool), (starts, steps)), (count, len(starts)))
    degree = np.diff(table.indptr)
    columns["is_hub"] = columns["is_hub"] | (
        degree > max(HUB_DEGREE, np.sort(degree)[-MOST_HUBS:].min(initial=2**30))
    )
    columns |= {
        "degree": degree,
        "first_step": table.indptr,
        "step_edge": edges[table.indices // 2],
        "step_end": starts[table.indices ^ 1],
    }


def _quantised(vectors: Vectors) -> NDArray[np.int8]:
    return np.rint(unit_length(vectors) * 127).astype(np.int8)
