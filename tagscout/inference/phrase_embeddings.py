"""Embeds short phrases, with a cache in memory and optionally on disk."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import batched
from pathlib import Path

import numpy as np
import pyarrow as pa
from tqdm import tqdm

from tagscout.arrays import CACHE_DTYPE, FloatArray, l2_normalize
from tagscout.constants import PROGRESS_OPTIONS
from tagscout.inference.cache import PredictionCache, decode_vectors
from tagscout.model.encoders.pretrained import PretrainedEncoder
from tagscout.storage.code_digest import hash_code
from tagscout.storage.parquet import ROW_BATCH_SIZE

# Lazy, because a run with no new phrase needs no torch.
lazy from tagscout.model.encoders import sentence

PHRASE_BATCH_SIZE = 2000


class Whitening:
    """Regularized PCA whitening, fitted on `vectors`, so that their common directions do not dominate a cosine."""

    def __init__(self, vectors: FloatArray) -> None:
        variances, axes = np.linalg.eigh(np.cov(vectors.T))
        self.mean = vectors.mean(axis=0)
        self.projection = (axes / np.sqrt(variances + variances.mean() + 1e-12)).astype(np.float32)

    def __call__(self, vectors: FloatArray) -> FloatArray:
        return l2_normalize((vectors - self.mean) @ self.projection)


class PhraseEmbedder:
    def __init__(self, encoder: PretrainedEncoder) -> None:
        self.directory, self.width = encoder.directory, encoder.config["hidden_size"]
        # Both are keyed by the lowercase phrase.
        self.cached_vectors: dict[str, bytes] = {}
        self.requested_keys: set[str] = set()

    def embed(self, phrases: Sequence[str]) -> FloatArray:
        """Return one unit vector per phrase, which depends neither on its letter case nor on the other `phrases`."""
        keys = [phrase.lower() for phrase in phrases]
        self.requested_keys.update(keys)
        if missing_keys := sorted({key for key in keys if key not in self.cached_vectors}):
            self._compute_vectors(missing_keys)
        return decode_vectors(map(self.cached_vectors.__getitem__, keys), self.width).astype(np.float32)

    def _compute_vectors(self, keys: list[str]) -> None:
        stream = tqdm(keys, desc="Embedding", unit="phrase", **PROGRESS_OPTIONS)
        for batch in batched(stream, PHRASE_BATCH_SIZE, strict=False):
            # The encoder is case-sensitive, and has a good vector for some words in only one case.
            vectors = sentence.embed_sentences([*batch, *map(str.capitalize, batch)], self.directory)
            vectors = l2_normalize(vectors[: len(batch)] + vectors[len(batch) :]).astype(CACHE_DTYPE)
            self.cached_vectors.update(zip(batch, map(np.ndarray.tobytes, vectors), strict=True))


@contextmanager
def open_phrase_embedder(encoder: PretrainedEncoder, cache_directory: Path) -> Iterator[PhraseEmbedder]:
    """Yield an embedder with the vectors in `cache_directory`. On exit, save those requested and unload the encoder."""
    embedder = PhraseEmbedder(encoder)
    cache = PredictionCache(cache_directory, encoder.version + hash_code(Path(__file__)))
    embedder.cached_vectors = cache.read_results()
    saved_keys = set(embedder.cached_vectors)
    yield embedder
    if len(embedder.cached_vectors) > len(saved_keys):
        sentence.unload_sentence_encoder()
    if embedder.requested_keys != saved_keys:
        keys = sorted(embedder.requested_keys)
        table = pa.table({"key": keys, "result": [embedder.cached_vectors[key] for key in keys]})
        cache.replace_results(table.to_reader(ROW_BATCH_SIZE))
        cache.remove_earlier_versions()
