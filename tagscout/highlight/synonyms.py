"""Finds near-synonyms among the most frequent words, by the cosine similarity of their embeddings."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import compress, islice

import numpy as np

from tagscout.arrays import FloatArray
from tagscout.highlight.surface_forms import SurfaceForm, WordStatistics
from tagscout.inference.clustering import assign_representatives, iter_earlier_neighbors
from tagscout.resources import Resources
from tagscout.resources.schemas import Lexicon

# For aspects and opinion terms each. Encoding is slow, and rarer words seldom reach a highlight or a review tag.
MAX_EMBEDDED_WORDS = 600
MIN_TRANSLATION_SIMILARITY = 0.75

type EmbeddingFunction = Callable[[list[str]], dict[str, FloatArray]]


def list_frequent_words(surface_forms: Sequence[SurfaceForm], statistics: WordStatistics) -> list[str]:
    """Return the first MAX_EMBEDDED_WORDS of the one-word `surface_forms`, with typos corrected."""
    words = (surface_form.words[0] for surface_form in surface_forms if len(surface_form.words) == 1)
    return list(map(statistics.correct_typo, islice(words, MAX_EMBEDDED_WORDS)))


class SynonymIndex:
    """Indexes `words`. Its methods ignore any other word."""

    def __init__(self, words: list[str], lexicon: Lexicon, embed: EmbeddingFunction) -> None:
        self.words = set(words)
        self.english_lexicon = english = Lexicon.from_resources(Resources("en"))
        anchors = english.positive_verdicts | english.negative_verdicts | english.product_aspects
        self.vectors = embed(sorted(self.words if lexicon.is_complete or not words else self.words | anchors))

    def cluster_words(self, groups: Mapping[str, Hashable], min_similarity: float) -> dict[str, str]:
        """Return the cluster representative of each word that has a more frequent synonym in its group.

        `groups` maps each word to its group, in descending order of frequency.
        """
        words = [word for word in groups if word in self.words]
        rows = zip(words, iter_earlier_neighbors(self._stack_vectors(words), min_similarity), strict=True)
        # A word joins the most frequent of its synonyms, not the most similar.
        pairs = ((word, words[index]) for word, indices in rows for index in sorted(indices))
        return assign_representatives((word, other) for word, other in pairs if groups[word] == groups[other])

    def find_translations(self, words: Iterable[str], english_words: Iterable[str]) -> frozenset[str]:
        """Return those of `words` that are similar to one of `english_words`, which are from the English lexicon."""
        if not (indexed_words := [word for word in words if word in self.words]):
            return frozenset()
        similarities = self._stack_vectors(indexed_words) @ self._stack_vectors(sorted(english_words)).T
        return frozenset(compress(indexed_words, similarities.max(axis=1) >= MIN_TRANSLATION_SIMILARITY))

    def _stack_vectors(self, words: list[str]) -> FloatArray:
        return np.array([self.vectors[word] for word in words])
