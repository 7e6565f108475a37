"""Cuts a text of any length into windows that the encoder can read, so that nothing is left out."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from kgreason.layout import Word

MAX_TOKENS = 510
MAX_WORD_LENGTH = 60  # longer strings are codes, and their first part says as much


@dataclass(frozen=True)
class Window:
    """The tokens of `words`, and the first and last token of each word."""

    words: list[Word]
    token_ids: list[int]
    first_token: NDArray[np.int64]
    last_token: NDArray[np.int64]


def cut_windows(words: list[Word], tokenizer: Tokenizer) -> list[Window]:
    """Windows of about equal size that end with a paragraph or, failing that, a sentence."""
    if not words:
        return []
    pieces = [word.gap + word.text[:MAX_WORD_LENGTH] for word in words]
    word_ends = np.cumsum([len(piece) for piece in pieces])
    word_starts = word_ends - [len(word.text[:MAX_WORD_LENGTH]) for word in words]
    encoding = tokenizer.encode("".join(pieces), add_special_tokens=False)
    token_ids = encoding.ids
    token_starts, token_ends = np.array(encoding.offsets).T
    first = np.searchsorted(token_ends, word_starts, side="right")
    last = np.searchsorted(token_starts, word_ends, side="left") - 1

    opening, closing = tokenizer.encode("").ids
    windows = []
    start = 0
    while start < len(words):
        end = _window_end(words, last, start, int(first[start]))
        origin = first[start]
        ids = [opening, *token_ids[origin : last[end - 1] + 1], closing]
        windows.append(
            Window(
                words[start:end], ids, first[start:end] - origin + 1, last[start:end] - origin + 1
            )
        )
        start = end
    return windows


def _window_end(words: list[Word], last: NDArray[np.int64], start: int, origin: int) -> int:
    remaining = int(last[-1]) + 1 - origin
    if remaining <= MAX_TOKENS:
        return len(words)
    even_share = remaining / math.ceil(remaining / MAX_TOKENS)

    def badness(end: int) -> float:
        if words[end].gap == "\n":
            penalty = 0
        else:
            penalty = 200 if words[end - 1].text in ".!?" and words[end].gap else 1000
        return penalty + abs(int(last[end - 1]) - origin - even_share)

    fitting = int(np.searchsorted(last, origin + MAX_TOKENS))
    return min(range(start + 1, fitting + 1), key=badness)
