"""The tasks behind `kgreason evaluate`. Each runs the product from raw text, as users do."""

from pathlib import Path

from kgreason.argument import ArgumentGraph
from kgreason.pipeline import Reasoner
from kgreason.runtime.progress import track
from kgreason.training import corpora, metrics
from kgreason.training.published import published_texts

Figures = dict[str, float]


def essays(data: Path, _generator: str) -> Figures:
    return _exact(corpora.essays(data, "test"))


def development_essays(data: Path, _generator: str) -> Figures:
    return _exact(corpora.essays(data, "dev"))


def everyday(_data: Path, _generator: str) -> Figures:
    return _overlapping(corpora.everyday_texts("test"))


def development_everyday(_data: Path, _generator: str) -> Figures:
    return _overlapping(corpora.everyday_texts("dev"))


def reports(data: Path, _generator: str) -> Figures:
    reasoner = Reasoner(until="structure")
    texts = published_texts(data, "test")
    found = [(argues, bool(reasoner(text).units)) for text, argues in track(texts, "Evaluating")]
    return {
        "reports and stories": sum(not argues for argues, _ in found),
        "argument invented": found.count((False, True)),
        "comments": sum(argues for argues, _ in found),
        "argument missed": found.count((True, False)),
    }


def explanations(_data: Path, generator: str) -> Figures:
    """The pipeline itself drops paths through hubs, filler and restatements."""
    texts = [graph.text for graph in corpora.everyday_texts("test") if graph.units]
    graphs = Reasoner(generator=generator).pipe(track(texts, "Evaluating"))
    found = [inference for graph in graphs for inference in graph.inferences]
    return {
        "texts": len(texts),
        "inferences": len(found),
        "with a path": sum(bool(i.paths) for i in found) / len(found),
        "with an implicit premise": sum(bool(i.implicit_premises) for i in found) / len(found),
    }


def _parse(annotated: list[ArgumentGraph]) -> list[metrics.Pair]:
    reasoner = Reasoner(until="structure")
    return [(gold, reasoner(gold.text)) for gold in track(annotated, "Evaluating")]


def _exact(annotated: list[ArgumentGraph]) -> Figures:
    pairs = _parse(annotated)
    return {
        "texts": len(pairs),
        "component F1": metrics.exact_f1(pairs, metrics.components),
        "link F1": metrics.exact_f1(pairs, metrics.premise_links),
    }


def _overlapping(annotated: list[ArgumentGraph]) -> Figures:
    pairs = _parse(annotated)
    arguing = [(gold, found) for gold, found in pairs if gold.units]
    plain = [found for gold, found in pairs if not gold.units]
    return {
        "texts with an argument": len(arguing),
        **metrics.overlap_figures(arguing),
        "argument missed": sum(not found.units for _, found in arguing),
        "texts with no argument": len(plain),
        "argument invented": sum(bool(found.units) for found in plain),
    }
