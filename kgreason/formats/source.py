"""A file or standard input, as text."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from bs4.dammit import UnicodeDammit

from kgreason.errors import InputError

STDIN = "-"
MAX_BYTES = 200_000_000


@dataclass(frozen=True)
class Source:
    name: str
    path: str | None  # resolved, so that a file has one key however it is named
    text: str

    @classmethod
    def read(cls, name: str) -> Self:
        try:
            with open(
                sys.stdin.fileno() if name == STDIN else name, "rb", closefd=name != STDIN
            ) as file:
                data = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise InputError(f"{error.strerror}: check the path and its permissions") from error
        if len(data) > MAX_BYTES:
            raise InputError(f"the file is over the limit of {MAX_BYTES // 10**6} MB: split it")
        text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
        if "\0" in text:
            raise InputError("the file is binary: save it as plain UTF-8 text")
        if not text.strip():
            raise InputError("the file is empty: put some English text in it")
        # A pipe has a new path each time, or the same path for different texts.
        path = str(Path(name).resolve()) if name != STDIN and Path(name).is_file() else None
        return cls(name, path, text)
