"""Nearest-neighbour search over catalogue names, by embedding similarity plus character n-gram TF-IDF similarity."""

from collections.abc import Sequence
from itertools import batched

import numpy as np
lazy from sklearn.feature_extraction.text import TfidfVectorizer

from tagscout.inference.phrase_embeddings import PhraseEmbedder, Whitening
from tagscout.text.frequency import sample_ordinary_words
from tagscout.text.lemmas import strip_accents
from tagscout.text.normalization import PhraseNormalizer

TFIDF_WEIGHT = 0.8
NGRAM_LENGTHS = (2, 3, 4, 5)
# With fewer names, their common directions cannot be separated from those that distinguish them.
MIN_NAMES_FOR_WHITENING = 100
MAX_SCORES_PER_BATCH = 10_000_000


class NameIndex:
    def __init__(self, names: Sequence[str], normalizer: PhraseNormalizer, embedder: PhraseEmbedder) -> None:
        self.names, self.normalizer, self.embedder = names, normalizer, embedder
        vectors = embedder.embed(names)
        is_large = len(names) >= MIN_NAMES_FOR_WHITENING
        self.whitening = Whitening(vectors if is_large else embedder.embed(sample_ordinary_words(normalizer.code)))
        self.vectors = self.whitening(vectors)
        self.vectorizer = TfidfVectorizer(analyzer=self._extract_ngrams, binary=True)
        # The vectorizer rejects an empty vocabulary, which results if no name contains a word.
        self.has_ngrams = any(map(self._extract_ngrams, names))
        if self.has_ngrams:
            self.tfidf_matrix = self.vectorizer.fit_transform(names).astype(np.float32).T.tocsr()

    def find_nearest(self, phrases: Sequence[str], max_count: int) -> list[list[str]]:
        """Return up to `max_count` names for each of `phrases`, in descending order of similarity."""
        count = min(max_count, len(self.names))
        batch_size = max(1, MAX_SCORES_PER_BATCH // max(1, len(self.names)))
        nearest_names = []
        for batch in batched(phrases, batch_size, strict=False):
            scores = self.whitening(self.embedder.embed(batch)) @ self.vectors.T
            if self.has_ngrams:
                query_matrix = self.vectorizer.transform(batch).astype(np.float32)
                scores += TFIDF_WEIGHT * (query_matrix @ self.tfidf_matrix).toarray()
            for row in scores:
                top_indices = np.argpartition(-row, count - 1)[:count] if count else row
                indices = sorted(top_indices, key=lambda index: (-row[index], index))
                nearest_names.append([self.names[index] for index in indices])
        return nearest_names

    def _extract_ngrams(self, phrase: str) -> list[str]:
        words = [f" {strip_accents(word)} " for word in self.normalizer.split_words(phrase)]
        return [word[i : i + n] for word in words for n in NGRAM_LENGTHS for i in range(len(word) - n + 1)]
