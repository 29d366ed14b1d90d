"""Operations on half-open ranges of token indices."""

from collections.abc import Iterable

import numpy as np

from tagscout.arrays import BoolArray, IndexArray


def count_in_ranges(mask: BoolArray, starts: IndexArray, ends: IndexArray) -> IndexArray:
    """Return the number of True values of `mask` in each range."""
    prefix_sums = np.concatenate([[0], np.cumsum(mask)])
    return prefix_sums[ends] - prefix_sums[starts]


def expand_ranges(starts: IndexArray, ends: IndexArray) -> tuple[IndexArray, IndexArray]:
    """Return the concatenated positions of all ranges, and the index of each position's range."""
    range_indices = np.repeat(np.arange(len(starts)), ends - starts)
    return np.arange(len(range_indices)) + (ends - np.cumsum(ends - starts))[range_indices], range_indices


def select_disjoint_ranges(ranges: Iterable[tuple[int, int]], token_count: int) -> list[int]:
    """Return the indices of the `ranges` that overlap no range selected before them."""
    is_covered, selected = bytearray(token_count), []
    for index, (start, end) in enumerate(ranges):
        if 1 not in is_covered[start:end]:
            is_covered[start:end] = b"\1" * (end - start)
            selected.append(index)
    return selected
