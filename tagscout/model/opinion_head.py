"""The opinion head: it tags aspect and opinion spans, classifies polarity and category, and scores their pairs."""

from typing import NamedTuple

import numpy as np
import torch
from spacy.strings import get_string_id
from torch import Tensor, nn
from torch.nn import functional

from tagscout.arrays import IndexArray
from tagscout.constants import POLARITIES
from tagscout.model.ranges import count_in_ranges, expand_ranges
from tagscout.model.token_batch import TokenBatch

PAIR_WIDTH = 64
# In tokens, between an aspect and its opinion.
MAX_PAIR_DISTANCE = 25
DISTANCE_BUCKETS = np.array([1, 2, 3, 4, 5, 7, 10, 15])
# Four counts between the spans are clipped to this: sentence ends, punctuation, aspects and opinions.
MAX_GAP_COUNT = 2
PAIR_FEATURE_COUNT = 2 * (len(DISTANCE_BUCKETS) + 1) + 4 * (MAX_GAP_COUNT + 1)
SENTENCE_END_ORTHS = np.array([get_string_id(mark) for mark in [*".!?…。！？", "..."]], dtype=np.uint64)


class CandidatePairs(NamedTuple):
    """Per pair: the index of its aspect, the index of its opinion, and the feature ids of the gap between them."""

    aspect_indices: IndexArray
    opinion_indices: IndexArray
    feature_ids: IndexArray


class OpinionLogits(NamedTuple):
    """`polarity` and `category` hold the logits of the aspects and of the opinions, which are summed for a pair."""

    polarity: list[Tensor]
    category: list[Tensor]
    pairs: Tensor


def find_candidate_pairs(batch: TokenBatch, aspects: IndexArray, opinions: IndexArray) -> CandidatePairs:
    """Return the pairs within `MAX_PAIR_DISTANCE` in one Doc. `aspects` and `opinions` are sorted (start, end) rows."""
    doc_indices = batch.doc_indices[aspects[:, 0]]
    window_starts = np.maximum(aspects[:, 0] - MAX_PAIR_DISTANCE, batch.doc_offsets[doc_indices])
    window_ends = np.minimum(aspects[:, 1] + MAX_PAIR_DISTANCE, batch.doc_offsets[doc_indices + 1])
    opinion_indices, aspect_indices = expand_ranges(*np.searchsorted(opinions[:, 0], [window_starts, window_ends]))
    aspect, opinion = aspects[aspect_indices], opinions[opinion_indices]
    gap_start = np.minimum(aspect[:, 1], opinion[:, 1])
    gap_end = np.maximum(gap_start, np.maximum(aspect[:, 0], opinion[:, 0]))
    is_span_start = np.zeros((2, len(batch)), dtype=bool)
    is_span_start[0, aspects[:, 0]] = is_span_start[1, opinions[:, 0]] = True
    masks = [batch.is_break | np.isin(batch.orths, SENTENCE_END_ORTHS), batch.is_punct, *is_span_start]
    features = [2 * np.searchsorted(DISTANCE_BUCKETS, gap_end - gap_start, "right") + (opinion[:, 0] > aspect[:, 0])]
    for index, mask in enumerate(masks, 1):
        counts = count_in_ranges(mask, gap_start, gap_end).clip(max=MAX_GAP_COUNT)
        features.append(PAIR_FEATURE_COUNT - index * (MAX_GAP_COUNT + 1) + counts)
    return CandidatePairs(aspect_indices, opinion_indices, np.stack(features, axis=1))


def select_span_logits(
    logits: list[Tensor], aspect_indices: IndexArray, opinion_indices: IndexArray
) -> tuple[Tensor, ...]:
    """Return the rows of the aspects' and of the opinions' `logits`. The index -1 of a missing span gives zeros."""
    return tuple(
        functional.pad(span_logits, (0, 0, 0, 1))[torch.from_numpy(indices).to(span_logits.device)]
        for span_logits, indices in zip(logits, (aspect_indices, opinion_indices), strict=True)
    )


class OpinionHead(nn.Module):
    """Each ModuleList has one layer for aspects and one for opinions. The attribute names are checkpoint keys."""

    def __init__(self, width: int, category_count: int) -> None:
        super().__init__()
        # O, B and I for aspects, and then for opinions.
        self.tags = nn.Linear(width, 6)
        self.polarity = nn.ModuleList(nn.Linear(width, len(POLARITIES)) for _ in range(2))
        self.category = nn.ModuleList(nn.Linear(width, category_count) for _ in range(2))
        self.sides = nn.ModuleList(nn.Linear(width, 2 * PAIR_WIDTH) for _ in range(2))
        self.between = nn.EmbeddingBag(PAIR_FEATURE_COUNT, PAIR_WIDTH, mode="sum")
        self.pair = nn.Linear(PAIR_WIDTH, 1)
        nn.init.normal_(self.between.weight, std=0.5)

    def compute_tag_logits(self, vectors: Tensor) -> Tensor:
        return self.tags(vectors.to(self.tags.weight.dtype)).view(len(vectors), 2, 3)

    def forward(
        self, vectors: Tensor, aspects: IndexArray, opinions: IndexArray, pairs: CandidatePairs
    ) -> OpinionLogits:
        span_vectors = [self._pool_spans(vectors, ranges) for ranges in (aspects, opinions)]
        aspect, opinion = (
            layer(inputs).index_select(0, torch.from_numpy(indices).to(vectors.device))
            for layer, inputs, indices in zip(self.sides, span_vectors, pairs[:2], strict=True)
        )
        hidden = (aspect + opinion)[:, :PAIR_WIDTH] + aspect[:, PAIR_WIDTH:] * opinion[:, PAIR_WIDTH:]
        hidden = hidden + self.between(torch.from_numpy(pairs.feature_ids).to(vectors.device))
        polarity, category = (
            [layer(inputs) for layer, inputs in zip(layers, span_vectors, strict=True)]
            for layers in (self.polarity, self.category)
        )
        return OpinionLogits(polarity, category, self.pair(hidden.relu())[:, 0])

    def _pool_spans(self, vectors: Tensor, ranges: IndexArray) -> Tensor:
        """Return the mean of `vectors` over each (start, end) row of `ranges`."""
        positions, range_indices = expand_ranges(ranges[:, 0], ranges[:, 1])
        bag_starts = np.searchsorted(range_indices, np.arange(len(ranges)))
        indices, offsets = (torch.from_numpy(array).to(vectors.device) for array in (positions, bag_starts))
        return functional.embedding_bag(indices, vectors, offsets).to(self.tags.weight.dtype)
