"""WordNet's own database files: `data.noun`, `index.noun`, `index.sense` and the rest."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from kgreason.knowledge.importers.files import fault, opened

PARTS = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}
POINTERS = {
    **{"@": "IsA", "@i": "IsA", "#p": "PartOf", "#m": "PartOf", "%s": "MadeOf", "*": "Entails"},
    **{">": "Causes", "!": "Antonym", "&": "SimilarTo", ";c": "HasContext"},
    **{"+": "DerivedFrom", "\\": "DerivedFrom"},
}
_PREFIXES = {
    "3.0": "http://wordnet-rdf.princeton.edu/wn30/",
    "3.1": "http://wordnet-rdf.princeton.edu/id/",
}


class Sense(NamedTuple):
    word: str
    rank: int  # among the word's senses of this part of speech, from 1
    tagged: int  # how often it was seen in tagged text


class Synset(NamedTuple):
    id: str
    senses: list[Sense]
    pointers: list[tuple[str, str]]  # a mark and a synset
    gloss: str


def read_synsets(folder: Path) -> list[Synset]:
    files = {letter: folder / f"data.{part}" for part, letter in PARTS.items()}
    files = {letter: path for letter, path in files.items() if path.exists()}
    prefix, usage = _prefix(next(iter(files.values()))), dict(_usage(folder))
    synsets: dict[str, tuple[Synset, Path, int]] = {}
    for letter, path in files.items():
        for number, line in _lines(path):
            try:
                synset = _parse(line, letter, prefix, usage)
            except (ValueError, IndexError) as error:
                raise fault(path, number, "not a whole WordNet synset") from error
            synsets[synset.id] = synset, path, number
    for synset, path, number in synsets.values():
        for _, target in synset.pointers:
            if target not in synsets and target[-1] in files:
                cause = (
                    f"{files[target[-1]].name} is cut off: it lacks {target[-10:-2]}, named here"
                )
                raise fault(path, number, cause)
    return [synset for synset, _, _ in synsets.values()]


def _parse(
    line: str, letter: str, prefix: str, usage: dict[tuple[str, str], tuple[int, int]]
) -> Synset:
    record, gloss = line.split("|", 1)
    offset, _, _, size, *rest = record.split()
    words = [word.partition("(")[0].lower() for word in rest[: 2 * int(size, 16) : 2]]
    count, *rest = rest[2 * len(words) :]
    pointers = [
        (rest[n], f"{prefix}{rest[n + 1]}-{rest[n + 2].replace('s', 'a')}")
        for n in range(0, 4 * int(count), 4)
    ]
    key = f"{int(offset):08}-{letter}"
    senses = [Sense(re.sub("[_-]", " ", word), *usage.get((word, key), (1, 0))) for word in words]
    return Synset(prefix + key, senses, pointers, gloss.strip())


def _usage(folder: Path) -> Iterator[tuple[tuple[str, str], tuple[int, int]]]:
    """For a word and a synset, the rank and the count. Only `index.sense` has counts."""
    counted = folder / "index.sense"
    ranked = filter(Path.exists, (folder / f"index.{part}" for part in PARTS))
    for path in [counted] if counted.exists() else ranked:
        for number, line in _lines(path):
            try:
                if path == counted:
                    key, offset, rank, count = line.split()
                    word, _, details = key.partition("%")
                    letter = "nvara"[int(details[0]) - 1]
                    yield (word, f"{offset}-{letter}"), (int(rank), int(count))
                else:
                    word, letter, size, *rest = line.split()
                    for place, offset in enumerate(rest[-int(size) :], 1):
                        yield (word, f"{offset}-{letter}"), (place, 0)
            except (ValueError, IndexError) as error:
                raise fault(path, number, "not a whole line of a WordNet index") from error


def _prefix(data_file: Path) -> str:
    """An offset means another synset in each release, so the ids name the release."""
    with opened(data_file) as file:
        header = file.read(4000)
    found = re.search(rb"WordNet ([\d.]+) Copyright", header)
    release = found[1].decode() if found and b"English Word" not in header else ""
    return _PREFIXES.get(release, "urn:kgreason:wordnet:")


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """Without the licence, whose lines are indented."""
    with opened(path) as file:
        for number, line in enumerate(file, 1):
            if not line[:1].isspace():
                yield number, line.decode(errors="replace")
