"""`/sparql`, as the SPARQL 1.1 protocol has it, `/api/cypher` and `/api/queries`."""

import json
from typing import Annotated, Any, Literal
from urllib.parse import parse_qs

from fastapi import APIRouter, Depends, Header, HTTPException, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from kgreason.errors import QueryError
from kgreason.store import Store
from kgreason.store.base import QUERY_SECONDS
from kgreason.store.guards import READ_ONLY, check_cypher, limited
from kgreason.store.named import Language, named_queries
from kgreason.tables import as_csv

MAX_RESULT_BYTES = 10_000_000

_FORM, _DIRECT = "application/x-www-form-urlencoded", "application/sparql-query"
_FIELD = {"name": "query", "in": "query", "required": True, "schema": {"type": "string"}}
_BODIES = {
    _FORM: {"schema": {"type": "object", "properties": {"query": {"type": "string"}}}},
    _DIRECT: {"schema": {"type": "string"}},
}

Seconds = Annotated[float, Field(gt=0, le=QUERY_SECONDS, description="The time limit, in seconds")]
Format = Annotated[Literal["json", "jsonl", "csv"], Query(alias="format")]


class Run(BaseModel):
    model_config = ConfigDict(extra="forbid")

    parameters: dict[str, Any] = {}
    timeout: Seconds = QUERY_SECONDS


class CypherRun(Run):
    query: str


class NamedRun(Run):
    language: Language = "cypher"


def router(store: Store) -> APIRouter:
    """The app turns a `KgreasonError` into a reply."""
    routes = APIRouter(tags=["queries"])

    @routes.get("/sparql", openapi_extra={"parameters": [_FIELD]})
    @routes.post("/sparql", openapi_extra={"requestBody": {"content": _BODIES}})
    def sparql(
        query: Annotated[str, Depends(_sparql_query)],
        accept: Annotated[str, Header()] = "*/*",
        timeout: Seconds = QUERY_SECONDS,
    ) -> Response:
        """Runs a read-only SPARQL query. The Accept header chooses the format."""
        with limited(MAX_RESULT_BYTES):
            response = store.sparql_response(query, accept or "*/*", timeout)
        if not response:
            advice = "accept application/sparql-results+json, or text/turtle for a graph"
            raise HTTPException(406, f"no accepted format fits this result: {advice}")
        media_type, body = response
        return Response(body, headers={"Vary": "Accept"}, media_type=media_type)

    @routes.post("/api/cypher")
    def cypher(run: CypherRun, output_format: Format = "json") -> Any:
        """Runs a read-only Cypher query, and gives its rows."""
        check_cypher(run.query)
        with limited(MAX_RESULT_BYTES):
            return _reply(store.cypher(run.query, run.parameters, run.timeout), output_format)

    @routes.get("/api/queries")
    def list_queries() -> list[dict[str, Any]]:
        """The named queries, with their parameters' defaults."""
        return [query.summary() for query in named_queries().values()]

    @routes.post("/api/queries/{name}")
    def run_query(name: str, run: NamedRun | None = None, output_format: Format = "json") -> Any:
        """Runs a named query, and gives its rows."""
        if name not in named_queries():
            raise HTTPException(404, "no query has this name: GET /api/queries lists them")
        run = run or NamedRun()
        with limited(MAX_RESULT_BYTES):
            rows = store.query(name, run.parameters, run.language, run.timeout)
        return _reply(rows, output_format)

    return routes


async def _sparql_query(request: Request) -> str:
    try:
        address: str = request.scope["query_string"].decode()
        fields = parse_qs(address, errors="strict")
        if request.method == "POST":
            media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
            body = (await request.body()).decode("utf-8-sig")
            if media_type == _FORM:
                fields |= parse_qs(body, errors="strict")
            elif media_type == _DIRECT:
                fields.setdefault("query", []).append(body)
            elif media_type == "application/sparql-update":
                fields["update"] = [body]
            else:
                raise HTTPException(415, f"send the query as {_DIRECT} or {_FORM}")
    except UnicodeDecodeError as error:
        raise QueryError("the query is not UTF-8: send it as UTF-8") from error
    if "update" in fields:
        raise QueryError(READ_ONLY)
    if fields.keys() & {"default-graph-uri", "named-graph-uri"}:
        raise QueryError("the store is one graph: leave out default-graph-uri and named-graph-uri")
    if len(fields.get("query", ())) != 1:
        raise QueryError("send one SPARQL query, in the parameter `query`")
    return fields["query"][0]


def _reply(rows: list[dict[str, Any]], output_format: str) -> Any:
    if output_format == "csv":
        return Response(as_csv(rows).encode(errors="backslashreplace"), media_type="text/csv")
    if output_format == "jsonl":
        lines = "".join(f"{json.dumps(row)}\n" for row in rows)
        return Response(lines, media_type="application/jsonl")
    return rows
