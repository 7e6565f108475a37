"""Plain values into a SPARQL query, and its results out, as rows or in a standard format."""

import io
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import mimeparse
import pyoxigraph as oxigraph

from kgreason.errors import QueryError
from kgreason.rdf import PREFIXES
from kgreason.rdf.mapping import literal
from kgreason.store.base import Row
from kgreason.store.guards import SPARQL_TOKEN, check_size, gather
from kgreason.tables import as_csv

# The first of each is the default.
_SOLUTION_TYPES = {
    "application/sparql-results+json": oxigraph.QueryResultsFormat.JSON,
    "application/sparql-results+xml": oxigraph.QueryResultsFormat.XML,
    "application/json": oxigraph.QueryResultsFormat.JSON,
    "application/xml": oxigraph.QueryResultsFormat.XML,
    "text/csv": oxigraph.QueryResultsFormat.CSV,
    "text/tab-separated-values": oxigraph.QueryResultsFormat.TSV,
}
_GRAPH_TYPES = {
    "text/turtle": oxigraph.RdfFormat.TURTLE,
    "application/n-triples": oxigraph.RdfFormat.N_TRIPLES,
    "application/ld+json": oxigraph.RdfFormat.JSON_LD,
    "application/rdf+xml": oxigraph.RdfFormat.RDF_XML,
}
_READERS: dict[str, Any] = {
    "integer": int,
    "decimal": float,
    "double": float,
    "float": float,
    "boolean": "true".__eq__,
}


def bound(query: str, parameters: Row) -> str:
    """The query with each parameter in the place of `$name`."""
    tokens = SPARQL_TOKEN.findall(query)
    if unused := [name for name in parameters if f"${name}" not in tokens]:
        raise QueryError(f"the query has no ${unused[0]}: write a parameter with $, not ?")

    def replace(token: re.Match[str]) -> str:
        if token[0][0] != "$" or (name := token[0][1:]) not in parameters:
            return token[0]
        if not isinstance(value := parameters[name], str | int | float):
            raise QueryError(f"${name} must be text, a number or a boolean")
        return f" {value if type(value) is int else literal(value)} "  # LIMIT takes bare digits

    return SPARQL_TOKEN.sub(replace, query)


def rows(result: Any) -> list[Row]:
    return gather(_rows(result))


def response(result: Any, accept: str) -> tuple[str, str] | None:
    formats = _GRAPH_TYPES if isinstance(result, oxigraph.QueryTriples) else _SOLUTION_TYPES
    try:
        media_type = mimeparse.best_match(list(formats)[::-1], accept)
    except ValueError:
        return None
    if not media_type:
        return None
    if media_type == "text/csv" and isinstance(result, oxigraph.QuerySolutions):
        columns = [variable.value for variable in result.variables]
        return media_type, as_csv(rows(result), columns)
    output = _Output()
    result.serialize(output, formats[media_type])
    return media_type, output.getvalue().decode()


class _Output(io.BytesIO):
    def write(self, data: Any) -> int:
        check_size(self.tell() + len(data))
        return super().write(data)


def _rows(result: Any) -> Iterator[Row]:
    if isinstance(result, oxigraph.QueryBoolean):
        return iter([{"answer": bool(result)}])
    if isinstance(result, oxigraph.QueryTriples):
        columns = ["subject", "predicate", "object"]
    else:
        columns = [variable.value for variable in result.variables]
    return (dict(zip(columns, map(_plain, terms), strict=True)) for terms in result)


def _plain(term: Any) -> Any:
    if isinstance(term, oxigraph.Literal):
        if read := _READERS.get(term.datatype.value.removeprefix(PREFIXES["xsd"])):
            with suppress(ValueError):  # a query can make up an ill-typed literal
                if math.isfinite(value := read(term.value)):
                    return value
        return term.value
    return term.value if isinstance(term, oxigraph.NamedNode) else term and str(term)
