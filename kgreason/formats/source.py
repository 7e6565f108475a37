"""A file or standard input, as text."""

import logging
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from bs4.dammit import UnicodeDammit

from kgreason.errors import InputError

STDIN = "-"
MAX_BYTES = 200_000_000
_MISREAD_UTF8 = re.compile("â€|Ã[¡-¿]")

logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # it warns of empty files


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
        decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
        text = decoded.unicode_markup or ""
        if "\0" in text:
            raise InputError("the file is binary: save it as plain UTF-8 text")
        if decoded.original_encoding != "utf-8" and _MISREAD_UTF8.search(text):
            raise InputError("the file mixes UTF-8 with other bytes: save it again as UTF-8")
        if not text.strip():
            raise InputError("the file is empty: put some English text in it")
        # A pipe has a new path each time, or the same path for different texts.
        path = str(Path(name).resolve()) if name != STDIN and Path(name).is_file() else None
        return cls(name, path, text)
