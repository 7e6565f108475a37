"""A document in our own JSON form, checked, since a person or a program may have edited it."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

from kgreason.argument import FORMAT_VERSION, ArgumentGraph, Inference, Unit
from kgreason.errors import InputError
from kgreason.formats.annotation import check
from kgreason.formats.file import InputFile

if TYPE_CHECKING:
    from pydantic import TypeAdapter


def is_document(value: Mapping[str, Any]) -> bool:
    return isinstance(value.get("units"), list) and bool(
        value.keys() & {"format_version", "inferences"}
    )


def read(file: InputFile, value: Mapping[str, Any]) -> ArgumentGraph:
    graph = from_json(value)
    check(graph)
    if file.verbatim:
        return replace(graph, collection=file.collection or graph.collection)
    # Under its own id, it would replace the stored document that it was exported from.
    keyed = file.row(graph.text, graph.id)
    records: list[Unit | Inference] = [*graph.units, *graph.inferences]
    for record in records:
        record.origin = "file"
    return replace(
        graph, id=keyed.id, source=keyed.source, row_id=keyed.row_id, collection=keyed.collection
    )


def from_json(value: Mapping[str, Any]) -> ArgumentGraph:
    from pydantic import ValidationError

    if isinstance(version := value.get("format_version"), int) and version != FORMAT_VERSION:
        raise InputError(
            f"the document has format {version} and this release reads format {FORMAT_VERSION}: "
            "upgrade kgreason"
        )
    try:
        graph = ArgumentGraph.from_dict(value)
        _schema().validate_json(json.dumps(graph.to_dict()), strict=True)
    except ValidationError as error:
        fault = error.errors()[0]
        field = ".".join(map(str, fault["loc"])) or "the document"
        raise InputError(f"{field} is wrong ({fault['msg']}): mend it") from error
    except (TypeError, ValueError) as error:
        reason = str(error).replace(".__init__()", " is").replace("keyword-only argument", "field")
        raise InputError(f"the document is malformed ({reason}): mend it") from error
    return graph


@cache
def _schema() -> "TypeAdapter[ArgumentGraph]":
    from pydantic import TypeAdapter

    return TypeAdapter(ArgumentGraph)
