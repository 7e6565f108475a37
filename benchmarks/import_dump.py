"""Imports a generated dump of ConceptNet's size, beside decompressing it and counting its lines.

    python benchmarks/import_dump.py --work FOLDER [--rows 34000000]

As in the real dump, a tenth of the rows join two English terms, and there is a term to three of
those rows. The import is the whole command, with the search index that it builds.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xopen import xopen

from kgreason.background import Background
from kgreason.knowledge.starter import read_starter

CHUNK = 100_000
RELATIONS = "Antonym DerivedFrom FormOf HasContext IsA RelatedTo RelatedTo Synonym UsedFor".split()
LANGUAGES = "de es fi fr it ja la nl pt ru zh".split()
_SOURCES = [{"contributor": "/s/resource/wiktionary/en", "process": "/s/process/wikiparsec/2"}]
_DETAILS = json.dumps(
    {"dataset": "/d/wiktionary/en", "license": "cc:by-sa/4.0", "sources": _SOURCES}
)


def generate(path: Path, rows: int) -> None:
    chance = np.random.default_rng(0)
    names = [
        name for b in read_starter() if b.kind == "concepts" for name in b.table["name"].to_pylist()
    ]
    words = pa.array(sorted({name for name in names if name.isalpha()}))
    count = rows // 28

    def pick(values: pa.Array, size: int, skew: int = 1) -> pa.Array:
        return values.take((chance.random(size) ** skew * len(values)).astype(np.int64))

    def join(*parts: pa.Array | str) -> pa.Array:
        return pc.binary_join_element_wise(*parts, "")

    terms = pa.concat_arrays([words, join(pick(words, count), "_", pick(words, count))])
    senses, weights = (
        pa.array(["", "", "/n", "/v/wikt/en_1"]),
        pa.array(["0.5", "1.0", "1.0", "2.0"]),
    )
    with xopen(path.with_suffix(".part.gz"), "wb", compresslevel=3, threads=0) as file:
        for number in range(rows // CHUNK):
            relation = join("/r/", pa.repeat(RELATIONS[number % len(RELATIONS)], CHUNK))
            language = pa.array(["en"] if number % 10 == 0 else LANGUAGES)
            start, end = (
                join(
                    "/c/", pick(language, CHUNK), "/", pick(terms, CHUNK, skew), pick(senses, CHUNK)
                )
                for skew in (1, 4)
            )
            details = join(_DETAILS[:-1], ', "weight": ', pick(weights, CHUNK), "}\n")
            uri = join("/a/[", relation, "/,", start, "/,", end, "/]")
            lines = pc.binary_join_element_wise(uri, relation, start, end, details, "\t")
            file.write(lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()])
    path.with_suffix(".part.gz").rename(path)


def run(*command: str | Path) -> tuple[float, float]:
    """Seconds, and peak memory in GB."""
    started = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--rows", type=int, default=34_000_000)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    dump, store = options.work / f"assertions-{options.rows}.csv.gz", options.work / "dump-store"
    if not dump.exists():
        generate(dump, options.rows)
    Background().explainer()  # downloads and prepares the encoder, if this is the first run
    shutil.rmtree(store, ignore_errors=True)
    command = [sys.executable, "-m", "kgreason", "--store", str(store), "kg"]
    baseline, _ = run("sh", "-c", 'gzip -dc "$0" | wc -l', dump)
    seconds, memory = run(*command, "import", "conceptnet", dump)
    print(f"Decompress and count: {baseline:.1f} s. Import: {seconds:.1f} s, {memory:.2f} GB.")
    print(f"Ratio: {seconds / baseline:.2f}")
    run(*command, "remove", "conceptnet")  # and its index in the cache


if __name__ == "__main__":
    main()
