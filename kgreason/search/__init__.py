"""Finds stored claims and premises by their words and their meaning."""

from kgreason.search.reranking import rerank
from kgreason.search.searcher import KINDS, MAX_HITS, Searcher

__all__ = ["KINDS", "MAX_HITS", "Searcher", "rerank"]
