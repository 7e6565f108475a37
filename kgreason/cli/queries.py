"""`cypher`."""

import argparse
import json
from typing import Any

from kgreason.cli.arguments import Commands, number
from kgreason.cli.console import say_rows
from kgreason.store import open_store
from kgreason.store.base import QUERY_SECONDS


def register(commands: Commands) -> None:
    parser = commands.add("cypher", cypher, "run a read-only Cypher query on the store")
    parser.add_argument("query", metavar="QUERY")
    parser.add_argument(
        "--param",
        type=_parameter,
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


def cypher(options: argparse.Namespace) -> None:
    with open_store(options.store) as store:
        say_rows(store.cypher(options.query, dict(options.param), options.timeout), options.format)


def _parameter(text: str) -> tuple[str, Any]:
    name, has_value, value = text.partition("=")
    if not has_value:
        raise argparse.ArgumentTypeError("write it as NAME=VALUE")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value
