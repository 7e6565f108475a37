"""What each command does. One that returns true has met some input that failed."""

import logging
import shutil
from argparse import Namespace
from contextlib import nullcontext
from typing import Any

from kgreason import training
from kgreason.argument import ArgumentGraph, Inference
from kgreason.cli.console import complain, say, say_json, say_rows
from kgreason.errors import InputError
from kgreason.outline import outline, printable
from kgreason.pipeline import load
from kgreason.runtime.progress import track
from kgreason.store import open_store

log = logging.getLogger(__name__)


def analyze(options: Namespace) -> bool:
    from kgreason.formats import read_documents

    found = list(read_documents(options.inputs, options.collection, options.input_format))
    failed = False
    with nullcontext() if options.no_store else open_store(options.store) as store:
        reasoner = load(
            store,
            until=options.until,
            generator=options.generator,
            max_warrants=options.max_warrants,
        )
        for place, document in track(found, "Documents"):
            try:
                if isinstance(document, InputError):
                    raise document
                graph = reasoner(document)
            except InputError as error:
                complain(f"{place}: {error}")
                failed = True
                continue
            if store and store.add(graph) == "replaced":
                log.info("%s: replaced the earlier analysis, %s.", place, graph.id)
            _say_graph(graph, options, all_paths=False)
    return failed


def warrant(options: Namespace) -> bool:
    reasoner = load(generator=options.generator)
    failed = False
    for place, row in track(_pairs(options), "Pairs"):
        try:
            if isinstance(row, InputError):
                raise row
            kind = row.get("kind") or options.kind
            inference = reasoner.warrant(row["premise"], row["claim"], kind, options.n)
        except InputError as error:
            complain(f"{place}: {error}")
            failed = True
            if options.format == "jsonl":  # so that output rows stay in step with input rows
                say_json({"error": f"{place}: {error}", "paths": [], "implicit_premises": []})
        else:
            _say_warrants(row, inference, options)
    return failed


def list_documents(options: Namespace) -> None:
    with open_store(options.store) as store:
        rows = store.documents(options.collection)
    if options.format == "text":
        columns = [
            name for row in rows[:1] for name in row if any(r[name] is not None for r in rows)
        ]
        rows = [{name: row[name] for name in columns} for row in rows]
    say_rows(rows, options.format)


def show(options: Namespace) -> None:
    with open_store(options.store) as store:
        _say_graph(store.get(options.id), options, all_paths=True)


def delete(options: Namespace) -> None:
    with open_store(options.store) as store:
        deleted = store.delete(options.id)
    if options.format == "jsonl":
        say_json({"id": deleted})
    else:
        say(f"Deleted {printable(deleted)}.")


def cypher(options: Namespace) -> None:
    with open_store(options.store) as store:
        say_rows(store.cypher(options.query, dict(options.param), options.timeout), options.format)


def train(options: Namespace) -> None:
    training.train(options.recipe, options.data, options.output)
    log.info("Done. Set KGREASON_WEIGHTS=%s to use the result.", options.output)


def evaluate(options: Namespace) -> None:
    figures = training.evaluate(options.task, options.data, options.generator)
    rows = [{"figure": name, "value": round(value, 3)} for name, value in figures.items()]
    say_rows(rows, options.format)


def _pairs(options: Namespace) -> list[tuple[str, dict[str, Any] | InputError]]:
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


def _say_graph(graph: ArgumentGraph, options: Namespace, *, all_paths: bool) -> None:
    if options.format == "jsonl":
        say_json(graph.to_dict())
    else:
        say(outline(graph, shutil.get_terminal_size((100, 24)).columns, all_paths=all_paths) + "\n")


def _say_warrants(row: dict[str, Any], inference: Inference, options: Namespace) -> None:
    if options.format == "jsonl":
        found = inference.to_dict()
        say_json(row | {name: found[name] for name in ("kind", "paths", "implicit_premises")})
        return
    unsaid = [premise.text for premise in inference.implicit_premises] or ["(none found)"]
    say(printable(f"premise: {row['premise']}"))
    say(printable(f"{inference.kind}s: {row['claim']}"))
    notes = [f"unsaid: {text}" for text in unsaid] + [f"path: {p.text}" for p in inference.paths]
    say("".join(f"    {printable(note)}\n" for note in notes))
