import bz2
import gzip
import json
import shutil

import pytest

from kgreason import InputError
from kgreason.knowledge.batches import Concept, Fact, Label
from kgreason.knowledge.importers import conceptnet, importer
from kgreason.knowledge.names import CONCEPTNET, DBPEDIA, TERM


def read(kind, path, content=None):
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return [row for batch in importer(kind)([path], "mine") for row in batch.rows()]


def assertion(relation, start, end, weight=1.0):
    details = json.dumps({"surfaceText": 'a "quote', "weight": weight})
    return f"/a/[x]\t/r/{relation}\t{start}\t{end}\t{details}\n"


ASSERTIONS = "".join(
    [
        assertion("NotDesires", "/c/en/cat/n/wn/animal", "/c/en/cold_bath", 2.5),
        assertion("Synonym", "/c/fr/chat", "/c/en/cat"),
        assertion("ExternalURL", "/c/en/cat", "http://example.org/cat"),
        assertion("Synonym", "/c/en/cat/n", "/c/en/cat"),
        "\n",
    ]
)
WNDB = """  1 WordNet 3.0 Copyright 2006
00000010 05 n 01 bank 0 001 @ 00000030 n 0000 | land by a river; "the bank was muddy"
00000020 05 n 02 bank 1 savings_bank 0 000 | a firm that lends
00000030 05 n 01 slope 0 001 ~ 00000010 n 0000 | ground that rises
"""
LMF = """<?xml version="1.0"?>
<LexicalResource><Lexicon id="oewn">
<LexicalEntry id="e1"><Lemma writtenForm="bank" partOfSpeech="n"/>
<Sense id="s1" synset="oewn-1-n"/><Sense id="s2" synset="oewn-2-n"/></LexicalEntry>
<LexicalEntry id="e2"><Lemma writtenForm="slope" partOfSpeech="n"/>
<Sense id="s3" synset="oewn-3-n"><SenseRelation relType="derivation" target="s1"/></Sense>
</LexicalEntry>
<Synset id="oewn-1-n"><Definition>land by a river</Definition></Synset>
<Synset id="oewn-2-n"><Definition>a firm that lends</Definition></Synset>
<Synset id="oewn-3-n"><SynsetRelation relType="hyponym" target="oewn-1-n"/></Synset>
</Lexicon></LexicalResource>"""
DBPEDIA_DUMP = """# started
<R:Tea> <http://www.w3.org/2000/01/rdf-schema#label> "Tea"@en .
<R:Tea> <http://www.w3.org/2000/01/rdf-schema#label> "Tee"@de .
<R:Cuppa> <O:wikiPageRedirects> <R:Tea> .
<R:Tea> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <O:Beverage> .
<R:Tea> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <http://www.w3.org/2002/07/owl#Thing> .
<R:Tea> <http://purl.org/dc/terms/subject> <R:Category:Teas> .
<R:Category:Teas> <http://www.w3.org/2004/02/skos/core#broader> <R:Category:Drinks> .
<R:Tea> <O:origin> <R:China> .
<R:Tea> <O:wikiPageWikiLink> <R:Spoon> .
""".replace("R:", DBPEDIA).replace("O:", "http://dbpedia.org/ontology/")
ONTOLOGY = """@prefix : <http://example.org/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
:all a owl:Ontology ; rdfs:label "All" ; owl:imports <absent.ttl> .
:c1 a owl:Class ; skos:prefLabel "varroa mite"@en, "Varroamilbe"@de ; skos:altLabel "varroa" ;
    skos:definition "A parasite of bees." ;
    rdfs:subClassOf [ owl:onProperty :R_01 ; owl:someValuesFrom :ColonyCollapse ] .
:Pest skos:narrower :c1 .
:R_01 rdfs:label "brings on" .
"""


def test_conceptnet_keeps_english_edges_with_weight_negation_and_direction(tmp_path):
    assert read("conceptnet", tmp_path / "a.csv.gz", gzip.compress(ASSERTIONS.encode())) == [
        Fact(f"{CONCEPTNET}cat", "NotDesires", f"{CONCEPTNET}cold_bath", "conceptnet", 2.5)
    ]


