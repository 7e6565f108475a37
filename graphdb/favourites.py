#!/usr/bin/env python3
"""Writes a zip of favourites for Neo4j Browser: the guide's pictures and the named queries."""

import argparse
import html
import re
from pathlib import Path
from zipfile import ZipFile

HERE = Path(__file__).resolve().parent

_PICTURE = re.compile(r'<pre class="[^"]*runnable[^"]*">(// (.*?)\n.*?)</pre>', re.DOTALL)
_DEFAULT = re.compile(r"^// \$(\w+) = (.+)\n", re.MULTILINE)


def favourites() -> dict[str, str]:
    """By file name. Browser takes a favourite's title from its first comment."""
    guide = (HERE / "guide.html").read_text("utf-8")
    found = {
        f"kgreason pictures/{title}.cypher": html.unescape(text)
        for text, title in _PICTURE.findall(guide)
    }
    for path in sorted((HERE.parent / "queries").glob("*.cypher")):
        text = _with_defaults(path.read_text("utf-8"))
        found[f"kgreason tables/{path.name}"] = f"// {path.stem}\n{text}"
    return found


def write_favourites(target: Path) -> None:
    with ZipFile(target, "w") as archive:
        for name, text in favourites().items():
            archive.writestr(name, text)


def _with_defaults(query: str) -> str:
    """A favourite must run at one click, so it has no parameters."""
    defaults = dict(_DEFAULT.findall(query))
    return re.sub(r"\$(\w+)", lambda m: f"/* {m[1]} */ {defaults[m[1]]}", _DEFAULT.sub("", query))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", type=Path, metavar="FILE.zip")
    write_favourites(parser.parse_args().target)
