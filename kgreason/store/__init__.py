"""Where analyses are kept: SQLite is the record, and Cypher runs on a view of it."""

import os
from pathlib import Path

from platformdirs import user_data_path

from kgreason.errors import StoreError
from kgreason.store.embedded import Store

__all__ = ["Store", "open_store"]


def open_store(uri: str | os.PathLike[str] | None = None) -> Store:
    """The store in the folder `uri`, KGREASON_STORE, or the user's data directory."""
    name = os.fspath(uri or os.environ.get("KGREASON_STORE") or user_data_path("kgreason"))
    scheme, is_address, _ = name.partition("://")
    if is_address:
        raise StoreError(f"this release has no {scheme}:// store: name a folder instead")
    return Store(Path(name).expanduser().absolute())
