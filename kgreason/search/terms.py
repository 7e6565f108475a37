"""What the index matches: stems of content words, and tags that stand for filters."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Container, Iterable, Mapping
from functools import lru_cache
from typing import Any

from Stemmer import Stemmer

from kgreason.knowledge.words import FUNCTION_WORDS, normal_form

WORD = re.compile(r"[^\W_]+(?:['\u2019\u00ad\u0300-\u036f][^\W_]+)*[\u0300-\u036f]*")


@lru_cache(maxsize=200_000)
def term(word: str) -> str:
    """The stem, with no case or accents. A function word has none."""
    letters = unicodedata.normalize("NFKD", normal_form(word)).casefold()
    plain = "".join(filter(str.isalnum, letters))
    # A stemmer is cheap to make, and cannot be shared by threads.
    return "" if plain in FUNCTION_WORDS else str(Stemmer("english", 0).stemWord(plain))


def terms(text: str) -> list[str]:
    return list(filter(None, map(term, WORD.findall(text))))


def highlights(text: str, wanted: Container[str]) -> list[list[int]]:
    return [list(word.span()) for word in WORD.finditer(text) if term(word[0]) in wanted]


def tags(collection: str | None, metadata: Mapping[str, Any]) -> list[str]:
    """A word for the collection and one for each value of the metadata, or of a list in it."""
    facts = [] if collection is None else [[collection]]
    for name, value in metadata.items():
        items: Iterable[Any] = value if isinstance(value, list | tuple) else [value]
        # A command line or a CSV file gives 2020 as text, and JSON gives it as a number.
        facts += [[name, item if isinstance(item, str) else json.dumps(item)] for item in items]
    return [hashlib.sha256(json.dumps(fact).encode()).hexdigest()[:16] for fact in facts]


def encodable(text: str) -> str:
    """The text at the same length, with no half of a surrogate pair, which SQLite refuses."""
    return text.encode(errors="replace").decode()
