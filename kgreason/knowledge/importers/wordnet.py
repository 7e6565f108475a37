"""WordNet, as database files or LMF XML. Each synset is a concept, with its gloss."""

import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from kgreason.errors import InputError
from kgreason.knowledge.batches import Batch, Concept, Fact, Label, Row, batched
from kgreason.knowledge.importers import lmf, wndb
from kgreason.knowledge.importers.files import files_in, suffix_of
from kgreason.knowledge.importers.wndb import POINTERS, Synset

SYMMETRIC = ("!", "&", "+")
INVERSES = {"~": "@", "~i": "@i", "%p": "#p", "%m": "#m"}
FIRST_SENSE_FREQUENCY = 6  # where nothing was counted, a sense's rank stands in


def read_wordnet(paths: Sequence[Path], _name: str) -> Iterator[Batch]:
    return batched(row for path in paths for row in _rows(_synsets(path)))


def pointer_facts(synset: Synset) -> Iterator[Fact]:
    """Each relation in one direction, whichever of its two ends states it."""
    for mark, target in synset.pointers:
        backwards = mark in INVERSES or (mark in SYMMETRIC and target < synset.id)
        if relation := POINTERS.get(INVERSES.get(mark, mark)):
            head, tail = (target, synset.id) if backwards else (synset.id, target)
            yield Fact(head, relation, tail, "wordnet")


def _synsets(path: Path) -> Iterable[Synset]:
    if suffix_of(path) in (".zip", ".tar", ".tgz") and path.is_file():
        with TemporaryDirectory() as folder:
            try:
                safety = {} if suffix_of(path) == ".zip" else {"filter": "data"}
                shutil.unpack_archive(path, folder, **safety)  # type: ignore[arg-type]
                return list(_synsets(Path(folder)))
            except (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile, zlib.error) as error:
                raise InputError(f"{path} is cut off or damaged: get it again") from error
            except InputError as error:
                raise InputError(str(error).replace(folder, str(path))) from error
    names = [f"data.{part}" for part in wndb.PARTS]
    candidates = sorted(path.rglob("data.*")) if path.is_dir() else filter(Path.exists, [path])
    if data_file := next((file for file in candidates if file.name in names), None):
        return wndb.read_synsets(data_file.parent)
    return (synset for file in files_in([path], [".xml"]) for synset in lmf.read_synsets(file))


def _rows(synsets: Iterable[Synset]) -> Iterator[Row]:
    known: set[str] = set()
    facts: set[Fact] = set()
    for synset in synsets:
        labels = [
            Label(synset.id, word, tagged + max(1, FIRST_SENSE_FREQUENCY // max(rank, 1)))
            for word, rank, tagged in synset.senses
        ]
        name = max(labels, key=lambda label: label.frequency).label
        yield Concept(synset.id, name, "wordnet", synset.gloss or None)
        yield from labels
        known.add(synset.id)
        facts.update(pointer_facts(synset))
    yield from (fact for fact in sorted(facts) if fact.head_id in known and fact.tail_id in known)
