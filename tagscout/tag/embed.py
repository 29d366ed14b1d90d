"""The predictor that an inference backend runs to embed product texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from tagscout.arrays import CACHE_DTYPE, FloatArray

# A run without new texts does not load torch.
lazy from tagscout.model.encoders.sentence import embed_sentences


@dataclass(frozen=True)
class Embedder:
    model: Path
    gpu: int = -1
    result_type = pa.binary()

    def __call__(self, texts: list[str]) -> pa.Array:
        return pa.array([vector.tobytes() for vector in self.embed_texts(texts)], self.result_type)

    def embed_texts(self, texts: Sequence[str]) -> FloatArray:
        return embed_sentences(texts, self.model, self.gpu).astype(CACHE_DTYPE)
