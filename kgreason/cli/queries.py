"""`cypher`, `sparql` and `queries`."""

import argparse
import json
import sys
from contextlib import suppress
from typing import Any

from kgreason.cli.arguments import Commands, name_and_value, number
from kgreason.cli.console import ROW_FORMATS, say, say_rows
from kgreason.store import open_store
from kgreason.store.base import QUERY_SECONDS
from kgreason.store.named import find_named, named_queries


def register(commands: Commands) -> None:
    for language, title in (("cypher", "Cypher"), ("sparql", "SPARQL")):
        summary = f"run a read-only {title} query on the store"
        parser = commands.add(language, run_query, summary, ROW_FORMATS)
        parser.set_defaults(language=language)
        parser.add_argument(
            "query", metavar="QUERY", help="its text, a name that `queries` lists, or - for stdin"
        )
        parser.add_argument(
            "--param",
            type=name_and_value,
            action="append",
            default=[],
            metavar="NAME=VALUE",
            help="the value of $NAME: JSON, or else text",
        )
        parser.add_argument(
            "--timeout",
            type=number(float, 0.001, 86400),
            default=QUERY_SECONDS,
            metavar="SECONDS",
            help="stop the query after this long (default: %(default)g)",
        )
    commands.add("queries", list_queries, "list the named queries", ROW_FORMATS)


def run_query(options: argparse.Namespace) -> None:
    query = options.query
    if query == "-":
        query = sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    defaults = named.parameters if (named := find_named(query)) else {}
    parameters = {name: _value(text, defaults.get(name)) for name, text in options.param}
    with open_store(options.store) as store:
        rows = store.query(query, parameters, options.language, options.timeout)
    say_rows(rows, options.format)


def list_queries(options: argparse.Namespace) -> None:
    queries = named_queries().values()
    if options.format != "text":
        say_rows([query.summary() for query in queries], options.format)
        return
    for query in queries:
        defaults = " ".join(f"{name}={json.dumps(v)}" for name, v in query.parameters.items())
        say(f"{query.name} ({', '.join(query.texts)})  {defaults}\n    {query.description}")


def _value(text: str, default: Any) -> Any:
    """A collection called 2024 is text, since its parameter's default is."""
    with suppress(ValueError):
        if isinstance(value := json.loads(text), str) or not isinstance(default, str):
            return value
    return text
