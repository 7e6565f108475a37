"""Writing to Neo4j in batches, against one MERGE per element, for documents and for knowledge.

    python benchmarks/neo4j_writes.py bolt://127.0.0.1:7687

The database must hold nothing of kgreason's, and is left so. Both sides have the same constraint
and indexes, run warm, and write the same graph; the store also writes each document's JSON.
"""

import argparse
import os
import random
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from neo4j import GraphDatabase, Session

from kgreason import ArgumentGraph, Edge, ImplicitPremise, Inference, Mention, Path, Unit
from kgreason.elements import Node, Relationship, elements
from kgreason.knowledge.batches import Fact, batched
from kgreason.knowledge.names import CONCEPTNET, name_of
from kgreason.store.neo4j import Neo4jStore
from kgreason.store.sources import Source

ENDS = """MATCH (a:Kgreason {id: $a}) USING INDEX a:Kgreason(id)
MATCH (b:Kgreason {id: $b}) USING INDEX b:Kgreason(id)"""
VOCABULARY = 5000
WARM_UP_ROUNDS = 2


def concept(chance: random.Random) -> str:
    return f"{CONCEPTNET}word_{chance.randrange(VOCABULARY)}"


def document(number: int) -> ArgumentGraph:
    """Eight units of three concepts each; each link has a two-step path and an implicit premise."""
    chance = random.Random(number)
    graph = ArgumentGraph(id=f"essay-{number}", text="A sentence of some ordinary length. " * 16)
    for n in range(8):
        a, b, c = ids = [concept(chance) for _ in range(3)]
        mentions = [Mention(start=0, end=1, id=iri, name=name_of(iri)) for iri in ids]
        words = graph.text[:70]
        graph.units += [Unit(id=f"u{n}", start=0, end=70, text=words, kind="claim")]
        graph.units[-1].concepts = mentions
        if n:
            path = Path(relevance=0.5, concepts=ids, edges=[edge(a, b), edge(b, c)])
            link = Inference(id=f"i{n}", premises=[f"u{n}"], target=f"u{n // 2}", kind="support")
            link.paths, link.implicit_premises = [path], [ImplicitPremise(text=words, score=0.5)]
            graph.inferences.append(link)
    return graph


def edge(head: str, tail: str) -> Edge:
    ends = {"head": name_of(head), "head_id": head, "tail": name_of(tail), "tail_id": tail}
    return Edge(**ends, relation="IsA", source="made", score=1.0, extra={})


def fact_elements(facts: Iterable[Fact]) -> Iterator[Node | Relationship]:
    for head_id, relation, tail_id, source, score in facts:
        head, tail = (Node("Concept", iri, {"name": name_of(iri)}) for iri in (head_id, tail_id))
        properties = {"relation": relation, "source": source, "score": score}
        yield from (head, tail, Relationship(head, "RELATES", tail, properties))


def merge_each(session: Session, found: Iterable[Node | Relationship]) -> None:
    """One statement and commit for each relationship, and for each node the first time."""
    seen = set()
    for item in found:
        if isinstance(item, Relationship):
            statement = f"{ENDS} MERGE (a)-[r:{item.type}]->(b) SET r += $values"
            session.run(statement, a=item.start.id, b=item.end.id, values=item.properties).consume()
        elif item.id not in seen:
            seen.add(item.id)
            statement = f"MERGE (n:Kgreason:{item.label} {{id: $id}}) SET n += $values"
            session.run(statement, id=item.id, values=item.properties).consume()


def seconds(session: Session, write: Callable[[], object]) -> float:
    """Leaves the schema, since dropping it would make the server plan every statement again."""
    start = time.perf_counter()
    write()
    elapsed = time.perf_counter() - start
    session.run("MATCH (n:Kgreason) WHERE NOT n:KgreasonStore DETACH DELETE n").consume()
    return elapsed


def compare(store: Neo4jStore, session: Session, documents: int, size: int, show: bool) -> None:
    graphs = [document(number) for number in range(documents)]
    chance = random.Random(0)
    facts = [Fact(concept(chance), "IsA", concept(chance), "made") for _ in range(size)]
    parts = [item for graph in graphs for item in elements(graph)]
    slow_documents, slow_facts = (
        partial(merge_each, session, items) for items in (parts, fact_elements(facts))
    )
    ways: dict[str, list[tuple[str, Callable[[], object]]]] = {
        f"{documents} documents": [
            ("one MERGE per element", slow_documents),
            ("add_all", lambda: store.add_all(graphs)),
            ("add, one by one", lambda: [store.add(graph) for graph in graphs]),
        ],
        f"{size} facts": [
            ("one MERGE per element", slow_facts),
            ("write_source", lambda: store.write_source(Source("made", "triples"), batched(facts))),
        ],
    }
    for title, writers in ways.items():
        times = [(name, seconds(session, write)) for name, write in writers]
        for name, elapsed in times if show else ():
            print(f"{title}, {name}: {elapsed:.2f} s, {times[0][1] / elapsed:.1f} times as fast")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("address")
    parser.add_argument("--documents", type=int, default=150)
    parser.add_argument("--facts", type=int, default=15_000)
    options = parser.parse_args()
    auth = os.environ.get("NEO4J_USERNAME", "neo4j"), os.environ["NEO4J_PASSWORD"]
    with (
        Neo4jStore(options.address) as store,
        GraphDatabase.driver(store.uri, auth=auth) as driver,
        driver.session(database=os.environ.get("NEO4J_DATABASE")) as session,
    ):
        if session.run("MATCH (n:Kgreason) RETURN n LIMIT 1").single():
            parser.error("this database holds a store, which the benchmark would wipe")
        try:
            store.add(document(-1))  # makes the schema
            for _ in range(WARM_UP_ROUNDS):
                compare(store, session, options.documents // 6, options.facts // 6, show=False)
            compare(store, session, options.documents, options.facts, show=True)
        finally:
            store.purge()


if __name__ == "__main__":
    main()
