"""Product features: a sentence embedding, and LSA components over TF-IDF of stems and character n-grams."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from tagscout.arrays import FloatArray, l2_normalize
from tagscout.text.lemmas import strip_accents
from tagscout.text.normalization import get_normalizer

# Low enough that co-occurring words share components, so an example also matches words that it lacks.
LSA_COMPONENTS = 64
# Character n-grams match the parts of compounds, and the inflections that a stemmer misses.
NGRAM_LENGTHS = (4, 5)
# A word has one stem and about six n-grams. This weight gives both the same L2 norm.
STEM_PREFIX, STEM_WEIGHT = "=", 2.5
MAX_TERMS = 60_000
# Among few products even the nearest are dissimilar, so there are fewer neighbours, with a lower total weight.
NEIGHBOUR_FRACTION, MIN_NEIGHBOURS, MAX_NEIGHBOURS = 0.03, 3, 20
# Scales a unit vector plus its neighbours' mean to about unit length, which the ridge penalty assumes.
SMOOTHING_SCALE = 0.75
NEIGHBOUR_BATCH_SIZE = 500


@dataclass(frozen=True)
class ProductFeaturizer:
    lang: str
    # The hashes of the terms (stems and character n-grams) that occur in several products.
    term_hashes: NDArray[np.uint64]
    # Shape (term_count, component_count). It includes the IDF weights.
    lsa_projection: FloatArray
    # The means are subtracted, because what all products share would otherwise dominate every similarity.
    embedding_mean: FloatArray
    lsa_mean: FloatArray
    # The unsmoothed features of the products that the featurizer was fitted on.
    landmarks: FloatArray

    @classmethod
    def fit(cls, lang: str, texts: Sequence[str], embeddings: FloatArray) -> ProductFeaturizer:
        terms, word_weights, terms_by_word = _count_terms(lang, texts)
        term_weights = sparse.csc_array(word_weights @ terms_by_word)
        document_counts = np.diff(term_weights.indptr)
        selected = np.argsort(-document_counts, kind="stable")[: min(MAX_TERMS, int((document_counts > 1).sum()))]
        terms, term_weights = [terms[i] for i in selected], term_weights[:, selected]
        lsa_projection = _fit_lsa(terms, term_weights) if terms else np.zeros((0, 1), np.float32)
        lsa = l2_normalize(term_weights @ lsa_projection)
        embedding_mean, lsa_mean = _compute_shrunk_mean(embeddings), _compute_shrunk_mean(lsa)
        landmarks = _concatenate_features(embeddings - embedding_mean, _subtract_lsa_mean(lsa, lsa_mean))
        return cls(lang, hash_terms(terms), lsa_projection, embedding_mean, lsa_mean, landmarks)

    @cached_property
    def _rows_by_hash(self) -> dict[int, int]:
        return {term_hash: row for row, term_hash in enumerate(self.term_hashes.tolist())}

    def transform(self, texts: Sequence[str], embeddings: FloatArray) -> FloatArray:
        """Return one row per text: its embedding, then its LSA components. Rows do not depend on each other."""
        terms, word_weights, terms_by_word = _count_terms(self.lang, texts)
        hashes = hash_terms(terms).tolist()
        known_columns = [column for column, term_hash in enumerate(hashes) if term_hash in self._rows_by_hash]
        projection = self.lsa_projection[[self._rows_by_hash[hashes[column]] for column in known_columns]]
        lsa = l2_normalize(word_weights @ (terms_by_word[:, known_columns] @ projection))
        features = _concatenate_features(embeddings - self.embedding_mean, _subtract_lsa_mean(lsa, self.lsa_mean))
        return self._smooth_features(features)

    def transform_foreign(self, embeddings: FloatArray) -> FloatArray:
        """Return the features of texts in another language, with LSA components imputed from the nearest landmarks."""
        centred = embeddings - self.embedding_mean
        queries = _concatenate_features(centred, np.zeros((len(embeddings), len(self.lsa_mean)), np.float32))
        lsa = self._compute_neighbour_means(queries)[:, centred.shape[1] :]
        return self._smooth_features(_concatenate_features(centred, lsa))

    def compute_name_cosines(self, embeddings: FloatArray, name_embeddings: FloatArray) -> FloatArray:
        """Return the cosines of the centred `embeddings` with `name_embeddings`, one row per product."""
        return l2_normalize(embeddings - self.embedding_mean) @ name_embeddings.T

    def _smooth_features(self, features: FloatArray) -> FloatArray:
        """Move each row towards its nearest landmarks, because similar products tend to share tags."""
        return (features + self._compute_neighbour_means(features)) * np.float32(SMOOTHING_SCALE)

    def _compute_neighbour_means(self, features: FloatArray) -> FloatArray:
        """Return the mean of each row's nearest landmarks, scaled down if there are fewer than `MAX_NEIGHBOURS`."""
        landmark_count = len(self.landmarks)
        count = min(landmark_count, int(np.clip(NEIGHBOUR_FRACTION * landmark_count, MIN_NEIGHBOURS, MAX_NEIGHBOURS)))
        means = np.empty_like(features)
        for start in range(0, len(features), NEIGHBOUR_BATCH_SIZE):
            rows = slice(start, start + NEIGHBOUR_BATCH_SIZE)
            nearest = np.argpartition(features[rows] @ self.landmarks.T, -count, axis=1)[:, -count:]
            means[rows] = self.landmarks[nearest].sum(axis=1) / MAX_NEIGHBOURS
        return means


