"""What the commands on PAIRS share: their input, and a row of output for each row of it."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from typing import Any

from kgreason.cli.console import complain, say_json
from kgreason.errors import InputError
from kgreason.runtime.progress import track

Row = dict[str, Any]


def add_pair_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "pairs", nargs="?", metavar="PAIRS", help="a table with premise and claim, or - for stdin"
    )
    parser.add_argument(
        "--premise", metavar="TEXT", help="with --claim, one pair in place of PAIRS"
    )
    parser.add_argument("--claim", metavar="TEXT")


def answer_pairs(options: Namespace, answer: Callable[[Row], None], lists: Sequence[str]) -> bool:
    """Returns whether some row failed. Such a row is printed with its `lists` empty."""
    failed = False
    for place, row in track(_pairs(options), "Pairs"):
        try:
            if isinstance(row, InputError):
                raise row
            answer(row)
        except InputError as error:
            complain(f"{place}: {error}")
            failed = True
            if options.format == "jsonl":  # so that output rows stay in step with input rows
                say_json({"error": f"{place}: {error}"} | {name: [] for name in lists})
    return failed


def _pairs(options: Namespace) -> list[tuple[str, Row | InputError]]:
    from kgreason.formats.jsonl import read_rows
    from kgreason.formats.source import Source

    pair = {"premise": options.premise, "claim": options.claim}
    if list(pair.values()).count(None) != (0 if options.pairs is None else 2):
        options.usage_error("give either PAIRS, or both --premise and --claim")
    if options.pairs is None:
        return [("the pair", pair)]
    try:
        return list(read_rows(Source.read(options.pairs), list(pair)))
    except InputError as error:
        raise InputError(f"{options.pairs}: {error}") from error
