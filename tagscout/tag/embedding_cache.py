"""Caches the embeddings of product texts and tag names between runs."""

import logging
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from tagscout.arrays import CACHE_DTYPE
from tagscout.inference.backends.base import hash_predictor_code
from tagscout.inference.backends.selection import select_backend
from tagscout.inference.cache import PredictionCache, decode_vectors
from tagscout.model.encoders.pretrained import PretrainedEncoder
from tagscout.paths import Paths
from tagscout.storage.database import Database
from tagscout.storage.parquet import ROW_BATCH_SIZE
from tagscout.tag.embed import Embedder

logger = logging.getLogger(__name__)


def embed_with_cache(
    texts: Sequence[str], database: Database, lang: str, encoder: PretrainedEncoder, gpu: int, spark: str
) -> np.ndarray:
    """Return one float16 row per text. Afterwards the cache of `lang` holds only `texts`."""
    version = f"{encoder.version}\n{hash_predictor_code(Embedder)}\nint8: {gpu < 0}"
    cache = PredictionCache(Paths(lang).product_cache, version)
    embeddings = np.empty((len(texts), encoder.config["hidden_size"]), CACHE_DTYPE)
    table = pa.table({"row": np.arange(len(texts)), "text": pa.array(texts, pa.large_string())})
    database.register("requested_texts", table)
    query = "SELECT row, unhex(md5(text)) AS key, text FROM requested_texts"
    embedder = Embedder(encoder.directory.resolve(), gpu)
    new_count = cache.refresh(database, query, embedder, select_backend(spark, gpu))
    results = database.sql(f"SELECT row, result FROM ({query}) JOIN results USING (key)")
    for batch in results.to_arrow_reader(ROW_BATCH_SIZE):
        embeddings[batch["row"].to_numpy()] = decode_vectors(batch["result"].to_pylist(), embeddings.shape[1])
    database.unregister("requested_texts")
    logger.info(f"Embedded {new_count:,} new texts, of {len(texts):,}.")
    return embeddings
