"""The `efficiency` profile's encoder: context-free word vectors, followed by residual dilated convolutions."""

import copy
import zlib
from collections.abc import Sequence
from itertools import accumulate, chain
from typing import Any

import numpy as np
import torch
from spacy.util import registry
from torch import Tensor, nn
from torch.nn import functional

from tagscout.model.encoders.base import Encoder
from tagscout.model.encoders.quantization import BlockedFloatLinear, Int8Linear, has_int8_kernel
from tagscout.model.encoders.word_cache import WordCache
from tagscout.model.token_batch import TokenBatch

# A layer's inputs are clipped to this many standard deviations, so that the int8 scale is the same in every batch.
MAX_ACTIVATION = 4.0
# The first rows of the orthographic embedding are for letter cases, and the others for hashed suffixes.
ORTHOGRAPHIC_ROW_COUNT, CASE_COUNT = 4096, 5
SUFFIX_LENGTH = 3


@registry.architectures("tagscout.CnnEncoder.v1")
def make_encoder(name: str, width: int, dilations: list[int]) -> CnnEncoder:
    return CnnEncoder(name=name, width=width, dilations=dilations)


class WordLayer(nn.Module):
    """Context-free, so prediction runs it once per distinct word. The attribute names are checkpoint keys."""

    def __init__(self, embedding_width: int, width: int) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.Linear(2 * embedding_width, 2 * width), nn.GELU(), nn.Linear(2 * width, width))
        self.spellings = nn.Embedding(ORTHOGRAPHIC_ROW_COUNT, width)
        nn.init.zeros_(self.spellings.weight)

    def forward(self, features: Tensor, dropout: float = 0.0) -> Tensor:
        embeddings, orthographic_ids = features[:, :-2], features[:, -2:].long()
        return self.project(functional.dropout(embeddings, dropout)) + self.spellings(orthographic_ids).sum(1)


class CnnEncoder(Encoder):
    def __init__(self, *, name: str, width: int, dilations: list[int]) -> None:
        super().__init__(name, width=width, dilations=dilations)
        self.width, self.dilations = width, dilations

    def build_layers(self, metadata: dict[str, Any] | None) -> None:
        self.word_layer = WordLayer(self.embedding_matrix.shape[1], self.width)
        self.convolutions = nn.ModuleList(nn.Linear(self.width, 3 * self.width) for _ in self.dilations)
        self._feature_cache = WordCache(self._compute_features)
        self._inference_state: tuple[WordCache, Sequence[nn.Module]] | None = None

    def forward(self, batch: TokenBatch, dropout: float = 0.0) -> Tensor:
        self._inference_state, device = None, self.word_layer.spellings.weight.device
        features, indices = self._feature_cache.get_vectors(batch)
        vectors = self.word_layer(features.to(device), dropout).float().index_select(0, indices.to(device))
        return self._apply_convolutions(batch, vectors, list(self.convolutions), dropout)

    def predict(self, batch: TokenBatch) -> Tensor:
        if not self.word_layer.spellings.weight.is_cpu:
            return self.forward(batch).cpu()
        if not self._inference_state:
            # In float32, the rounding of a word's vector would depend on the number of uncached words in its batch.
            float64_layer = copy.deepcopy(self.word_layer).double()
            cache = WordCache(lambda words: float64_layer(self._compute_features(words).double()).float())
            linear_type = Int8Linear if has_int8_kernel() else BlockedFloatLinear
            self._inference_state = cache, [linear_type(*layer.parameters()) for layer in self.convolutions]
        cache, convolutions = self._inference_state
        vectors, indices = cache.get_vectors(batch)
        return self._apply_convolutions(batch, vectors.index_select(0, indices), convolutions, 0.0)

    def _compute_features(self, words: list[str]) -> Tensor:
        """Return, per word, its mean subword embedding, its last subword's embedding, and its case and suffix ids."""
        word_ids = [self.subwords.encode_word(word) for word in words]
        # A title-case word also gets the subwords of its lowercase form, whose embeddings are often more informative.
        bags = [
            ids + self.subwords.encode_word(word.lower()) if word.istitle() else ids
            for word, ids in zip(words, word_ids, strict=True)
        ]
        embeddings = self.embedding_matrix[torch.tensor(list(chain(*bags)))].float()
        embeddings = functional.layer_norm(embeddings, embeddings.shape[1:])
        offsets = torch.tensor(list(accumulate(map(len, bags), initial=0))[:-1])
        means = functional.embedding_bag(torch.arange(len(embeddings)), embeddings, offsets)
        last_embeddings = embeddings[offsets + torch.tensor([len(ids) - 1 for ids in word_ids])]
        return torch.cat([means, last_embeddings, torch.tensor(list(map(_compute_orthographic_ids, words)))], dim=1)

    def _apply_convolutions(
        self, batch: TokenBatch, states: Tensor, convolutions: Sequence[nn.Module], dropout: float
    ) -> Tensor:
        # Row 0 is the padding. It holds both clipping limits, which fixes the int8 scale.
        padding = states.new_zeros(1, self.width)
        padding[0, :2] = torch.tensor([-MAX_ACTIVATION, MAX_ACTIVATION])
        states = torch.cat([padding, states])
        taps = {dilation: _build_tap_indices(batch, dilation).to(states.device) for dilation in set(self.dilations)}
        for dilation, convolution in zip(self.dilations, convolutions, strict=True):
            inputs = functional.layer_norm(states, (self.width,))
            inputs = functional.dropout(inputs, dropout).clamp_(-MAX_ACTIVATION, MAX_ACTIVATION)
            inputs[0] = padding[0]
            # Three rows per token: its contributions to the following token, to itself and to the preceding token.
            contributions = convolution(inputs).view(-1, self.width).float()
            states = functional.embedding_bag(taps[dilation], contributions, mode="sum").clamp_(min=0).add_(states)
        return functional.layer_norm(states[1:], (self.width,))


def _build_tap_indices(batch: TokenBatch, dilation: int) -> Tensor:
    """Return, for the padding row and for each token, the indices of the three contributions that it sums."""
    rows = np.arange(1, len(batch) + 1)
    left = np.where(rows - dilation > batch.doc_offsets[batch.doc_indices], rows - dilation, 0)
    right = np.where(rows + dilation <= batch.doc_offsets[batch.doc_indices + 1], rows + dilation, 0)
    return torch.from_numpy(np.pad(np.stack([3 * left, 3 * rows + 1, 3 * right + 2], axis=1), ((1, 0), (0, 0))))


def _compute_orthographic_ids(word: str) -> list[int]:
    case_id = 1 if word.islower() else 2 if word.istitle() else 3 if word.isupper() else 4 if word[0].isdigit() else 0
    suffix = word[-SUFFIX_LENGTH:].lower().encode("utf-8", "replace")
    return [case_id, CASE_COUNT + zlib.crc32(suffix) % (ORTHOGRAPHIC_ROW_COUNT - CASE_COUNT)]
