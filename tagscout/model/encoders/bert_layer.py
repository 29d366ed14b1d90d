"""A BERT layer that runs on concatenated sequences, without padding."""

from itertools import groupby

import torch
from torch import Tensor, nn
from torch.nn import functional

# For each submodule, the modules of a Hugging Face checkpoint whose weights are concatenated into it.
CHECKPOINT_NAMES = {
    "query_key_value": ["attention.self.query", "attention.self.key", "attention.self.value"],
    "attention_output": ["attention.output.dense"],
    "attention_norm": ["attention.output.LayerNorm"],
    "expand": ["intermediate.dense"],
    "contract": ["output.dense"],
    "output_norm": ["output.LayerNorm"],
}


class BertLayer(nn.Module):
    def __init__(self, *, width: int, inner_width: int, heads: int, epsilon: float) -> None:
        super().__init__()
        self.heads = heads
        self.query_key_value = nn.Linear(width, 3 * width)
        self.attention_output = nn.Linear(width, width)
        self.attention_norm = nn.LayerNorm(width, epsilon)
        self.expand = nn.Linear(width, inner_width)
        self.contract = nn.Linear(inner_width, width)
        self.output_norm = nn.LayerNorm(width, epsilon)

    def forward(self, states: Tensor, lengths: list[int], dropout: float) -> Tensor:
        """Return the next hidden states. `states` has one row per subword, and `lengths` one count per sequence."""
        # Adjacent sequences of equal length share one attention call, which matters for thousands of short phrases.
        runs = [(len(list(run)), length) for length, run in groupby(lengths)]
        blocks = self.query_key_value(states).split([count * length for count, length in runs])
        attended = [self._compute_attention(block, *run) for block, run in zip(blocks, runs, strict=True)]
        update = self.attention_output(attended[0] if len(attended) == 1 else torch.cat(attended))
        states = self.attention_norm(states + functional.dropout(update, dropout))
        update = self.contract(functional.gelu(self.expand(states)))
        return self.output_norm(states + functional.dropout(update, dropout))

    def _compute_attention(self, block: Tensor, count: int, length: int) -> Tensor:
        # On a CPU at these lengths, torch's fused attention is no faster, and its backward pass is 4 times slower.
        query, key, value = block.view(count, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4).flatten(1, 2)
        weights = torch.bmm(query * query.shape[-1] ** -0.5, key.transpose(1, 2)).softmax(-1)
        return torch.bmm(weights, value).view(count, self.heads, length, -1).transpose(1, 2).reshape(len(block), -1)
