"""`list`, `show` and `delete`."""

from argparse import Namespace

from kgreason.cli.arguments import Commands
from kgreason.cli.console import ROW_FORMATS, say, say_json, say_rows
from kgreason.cli.output import FORMATS, add_output_arguments, put_graphs
from kgreason.outline import printable
from kgreason.store import open_store


def register(commands: Commands) -> None:
    listing = commands.add("list", list_documents, "list the stored documents", ROW_FORMATS)
    listing.add_argument("--collection", metavar="NAME", help="only those of this collection")
    parser = commands.add("show", show, "print or export a stored document", FORMATS)
    parser.add_argument("id", metavar="ID")
    add_output_arguments(parser)
    commands.add("delete", delete, "remove a stored document").add_argument("id", metavar="ID")


def list_documents(options: Namespace) -> None:
    with open_store(options.store) as store:
        rows = store.documents(options.collection)
    if options.format == "text":
        names = [name for row in rows[:1] for name in row if name != "versions"]
        columns = [name for name in names if any(row[name] is not None for row in rows)]
        rows = [{name: row[name] for name in columns} for row in rows]
    say_rows(rows, options.format)


def show(options: Namespace) -> None:
    with open_store(options.store) as store:
        put_graphs([store.get(options.id)], options)


def delete(options: Namespace) -> None:
    with open_store(options.store) as store:
        deleted = store.delete(options.id)
    if options.format == "jsonl":
        say_json({"id": deleted})
    else:
        say(f"Deleted {printable(deleted)}.")
