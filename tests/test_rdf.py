from dataclasses import replace

import debate
import pyoxigraph
import pyshacl
import pytest
import rdflib
from rdflib import RDF, Literal, URIRef
from rdflib.compare import isomorphic

from kgreason import Mention
from kgreason.rdf import NAMESPACE
from kgreason.rdf.export import serialize
from kgreason.resources import resource_folder

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")

KGR = rdflib.Namespace(NAMESPACE)
SYNTAXES = {
    "turtle": pyoxigraph.RdfFormat.TURTLE,
    "json-ld": pyoxigraph.RdfFormat.JSON_LD,
    "nquads": pyoxigraph.RdfFormat.N_QUADS,
}
ODD = "a b<>\"'{}|\\^`%#?/\n\r\t\x00 😀\u2028"


def exported(graphs, syntax="turtle"):
    text = serialize(graphs, syntax)
    list(pyoxigraph.parse(text, SYNTAXES[syntax]))  # far stricter than rdflib
    merged = rdflib.Graph()
    merged += (quad[:3] for quad in rdflib.Dataset().parse(data=text, format=syntax).quads())
    return merged


def ontology(name):
    return rdflib.Graph().parse(resource_folder("ontologies") / f"{name}.ttl")


def violations(data):
    conforms, _, report = pyshacl.validate(data, shacl_graph=ontology("shapes"))
    return "" if conforms else report


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_each_syntax_holds_the_same_graph_and_passes_the_shapes(syntax, graph):
    graphs = [*debate.documents(), graph]
    data = exported(graphs, syntax)
    assert len(set(data.subjects(RDF.type, KGR.Unit))) == 13
    assert isomorphic(data, exported(graphs, "nquads"))
    assert not violations(data)


def test_an_analysed_text_passes_the_shapes(reasoner, letter):
    data = exported([reasoner(letter)])
    assert (None, RDF.type, KGR.Step) in data
    assert not violations(data)
    assert used_terms(data) <= set(ontology("kgreason").subjects())


def used_terms(data):
    return {*data.predicates(), *data.objects(None, RDF.type)} - {RDF.type}


def test_the_ontology_defines_every_term(graph):
    assert used_terms(exported([*debate.documents(), graph])) <= set(
        ontology("kgreason").subjects()
    )


@pytest.mark.parametrize("lost", ["text", "supports", "warrants", "name", "relation", "contains"])
def test_the_shapes_notice_a_loss(graph, lost):
    data = exported([graph])
    data.remove((None, KGR[lost], None))
    assert violations(data)


def test_a_reasoner_reads_an_export_as_aif(graph):
    import owlrl

    data = exported([graph]) + ontology("kgreason")
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(data)
    aif = rdflib.Namespace("http://www.arg.dundee.ac.uk/aif#")
    base = f"urn:kgreason:document:{graph.id}/"
    assert set(data.subjects(RDF.type, aif["CA-node"])) == {URIRef(base + n) for n in ("i2", "i3")}
    premises = {URIRef(base + name) for name in ("u2", "i1/w0")}
    assert set(data.objects(URIRef(f"{base}i1"), aif.Premise)) == premises
    assert (URIRef(f"{base}i1/w0"), rdflib.PROV.wasDerivedFrom, URIRef(f"{base}i1/p0")) in data


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_parallel_edges_keep_their_exact_scores_and_concepts_their_iris(graph, syntax):
    paths = graph.inferences[0].paths
    edge = replace(paths[0].edges[0], score=0.123456789012345)
    paths += [replace(paths[0], edges=[edge]), replace(paths[0], edges=[replace(edge, score=1e-9)])]
    data = exported([graph], syntax)
    steps = data.subjects(KGR["head"], URIRef("http://conceptnet.io/c/en/coat"))
    assert sorted(data.value(step, KGR.score).value for step in steps) == [1e-9, edge.score, 1]


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_any_id_gives_an_iri_and_any_text_stays_text(graph, syntax):
    graph = replace(graph, id=ODD, text=f'{ODD}""" ."', metadata={ODD: "\ud83d", "n": float("nan")})
    graph.units[0].concepts = [
        Mention(start=None, end=None, id=name, name=ODD)
        for name in (ODD, "", "dog", "http://a/b c")
    ]
    data = exported([graph], syntax)
    assert (None, KGR.text, Literal(graph.text)) in data
    assert len(set(data.subjects(KGR["name"], Literal(ODD)))) == 4
    assert not violations(data)


def test_a_document_named_like_a_unit_stays_apart(graph):
    assert not violations(exported([graph, replace(graph, id=f"{graph.id}/u1")]))


def test_each_document_is_a_named_graph():
    quads = pyoxigraph.parse(serialize(debate.documents(), "nquads"), SYNTAXES["nquads"])
    assert {quad.graph_name.value for quad in quads} == {
        f"urn:kgreason:document:{graph.id}" for graph in debate.documents()
    }
