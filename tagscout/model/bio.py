"""BIO training targets. Tag 0 is O, and label `n` has the B tag 2n + 1 and the I tag 2n + 2."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from spacy.attrs import ENT_IOB, ENT_TYPE
from spacy.strings import get_string_id
from torch import Tensor

from tagscout.arrays import BoolArray
from tagscout.model.token_batch import TokenBatch

type Probabilities = NDArray[np.float64]

# The key in a training Doc's `spans` of the phrases that a curator rejected.
REJECTED_SPANS_KEY = "rejected"
# The key in a training Doc's `user_data` of a teacher model's probabilities, with the shape (token_count, tag_count).
SOFT_LABELS_KEY = "taught"
OUTSIDE_TAG = 0
# spaCy's values of ENT_IOB.
IOB_MISSING, IOB_INSIDE, IOB_OUTSIDE = 0, 1, 2


def build_label_mask(batch: TokenBatch, labels: Sequence[str]) -> BoolArray:
    """Return, per token, the tags that are consistent with its Doc's entities. An unannotated token allows all tags."""
    iob, types = np.concatenate([doc.to_array([ENT_IOB, ENT_TYPE]) for doc in batch.docs])[batch.token_indices].T
    label_mask = np.zeros((len(batch), 1 + 2 * len(labels)), dtype=bool)
    label_mask[:, OUTSIDE_TAG] = iob == IOB_OUTSIDE
    for index, label in enumerate(labels):
        has_label = types == np.uint64(get_string_id(label))
        label_mask[:, 2 * index + 1] = has_label & (iob != IOB_INSIDE)
        label_mask[:, 2 * index + 2] = has_label & (iob == IOB_INSIDE)
    label_mask[iob == IOB_MISSING] = True
    rejected_ranges = [
        (i, span.start, span.end) for i, doc in enumerate(batch.docs) for span in doc.spans.get(REJECTED_SPANS_KEY, ())
    ]
    for start, end in batch.to_batch_ranges(rejected_ranges):
        # The I tags stay allowed: rejecting "tour" says nothing about "cavern tour".
        label_mask[start:end, 1::2] = False
    return label_mask


def get_soft_labels(batch: TokenBatch, tag_count: int) -> Tensor:
    """Return the teacher model's probabilities per token, with zeros for a Doc that has no soft labels."""
    soft_labels = [
        doc.user_data.get(SOFT_LABELS_KEY, np.zeros((token_count, tag_count)))
        for doc, token_count in zip(batch.docs, np.diff(batch.doc_offsets), strict=True)
    ]
    return torch.from_numpy(np.concatenate(soft_labels, dtype=np.float32))


def find_weak_negatives(batch: TokenBatch, label_mask: BoolArray) -> BoolArray:
    """Return a mask of the unannotated tokens, except those that may extend a match, as "crab" does in "crab salad"."""
    is_match = ~label_mask[:, OUTSIDE_TAG]
    may_extend_match = (np.roll(is_match, 1) | np.roll(is_match, -1)) & ~(batch.is_punct | batch.is_function_word)
    return label_mask.all(axis=1) & ~may_extend_match