def hash_terms(terms: Iterable[str]) -> NDArray[np.uint64]:
    """Return a 64-bit hash per stem or n-gram, so that a saved model holds no word of any product."""
    digests = (hashlib.blake2b(term.encode(errors="surrogatepass"), digest_size=8).digest() for term in terms)
    return np.frombuffer(b"".join(digests), "<u8")


def _fit_lsa(terms: list[str], term_weights: sparse.csc_array) -> FloatArray:
    """Return the projection from `term_weights`, which has a row per text, to the LSA components."""
    idf = TfidfTransformer().fit(term_weights.astype(np.float64)).idf_.astype(np.float32)
    idf[[term.startswith(STEM_PREFIX) for term in terms]] *= STEM_WEIGHT
    tfidf = normalize(term_weights * idf)
    components = randomized_svd(tfidf, min(LSA_COMPONENTS, *tfidf.shape), n_iter=4, random_state=0)[2]
    return np.ascontiguousarray(components.T * idf[:, None])


def _concatenate_features(embeddings: FloatArray, lsa: FloatArray) -> FloatArray:
    return l2_normalize(np.hstack([l2_normalize(embeddings), l2_normalize(lsa)]))


def _subtract_lsa_mean(lsa: FloatArray, mean: FloatArray) -> FloatArray:
    """Return `lsa - mean`, except that the zero row of a text without known terms stays zero."""
    return (lsa - mean) * lsa.any(axis=1, keepdims=True)


def _compute_shrunk_mean(vectors: FloatArray) -> FloatArray:
    # Adding 1 to the count keeps a single product's centred vector from being zero.
    return vectors.sum(axis=0, dtype=np.float32) / np.float32(len(vectors) + 1)


def _extract_terms(lang: str, word: str) -> list[str]:
    padded = f" {strip_accents(word)} "
    ngrams = [padded[start : start + n] for n in NGRAM_LENGTHS for start in range(len(padded) - n + 1)]
    return [STEM_PREFIX + get_normalizer(lang).stem_word(word), *ngrams]


def _count_terms(lang: str, texts: Sequence[str]) -> tuple[list[str], sparse.csr_array, sparse.csr_array]:
    """Return the terms, the sublinear word frequencies (texts by words), and the term counts (words by terms).

    `TfidfVectorizer` cannot replace this: it applies the logarithm to terms, and not to the words that they are from.
    """
    words, word_weights = _count_items(map(get_normalizer(lang).split_words, texts))
    word_weights.data = 1 + np.log(word_weights.data)
    terms, terms_by_word = _count_items(_extract_terms(lang, word) for word in words)
    return terms, word_weights, terms_by_word


def _count_items(rows: Iterable[list[str]]) -> tuple[list[str], sparse.csr_array]:
    """Return the distinct items in order of first occurrence, and their counts in each of `rows`."""
    # scikit-learn's vectorizers reject empty input, and their index order would change the rounding of float32 sums.
    columns: dict[str, int] = {}
    indices: list[int] = []
    counts: list[int] = []
    row_offsets = [0]
    for row in map(Counter, rows):
        indices += [columns.setdefault(item, len(columns)) for item in row]
        counts += row.values()
        row_offsets.append(len(indices))
    shape = len(row_offsets) - 1, len(columns)
    return list(columns), sparse.csr_array((counts, indices, row_offsets), shape=shape, dtype=np.float32)
