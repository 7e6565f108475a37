"""`convert`, and the input that it shares with `analyze`."""

import logging
from argparse import ArgumentParser, Namespace

from kgreason.cli.arguments import Commands
from kgreason.cli.console import complain
from kgreason.cli.output import FORMATS, add_output_arguments, check_output, put_graphs
from kgreason.errors import InputError
from kgreason.formats import READERS, read_documents

log = logging.getLogger(__name__)


def register(commands: Commands) -> None:
    summary = "write documents in another format, with no analysis"
    add_file_arguments(commands.add("convert", convert, summary, FORMATS))


def add_file_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="+", metavar="INPUT", help="a file, a folder, or - for stdin"
    )
    parser.add_argument(
        "--input-format", choices=READERS, help="default: by the file's ending, else its content"
    )
    add_output_arguments(parser)


def convert(options: Namespace) -> bool:
    graphs, failed = [], False
    for place, document in read_documents(
        options.inputs, None, options.input_format, verbatim=True
    ):
        if isinstance(document, InputError):
            complain(f"{place}: {document}")
            failed = True
        else:
            graphs.append(document)
    check_output(options, len(graphs))
    if graphs and not any(graph.units or graph.versions for graph in graphs):
        log.info(
            "Nothing in the input is annotated: `analyze` finds arguments, in these formats too."
        )
    put_graphs(graphs, options, inputs=options.inputs)
    return failed
