"""RDF, in the project's vocabulary."""

from collections.abc import Callable, Sequence
from typing import Literal

from kgreason.argument import ArgumentGraph
from kgreason.formats.losses import Losses


def writer(
    syntax: Literal["turtle", "json-ld", "nquads"],
) -> Callable[[Sequence[ArgumentGraph], Losses], str]:
    def write(graphs: Sequence[ArgumentGraph], losses: Losses) -> str:
        from kgreason.rdf.export import serialize

        return serialize(graphs, syntax)

    return write
