"""The search view of a store: one SQLite file, derived from the documents, safe to throw away."""

import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from kgreason.runtime.catalogue import SENTENCE_ENCODER
from kgreason.runtime.progress import track
from kgreason.search.passages import passages
from kgreason.search.terms import WORD, encodable, tags, term, terms
from kgreason.store.base import Entry, Row, Store
from kgreason.store.changes import BATCH_DOCUMENTS, changes_since

if TYPE_CHECKING:
    from kgreason.runtime.encoder import Vectors

VERSION = f"2-{SENTENCE_ENCODER.version}"  # raise the number when the file would hold other rows
FIELDS = ("own", "nearby", "heading")
EMBEDDED_AT_ONCE = 500
TITLE_CHARACTERS = 500  # of a topic or thesis, whose words every passage of the document repeats

Table = Literal["passages", "terms"]  # each has a `number`, a `text` and a `vector`

# The full-text table only finds candidates. Its own bm25() reads every row that holds a word,
# so `terms` keeps the counts that ranking needs.
_SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
BEGIN;
CREATE TABLE state (version, stamp);
INSERT INTO state VALUES ('{VERSION}', NULL);
CREATE TABLE totals (name PRIMARY KEY, total);
CREATE TABLE documents (
    number INTEGER PRIMARY KEY, id UNIQUE, revision, units, length, counts, about, text
);
CREATE TABLE passages (
    number INTEGER PRIMARY KEY, document INTEGER, {", ".join(FIELDS)}, tags, text, about, vector
);
CREATE INDEX passages_by_document ON passages (document);
CREATE TABLE terms (number INTEGER PRIMARY KEY, term UNIQUE, passages INTEGER, text, vector);
CREATE INDEX terms_by_count ON terms (passages);
CREATE VIRTUAL TABLE postings USING fts5 (
    {", ".join(FIELDS)}, tags, content = '', columnsize = 0, detail = column, tokenize = ascii
);
COMMIT;
"""
_POSTED = f"{', '.join(FIELDS)}, tags"
_AMONG = "IN (SELECT value FROM json_each(?))"
_ABOUT_DOCUMENT = ("source", "row_id", "collection", "topic", "metadata")
_KIND_TAGS = {"major_claim": "thesis claim", "claim": "claim", "premise": "premise"}
_ANY_PASSAGE = "passage"  # a tag that all have


class Damaged(Exception):
    """The file is not a view that this release wrote."""


class Candidate(NamedTuple):
    number: int
    document: int
    fields: list[list[str]]  # the terms in each of FIELDS


class Document(NamedTuple):
    id: str
    units: int
    length: int  # in terms
    counts: dict[str, int]


class Index:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.execute("PRAGMA secure_delete = ON")
        if not self._rows("SELECT 1 FROM sqlite_schema LIMIT 1"):
            database.executescript(_SCHEMA)
        if self._rows("SELECT version FROM state") != [(VERSION,)]:
            raise Damaged

    @property
    def stamp(self) -> str | None:
        stamp: str | None = self._rows("SELECT stamp FROM state")[0][0]
        return stamp

    def catch_up(self, store: Store, *, adding: bool = True) -> None:
        """Each step is a transaction, so a run that is killed keeps its work."""
        changes = changes_since(
            store, self.stamp, lambda: dict(self._rows("SELECT id, revision FROM documents"))
        )
        if changes is None:
            return
        if changes.stale:
            with self._database:
                self._remove(changes.stale)
        if adding:
            steps = track(range(0, len(changes.fresh), BATCH_DOCUMENTS), "Indexing")
            for _, entries in zip(steps, changes.batches(), strict=True):
                with self._database:
                    self._add(entries)
            with self._database:
                self._rows("UPDATE state SET stamp = ?", changes.stamp)

    def totals(self) -> Counter[str]:
        """The number of `passages` and `documents`, and of terms in each field and in `whole`."""
        return Counter(dict(self._rows("SELECT name, total FROM totals")))

    def counts(self, wanted: Sequence[str]) -> dict[str, int]:
        """How many passages hold each of the terms that some passage holds."""
        return dict(self._among("SELECT term, passages FROM terms WHERE term", wanted))

    def commonest(self, limit: int) -> dict[int, str]:
        return dict(
            self._rows("SELECT number, term FROM terms ORDER BY passages DESC LIMIT ?", limit)
        )

    def holding(
        self, wanted: Sequence[str], fields: Sequence[str], tagged: Sequence[str], limit: int
    ) -> list[int]:
        """The passages last indexed that have all the terms in those fields, and all the tags."""
        phrases = [f'{{{" ".join(fields)}}}: "{name}"' for name in wanted]
        phrases += [f'tags: "{tag}"' for tag in tagged]
        query = "SELECT rowid FROM postings WHERE postings MATCH ? ORDER BY rowid DESC LIMIT ?"
        match = " AND ".join(phrases) or f'tags: "{_ANY_PASSAGE}"'
        return [number for (number,) in self._rows(query, match, limit)]

    def candidates(self, numbers: Iterable[int]) -> list[Candidate]:
        query = f"SELECT number, document, {', '.join(FIELDS)} FROM passages WHERE number"
        return [
            Candidate(number, document, [field.split() for field in fields])
            for number, document, *fields in self._among(query, numbers)
        ]

    def vectors(
        self, table: Table, numbers: Iterable[int], embed: Callable[[list[str]], "Vectors"]
    ) -> tuple[list[int], "Vectors"]:
        """The rows' numbers and vectors, which are made once and kept. Ask for at least one."""
        vectors = dict(self._among(f"SELECT number, vector FROM {table} WHERE number", numbers))
        missing = [number for number, vector in vectors.items() if vector is None]
        for start in track(range(0, len(missing), EMBEDDED_AT_ONCE), "Embedding"):
            batch = missing[start : start + EMBEDDED_AT_ONCE]
            texts = dict(self._among(f"SELECT number, text FROM {table} WHERE number", batch))
            made = zip(texts, embed(list(texts.values())).astype(np.float16), strict=True)
            rows = [(vector.tobytes(), number) for number, vector in made]
            with self._database:
                self._database.executemany(f"UPDATE {table} SET vector = ? WHERE number = ?", rows)
            vectors |= {number: vector for vector, number in rows}
        matrix = np.frombuffer(b"".join(vectors.values()), np.float16).reshape(len(vectors), -1)
        return list(vectors), matrix.astype(np.float32)

    def documents(self, numbers: Iterable[int]) -> dict[int, Document]:
        query = "SELECT number, id, units, length, counts FROM documents WHERE number"
        return {
            number: Document(name, units, length, json.loads(counts))
            for number, name, units, length, counts in self._among(query, numbers)
        }

    def passage(self, number: int) -> Row:
        ((text, about),) = self._rows("SELECT text, about FROM passages WHERE number = ?", number)
        return {"text": text, **json.loads(about)}

    def source(self, document: int) -> tuple[str, Row, str]:
        """A document's id, what a hit says about it, and its text."""
        query = "SELECT id, about, text FROM documents WHERE number = ?"
        ((name, about, text),) = self._rows(query, document)
        return name, json.loads(about), text

    def _add(self, entries: list[Entry]) -> None:
        ((last,),) = self._rows("SELECT coalesce(max(number), 0) FROM passages")
        rows, lengths, words = [], [], set()

        def noted_terms(text: str) -> str:
            words.update(found := WORD.findall(text))
            return " ".join(filter(None, map(term, found)))

        for graph, revision, *_ in entries:
            unplaced = [unit.text for unit in graph.units if unit.start is None]
            counts = Counter(terms(" ".join([str(graph.topic or ""), graph.text, *unplaced])))
            lengths.append(counts.total())
            about = {name: getattr(graph, name) for name in _ABOUT_DOCUMENT}
            ((document,),) = self._rows(
                "INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?, ?) RETURNING number",
                *(graph.id, revision, len(graph.units), lengths[-1]),
                *(json.dumps(counts), json.dumps(about), encodable(graph.text)),
            )
            titles = filter(None, [graph.topic, graph.thesis and graph.thesis.text])
            heading = noted_terms(" ".join(str(title)[:TITLE_CHARACTERS] for title in titles))
            tagged = " ".join([_ANY_PASSAGE, *tags(graph.collection, graph.metadata)])
            for passage in passages(graph):
                about = passage._asdict()
                text = encodable(about.pop("text"))
                fields = noted_terms(text), noted_terms(about.pop("nearby")), heading
                kinds = _KIND_TAGS.get(passage.kind or "", "")
                rows.append((document, *fields, f"{tagged} {kinds}", text, json.dumps(about)))
        self._database.executemany(
            "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, NULL)", rows
        )
        self._rows(
            f"INSERT INTO postings (rowid, {_POSTED}) "
            f"SELECT number, {_POSTED} FROM passages WHERE number > ?",
            last,
        )
        # The shortest spelling stands for a term when it is embedded.
        spellings = {term(word): word for word in sorted(words, key=lambda w: (-len(w), w))}
        self._count(1, [row[1:4] for row in rows], lengths, spellings)

    def _remove(self, document_ids: Sequence[str]) -> None:
        lengths = dict(self._among("SELECT number, length FROM documents WHERE id", document_ids))
        numbers = list(lengths)
        self._among(
            f"INSERT INTO postings (postings, rowid, {_POSTED}) "
            f"SELECT 'delete', number, {_POSTED} FROM passages WHERE document",
            numbers,
        )
        gone = self._among(f"SELECT {', '.join(FIELDS)} FROM passages WHERE document", numbers)
        self._count(-1, gone, list(lengths.values()), {})
        self._rows("DELETE FROM terms WHERE passages = 0")
        self._among("DELETE FROM passages WHERE document", numbers)
        self._among("DELETE FROM documents WHERE number", numbers)
        # Until its segments are merged, the full-text table keeps the words of deleted rows.
        self._rows("INSERT INTO postings (postings) VALUES ('optimize')")

    def _count(
        self,
        sign: int,
        rows: Sequence[Sequence[str]],
        lengths: list[int],
        spellings: dict[str, str],
    ) -> None:
        """Counts in, or out, the fields of some passages and the lengths of their documents."""
        counts = Counter(name for fields in rows for name in set(" ".join(fields).split()))
        self._database.executemany(
            "INSERT INTO terms VALUES (NULL, ?, ?, ?, NULL) "
            "ON CONFLICT (term) DO UPDATE SET passages = passages + excluded.passages",
            [(name, sign * count, spellings.get(name)) for name, count in sorted(counts.items())],
        )
        totals = {"passages": len(rows), "documents": len(lengths), "whole": sum(lengths)}
        totals |= {name: sum(len(row[n].split()) for row in rows) for n, name in enumerate(FIELDS)}
        self._database.executemany(
            "INSERT INTO totals VALUES (?, ?) "
            "ON CONFLICT (name) DO UPDATE SET total = total + excluded.total",
            [(name, sign * total) for name, total in totals.items()],
        )

    def _among(self, statement: str, values: Iterable[object]) -> list[Any]:
        return self._rows(f"{statement} {_AMONG}", json.dumps(list(values)))

    def _rows(self, statement: str, *values: object) -> list[Any]:
        return self._database.execute(statement, values).fetchall()
