"""Documents as Turtle, JSON-LD or N-Quads."""

import io
from collections.abc import Iterable, Iterator
from typing import Any, Literal

import pyoxigraph
import rdflib
from rdflib.plugins.serializers.turtle import TurtleSerializer

from kgreason.argument import ArgumentGraph
from kgreason.rdf import PREFIXES
from kgreason.rdf.mapping import concept_triples, document_iri, document_triples, mentioned_concepts

Syntax = Literal["turtle", "json-ld", "nquads"]


def serialize(graphs: Iterable[ArgumentGraph], syntax: Syntax) -> str:
    """In N-Quads each document is a named graph. The other two hold one graph."""
    names: dict[str, str] = {}
    if syntax == "nquads":
        dataset = rdflib.Dataset()
        for graph in graphs:
            named = dataset.graph(rdflib.URIRef(document_iri(graph.id).value))
            named += _triples(graph, names)
        lines = dataset.serialize(format="nquads").split("\n")
        return "".join(f"{line}\n" for line in sorted(lines) if line)
    merged = rdflib.Graph()
    for graph in graphs:
        merged += _triples(graph, names)
    if syntax == "json-ld":
        return merged.serialize(format="json-ld", context=PREFIXES) + "\n"
    merged.bind("kgr", PREFIXES["kgr"])
    stream = io.BytesIO()
    _ExactTurtle(merged).serialize(stream)
    return stream.getvalue().decode()


def _triples(graph: ArgumentGraph, names: dict[str, str]) -> Iterator[Any]:
    """A concept keeps the first name that it is given."""
    quads = list(document_triples(graph))
    for concept_id, name in mentioned_concepts(graph).items():
        quads += concept_triples(concept_id, names.setdefault(concept_id, name))
    return (tuple(map(_term, quad.triple)) for quad in quads)


def _term(node: Any) -> rdflib.term.Node:
    if isinstance(node, pyoxigraph.NamedNode):
        return rdflib.URIRef(node.value)
    datatype = rdflib.URIRef(node.datatype.value)
    return rdflib.Literal(node.value, datatype=None if datatype == rdflib.XSD.string else datatype)


class _ExactTurtle(TurtleSerializer):
    """rdflib rounds a double to seven digits."""

    def label(self, node: rdflib.term.Node, position: int) -> str:
        if isinstance(node, rdflib.Literal) and node.datatype == rdflib.XSD.double:
            return str(node) if "e" in node else f"{node}e0"
        return super().label(node, position)
