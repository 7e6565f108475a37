"""The commands and their options."""

import argparse
import json
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from kgreason.cli import commands
from kgreason.pipeline import GENERATORS, MAX_WARRANTS, MAX_WARRANTS_A_PAIR
from kgreason.store.embedded import QUERY_SECONDS
from kgreason.training import RECIPES, TASKS

_STORE_HELP = "the store's folder (default: KGREASON_STORE, or your data directory)"


def parse_arguments(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="kgreason", description="Explains arguments with background knowledge."
    )
    parser.add_argument("--store", metavar="URI", help=_STORE_HELP)
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: Callable[..., Any], summary: str) -> argparse.ArgumentParser:
        sub = subparsers.add_parser(name, help=summary, description=summary)
        sub.set_defaults(run=run, usage_error=sub.error)
        sub.add_argument("--store", metavar="URI", default=argparse.SUPPRESS, help=_STORE_HELP)
        sub.add_argument(
            "--format",
            choices=["text", "jsonl"],
            default="text",
            help="text for people (default), or one JSON object a line",
        )
        return sub

    analyze = command("analyze", commands.analyze, "find and explain the argument in texts")
    analyze.add_argument(
        "inputs", nargs="+", metavar="INPUT", help="a file, a folder, or - for stdin"
    )
    analyze.add_argument(
        "--until", choices=["structure", "knowledge"], help="stop after this stage"
    )
    analyze.add_argument("--collection", metavar="NAME", help="file the documents under this name")
    analyze.add_argument(
        "--no-store", action="store_true", help="print the results and keep nothing"
    )
    analyze.add_argument(
        "--input-format", choices=["text", "jsonl"], help="default: by the file's ending, else text"
    )
    analyze.add_argument(
        "--max-warrants",
        type=_number(int, 0),
        default=MAX_WARRANTS,
        metavar="N",
        help="seek implicit premises for the N links nearest the thesis (default: %(default)s)",
    )

    warrant = command("warrant", commands.warrant, "write what an inference leaves unsaid")
    warrant.add_argument(
        "pairs", nargs="?", metavar="PAIRS", help="JSONL with premise, claim and perhaps kind, or -"
    )
    warrant.add_argument(
        "--premise", metavar="TEXT", help="with --claim, one pair in place of PAIRS"
    )
    warrant.add_argument("--claim", metavar="TEXT")
    warrant.add_argument(
        "--kind",
        choices=["support", "attack"],
        default="support",
        help="for pairs that name no kind (default: support)",
    )
    warrant.add_argument(
        "-n",
        type=_number(int, 1, MAX_WARRANTS_A_PAIR),
        default=3,
        help="at most this many for each pair (default: 3)",
    )

    listing = command("list", commands.list_documents, "list the stored documents")
    listing.add_argument("--collection", metavar="NAME", help="only those of this collection")
    command("show", commands.show, "print a stored document").add_argument("id", metavar="ID")
    command("delete", commands.delete, "remove a stored document").add_argument("id", metavar="ID")

    cypher = command("cypher", commands.cypher, "run a read-only Cypher query on the store")
    cypher.add_argument("query", metavar="QUERY")
    cypher.add_argument(
        "--param",
        type=_parameter,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="the value of $NAME: JSON, or else text",
    )
    cypher.add_argument(
        "--timeout",
        type=_number(float, 0.001, 86400),
        default=QUERY_SECONDS,
        metavar="SECONDS",
        help="stop the query after this long (default: %(default)g)",
    )

    train = command("train", commands.train, "rebuild a shipped weight file")
    train.add_argument("recipe", choices=RECIPES)
    train.add_argument(
        "--output",
        type=Path,
        default="trained",
        metavar="FOLDER",
        help="for the weights and the checkpoint (default: trained)",
    )
    evaluate = command("evaluate", commands.evaluate, "measure the figures in the docs")
    evaluate.add_argument("task", choices=TASKS)
    for sub in (train, evaluate):
        sub.add_argument(
            "--data",
            type=Path,
            default="data",
            metavar="FOLDER",
            help="holds a folder for each public data set (default: data)",
        )
    for sub in (analyze, warrant, evaluate):
        sub.add_argument(
            "--generator",
            choices=GENERATORS,
            default="default",
            help="of implicit premises: default (3.4 GB), or fast (0.3 GB, and much weaker)",
        )
    return parser.parse_args(arguments)


def _number(
    kind: Callable[[str], float], low: float, high: float = math.inf
) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= (value := kind(text)) <= high:
            limits = f"from {low} to {high}" if high < math.inf else f"{low} or more"
            raise argparse.ArgumentTypeError(f"must be {limits}")
        return value

    return number


def _parameter(text: str) -> tuple[str, Any]:
    name, has_value, value = text.partition("=")
    if not has_value:
        raise argparse.ArgumentTypeError("write it as NAME=VALUE")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value
