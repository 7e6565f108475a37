"""The rows of a query on the user's own Neo4j database, which is only read."""

import os
from collections.abc import Iterator
from typing import Any

import neo4j
from neo4j.exceptions import AuthError, DriverError, Neo4jError

from kgreason.errors import InputError
from kgreason.knowledge.batches import Batch, Fact, batched
from kgreason.knowledge.importers.triples import find_columns, plain_fact

NAMED_RELATIONSHIPS = """
MATCH (a)-[r]->(b) WHERE a.name IS NOT NULL AND b.name IS NOT NULL
AND NOT (a:Kgreason OR b:Kgreason)
RETURN a.name AS head, type(r) AS relation, b.name AS tail
"""


def read_neo4j(address: str, query: str | None, name: str) -> Iterator[Batch]:
    if "@" in address:
        raise InputError("leave the user out of the address: set NEO4J_USERNAME and NEO4J_PASSWORD")
    return batched(_facts(address, query or NAMED_RELATIONSHIPS, name))


def _facts(address: str, query: str, source: str) -> Iterator[Fact]:
    password = os.environ.get("NEO4J_PASSWORD")
    login = (os.environ.get("NEO4J_USERNAME") or "neo4j", password) if password else None
    try:
        with (
            neo4j.GraphDatabase.driver(
                address, auth=login, telemetry_disabled=True, notifications_min_severity="OFF"
            ) as driver,
            driver.session(
                database=os.environ.get("NEO4J_DATABASE") or None,
                default_access_mode=neo4j.READ_ACCESS,
            ) as session,
            session.begin_transaction() as transaction,
        ):
            result = transaction.run(query)
            columns = find_columns(result.keys())
            if not columns:
                raise InputError(f"the query returns {result.keys()}: return head, relation, tail")
            for number, record in enumerate(result, 1):
                cells = ("" if column is None else _text(record[column]) for column in columns)
                try:
                    yield plain_fact(next(cells), next(cells), next(cells), next(cells), source)
                except ValueError as error:
                    raise InputError(f"row {number} of the query: {error}") from error
    except AuthError as error:
        raise InputError(f"{address} refused the login: set NEO4J_PASSWORD") from error
    except Neo4jError as error:
        raise InputError(f"the query failed: {error.message.splitlines()[0]}") from error
    except (DriverError, OSError, ValueError) as error:
        raise InputError(
            f"cannot reach Neo4j at {address}: check the address, and that it is running"
        ) from error


def _text(value: Any) -> str:
    if isinstance(value, neo4j.graph.Relationship):
        return value.type
    if isinstance(value, neo4j.graph.Node):
        value = value.get("name")
    return "" if value is None else str(value)
