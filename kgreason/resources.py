"""Finds `graphdb`, `ontologies` and `queries`: at the top of a clone, or inside a wheel."""

from pathlib import Path


def resource_folder(name: str) -> Path:
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name
