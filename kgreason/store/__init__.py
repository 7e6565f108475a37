"""Where analyses and knowledge are kept."""

import os
import re
from pathlib import Path

from platformdirs import user_data_path

from kgreason.errors import StoreError
from kgreason.store.base import Store
from kgreason.store.embedded import FILE_NAME, EmbeddedStore

__all__ = ["Store", "existing_store", "open_store"]

Uri = str | os.PathLike[str] | None

NEO4J_SCHEMES = [f"{name}{tls}" for name in ("bolt", "neo4j") for tls in ("", "+s", "+ssc")]

# Also what is nearly an address, such as `localhost:7687`, so that no folder is made of it.
_ADDRESS = re.compile(r"(?is).*://.*|(?:bolt|neo4j)(?:\+\w+)?:.*|(?:[^/]*@)?[\w.-]{2,}:\d{4,5}/?")


def open_store(uri: Uri = None) -> Store:
    """The store at `uri`, KGREASON_STORE, or the user's data directory."""
    name = _name(uri)
    if _ADDRESS.fullmatch(name):
        return _neo4j(name, writable=True)
    return EmbeddedStore(Path(name).expanduser().absolute())


def existing_store(uri: Uri = None) -> Store | None:
    """For work that only reads: it creates no folder, and writes nothing to Neo4j."""
    name = _name(uri)
    if _ADDRESS.fullmatch(name):
        return _neo4j(name, writable=False)
    return open_store(name) if Path(name, FILE_NAME).expanduser().exists() else None


def _neo4j(address: str, *, writable: bool) -> Store:
    scheme, has_scheme, _ = address.partition("://")
    if not has_scheme or scheme.lower() not in NEO4J_SCHEMES:
        raise StoreError(
            "a store is a folder, or a Neo4j address that starts with bolt://, neo4j:// or "
            "neo4j+s://, such as bolt://localhost:7687"
        )
    from kgreason.store.neo4j import Neo4jStore

    return Neo4jStore(address, writable=writable)


def _name(uri: Uri) -> str:
    return os.fspath(uri or os.environ.get("KGREASON_STORE") or user_data_path("kgreason"))
