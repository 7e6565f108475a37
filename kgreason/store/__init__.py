"""Where analyses and knowledge are kept."""

import os
from pathlib import Path

from platformdirs import user_data_path

from kgreason.errors import StoreError
from kgreason.store.base import Store
from kgreason.store.embedded import FILE_NAME, EmbeddedStore

__all__ = ["Store", "existing_store", "open_store"]

Uri = str | os.PathLike[str] | None


def open_store(uri: Uri = None) -> Store:
    """The store at `uri`, KGREASON_STORE, or the user's data directory."""
    name = _name(uri)
    scheme, is_address, _ = name.partition("://")
    if is_address:
        raise StoreError(f"this release has no {scheme}:// store: name a folder instead")
    return EmbeddedStore(Path(name).expanduser().absolute())


def existing_store(uri: Uri = None) -> Store | None:
    """For work that only reads: it creates no folder."""
    name = _name(uri)
    return (
        open_store(name) if "://" in name or Path(name, FILE_NAME).expanduser().exists() else None
    )


def _name(uri: Uri) -> str:
    return os.fspath(uri or os.environ.get("KGREASON_STORE") or user_data_path("kgreason"))
