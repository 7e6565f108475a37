"""`analyze`."""

import logging
from argparse import Namespace

from kgreason.cli.arguments import Commands, store_to_read
from kgreason.cli.console import complain, say_graph
from kgreason.cli.options import add_analysis_options, load_reasoner
from kgreason.errors import InputError
from kgreason.runtime.progress import track
from kgreason.store import open_store

log = logging.getLogger(__name__)


def register(commands: Commands) -> None:
    parser = commands.add("analyze", analyze, "find and explain the argument in texts")
    parser.add_argument(
        "inputs", nargs="+", metavar="INPUT", help="a file, a folder, or - for stdin"
    )
    parser.add_argument("--collection", metavar="NAME", help="file the documents under this name")
    parser.add_argument(
        "--no-store", action="store_true", help="print the results and keep nothing"
    )
    parser.add_argument(
        "--input-format", choices=["text", "jsonl"], help="default: by the file's ending, else text"
    )
    add_analysis_options(parser)


def analyze(options: Namespace) -> bool:
    from kgreason.formats import read_documents

    found = list(read_documents(options.inputs, options.collection, options.input_format))
    failed = False
    with store_to_read(options) if options.no_store else open_store(options.store) as store:
        reasoner = load_reasoner(options, store)
        for place, document in track(found, "Documents"):
            try:
                if isinstance(document, InputError):
                    raise document
                graph = reasoner(document)
            except InputError as error:
                complain(f"{place}: {error}")
                failed = True
                continue
            if store and not options.no_store and store.add(graph) == "replaced":
                log.info("%s: replaced the earlier analysis, %s.", place, graph.id)
            say_graph(graph, options.format, all_paths=False)
    return failed
