"""Cross-entropy losses for partial labels and for soft labels."""

import torch
from torch import Tensor

from tagscout.arrays import BoolArray


def compute_partial_label_loss(logits: Tensor, label_mask: BoolArray) -> Tensor:
    """Return the mean negative log marginal likelihood of the labels where `label_mask` is True.

    Both arguments have the shape (token_count, label_count).
    """
    log_probabilities, mask = logits.float().log_softmax(-1), torch.from_numpy(label_mask).to(logits.device)
    losses = -log_probabilities.masked_fill(~mask, -torch.inf).logsumexp(-1)
    return losses.sum() / max(1, len(logits))


def compute_soft_label_loss(logits: Tensor, soft_labels: Tensor) -> Tensor:
    """Return the mean cross-entropy. A row of zeros in `soft_labels` adds no loss."""
    return -(soft_labels.to(logits.device) * logits.float().log_softmax(-1)).sum(-1).mean()
