"""`list`, `show` and `delete`."""

from argparse import Namespace

from kgreason.cli.arguments import Commands
from kgreason.cli.console import ROW_FORMATS, say, say_graph, say_json, say_rows
from kgreason.outline import printable
from kgreason.store import open_store


def register(commands: Commands) -> None:
    listing = commands.add("list", list_documents, "list the stored documents", ROW_FORMATS)
    listing.add_argument("--collection", metavar="NAME", help="only those of this collection")
    commands.add("show", show, "print a stored document").add_argument("id", metavar="ID")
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
        say_graph(store.get(options.id), options.format, all_paths=True)


def delete(options: Namespace) -> None:
    with open_store(options.store) as store:
        deleted = store.delete(options.id)
    if options.format == "jsonl":
        say_json({"id": deleted})
    else:
        say(f"Deleted {printable(deleted)}.")
