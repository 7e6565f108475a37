"""Whether a SPARQL query can see imported facts, which take far longer to load than the rest."""

from collections.abc import Iterator
from typing import Any

from rdflib import RDF, Namespace, URIRef
from rdflib.paths import NegatedPath, Path
from rdflib.plugins.sparql import prepareQuery
from rdflib.plugins.sparql.parserutils import CompValue, Expr

from kgreason.rdf import NAMESPACE, PREFIXES

KGR = Namespace(NAMESPACE)

_OF_FACTS = {RDF.type, *map(KGR.term, "head tail relation source score relates".split())}
_TO_CONCEPTS = {KGR["mentions"], KGR["through"]}


def algebra_of(query: str) -> CompValue | None:
    try:
        return prepareQuery(query, initNs=PREFIXES).algebra
    except Exception:  # rdflib raises bare exceptions for what only the engine understands
        return None


def reaches_facts(algebra: CompValue | None) -> bool:
    """False only if the answer is sure to be the same without them."""
    return algebra is None or algebra.name == "DescribeQuery" or _reaches(algebra, set())


def enough_rows(algebra: CompValue | None) -> int | None:
    """For a glance such as `?s ?p ?o LIMIT 5`: any so many matches are a right answer."""
    if algebra is None or algebra.name not in ("AskQuery", "SelectQuery"):
        return None
    node, wanted = algebra.p, 1 if algebra.name == "AskQuery" else None
    if node.name == "Slice":
        node, wanted = node.p, None if node.start else node.length
    return wanted if node.name == "Project" and node.p.name == "BGP" else None


def _reaches(node: Any, in_documents: set[Any]) -> bool:
    """`in_documents` holds the variables that are known to name parts of documents."""
    if isinstance(node, list):
        return any(_reaches(item, in_documents) for item in node)
    if not isinstance(node, CompValue):
        return False
    if node.name in ("BGP", "TriplesBlock"):
        known = in_documents | _anchors(node)
        return any(_may_match_fact(*triple, known) for triple in _triples(node))
    if node.name in ("Builtin_EXISTS", "Builtin_NOTEXISTS"):
        return _reaches(node.graph, in_documents)
    if node.name == "Join":
        in_documents = in_documents | _anchors(node)
    elif node.name != "Union" and not isinstance(node, Expr):
        in_documents = _anchors(node)  # this part is worked out before it meets the others
    return any(_reaches(part, in_documents) for part in node.values())


def _anchors(node: CompValue) -> set[Any]:
    """The terms that every solution binds to a part of a document."""
    if node.name == "Join":
        return _anchors(node.p1) | _anchors(node.p2)
    if node.name in ("LeftJoin", "Minus"):
        return _anchors(node.p1)
    if node.name in ("Filter", "Extend"):
        return _anchors(node.p)
    anchors = set()
    for subject, predicate, value in _triples(node):
        if predicate == RDF.type:
            if isinstance(value, URIRef) and value not in (KGR["Fact"], KGR["Concept"]):
                anchors.add(subject)
        elif isinstance(predicate, URIRef) and predicate not in {*_OF_FACTS, KGR["name"]}:
            anchors |= {subject} if predicate in _TO_CONCEPTS else {subject, value}
    return anchors


def _triples(node: CompValue) -> Iterator[tuple[Any, Any, Any]]:
    for terms in node.triples or ():
        yield from zip(terms[::3], terms[1::3], terms[2::3], strict=True)


def _may_match_fact(subject: Any, predicate: Any, value: Any, in_documents: set[Any]) -> bool:
    if isinstance(predicate, Path):
        steps = getattr(predicate, "args", None) or [*vars(predicate).values()][:1]
        may_be_empty = getattr(predicate, "zero", False) and not {subject, value} & in_documents
        return (
            isinstance(predicate, NegatedPath)
            or may_be_empty  # then it matches every node
            or any(_may_match_fact(None, step, None, set()) for step in steps)
        )
    if {subject, value} & in_documents or str(subject).startswith("urn:kgreason:document:"):
        return False
    if predicate == RDF.type and isinstance(value, URIRef):
        return bool(value == KGR["Fact"])
    return not isinstance(predicate, URIRef) or predicate in _OF_FACTS
