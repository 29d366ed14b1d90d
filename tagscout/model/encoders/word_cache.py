"""A bounded in-memory cache of one vector per distinct word."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from tagscout.model.token_batch import TokenBatch

MAX_CACHED_WORDS = 50_000


class WordCache:
    """Calls `compute_vectors` for the words that it does not hold. It is cleared when it is full."""

    def __init__(self, compute_vectors: Callable[[list[str]], Tensor]) -> None:
        self.compute_vectors = compute_vectors
        self.row_by_orth: dict[int, int] = {}
        self.vectors = torch.empty(0)

    def get_vectors(self, batch: TokenBatch) -> tuple[Tensor, Tensor]:
        """Return the vectors of the distinct words of `batch`, and each token's index into them."""
        unique_orths, inverse = np.unique(batch.orths, return_inverse=True)
        orths = unique_orths.tolist()
        if len(self.row_by_orth) + len(orths) > len(self.vectors):
            self.row_by_orth.clear()
        if new_orths := [orth for orth in orths if orth not in self.row_by_orth]:
            vectors, start = self.compute_vectors(list(map(batch.get_word, new_orths))), len(self.row_by_orth)
            if len(orths) > len(self.vectors):
                self.vectors = vectors.new_empty(max(MAX_CACHED_WORDS, len(orths)), vectors.shape[1])
            self.vectors[start : start + len(new_orths)] = vectors
            self.row_by_orth.update({orth: row for row, orth in enumerate(new_orths, start)})
        rows = np.array([self.row_by_orth[orth] for orth in orths])
        return self.vectors[torch.from_numpy(rows)], torch.from_numpy(inverse)
