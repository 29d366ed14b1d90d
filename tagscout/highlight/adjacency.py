"""Counts the aspects and opinion terms that are adjacent in the reviews, by word order."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from tagscout.highlight.vocabulary import Vocabulary
from tagscout.storage.database import Database


def _assign_ids(entries: Iterable[tuple[str, ...]]) -> tuple[dict[str, int], NDArray[np.int64]]:
    """Return an id for each distinct lowercase text of `entries`, and the id of each entry."""
    ids: dict[str, int] = {}
    return ids, np.array([ids.setdefault(" ".join(words).lower(), len(ids)) for words in entries])


class AdjacencyStatistics:
    """An aspect and a term are adjacent if the absolute value of `encoded_opinions.gap` equals `gap`."""

    def __init__(self, database: Database, vocabulary: Vocabulary, gap: int) -> None:
        self.aspect_ids, aspect_id_map = _assign_ids(aspect.words for aspect in vocabulary.aspects)
        self.term_ids, term_id_map = _assign_ids(term.words for term in vocabulary.terms)
        columns = database.execute(
            f"""SELECT aspect_id, term_id, gap < 0 AS is_term_first FROM encoded_opinions
            WHERE abs(gap) = {gap} AND aspect_synonym_id IS NOT NULL AND term_synonym_id IS NOT NULL"""
        ).fetchnumpy()
        term_ids, is_term_first = term_id_map[columns["term_id"]], np.asarray(columns["is_term_first"], dtype=bool)
        self.before_counts = np.bincount(term_ids[is_term_first], minlength=len(self.term_ids))
        self.after_counts = np.bincount(term_ids[~is_term_first], minlength=len(self.term_ids))
        self.is_term_usually_first = bool(self.before_counts.sum() > self.after_counts.sum())
        pair_ids = aspect_id_map[columns["aspect_id"]] * len(self.term_ids) + term_ids
        self.pair_ids = {order: set(pair_ids[is_term_first == order].tolist()) for order in (True, False)}

    def get_orders(self, aspect_words: tuple[str, ...], term_words: tuple[str, ...]) -> set[bool]:
        """Return the observed orders: True if the term occurred directly before the aspect, and False if after it."""
        aspect_id = self.aspect_ids.get(" ".join(aspect_words).lower())
        if aspect_id is None:
            return set()
        pair_id = aspect_id * len(self.term_ids) + self.term_ids[" ".join(term_words).lower()]
        return {order for order, pair_ids in self.pair_ids.items() if pair_id in pair_ids}

    def get_counts(self, term: str) -> tuple[int, int]:
        """Return how often `term` occurred directly before any aspect, and how often directly after one."""
        term_id = self.term_ids.get(term.lower())
        return (0, 0) if term_id is None else (int(self.before_counts[term_id]), int(self.after_counts[term_id]))

    def find_prenominal_terms(self) -> set[str]:
        return {term for term, term_id in self.term_ids.items() if self.before_counts[term_id]}
