"""`train` and `evaluate`."""

import logging
from argparse import Namespace
from pathlib import Path

from kgreason import training
from kgreason.cli.arguments import Commands
from kgreason.cli.console import say_rows
from kgreason.cli.options import add_generator_option

log = logging.getLogger(__name__)


def register(commands: Commands) -> None:
    trainer = commands.add("train", train, "rebuild a shipped weight file")
    trainer.add_argument("recipe", choices=training.RECIPES)
    trainer.add_argument(
        "--output",
        type=Path,
        default="trained",
        metavar="FOLDER",
        help="for the weights and the checkpoint (default: trained)",
    )
    evaluator = commands.add("evaluate", evaluate, "measure the figures in the docs")
    evaluator.add_argument("task", choices=training.TASKS)
    add_generator_option(evaluator)
    for parser in (trainer, evaluator):
        parser.add_argument(
            "--data",
            type=Path,
            default="data",
            metavar="FOLDER",
            help="holds a folder for each public data set (default: data)",
        )


def train(options: Namespace) -> None:
    training.train(options.recipe, options.data, options.output)
    log.info("Done. Set KGREASON_WEIGHTS=%s to use the result.", options.output)


def evaluate(options: Namespace) -> None:
    figures = training.evaluate(options.task, options.data, options.generator)
    rows = [{"figure": name, "value": round(value, 3)} for name, value in figures.items()]
    say_rows(rows, options.format)
