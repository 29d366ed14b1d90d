"""The first layers of a pretrained transformer. Its embedding matrix stays frozen, in a memory-mapped file."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor, nn

from tagscout.model.batching import batch_by_size
from tagscout.model.encoders.bert_layer import CHECKPOINT_NAMES, BertLayer
from tagscout.model.encoders.compatibility import check_architecture

# In subwords. A larger batch would not fit in a CPU's cache.
CPU_BATCH_SIZE, GPU_BATCH_SIZE = 256, 32_000


@dataclass(frozen=True, kw_only=True)
class TransformerShape:
    """The field names are keys of model.json."""

    layers: int
    width: int
    inner_width: int
    heads: int
    positions: int
    epsilon: float


def _read_weight(directory: Path, suffix: str) -> Tensor:
    """Return the memory-mapped checkpoint weight whose name ends with `suffix`."""
    legacy_suffix = suffix.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta")
    with safe_open(directory / "model.safetensors", "pt") as checkpoint:
        name = next(name for name in checkpoint.keys() if name.endswith((suffix, legacy_suffix)))  # noqa: SIM118
        return checkpoint.get_tensor(name)


def read_embedding_matrix(directory: Path) -> Tensor:
    return _read_weight(directory, "word_embeddings.weight")


class Transformer(nn.Module):
    def __init__(self, shape: TransformerShape, embedding_matrix: Tensor) -> None:
        super().__init__()
        self.shape = shape
        self.embedding_matrix = embedding_matrix
        # Not initialized, since a checkpoint always supplies the values.
        with torch.device("meta"):
            self.positions = nn.Parameter(torch.empty(shape.positions, shape.width), requires_grad=False)
            self.norm = nn.LayerNorm(shape.width, shape.epsilon)
            self.layers = nn.ModuleList(
                BertLayer(width=shape.width, inner_width=shape.inner_width, heads=shape.heads, epsilon=shape.epsilon)
                for _ in range(shape.layers)
            )

    @classmethod
    def from_pretrained(cls, directory: Path, max_layers: int | None = None) -> Transformer:
        check_architecture(directory)
        config = json.loads((directory / "config.json").read_bytes())
        first_position = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
        shape = TransformerShape(
            layers=min(max_layers or config["num_hidden_layers"], config["num_hidden_layers"]),
            width=config["hidden_size"],
            inner_width=config["intermediate_size"],
            heads=config["num_attention_heads"],
            positions=config["max_position_embeddings"] - first_position,
            epsilon=config["layer_norm_eps"],
        )
        positions = _read_weight(directory, "position_embeddings.weight")[first_position:]
        weights = {"positions": positions + _read_weight(directory, "token_type_embeddings.weight")[0]}
        for kind in ("weight", "bias"):
            weights[f"norm.{kind}"] = _read_weight(directory, f"embeddings.LayerNorm.{kind}")
            for index in range(shape.layers):
                for module_name, sources in CHECKPOINT_NAMES.items():
                    tensors = [_read_weight(directory, f"encoder.layer.{index}.{name}.{kind}") for name in sources]
                    weights[f"layers.{index}.{module_name}.{kind}"] = torch.cat(tensors)
        transformer = cls(shape, read_embedding_matrix(directory))
        transformer.load_state_dict({name: value.float().clone() for name, value in weights.items()}, assign=True)
        return transformer

    def iter_batch_indices(self, sequences: Sequence[list[int]]) -> Iterator[list[int]]:
        """Return batches of indices into `sequences`, sorted so that equal lengths share an attention call."""
        lengths, batch_size = list(map(len, sequences)), CPU_BATCH_SIZE if self.positions.is_cpu else GPU_BATCH_SIZE
        return batch_by_size(sorted(range(len(lengths)), key=lengths.__getitem__), lengths.__getitem__, batch_size)

    def forward(self, sequences: list[list[int]], dropout: float = 0.0) -> Tensor:
        """Return one vector per subword id of the concatenated `sequences`."""
        lengths = list(map(len, sequences))
        embeddings = self.embedding_matrix[torch.tensor(list(chain.from_iterable(sequences)))].to(self.positions)
        states = self.norm(embeddings + torch.cat([self.positions[:length] for length in lengths]))
        for layer in self.layers:
            states = layer(states, lengths, dropout)
        return states
