"""The queries in `queries/`. A file's first comment describes it; `$name = JSON` is a default."""

import difflib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from kgreason.errors import QueryError
from kgreason.resources import resource_folder

Language = Literal["cypher", "sparql"]

_SUFFIXES: dict[Language, str] = {"cypher": ".cypher", "sparql": ".rq"}
_DEFAULT = re.compile(r"^// \$(\w+) = (.+)$", re.MULTILINE)


@dataclass(frozen=True)
class NamedQuery:
    name: str
    description: str
    parameters: dict[str, Any]  # and their defaults
    texts: dict[Language, str]

    def summary(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "description": self.description,
            "parameters": self.parameters,
            "languages": list(self.texts),
        }

    def text(self, language: Language) -> str:
        if language not in self.texts:
            raise QueryError(f"{self.name} is not written in {language}: run it in cypher")
        return self.texts[language]

    def bind(self, given: Mapping[str, Any]) -> dict[str, Any]:
        for name, value in given.items():
            if name not in self.parameters:
                raise QueryError(f"{self.name} has no ${name}: it has {', '.join(self.parameters)}")
            default = self.parameters[name]
            if isinstance(default, str) and not isinstance(value, str):
                raise QueryError(f"${name} must be text")
            if isinstance(default, int) and not (type(value) is int and 0 <= value < 2**31):
                raise QueryError(f"${name} must be a whole number, such as {default}")
        return self.parameters | dict(given)


@cache
def named_queries() -> dict[str, NamedQuery]:
    queries = {}
    for path in sorted(resource_folder("queries").glob("*.cypher")):
        files = {language: path.with_suffix(suffix) for language, suffix in _SUFFIXES.items()}
        texts = {name: file.read_text("utf-8") for name, file in files.items() if file.exists()}
        description = texts["cypher"].partition("\n")[0].removeprefix("// ")
        defaults = {name: json.loads(value) for name, value in _DEFAULT.findall(texts["cypher"])}
        queries[path.stem] = NamedQuery(path.stem, description, defaults, texts)
    return queries


def find_named(query: str) -> NamedQuery | None:
    """None for the text of a query: no query is one bare word."""
    if not re.fullmatch(r"[\w-]+", query):
        return None
    if query not in named_queries():
        near = difflib.get_close_matches(query, named_queries(), 1)
        advice = f"try {near[0]}" if near else "`kgreason queries` lists them"
        raise QueryError(f"no query is named {query}: {advice}")
    return named_queries()[query]
