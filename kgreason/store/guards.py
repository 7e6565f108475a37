"""Refuses a stranger's query if it writes, reads a file, calls another host or returns too much."""

import json
import re
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import pairwise
from typing import Any

from kgreason.errors import QueryError
from kgreason.rdf import PREFIXES

READ_ONLY = "queries are read-only: change the store with analyze and delete"

result_limit: ContextVar[int | None] = ContextVar("result_limit", default=None)

_NAME = r"(?:[^\W\d]\w*|(?:`[^`]*`)+)"
_GAP = r"(?:\s|//[^\r\n]*|/\*.*?\*/)"
_CYPHER_TOKEN = re.compile(
    rf"""(?P<gap>{_GAP})
    | (?P<string>'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")
    | (?P<name>{_NAME}(?:{_GAP}*+\.{_GAP}*+{_NAME})*)
    | (?P<number>(?:0x[\da-f_]+|0o[\d_]+|[\d_]+(?:e[+-]?\d+)?)(?!\w))
    | (?P<unclear>['"`\\\w]|/\*)
    | (?P<mark>.)""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
# Neo4j reads these before it finds where a string or comment ends, and kglite after.
_CYPHER_ENDINGS = re.compile(r"\\u+00(?:22|27|5c|60|0a|0d|2a|2f)|\r(?!\n)", re.IGNORECASE)
_CYPHER_WRITES = set(
    "alter create deallocate delete deny drop dryrun enable foreach grant insert merge "
    "reallocate remove rename revoke set terminate".split()
)
_PROCEDURES = ("db.labels", "db.relationshipTypes", "db.propertyKeys", "db.schema.visualization")
_BUILT_IN_FAMILIES = "date datetime db duration localdatetime localtime point time vector".split()

SPARQL_TOKEN = re.compile(
    r"""'''(?:[^'\\]|\\.|'(?!''))*+''' | \"\"\"(?:[^"\\]|\\.|"(?!""))*+\"\"\"
    | '(?:[^'\\\r\n]|\\.)*+' | "(?:[^"\\\r\n]|\\.)*+"
    | <[^<>"{}|^`\x00-\x20]*+> | \#[^\r\n]* | [?$@]\w+
    | (?:[^\W\d][\w-]*+)?:(?:[\w:%-]|\\.|(?<!:)\.(?=\w))*+ | [^\W\d]+""",
    re.VERBOSE | re.DOTALL,
)
_SPARQL_WRITES = set("add clear copy create delete drop insert load move".split())


def cypher_tokens(query: str) -> list[re.Match[str]]:
    return [token for token in _CYPHER_TOKEN.finditer(query) if token.lastgroup != "gap"]


def check_cypher(query: str) -> None:
    """Passes only what both engines split into the same tokens. Strings are just text."""
    tokens = cypher_tokens(query)
    if _CYPHER_ENDINGS.search(query):
        raise QueryError(
            r"the query has a lone carriage return, or a \u escape for punctuation: "
            "pass such text as a parameter"
        )
    if unclear := next((token for token in tokens if token.lastgroup == "unclear"), None):
        raise QueryError(f"syntax error at {query[unclear.start() :][:20]!r}: mend the query")
    words = [re.sub(f"{_GAP}|`", "", token[0], flags=re.DOTALL).casefold() for token in tokens]
    for position, (word, after) in enumerate(pairwise([*words, ","])):
        if after in (":", ",", ")", "]", "}") or words[position - 1 : position] == ["$"]:
            continue  # a key, a variable or a parameter, whatever it is called
        if (word, after) == ("load", "csv"):
            raise QueryError("LOAD CSV is refused: a query here may not read a file or an address")
        if tokens[position][0].casefold() in _CYPHER_WRITES:
            raise QueryError(f"{READ_ONLY} (if {word} is a name, put it in backticks)")
        if tokens[position][0].casefold() in ("use", "show"):
            raise QueryError(f"{word.upper()} is refused: a query here reads only the graph")
        if word == "call" and after not in ("{", "(", *map(str.casefold, _PROCEDURES)):
            raise QueryError(f"CALL is refused here, except for {', '.join(_PROCEDURES)}")
        is_plugin = "." in word and word.partition(".")[0] not in _BUILT_IN_FAMILIES
        if is_plugin and after == "(" and tokens[position].lastgroup == "name":
            raise QueryError(f"{word} is refused here: use Cypher's built-in functions")


def check_sparql(query: str) -> None:
    """Also raises for a syntax error. Strings, IRIs and comments are just text."""
    import pyoxigraph

    words = {token.lower() for token in SPARQL_TOKEN.findall(query)}
    if words & _SPARQL_WRITES:
        raise QueryError(READ_ONLY)
    if refused := words & {"service", "from"}:
        raise QueryError(f"{min(refused).upper()} is refused: a query reads only the store")
    # The engine finds keywords with no space around them, so its own parser has the last word:
    # once misspelt beyond guessing, `service` parses only where it is no keyword.
    misspelt = re.sub("(?i)(?<=ser)(?=vice)", secrets.token_hex(8), query)
    unused = pyoxigraph.Variable(secrets.token_hex(8))  # stops the query once it is parsed
    try:
        with suppress(RuntimeError):
            pyoxigraph.Store().query(
                misspelt, prefixes=PREFIXES, substitutions={unused: pyoxigraph.Literal("")}
            )
    except (SyntaxError, UnicodeError) as error:
        # The rest lists what the grammar expected, down to ranges of characters.
        place = str(error).partition(": expected")[0].removeprefix("error ").partition("\n")[0]
        advice = "declare the prefix" if "Prefix not found" in str(error) else "mend the query"
        raise QueryError(f"SPARQL syntax error {place}: {advice}") from error


@contextmanager
def limited(size: int | None) -> Iterator[None]:
    """Within it, a result of more than `size` bytes is an error."""
    token = result_limit.set(size)
    try:
        yield
    finally:
        result_limit.reset(token)


def check_size(size: int) -> None:
    if (limit := result_limit.get()) is not None and size > limit:
        raise QueryError(f"the result is over {limit / 1e6:g} MB: add a LIMIT, or ask for less")


def gather(rows: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """Stops reading as soon as the rows are over the limit."""
    if result_limit.get() is None:
        return list(rows)
    gathered, size = [], 0
    for row in rows:
        size += len(json.dumps(row, default=str))
        check_size(size)
        gathered.append(row)
    return gathered
