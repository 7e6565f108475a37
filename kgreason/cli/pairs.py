"""What the commands on PAIRS share: their input, and a row of output for each row of it."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from typing import Any

from kgreason.cli.console import complain, say_json
from kgreason.errors import InputError
from kgreason.formats import read_rows
from kgreason.runtime.progress import track

Row = dict[str, Any]

_SIDES = ("premise", "claim")


def add_pair_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "pairs", nargs="?", metavar="PAIRS", help="a table with premise and claim, or - for stdin"
    )
    for side in _SIDES:
        parser.add_argument(
            f"--{side}", metavar="TEXT", help=f"the {side} of every row; give both for one pair"
        )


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
    given = {name: text for name in _SIDES if (text := getattr(options, name)) is not None}
    if (options.pairs is None) != (len(given) == len(_SIDES)):
        options.usage_error("give PAIRS, or --premise and --claim, or PAIRS and one of the two")
    if options.pairs is None:
        return [("the pair", given)]
    rows = read_rows(options.pairs, [name for name in _SIDES if name not in given])
    return [
        (place, row if isinstance(row, InputError) else _pair(row, given)) for place, row in rows
    ]


def _pair(row: Row, given: Row) -> Row | InputError:
    if clash := next((name for name in given if row.get(name) not in (None, given[name])), None):
        return InputError(f"the row has a {clash} of its own: drop that column or --{clash}")
    kind = {"kind": row["kind"].strip().lower()} if isinstance(row.get("kind"), str) else {}
    return row | given | kind
