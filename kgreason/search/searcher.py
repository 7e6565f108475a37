"""The way in: checks a query, keeps the view in step with the store, and describes the hits."""

import logging
import sqlite3
from collections.abc import Callable, Mapping
from contextlib import closing
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from filelock import FileLock

from kgreason.errors import QueryError, StoreError
from kgreason.runtime.catalogue import SENTENCE_ENCODER
from kgreason.search.index import Damaged, Index
from kgreason.search.terms import WORD, encodable, highlights, tags, terms
from kgreason.store.base import Row, Store

if TYPE_CHECKING:
    from kgreason.runtime.encoder import Encoder, Vectors

log = logging.getLogger(__name__)

Result = TypeVar("Result")

FILE_NAME = "search.sqlite3"
KINDS = ("claim", "premise", "major_claim")  # a thesis is a claim too
MAX_HITS = 1000
MAX_QUERY_CHARACTERS = 2000
_DISK_FAULTS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_BUSY")


class Searcher:
    """Searches a store. Threads may share one, and processes may search the same store."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._path = store.views_folder / FILE_NAME

    def search(
        self,
        words: str,
        *,
        kind: str | None = None,
        collection: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        limit: int = 10,
    ) -> list[Row]:
        """The best hits first. Each one's `stance` is for or against its own `thesis`."""
        from kgreason.search.ranking import Ranking

        _check(words, kind, limit)
        wanted = list(dict.fromkeys(terms(words)))
        tagged = tags(collection, metadata or {})
        if kind:
            tagged.append("thesis" if kind == "major_claim" else kind)

        def find(index: Index) -> list[Row]:
            index.catch_up(self._store)
            source = cache(index.source)
            hits = Ranking(index, self._embed, encodable(words), wanted, tagged).best(limit)
            return [
                _row(index.passage(hit.number), score, wanted, *source(hit.document))
                for hit, score in hits
            ]

        return self._with_index(find)

    def forget_deleted(self) -> None:
        """Erases deleted documents from the view now. Otherwise the next search does."""
        if self._path.exists():
            self._with_index(lambda index: index.catch_up(self._store, adding=False))

    def _with_index(self, work: Callable[[Index], Result]) -> Result:
        def attempt() -> Result:
            with closing(sqlite3.connect(self._path)) as database:
                return work(Index(database))

        try:
            self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            with FileLock(self._path.with_suffix(".lock")):
                try:
                    return attempt()
                except (Damaged, sqlite3.DatabaseError, ValueError, LookupError) as error:
                    if getattr(error, "sqlite_errorname", "").startswith(_DISK_FAULTS):
                        raise
                log.warning("Rebuilding the search index; you need do nothing.")
                self._path.unlink()
                return attempt()
        except (sqlite3.Error, OSError) as error:
            raise StoreError(
                f"cannot keep the search index in {self._path.parent} ({error}): "
                "check that it is a writable folder with free space"
            ) from error

    def _embed(self, texts: list[str]) -> "Vectors":
        return self._encoder.embed(texts)

    @cached_property
    def _encoder(self) -> "Encoder":
        from kgreason.runtime.encoder import Encoder

        return Encoder(SENTENCE_ENCODER)


def _check(words: str, kind: str | None, limit: int) -> None:
    if len(words) > MAX_QUERY_CHARACTERS:
        raise QueryError(
            f"the query has {len(words):,} characters and the limit is "
            f"{MAX_QUERY_CHARACTERS:,}: shorten it"
        )
    if not WORD.search(words):
        raise QueryError("the query has no words: say what to search for")
    if kind not in (None, *KINDS):
        raise QueryError(f"kind is {kind!r}: make it one of {', '.join(KINDS)}")
    if not 1 <= limit <= MAX_HITS:
        raise QueryError(f"the limit is {limit}: ask for 1 to {MAX_HITS:,} hits")


def _row(passage: Row, score: float, wanted: list[str], name: str, about: Row, text: str) -> Row:
    first, past = passage.pop("context_start"), passage.pop("context_end")
    if first is None:  # the unit is not in the text
        context, span = passage["text"], [0, len(passage["text"])]
    else:
        context, span = text[first:past], [passage["start"] - first, passage["end"] - first]
    return {
        "document": name,
        "unit": passage["unit"],
        "text": passage["text"],
        "score": score,
        **passage,
        "context": context,
        "span": span,
        "highlights": highlights(context, wanted),
        **about,
    }
