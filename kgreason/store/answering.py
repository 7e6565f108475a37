"""The process that answers a `QueryWorker`."""

import json
import logging
import os
import queue
import shutil
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from kgreason.errors import KgreasonError, QueryError
from kgreason.store import Store, open_store
from kgreason.store.base import Row
from kgreason.store.guards import check_sparql, limited


def _cypher(store: Store, scratch: Path) -> Callable[..., Any]:
    from kgreason.store.cypher_view import CypherView, CypherViewWithFacts, reaches_facts

    light, full = CypherView(store, scratch), CypherViewWithFacts(store, scratch)

    def answer(query: str, parameters: Row) -> list[Row]:
        view = full if reaches_facts(query) else light
        view.catch_up()
        with _timed():
            return view.query(query, parameters)

    return answer


def _sparql(store: Store, scratch: Path) -> Callable[..., Any]:
    from kgreason.rdf.reach import algebra_of, enough_rows, reaches_facts
    from kgreason.store.sparql_results import bound, response, rows
    from kgreason.store.sparql_view import SparqlView, SparqlViewWithFacts

    light, full = SparqlView(store, scratch), SparqlViewWithFacts(store, scratch)

    def answer(query: str, parameters: Row, accept: str | None = None) -> Any:
        with _timed():
            query = bound(query, parameters)
            check_sparql(query)
            algebra = algebra_of(query)
        view = full if reaches_facts(algebra) else light
        if view is full and (wanted := enough_rows(algebra)):
            light.catch_up()
            with _timed():
                view = light if light.count(query) == wanted else full
        view.catch_up()
        with _timed():
            result = view.query(query)
            return rows(result) if accept is None else response(result, accept)

    return answer


@contextmanager
def _timed() -> Iterator[None]:
    """What fails here is the query's fault, unless it is a file."""
    _send(timed=True)
    try:
        yield
    except (RuntimeError, SyntaxError, ValueError) as error:
        raise QueryError(f"the query cannot run: {error}".partition("\n")[0]) from error
    _send(timed=False)


def _send(**message: Any) -> None:
    print(json.dumps(message, default=str), flush=True)


class _Relay(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _send(note=record.getMessage())


def _serve(language: str, uri: str, scratch: str) -> None:
    logger = logging.getLogger("kgreason")
    logger.addHandler(_Relay())
    logger.setLevel(logging.INFO)
    requests: queue.Queue[str] = queue.Queue()

    def listen() -> None:
        for line in sys.stdin:
            requests.put(line)
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(0)  # the parent is gone, and no query may outlive it

    @cache
    def answerer() -> Callable[..., Any]:
        return {"cypher": _cypher, "sparql": _sparql}[language](open_store(uri), Path(scratch))

    threading.Thread(target=listen, daemon=True).start()
    while True:
        message = json.loads(requests.get())
        try:
            with limited(message["limit"]):
                _send(result=answerer()(**message["request"]))
        except QueryError as error:
            _send(refusal=str(error))
        except KgreasonError as error:
            _send(error=str(error))
        except Exception as error:  # such as a damaged file: the parent starts afresh
            _send(failure=repr(error)[:200])


if __name__ == "__main__":
    _serve(*sys.argv[1:])
