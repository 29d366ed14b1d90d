"""Suggests tags by clustering the products. The table can be edited and used as tag_examples."""

import warnings
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from tagscout.arrays import FloatArray, l2_normalize
from tagscout.storage.csv_files import write_csv
from tagscout.storage.database import Database
from tagscout.tag.inputs import TagInputs
from tagscout.text.frequency import get_zipf, has_frequencies
from tagscout.text.normalization import PhraseNormalizer, get_normalizer

COLUMNS = ("product_id", "tag", "title", "size", "interests")
MAX_CLUSTERS = 30
MAX_PRODUCTS_PER_CLUSTER = 10
MAX_INTERESTS_PER_CLUSTER = 5
# An interest names a cluster only if it predicts membership with this F1. Otherwise a word of the texts does.
MIN_NAME_F1 = 0.25
# More frequent words, such as "with" and "your", are uninformative as names.
MAX_NAME_ZIPF = 5.5


class ProductClusters:
    """K-means clusters of `sample_features`, whose `sizes` are counted over all products."""

    def __init__(self, sample_features: FloatArray) -> None:
        # The common heuristic k = sqrt(n / 2).
        cluster_count = int(np.clip(round((len(sample_features) / 2) ** 0.5), 1, MAX_CLUSTERS))
        # Identical products leave clusters empty, and those are not written.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            k_means = KMeans(cluster_count, n_init=3, random_state=0).fit(sample_features)
        self.centroids = l2_normalize(k_means.cluster_centers_)
        self.sizes = np.zeros(cluster_count, np.int64)

    def count_members(self, features: FloatArray) -> None:
        self.sizes += np.bincount((features @ self.centroids.T).argmax(axis=1), minlength=len(self.sizes))


def write_suggestions(path: Path, clusters: ProductClusters, inputs: TagInputs, database: Database) -> None:
    """Write each cluster's name and most central products. `database` must have the view `mentions`."""
    products, normalizer = [inputs.products[row] for row in inputs.sample_rows], get_normalizer(inputs.lang)
    interests = _query_interests(database, [product.id for product in products])
    words = _extract_name_words(normalizer, [product.text for product in products])
    interest_counts, word_counts = Counter(chain(*interests)), Counter(chain(*words))
    similarities = inputs.sample_features @ clusters.centroids.T
    rows: list[list[object]] = []
    used_keys: set[str] = set()
    for cluster in np.argsort(-clusters.sizes, kind="stable"):
        members = np.flatnonzero(similarities.argmax(axis=1) == cluster)
        ranked_interests = _rank_terms([interests[member] for member in members], interest_counts)
        names = [phrase for phrase, f1 in ranked_interests if f1 >= MIN_NAME_F1]
        names += [word for word, _ in _rank_terms([words[member] for member in members], word_counts)]
        names.append(f"group {len(used_keys) + 1}")
        # Two clusters with the same key would be read back as one tag.
        name = next(name for name in names if normalizer.compute_key(name) not in used_keys)
        used_keys.add(normalizer.compute_key(name))
        summary = "|".join(phrase for phrase, _ in ranked_interests[:MAX_INTERESTS_PER_CLUSTER])
        for member in members[np.argsort(-similarities[members, cluster], kind="stable")[:MAX_PRODUCTS_PER_CLUSTER]]:
            rows.append([products[member].id, name, products[member].title, int(clusters.sizes[cluster]), summary])
    write_csv(path, COLUMNS, rows)


def _query_interests(database: Database, product_ids: list[str]) -> list[set[str]]:
    database.register("sampled", pa.table({"doc_id": product_ids}))
    query = "SELECT doc_id, list(phrase) FROM mentions SEMI JOIN sampled USING (doc_id) WHERE source = 'products'"
    phrases_by_id = dict(database.execute(f"{query} GROUP BY doc_id").fetchall())
    return [set(phrases_by_id.get(product_id, ())) for product_id in product_ids]


def _extract_name_words(normalizer: PhraseNormalizer, texts: list[str]) -> list[set[str]]:
    """Return the words of each of `texts` that could name a cluster."""
    word_sets = [set(normalizer.split_words(text)) for text in texts]
    eligible = {word for word in set().union(*word_sets) if word.isalpha() and len(word) > 2}
    if has_frequencies(normalizer.code):
        eligible = {word for word in eligible if get_zipf(word, normalizer.code) <= MAX_NAME_ZIPF}
    return [words & eligible for words in word_sets]


def _rank_terms(member_terms: Sequence[set[str]], total_counts: Counter[str]) -> list[tuple[str, float]]:
    """Return each term with its F1 as a predictor of cluster membership, in descending order of F1."""
    counts = Counter(chain(*member_terms))
    scores = ((term, 2 * count / (len(member_terms) + total_counts[term])) for term, count in counts.items())
    return sorted(scores, key=lambda item: (-item[1], item[0]))
