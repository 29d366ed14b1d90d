"""The training loss of the opinion head. A field that a Doc does not annotate allows every label."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from tagscout.arrays import BoolArray, IndexArray
from tagscout.constants import POLARITIES
from tagscout.model.bio import OUTSIDE_TAG, SOFT_LABELS_KEY, get_soft_labels
from tagscout.model.losses import compute_partial_label_loss, compute_soft_label_loss
from tagscout.model.opinion_head import OpinionHead, find_candidate_pairs, select_span_logits
from tagscout.model.token_batch import TokenBatch
from tagscout.storage.opinion_annotations import get_opinions

# Keys in a training Doc's `user_data`: True if opinion spans are not annotated, and the tokens of misaligned spans.
LACKS_OPINION_WORDS_KEY = "lacks_opinion_words"
UNALIGNED_TOKENS_KEY = "unsure_tokens"
# Relative to the tag loss, which is small because it is a mean over all tokens, most of which are easy.
POLARITY_WEIGHT = 0.12
CATEGORY_WEIGHT = 0.04
PAIR_WEIGHT = 0.15


def compute_opinion_loss(
    head: OpinionHead, batch: TokenBatch, vectors: Tensor, categories: Sequence[str], new_categories: Sequence[str]
) -> Tensor:
    """Return the weighted sum of the tag, polarity, category and pair losses.

    `new_categories` are those of `categories` that the base model lacks.
    """
    annotations = [(i, annotation) for i, doc in enumerate(batch.docs) for annotation in get_opinions(doc)]
    aspects, aspect_indices = _index_ranges(
        batch, [None if a.implicit else (i, a.start, a.end) for i, a in annotations]
    )
    opinion_ranges = [
        (i, a.opinion_start, a.opinion_end) if a.opinion_start is not None and a.opinion_end else None
        for i, a in annotations
    ]
    opinions, opinion_indices = _index_ranges(batch, opinion_ranges)
    pairs = find_candidate_pairs(batch, aspects, opinions)
    logits = head(vectors, aspects, opinions, pairs)
    loss = _compute_tag_loss(head.compute_tag_logits(vectors), batch, aspects, opinions)
    for weight, span_logits, labels, gold_labels in (
        (POLARITY_WEIGHT, logits.polarity, POLARITIES, [annotation.polarity for _, annotation in annotations]),
        (CATEGORY_WEIGHT, logits.category, categories, [annotation.category for _, annotation in annotations]),
    ):
        if labels and annotations:
            label_mask = np.array([_build_class_mask(label, labels, new_categories) for label in gold_labels])
            loss = loss + weight * _compute_class_loss(span_logits, aspect_indices, opinion_indices, label_mask)
    if len(pairs.aspect_indices):
        gold_pairs = set(zip(aspect_indices.tolist(), opinion_indices.tolist(), strict=True))
        candidates = zip(pairs.aspect_indices.tolist(), pairs.opinion_indices.tolist(), strict=True)
        targets = vectors.new_tensor([pair in gold_pairs for pair in candidates])
        loss = loss + PAIR_WEIGHT * functional.binary_cross_entropy_with_logits(logits.pairs, targets)
    return loss


def _build_class_mask(gold_label: str | None, labels: Sequence[str], new_labels: Sequence[str]) -> list[bool]:
    """Return which `labels` agree with `gold_label`. A starter category that was removed may be any of `new_labels`."""
    allowed = labels if gold_label is None else [gold_label] if gold_label in labels else new_labels or labels
    return [label in allowed for label in labels]


def _index_ranges(batch: TokenBatch, doc_ranges: list[tuple[int, int, int] | None]) -> tuple[IndexArray, IndexArray]:
    """Return the sorted unique ranges in `batch`, and the index among them of each of `doc_ranges`, or -1 for None."""
    unique_ranges = sorted(set(filter(None, doc_ranges)))
    index_by_range = {doc_range: index for index, doc_range in enumerate(unique_ranges)}
    indices = [index_by_range[doc_range] if doc_range else -1 for doc_range in doc_ranges]
    return batch.to_batch_ranges(unique_ranges), np.array(indices, dtype=np.int64)


def _compute_tag_loss(logits: Tensor, batch: TokenBatch, aspects: IndexArray, opinions: IndexArray) -> Tensor:
    label_mask = np.zeros((len(batch), 2, 3), dtype=bool)
    label_mask[:, :, OUTSIDE_TAG] = True
    for span_type, ranges in enumerate((aspects, opinions)):
        # Of overlapping spans, the longest is written last.
        for start, end in sorted(ranges.tolist(), key=lambda bounds: bounds[1] - bounds[0]):
            label_mask[start:end, span_type], label_mask[start, span_type] = (False, False, True), (False, True, False)
    for i, doc in enumerate(batch.docs):
        doc_mask = label_mask[batch.doc_offsets[i] : batch.doc_offsets[i + 1]]
        if SOFT_LABELS_KEY in doc.user_data:
            doc_mask[:] = True
        elif doc.user_data.get(LACKS_OPINION_WORDS_KEY):
            doc_mask[:, 1] = True
        unaligned_ranges = [(i, token, token + 1) for token in doc.user_data.get(UNALIGNED_TOKENS_KEY, ())]
        for start, end in batch.to_batch_ranges(unaligned_ranges):
            label_mask[start:end] = True
    flat_logits = logits.flatten(0, 1)
    partial_label_loss = compute_partial_label_loss(flat_logits, label_mask.reshape(-1, 3))
    return 2 * (partial_label_loss + compute_soft_label_loss(flat_logits, get_soft_labels(batch, 6).view(-1, 3)))


def _compute_class_loss(
    logits: list[Tensor], aspect_indices: IndexArray, opinion_indices: IndexArray, label_mask: BoolArray
) -> Tensor:
    """Return the loss of the summed `logits` plus that of each span alone, since prediction may find only one span."""
    aspect_logits, opinion_logits = select_span_logits(logits, aspect_indices, opinion_indices)
    is_paired = (aspect_indices >= 0) & (opinion_indices >= 0)
    single_logits = torch.cat([rows[torch.from_numpy(is_paired)] for rows in (aspect_logits, opinion_logits)])
    pair_loss = compute_partial_label_loss(aspect_logits + opinion_logits, label_mask)
    return pair_loss + compute_partial_label_loss(single_logits, np.concatenate([label_mask[is_paired]] * 2)) / 2