@pytest.mark.parametrize("packed", [False, True])
def test_wndb_keeps_senses_apart_with_their_glosses(tmp_path, packed):
    folder = tmp_path / "wordnet" / "dict"
    folder.mkdir(parents=True)
    (folder / "data.noun").write_text(WNDB)
    (folder / "index.noun").write_text("bank n 2 1 @ 2 0 00000020 00000010\n")
    archive = packed and shutil.make_archive(str(tmp_path / "wn"), "gztar", folder.parent)
    rows = read("wordnet", tmp_path / (archive or "wordnet"))
    iri = "http://wordnet-rdf.princeton.edu/wn30/000000{}-n".format
    assert Concept(iri(20), "bank", "wordnet", "a firm that lends") in rows
    assert {Label(iri(10), "bank", 3), Label(iri(20), "bank", 6)} < set(rows)
    assert [row for row in rows if isinstance(row, Fact)] == [
        Fact(iri(10), "IsA", iri(30), "wordnet")
    ]


def test_lmf_gives_the_same_kind_of_rows(tmp_path):
    rows = read("wordnet", tmp_path / "wn.xml.gz", gzip.compress(LMF.encode()))
    iri = "https://en-word.net/id/oewn-{}-n".format
    assert {
        Concept(iri(1), "bank", "wordnet", "land by a river"),
        Label(iri(2), "bank", 3),
        Fact(iri(1), "IsA", iri(3), "wordnet"),
        Fact(iri(1), "DerivedFrom", iri(3), "wordnet"),
    } < set(rows)


def test_dbpedia_keeps_labels_redirects_types_categories_and_properties(tmp_path):
    (tmp_path / "all_lang=en.ttl.bz2").write_bytes(bz2.compress(DBPEDIA_DUMP.encode()))
    tea = f"{DBPEDIA}Tea"
    assert read("dbpedia", tmp_path) == [
        Concept(tea, "Tea", "dbpedia"),
        Label(tea, "Cuppa"),
        Fact(tea, "InstanceOf", "http://dbpedia.org/ontology/Beverage", "dbpedia"),
        Fact(tea, "InCategory", f"{DBPEDIA}Category:Teas", "dbpedia"),
        Fact(f"{DBPEDIA}Category:Teas", "Broader", f"{DBPEDIA}Category:Drinks", "dbpedia"),
        Fact(tea, "origin", f"{DBPEDIA}China", "dbpedia"),
    ]


@pytest.mark.parametrize(
    ("name", "syntax"),
    [
        ("a.ttl", "turtle"),
        ("a.owl", "xml"),
        ("a.owl", "turtle"),
        ("a.nt", "nt"),
        ("a.jsonld", "json-ld"),
    ],
)
def test_rdf_keeps_labels_skos_and_iris_and_follows_no_import(tmp_path, name, syntax):
    import rdflib

    (tmp_path / "absent.ttl").write_text("<urn:a> <urn:b> <urn:c> .")
    content = rdflib.Graph().parse(data=ONTOLOGY, publicID=tmp_path.as_uri() + "/")
    mite = "http://example.org/c1"
    assert set(read("rdf", tmp_path / name, content.serialize(format=syntax))) == {
        Concept(mite, "varroa mite", "mine", "A parasite of bees."),
        Label(mite, "varroa"),
        Fact(mite, "Broader", "http://example.org/Pest", "mine"),
        Fact(mite, "brings on", "http://example.org/ColonyCollapse", "mine"),
    }


def test_owl_expressions_and_relative_iris(tmp_path):
    content = (
        ONTOLOGY.partition(":all")[0]
        + """
    <#Drone> owl:equivalentClass [ owl:intersectionOf (
        :Bee [ owl:onProperty :lacks ; owl:someValuesFrom :Sting ] ) ] .
    :visits rdfs:domain :Bee ; rdfs:range :Flower ."""
    )
    drone, term = "http://kgreason.invalid/mine/a.ttl#Drone", "http://example.org/{}".format
    assert {row[:3] for row in read("rdf", tmp_path / "a.ttl", "\ufeff" + content)} == {
        (drone, "IsA", term("Bee")),
        (drone, "lacks", term("Sting")),
        (term("Bee"), "visits", term("Flower")),
    }


