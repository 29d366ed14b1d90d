"""Decodes scored spans from the probabilities of BIO tags."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tagscout.arrays import BoolArray, IndexArray
from tagscout.model.bio import OUTSIDE_TAG, Probabilities
from tagscout.model.ranges import count_in_ranges, select_disjoint_ranges
from tagscout.model.token_batch import TokenBatch

# A span prefix with a lower probability is pruned.
MIN_PREFIX_PROBABILITY = 0.05
MAX_SPAN_TOKENS = 30


class ScoredSpans(NamedTuple):
    """Ranges of a TokenBatch with their label indices and probabilities, as parallel arrays."""

    starts: IndexArray
    ends: IndexArray
    labels: IndexArray
    scores: Probabilities


def merge_adjacent_tags(batch: TokenBatch, probabilities: Probabilities) -> Probabilities:
    """Return tag probabilities under which adjacent tagged tokens decode as one span."""
    merged = probabilities.copy()
    merged[:, 2::2] += probabilities[:, 1::2]
    # `decode_spans` adds the other half.
    merged[:, 1::2] = merged[:, 2::2] * _get_previous_outside_probabilities(batch, probabilities) / 2
    return merged


def decode_spans(
    batch: TokenBatch, probabilities: Probabilities, threshold: float, is_edge: BoolArray, *, whole_words: bool = False
) -> ScoredSpans:
    """Return the spans whose probability reaches `threshold`, in text order. Of overlapping spans, the likeliest wins.

    Spans are trimmed to begin and end where `is_edge` is True. With `whole_words`, the probability of part of
    a hyphenated word is added to that of the whole word.
    """
    starts, ends, labels, scores = map(np.concatenate, zip(*_iter_candidates(batch, probabilities), strict=True))
    starts, ends = _trim_span_edges(starts, ends, is_edge)
    if whole_words:
        starts, ends = batch.expand_hyphenated_ranges(starts, ends)
    keys = (starts * (len(batch) + 1) + ends) * probabilities.shape[1] + labels
    _, unique_indices, inverse = np.unique(keys, return_index=True, return_inverse=True)
    starts, ends, labels = starts[unique_indices], ends[unique_indices], labels[unique_indices]
    scores = np.bincount(inverse, scores).clip(max=1).round(4)
    break_counts, word_counts = (count_in_ranges(mask, starts, ends) for mask in (batch.is_break, ~batch.is_punct))
    ranked = np.flatnonzero((scores >= threshold) & (break_counts == 0) & (word_counts > 0))
    ranked = ranked[np.argsort(-scores[ranked], kind="stable")]
    ranges = zip(starts[ranked].tolist(), ends[ranked].tolist(), strict=True)
    selected = np.sort(ranked[select_disjoint_ranges(ranges, len(batch))])
    return ScoredSpans(starts[selected], ends[selected], labels[selected], scores[selected])


def _get_previous_outside_probabilities(batch: TokenBatch, probabilities: Probabilities) -> Probabilities:
    """Return a column with the probability that the previous token is tagged O, which is 1 at the start of a Doc."""
    shifted = np.concatenate([[1], probabilities[:, OUTSIDE_TAG]])
    shifted[batch.doc_offsets] = 1
    return shifted[:-1, None]


def _iter_candidates(batch: TokenBatch, probabilities: Probabilities) -> Iterator[ScoredSpans]:
    """Yield the unpruned spans of each length, each with the probability of exactly its boundaries."""
    inside = np.concatenate([probabilities[:, 2::2], np.zeros((1, probabilities.shape[1] // 2))])
    inside[batch.doc_offsets] = 0
    # An I tag after an O tag counts as half a B tag.
    previous_outside = _get_previous_outside_probabilities(batch, probabilities)
    begin = probabilities[:, 1::2] + probabilities[:, 2::2] * previous_outside / 2
    starts, labels = np.nonzero(begin >= MIN_PREFIX_PROBABILITY)
    prefix_scores = begin[starts, labels]
    for length in range(1, MAX_SPAN_TOKENS + 1):
        extended_scores = prefix_scores * inside[starts + length, labels]
        yield ScoredSpans(starts, starts + length, labels, prefix_scores - extended_scores)
        is_active = extended_scores >= MIN_PREFIX_PROBABILITY
        if not is_active.any():
            return
        starts, labels, prefix_scores = starts[is_active], labels[is_active], extended_scores[is_active]


def _trim_span_edges(starts: IndexArray, ends: IndexArray, is_edge: BoolArray) -> tuple[IndexArray, IndexArray]:
    """Return the ranges trimmed to `is_edge`, as "museum of" to "museum". One with no valid edge is unchanged."""
    edges = np.flatnonzero(is_edge)
    lower, upper = np.searchsorted(edges, starts), np.searchsorted(edges, ends)
    edges = np.append(edges, 0)
    return np.where(lower < upper, edges[lower], starts), np.where(lower < upper, edges[upper - 1] + 1, ends)
