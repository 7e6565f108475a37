"""Fits the head that says whether a window argues, on published prose as well as written texts.

The parser's own training texts hold too little real reporting for it to tell news from opinion.
"""

import csv
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from kgreason.argument import ArgumentGraph
from kgreason.runtime.progress import track
from kgreason.training.corpora import Split, corpus_folder, train_or_dev

PLAIN_GENRES = ("news", "wiki", "travel", "fiction", "ficlets")
PLAIN_CHARACTERS = 5000
SPEECH_CHARACTERS = 12000
COMMENTS = 250
SHRINKAGE = 0.003

Labelled = tuple[str, bool]  # a text, and whether it argues


def published_texts(data: Path, split: Split) -> list[Labelled]:
    """Labelled by genre alone: reports and stories do not argue; comments and speeches do."""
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
    return [(text, argues) for text, argues in texts if text.strip()]


def labelled(graphs: Sequence[ArgumentGraph]) -> list[Labelled]:
    return [(graph.text, bool(graph.units)) for graph in graphs]


def fit_gate(
    texts: Sequence[Labelled], windows: Callable[[str], list[torch.Tensor]]
) -> tuple[torch.Tensor, torch.Tensor]:
    """The weight and bias of a logistic regression on each window's mean vector."""
    found = [(v, argues) for text, argues in track(texts, "Encoding") for v in windows(text)]
    vectors = torch.stack([vector for vector, _ in found])
    truth = torch.tensor([[float(argues)] for _, argues in found])
    weight = torch.zeros(vectors.shape[1], 1, requires_grad=True)
    bias = torch.zeros(1, requires_grad=True)
    optimizer = torch.optim.LBFGS([weight, bias], max_iter=300, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        total = binary_cross_entropy_with_logits(vectors @ weight + bias, truth)
        total = total + SHRINKAGE * weight.square().sum()
        torch.autograd.backward(total)
        return total

    optimizer.step(loss)
    return weight.detach(), bias.detach()