def test_an_outside_json_ld_context_is_not_fetched(tmp_path):
    (tmp_path / "context.json").write_text('{"@context": {}}')
    document = json.dumps({"@context": (tmp_path / "context.json").as_uri(), "@id": "urn:a"})
    with pytest.raises(InputError, match="outside @context"):
        read("rdf", tmp_path / "a.jsonld", document)


@pytest.mark.parametrize(
    "content",
    [
        "head,relation,tail,score\nCafé au lait,used for,waking,0.5\n",
        "café au lait\tUsedFor\twaking\t0.5",
        "\ufeffMy facts\r\n\r\nWeight;Object;Predicate;Subject;Note\r\n"
        "0,5;waking;USED_FOR;café au lait;x\r\n;;;\r\n",
        '"café au lait", "UsedFor", "waking", 0.5\n'.encode("cp1252"),
        "Head\tRelation\tTail\tScore\r\ncafé au lait\tUsedFor\twaking\t0.5\r\n".encode("utf-16"),
    ],
)
def test_triples_as_people_save_them(tmp_path, content):
    assert read("triples", tmp_path / "a.csv", content) == [
        Fact(f"{TERM}caf%C3%A9_au_lait", "UsedFor", f"{TERM}waking", "mine", 0.5)
    ]


@pytest.mark.parametrize(
    ("kind", "name", "content", "line"),
    [
        ("conceptnet", "a.csv", ASSERTIONS * 9 + "/a/[x]\t/r/IsA\t/c/en/a", 46),
        ("conceptnet", "a.csv", ASSERTIONS * 9 + ASSERTIONS[:80], 46),
        ("conceptnet", "a.csv", ASSERTIONS * 9 + "/a\t/r/IsA\t/c/en/a\t/c/en/b\t{}\n", 46),
        ("conceptnet", "a.csv", "a\tb\tc\td\te\n", 1),
        ("conceptnet", "a.csv", ASSERTIONS.encode() + b"/a\t/r/IsA\t\xff\tb\t{}\n", 6),
        ("conceptnet", "a.csv.gz", gzip.compress(ASSERTIONS.encode())[:-30], r"\d+"),
        ("conceptnet", "a.csv.gz", "not gzip", 1),
        ("wordnet", "data.noun", WNDB[:-40], 4),
        ("wordnet", "data.noun", WNDB[: WNDB.rindex("00000030 05")], 2),
        ("wordnet", "a.xml", LMF[:-60], 10),
        ("wordnet", "a.xml", "<html/>", 1),
        ("dbpedia", "a.ttl", DBPEDIA_DUMP[:-20], 10),
        ("dbpedia", "a.ttl.bz2", bz2.compress(DBPEDIA_DUMP.encode())[:-9], r"\d+"),
        ("dbpedia", "a.ttl", ASSERTIONS, 1),
        ("rdf", "a.ttl", ONTOLOGY[:-8], 10),
        ("rdf", "a.nt", "<urn:a> <urn:b> <urn:c> .\n<urn:a> <urn:b", 2),
        ("rdf", "a.rdf", '<?xml version="1.0"?>\n<a>\n<b', 3),
        ("triples", "a.csv", "a,IsA,b\nc,IsA\n", 2),
        ("triples", "a.csv", "head,relation,tail\na,IsA,b, c\n", 2),
        ("triples", "a.csv", "a,IsA,b\nc,IsA,d,many\n", 2),
        ("triples", "a.tsv", "IsA\tcat\tpet\n", 1),
        ("triples", "a.csv", "cat,pet,is a\n", 1),
        ("triples", "a.csv", "this,relation,that\ncat,IsA,pet\n", 1),
        ("triples", "a.tsv", 'cat\tIsA\t"pet\ndog\tIsA\tpet\n', 2),
    ],
)
def test_a_wrong_or_cut_off_file_is_named_with_its_line(
    tmp_path, monkeypatch, kind, name, content, line
):
    monkeypatch.setattr(conceptnet, "BLOCK_BYTES", 500)
    with pytest.raises(InputError, match=f"{name}, line {line}: "):
        read(kind, tmp_path / name, content)
