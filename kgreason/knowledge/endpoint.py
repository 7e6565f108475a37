"""DBpedia on demand: what a SPARQL endpoint knows around the phrases of one text."""

import hashlib
import json
import logging
import re
import time
from collections.abc import Iterable, Sequence
from http.client import HTTPException
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import Any
from urllib.error import HTTPError

from SPARQLWrapper import JSON, POST, SPARQLWrapper
from SPARQLWrapper.SPARQLExceptions import EndPointInternalError, SPARQLWrapperException

from kgreason.errors import QueryError
from kgreason.knowledge.batches import batched
from kgreason.knowledge.importers.dbpedia import ONTOLOGY, REDIRECTS, link_row
from kgreason.knowledge.importers.vocabulary import DCT, SKOS, TYPE
from kgreason.knowledge.indexing import write_snapshot
from kgreason.knowledge.names import DBPEDIA
from kgreason.knowledge.snapshot import Snapshot
from kgreason.runtime.cache import cache_root
from kgreason.runtime.encoder import Encoder
from kgreason.runtime.progress import track

log = logging.getLogger(__name__)

Link = tuple[str, str, str]

ROUNDS = 3  # a redirect, then its article's links, then its categories' parents
SUBJECTS_A_QUERY = 40
PAGE_ROWS = 2000
TIMEOUT_SECONDS = 30
PAUSES = (1, 2, 4)  # seconds before each new try
CACHE_SECONDS = 30 * 24 * 3600

_FOLLOWED = (REDIRECTS, f"{DCT}subject")
_QUERY = f"""SELECT DISTINCT ?s ?p ?o WHERE {{ VALUES ?s {{ %s }} ?s ?p ?o FILTER(isIRI(?o))
FILTER(?p IN (<{REDIRECTS}>, <{DCT}subject>, <{SKOS}broader>)
    || ?p = <{TYPE}> && STRSTARTS(STR(?o), "{ONTOLOGY}")
    || STRSTARTS(STR(?p), "{ONTOLOGY}") && !STRSTARTS(STR(?p), "{ONTOLOGY}wikiPage"))
}} ORDER BY ?s ?p ?o LIMIT %d OFFSET %d"""
_NOT_IN_IRI = re.compile(r'[\x00-\x20<>"{}|^`\\]')


class _PartialReplyError(Exception):
    pass


class Endpoint:
    def __init__(self, address: str, encoder: Encoder) -> None:
        if not address.startswith(("http://", "https://")):
            raise QueryError("a DBpedia endpoint's address begins with http:// or https://")
        self._address, self._encoder = address, encoder
        self._cache = cache_root() / f"dbpedia-{_digest(address)}"

    def snapshot(self, phrases: Sequence[str]) -> Snapshot | None:
        """Of these phrases alone, so that a result never depends on earlier texts."""
        titles = {"_".join(phrase.split()) for phrase in phrases if phrase.strip()}
        wanted = {f"{DBPEDIA}{title[0].upper()}{title[1:]}" for title in titles}
        asked: set[str] = set()
        links: list[Link] = []
        for _ in range(ROUNDS):
            found = self._links(
                sorted(iri for iri in wanted - asked if not _NOT_IN_IRI.search(iri))
            )
            asked |= wanted
            links += found
            wanted = {target for _, predicate, target in found if predicate in _FOLLOWED}
        rows = list(filter(None, (link_row(*link) for link in links)))
        if not rows:
            return None
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            write_snapshot([], batched(rows), self._encoder, Path(folder))
            return Snapshot(Path(folder), self._encoder)

    def _links(self, subjects: list[str]) -> list[Link]:
        known = {subject: self._recall(subject) for subject in subjects}
        missing = [subject for subject, links in known.items() if links is None]
        for start in track(range(0, len(missing), SUBJECTS_A_QUERY), "Asking DBpedia"):
            batch = missing[start : start + SUBJECTS_A_QUERY]
            links = self._ask(batch)
            for subject in batch:
                known[subject] = own = [link for link in links if link[0] == subject]
                self._remember(subject, own)
        return [link for links in known.values() for link in links or ()]

    def _ask(self, subjects: Iterable[str]) -> list[Link]:
        """Pages until one is empty, since an endpoint may cap its replies below the page's size."""
        values = " ".join(f"<{subject}>" for subject in subjects)
        links: dict[Link, None] = {}
        while page := self._page(_QUERY % (values, PAGE_ROWS, len(links))):
            if page[0] in links:
                raise self._failure("it cannot page, so its reply is partial")
            links |= dict.fromkeys(page)
        return list(links)

    def _page(self, query: str) -> list[Link]:
        client = SPARQLWrapper(self._address, returnFormat=JSON, agent="kgreason")
        client.setMethod(POST)
        client.setTimeout(TIMEOUT_SECONDS)
        client.setQuery(query)
        for pause in (*PAUSES, None):
            try:
                return _read(client.query())
            except (_PartialReplyError, EndPointInternalError, OSError, HTTPException) as error:
                cause = _cause(error)
                is_lasting = isinstance(error, HTTPError) and error.code < 500 and error.code != 429
                if pause is None or is_lasting:
                    raise self._failure(cause) from error
                log.info("%s: %s. Trying again in %s s.", self._address, cause, pause)
                time.sleep(pause)
            except (SPARQLWrapperException, ValueError, KeyError, TypeError) as error:
                raise self._failure("it does not answer as a SPARQL endpoint") from error
        raise AssertionError

    def _failure(self, cause: str) -> QueryError:
        return QueryError(
            f"no whole answer from {self._address} ({cause}): try later, or without it"
        )

    def _recall(self, subject: str) -> list[Link] | None:
        path = self._cache / _digest(subject)
        try:
            if time.time() - path.stat().st_mtime < CACHE_SECONDS:
                return [(s, p, o) for s, p, o in json.loads(path.read_bytes())]
        except (OSError, ValueError, TypeError):
            pass  # missing or damaged: ask again
        return None

    def _remember(self, subject: str, links: list[Link]) -> None:
        self._cache.mkdir(parents=True, exist_ok=True, mode=0o700)
        with NamedTemporaryFile("w", dir=self._cache, delete=False) as file:
            json.dump(links, file)
        Path(file.name).replace(self._cache / _digest(subject))


def _read(reply: Any) -> list[Link]:
    """Virtuoso sends what it has when time runs out, as a success with an extra header."""
    with reply.response as response:
        try:
            bindings = json.load(response)["results"]["bindings"]
        except json.JSONDecodeError as error:
            raise (_PartialReplyError() if error.doc.startswith("{") else error) from None
    if response.headers["X-SQL-State"] or (response.headers["X-SPARQL-MaxRows"] and not bindings):
        raise _PartialReplyError
    return [(row["s"]["value"], row["p"]["value"], row["o"]["value"]) for row in bindings]


def _cause(error: Exception) -> str:
    if isinstance(error, _PartialReplyError | HTTPException):
        return "its reply was partial"
    if isinstance(error, EndPointInternalError):
        return "it had an internal error"
    return str(getattr(error, "reason", None) or error)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:20]
