"""What the common RDF vocabularies' predicates mean here."""

import re

from kgreason.knowledge.relations import usual_name

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
DCT = "http://purl.org/dc/terms/"
OBO = "http://www.geneontology.org/formats/oboInOwl#"

TYPE = f"{RDF}type"
NAMING = (f"{SKOS}prefLabel", f"{RDFS}label")  # the preferred one first
LABELLING = (
    *(f"{SKOS}altLabel", f"{SKOS}hiddenLabel", f"{OBO}hasExactSynonym"),
    *("http://xmlns.com/foaf/0.1/name", "http://schema.org/name", "https://schema.org/name"),
)
DEFINING = (f"{SKOS}definition", "http://purl.obolibrary.org/obo/IAO_0000115", f"{RDFS}comment")
RELATING = {
    TYPE: "InstanceOf",
    f"{RDFS}subClassOf": "IsA",
    f"{DCT}subject": "InCategory",
    f"{SKOS}broader": "Broader",
    f"{SKOS}broadMatch": "Broader",
    f"{SKOS}broaderTransitive": "Broader",
    f"{DCT}isPartOf": "PartOf",
    f"{DCT}hasPart": "HasA",
    f"{DCT}requires": "HasPrerequisite",
    f"{SKOS}related": "RelatedTo",
    f"{SKOS}relatedMatch": "RelatedTo",
    f"{SKOS}closeMatch": "SimilarTo",
    f"{SKOS}exactMatch": "SameAs",
    f"{OWL}sameAs": "SameAs",
    f"{OWL}equivalentClass": "SameAs",
    f"{OWL}disjointWith": "DistinctFrom",
}
INVERSES = {f"{SKOS}narrower": f"{SKOS}broader", f"{SKOS}narrowMatch": f"{SKOS}broadMatch"}


def relation_name(predicate: str) -> str:
    return RELATING.get(predicate) or usual_name(re.split("[/#:]", predicate.rstrip("/#"))[-1])


def is_english(language: str | None) -> bool:
    return not language or language.lower().partition("-")[0] == "en"
