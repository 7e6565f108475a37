"""Orders the results of any search engine by how argumentative each is, as TARGER does."""

from collections.abc import Callable, Iterable

from kgreason.argument import ArgumentGraph
from kgreason.errors import InputError
from kgreason.runtime.progress import track
from kgreason.search.terms import WORD
from kgreason.store.base import Row


def rerank(texts: Iterable[str], analyse: Callable[[str], ArgumentGraph]) -> list[Row]:
    """A row for each text, the most argumentative first. Ties keep the order that they came in.

    `score` is the share of the text's words that stand in a claim or premise, and `index` is its
    place in `texts`. A text that cannot be analysed scores 0 and has an `error`.
    """
    if isinstance(texts, str):
        raise TypeError("rerank takes several texts")
    rows = []
    for index, text in enumerate(track(list(texts), "Texts")):
        row: Row = {"index": index, "score": 0.0, "claims": 0, "premises": 0, "text": text}
        try:
            row |= _measure(analyse(text))
        except InputError as error:
            row["error"] = str(error)
        rows.append(row)
    return sorted(rows, key=lambda row: -row["score"])


def _measure(graph: ArgumentGraph) -> Row:
    stated = [unit for unit in graph.units if unit.start is not None]
    words = {word.start() for word in WORD.finditer(graph.text)}
    argued = words.intersection(n for u in stated for n in range(u.start or 0, u.end or 0))
    premises = sum(unit.kind == "premise" for unit in stated)
    return {
        "score": round(len(argued) / max(len(words), 1), 4),
        "claims": len(stated) - premises,
        "premises": premises,
    }
