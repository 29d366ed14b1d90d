"""The `accuracy` profile's encoder: the first layers of a pretrained transformer, applied to sliding windows."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import torch
from spacy.util import registry
from torch import Tensor, nn

from tagscout.model.encoders.base import Encoder
from tagscout.model.encoders.bert import Transformer, TransformerShape
from tagscout.model.encoders.quantization import copy_for_cpu_inference
from tagscout.model.encoders.subwords import Window
from tagscout.model.token_batch import TokenBatch


@registry.architectures("tagscout.TransformerEncoder.v1")
def make_encoder(name: str, layers: int, frozen_layers: int, window: int) -> TransformerEncoder:
    return TransformerEncoder(name=name, layers=layers, frozen_layers=frozen_layers, window=window)


class TransformerEncoder(Encoder):
    def __init__(self, *, name: str, layers: int, frozen_layers: int, window: int) -> None:
        super().__init__(name, layers=layers, frozen_layers=frozen_layers, window=window)
        self.depth, self.frozen_layers, self.window = layers, frozen_layers, window
        # In a list, so that torch does not save or train it as a submodule.
        self._inference_copy: list[Transformer] = []

    def get_pretrained_parameters(self) -> Iterator[nn.Parameter]:
        return self.transformer.parameters()

    def get_metadata(self) -> dict[str, Any]:
        return super().get_metadata() | {"shape": asdict(self.transformer.shape)}

    def build_layers(self, metadata: dict[str, Any] | None) -> None:
        if metadata:
            self.transformer = Transformer(TransformerShape(**metadata["shape"]), self.embedding_matrix)
        else:
            self.transformer = Transformer.from_pretrained(self.directory, self.depth)
        self.width, layers = self.transformer.shape.width, self.transformer.layers
        if frozen_layers := layers[: min(self.frozen_layers, len(layers) - 1)]:
            self.transformer.norm.requires_grad_(False)
            frozen_layers.requires_grad_(False)
        self._inference_copy.clear()

    def forward(self, batch: TokenBatch, dropout: float = 0.0) -> Tensor:
        self._inference_copy.clear()
        return torch.cat(self._encode_windows(self.transformer, self._split_windows(batch), dropout))

    def predict(self, batch: TokenBatch) -> Tensor:
        is_cpu = self.transformer.positions.is_cpu
        if is_cpu and not self._inference_copy:
            self._inference_copy.append(copy_for_cpu_inference(self.transformer))
        transformer, windows = self._inference_copy[0] if is_cpu else self.transformer, self._split_windows(batch)
        vectors: dict[int, Tensor] = {}
        for indices in transformer.iter_batch_indices([window.ids for window in windows]):
            vectors.update(zip(indices, self._encode_windows(transformer, [windows[i] for i in indices]), strict=True))
        return torch.cat([vectors[i] for i in range(len(windows))]).cpu()

    def _split_windows(self, batch: TokenBatch) -> list[Window]:
        size = min(self.window, self.transformer.shape.positions)
        return [window for words in batch.list_words_by_doc() for window in self.subwords.split_windows(words, size)]

    def _encode_windows(self, transformer: Transformer, windows: list[Window], dropout: float = 0.0) -> list[Tensor]:
        """Return, per window, the mean subword vector of each word in its `output_slice`."""
        states = transformer([window.ids for window in windows], dropout)
        counts = torch.tensor([count for window in windows for count in window.subword_counts], device=states.device)
        sums = states.new_zeros(len(counts), self.width).index_add(0, torch.repeat_interleave(counts), states)
        window_vectors = (sums / counts[:, None]).split([len(window.subword_counts) for window in windows])
        return [vectors[window.output_slice] for vectors, window in zip(window_vectors, windows, strict=True)]
