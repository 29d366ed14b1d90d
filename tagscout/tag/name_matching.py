"""Zero-shot matching: whether a product is similar enough to a tag's name to get it without an example or mention.

Even a tag that fits no product has nearest products, so this needs thresholds and not ranks.
Arrays named `cosines` have the shape (product_count, tag_count).
"""

import numpy as np

from tagscout.arrays import BoolArray, FloatArray

# A product's cosine with the name must reach this fraction of its highest cosine with any name.
MIN_RELATIVE_COSINE = 0.9
# The threshold of a supported name, for which this fraction and count of the matching products also mention the tag.
BASE_THRESHOLD, MIN_SUPPORT_FRACTION, MIN_SUPPORT_COUNT = 0.22, 0.25, 3
# The threshold of any other name grows with the number of tags, as does the highest cosine that occurs at random.
THRESHOLD_PER_DOUBLING, MIN_TAG_COUNT = 0.025, 32


def compute_max_cosines(cosines: FloatArray) -> FloatArray:
    """Return each product's highest cosine, or 0 if that is higher, as a column."""
    return cosines.max(axis=1, keepdims=True, initial=0)


def match_names(cosines: FloatArray, thresholds: FloatArray, max_cosines: FloatArray) -> BoolArray:
    """Return the mask of matching pairs. `max_cosines` is over all tags, of which `cosines` may hold a batch."""
    return (cosines >= thresholds) & (cosines >= MIN_RELATIVE_COSINE * max_cosines)


def compute_name_thresholds(
    cosines: FloatArray, mention_mask: BoolArray, max_cosines: FloatArray, total_tag_count: int
) -> FloatArray:
    """Return each tag's cosine threshold, from a sample of the products."""
    matches = match_names(cosines, np.full(cosines.shape[1], BASE_THRESHOLD, np.float32), max_cosines)
    min_support = np.maximum(MIN_SUPPORT_COUNT, MIN_SUPPORT_FRACTION * matches.sum(axis=0))
    strict_threshold = BASE_THRESHOLD + THRESHOLD_PER_DOUBLING * np.log2(max(total_tag_count, MIN_TAG_COUNT))
    is_supported = (matches & mention_mask).sum(axis=0) >= min_support
    return np.where(is_supported, BASE_THRESHOLD, strict_threshold).astype(np.float32)
