"""`warrant`."""

from argparse import Namespace

from kgreason.argument import Inference
from kgreason.cli.arguments import Commands, number, store_to_read
from kgreason.cli.console import say, say_json
from kgreason.cli.options import add_dbpedia_option, add_generator_option, load_reasoner
from kgreason.cli.pairs import Row, add_pair_arguments, answer_pairs
from kgreason.outline import printable
from kgreason.pipeline import MAX_WARRANTS_A_PAIR


def register(commands: Commands) -> None:
    parser = commands.add("warrant", warrant, "write what an inference leaves unsaid")
    add_pair_arguments(parser)
    parser.add_argument(
        "--kind",
        choices=["support", "attack"],
        default="support",
        help="for pairs that name no kind (default: support)",
    )
    parser.add_argument(
        "-n",
        type=number(int, 1, MAX_WARRANTS_A_PAIR),
        default=3,
        help="at most this many for each pair (default: 3)",
    )
    add_generator_option(parser)
    add_dbpedia_option(parser)


def warrant(options: Namespace) -> bool:
    with store_to_read(options) as store:
        reasoner = load_reasoner(options, store)

        def answer(row: Row) -> None:
            kind = row.get("kind") or options.kind
            _say(row, reasoner.warrant(row["premise"], row["claim"], kind, options.n), options)

        return answer_pairs(options, answer, ["paths", "implicit_premises"])


def _say(row: Row, inference: Inference, options: Namespace) -> None:
    if options.format == "jsonl":
        found = inference.to_dict()
        say_json(row | {name: found[name] for name in ("kind", "paths", "implicit_premises")})
        return
    unsaid = [premise.text for premise in inference.implicit_premises] or ["(none found)"]
    say(printable(f"premise: {row['premise']}"))
    say(printable(f"{inference.kind}s: {row['claim']}"))
    notes = [f"unsaid: {text}" for text in unsaid] + [f"path: {p.text}" for p in inference.paths]
    say("".join(f"    {printable(note)}\n" for note in notes))
