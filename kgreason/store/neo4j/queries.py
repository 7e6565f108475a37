"""A user's Cypher: judged by the server's own plan for it, never committed, and timed."""

import contextvars
import re
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from typing import Any, TypeVar

from neo4j import Transaction
from neo4j.exceptions import Neo4jError
from neo4j.graph import Node, Path, Relationship
from neo4j.spatial import Point
from neo4j.time import Duration

from kgreason.elements import DOCUMENT_LABELS
from kgreason.errors import QueryError
from kgreason.store.base import Row
from kgreason.store.guards import READ_ONLY, gather
from kgreason.store.neo4j.connection import Connection, code_of, first_line

Value = TypeVar("Value")
Step = Mapping[str, Any]  # of a plan

PLANNING_SECONDS = 30  # at least: a server that has just started plans slowly

_EXPLAIN = "EXPLAIN "
_ON_DOCUMENTS = re.compile(
    rf"(\w+):(?:Kgreason&)?(?:[|&]?(?:{'|'.join(DOCUMENT_LABELS)}))+(?:&Kgreason)?"
)
_ANY_TYPE = re.compile(r"-\[[^:\]]*\]-|\)<?-->?\(")
_ONE_HOP = re.compile(r"\((\w*)\)<?-(?:\[\w*\])?->?\((\w*)\)")
_GENERATION = re.compile("[0-9a-f]{32}|cypher")


class Query:
    """Checked as it is made."""

    def __init__(
        self, connection: Connection, text: str, parameters: Mapping[str, Any], timeout: float
    ) -> None:
        self._connection, self._text, self._timeout = connection, text, timeout
        self._parameters = dict(parameters)
        self.sees_knowledge = self._within(max(timeout, PLANNING_SECONDS), self._examine)

    def rows(self) -> list[Row]:
        return self._within(self._timeout, self._fetch)

    def _examine(self, transaction: Transaction) -> bool:
        try:
            summary = transaction.run(_EXPLAIN + self._text, self._parameters).consume()
        except Neo4jError as error:
            if code_of(error) == "SyntaxError":
                raise QueryError(f"syntax error: {_as_typed(first_line(error))}") from None
            raise
        assert summary.plan
        steps = list(_steps(summary.plan))
        operators = set(map(_operator, steps))
        if summary.query_type != "r" or "TerminateTransactions" in operators:
            raise QueryError(READ_ONLY)
        if "LoadCSV" in operators:
            raise QueryError("LOAD CSV is refused: a query here may not read a file or an address")
        scans = [_labelled(_details(step)) for step in steps if "LabelScan" in _operator(step)]
        return _sees_knowledge(summary.plan, set().union(*scans))

    def _fetch(self, transaction: Transaction) -> list[Row]:
        records = transaction.run(self._text, self._parameters)
        names = records.keys()
        return gather(dict(zip(names, map(_plain, row), strict=True)) for row in records)

    def _within(self, seconds: float, work: Callable[[Transaction], Value]) -> Value:
        """The server ends the transaction at the limit, but looks only every few seconds."""
        future: Future[Value] = Future()

        def attempt() -> None:
            try:
                future.set_result(self._attempt(seconds, work))
            except Exception as error:
                future.set_exception(error)

        threading.Thread(target=contextvars.copy_context().run, args=[attempt], daemon=True).start()
        try:
            return future.result(seconds)
        except TimeoutError:
            message = f"the query ran over {seconds:g} s: narrow it, or raise the timeout"
            raise QueryError(message) from None

    def _attempt(self, seconds: float, work: Callable[[Transaction], Value]) -> Value:
        with self._connection.reading(seconds) as transaction:
            try:
                return work(transaction)
            except Neo4jError as error:
                if code_of(error).startswith("TransactionTimedOut"):
                    raise TimeoutError from None
                denied = code_of(error) == "AccessMode"
                raise QueryError(READ_ONLY if denied else first_line(error)) from None
            except (TypeError, ValueError, OverflowError) as error:
                raise QueryError(f"Neo4j cannot take this query or parameter: {error}") from None


def _sees_knowledge(step: Step, in_documents: set[str], *, anchored: bool = False) -> bool:
    """Whether imported facts could change the rows. In doubt, they could.

    `in_documents` are variables that must be a document's nodes. A scan is `anchored` if its
    nodes must go on to have a relationship.
    """
    operator, details, below = _operator(step), _details(step), step.get("children", ())
    hop = _ONE_HOP.fullmatch(details)
    if "RELATES" in details or operator == "ProcedureCall":
        return True
    if _ANY_TYPE.search(details) and not (hop and in_documents & set(hop.groups())):
        return True
    if "Store" in operator:  # a count that is kept ready: `count( (:Unit) ) AS n`
        return bool(re.search(r"count\( \((?::Concept|:Kgreason)?\) \)", details))
    if not below and "Node" in operator and not anchored:
        return details.partition(":")[0].rpartition(" ")[2] not in in_documents
    if operator == "Filter":
        in_documents = in_documents | _labelled(details)
    anchored = operator == "Expand(All)" or (anchored and operator in ("Filter", "CacheProperties"))
    return any(_sees_knowledge(child, in_documents, anchored=anchored) for child in below)


def _labelled(condition: str) -> set[str]:
    """The variables to which a condition gives one of a document's labels."""
    parts = [] if " OR " in condition else condition.split(" AND ")
    return {match[1] for part in parts if (match := _ON_DOCUMENTS.fullmatch(part))}


def _steps(step: Step) -> Iterator[Step]:
    yield step
    for child in step.get("children", ()):
        yield from _steps(child)


def _operator(step: Step) -> str:
    return str(step["operatorType"]).partition("@")[0]


def _details(step: Step) -> str:
    return str(step["args"].get("Details", ""))


def _as_typed(message: str) -> str:
    """The message with its place in the user's query, which lacks the EXPLAIN."""
    place = re.search(r" \(line (\d+), column (\d+) \(offset: \d+\)\)", message)
    if not place:
        return message
    if place[1] == "0":  # it is about the whole query
        return message[: place.start()]
    column = max(1, int(place[2]) - len(_EXPLAIN) * (place[1] == "1"))
    return f"{message[: place.start()][:200]} (line {place[1]}, column {column})"


def _plain(value: Any) -> Any:
    """JSON values, shaped as the embedded store gives them."""
    match value:
        case Relationship():
            return {"type": value.type} | _plain(dict(value))
        case Node():
            return _plain(dict(value))
        case Path():
            return _plain({"nodes": [*value.nodes], "relationships": [*value.relationships]})
        case dict():
            return {
                name: _plain(item)
                for name, item in value.items()
                if not (name == "generation" and _GENERATION.fullmatch(str(item)))
            }
        case Duration():
            return str(value)
        case list() | Point():
            return [_plain(item) for item in value]
        case bytes():
            return f"{len(value)} bytes"
        case None | str() | int() | float():
            return value
    return str(value)
