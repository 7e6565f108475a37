"""The store in a Neo4j database, which it may share: all its nodes have the label `Kgreason`."""

from kgreason.store.neo4j.store import Neo4jStore

__all__ = ["Neo4jStore"]
