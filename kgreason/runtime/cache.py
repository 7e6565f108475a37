"""Folders that are built once, appear whole or not at all, and are checked before each use."""

import hashlib
import json
import logging
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from kgreason.errors import ModelError

log = logging.getLogger(__name__)

MANIFEST = "manifest.json"


def cache_root() -> Path:
    return Path(os.environ.get("KGREASON_CACHE") or user_cache_path("kgreason"))


def forget_others(prefix: str, keep: Path) -> None:
    """Deletes the whole folders whose names have this prefix. A process using one is unharmed."""
    for manifest in cache_root().glob(f"{prefix}*/{MANIFEST}"):
        if manifest.parent != keep and manifest.parent.suffix != ".partial":
            shutil.rmtree(manifest.parent, ignore_errors=True)


def cached(name: str, build: Callable[[Path], None]) -> Path:
    """The cache's folder `name`, which `build` fills if it is missing or damaged."""
    root = cache_root()
    folder = root / name
    if _is_whole(folder):
        return folder
    try:
        root.mkdir(parents=True, exist_ok=True, mode=0o700)
        with FileLock(root / f"{name}.lock"):
            if not _is_whole(folder):  # another process may have built it while we waited
                _build(folder, build)
    except OSError as error:
        raise ModelError(
            f"cannot write the cache in {root} ({error.strerror}): "
            "free some space there, or set KGREASON_CACHE to another folder"
        ) from error
    return folder


def _build(folder: Path, build: Callable[[Path], None]) -> None:
    if folder.exists():
        log.warning("The cache in %s is damaged. Rebuilding it; you need do nothing.", folder)
        shutil.rmtree(folder)
    partial = folder.with_name(f"{folder.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)  # what a killed run left
    partial.mkdir()
    try:
        build(partial)
        manifest = {path.name: [_stamp(path), _checksum(path)] for path in partial.iterdir()}
        for name in manifest:
            with (partial / name).open("rb+") as file:
                os.fsync(file.fileno())
        (partial / MANIFEST).write_text(json.dumps(manifest), "utf-8")
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _is_whole(folder: Path) -> bool:
    """Hashing gigabytes on each run is too slow, so only files that were touched are hashed."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        return bool(manifest) and all(
            _stamp(folder / name) == stamp or _checksum(folder / name) == checksum
            for name, (stamp, checksum) in manifest.items()
        )
    except (OSError, ValueError, TypeError, AttributeError):  # any manifest but ours
        return False


def _stamp(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
