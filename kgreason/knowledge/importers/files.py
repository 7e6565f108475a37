"""Opens dumps as they are published, with progress, and says where one is wrong."""

import io
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from xopen import xopen

from kgreason.errors import InputError
from kgreason.runtime.progress import meter

COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
READ_BYTES = 1 << 16


def fault(path: Path, line: int, cause: str) -> InputError:
    return InputError(f"{path}, line {line}: {cause}; nothing was imported")


def suffix_of(path: Path) -> str:
    """The ending that names the format: `.ttl` for `labels.ttl.bz2`."""
    return next((s for s in map(str.lower, path.suffixes[::-1]) if s not in COMPRESSED), "")


def files_in(paths: Sequence[Path], suffixes: Sequence[str]) -> Iterator[Path]:
    """The paths, with each folder replaced by its files of these formats."""
    for path in paths:
        if not path.is_dir():
            yield path
        elif found := [p for p in sorted(path.rglob("[!.]*")) if suffix_of(p) in suffixes]:
            yield from found
        else:
            raise InputError(
                f"{path} has no {', '.join(suffixes)} files: name the files themselves"
            )


@contextmanager
def opened(path: Path) -> Iterator["io.BufferedReader[Any]"]:
    """The file's bytes, decompressed."""
    try:
        raw = path.open("rb")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}: check the path and its permissions") from error
    with raw, xopen(raw, "rb", threads=0) as plain:
        file = io.BufferedReader(_Watched(path, raw, plain), READ_BYTES)
        if file.peek().startswith(b"PK\x03\x04"):
            raise InputError(f"{path} is a zip archive or a workbook: unpack it, or save it as CSV")
        file.read(len(BOM_UTF8) if file.peek().startswith(BOM_UTF8) else 0)
        yield file


class _Watched(io.RawIOBase):
    """Counts lines, so that a fault in the compressed data has a place too."""

    def __init__(self, path: Path, raw: IO[bytes], plain: Any) -> None:
        self._path, self._raw, self._plain = path, raw, plain
        self._advance = meter(path.stat().st_size, f"Reading {path.name}")
        self._line = 1

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._plain.read1(len(buffer))
        except Exception as error:  # each decompressor has its own class
            cause = "the file is cut off or damaged: get it again"
            raise fault(self._path, self._line, cause) from error
        self._line += data.count(b"\n")
        self._advance(self._raw.tell() if self._raw.seekable() else 0)
        buffer[: len(data)] = data
        return len(data)
