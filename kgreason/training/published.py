"""Published prose, labelled by its genre as arguing or not."""

import csv
import re
from pathlib import Path

from kgreason.training.corpora import Split, corpus_folder, train_or_dev

PLAIN_GENRES = ("news", "wiki", "travel", "fiction", "ficlets")
PLAIN_CHARACTERS = 5000
SPEECH_CHARACTERS = 12000
COMMENTS = 250
PAPERS, PAPER_CHARACTERS = 45, 5000

Labelled = tuple[str, bool]  # a text, and whether it argues


def published_texts(data: Path, split: Split) -> list[Labelled]:
    """Labelled by genre alone: reports and stories do not argue; comments and polemics do."""
    sitent = corpus_folder(data, "sitent")
    with (sitent / "train_test_split.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    fold = "test" if split == "test" else "train"
    plain = [
        (sitent / "raw_text" / row["category_filename"], PLAIN_CHARACTERS, False)
        for row in rows
        if row["category"] in PLAIN_GENRES and row["fold"] == fold
    ]
    comments = sorted((corpus_folder(data, "cdcp") / fold).glob("*.txt"))[:COMMENTS]
    speeches = sorted(corpus_folder(data, "raw-texts").glob("state-of-the-union/*.txt"))
    arguing = [(path, SPEECH_CHARACTERS, True) for path in comments + speeches * (fold == "train")]
    texts = [
        (path.read_text("utf-8", "replace")[:length], argues)
        for path, length, argues in plain + arguing
        if split == "test" or train_or_dev(path.name) == split
    ]
    if split == "train":
        federalist = (corpus_folder(data, "raw-texts") / "federalist/1404.txt").read_text("utf-8")
        papers = re.split(r"FEDERALIST\.? No\. ", federalist)[1 : PAPERS + 1]
        texts += [(paper[:PAPER_CHARACTERS], True) for paper in papers]
    return [(text, argues) for text, argues in texts if text.strip()]
