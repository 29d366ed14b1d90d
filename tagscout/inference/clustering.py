"""Leader clustering: each item joins an earlier item that represents a cluster, or else represents its own."""

from collections.abc import Iterable, Iterator

import numpy as np

from tagscout.arrays import FloatArray, IndexArray

# Only this many first items can represent a cluster, which keeps the comparisons linear in the number of items.
MAX_REPRESENTATIVES = 3000


def iter_earlier_neighbors(vectors: FloatArray, min_similarity: float) -> Iterator[IndexArray]:
    """Yield, for each of the unit `vectors`, the indices of the earlier ones that are similar, most similar first."""
    for index, vector in enumerate(vectors):
        similarities = vectors[: min(index, MAX_REPRESENTATIVES)] @ vector
        indices = np.flatnonzero(similarities >= min_similarity)
        yield indices[np.argsort(-similarities[indices])]


def assign_representatives[Item](pairs: Iterable[tuple[Item, Item]]) -> dict[Item, Item]:
    """Return each cluster member's representative, from `(item, earlier_item)` pairs in item and preference order.

    A member never represents another item, which prevents semantic drift along a chain of similar items.
    """
    representatives: dict[Item, Item] = {}
    for item, earlier_item in pairs:
        if earlier_item not in representatives:
            representatives.setdefault(item, earlier_item)
    return representatives
