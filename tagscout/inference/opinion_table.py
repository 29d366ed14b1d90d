"""Writes a language's opinions.parquet from cached and new predictions."""

import logging

from tagscout.inference.backends.base import Backend
from tagscout.inference.cache import PredictionCache
from tagscout.inference.opinions import OpinionPredictor
from tagscout.paths import Paths
from tagscout.records import Opinion
from tagscout.storage.database import Database, write_query
from tagscout.storage.parquet import build_schema

logger = logging.getLogger(__name__)

REVIEWS_QUERY = "SELECT key, text FROM texts WHERE source = 'reviews'"


def write_opinions(database: Database, paths: Paths, version: str, backend: Backend, gpu: int) -> None:
    """Write `paths.opinions`. `version` identifies the trained model and the code, and is the cache key."""
    cache = PredictionCache(paths.opinion_cache, version)
    new_count = cache.refresh(database, REVIEWS_QUERY, OpinionPredictor(paths.model, cache.digest, gpu), backend)
    reviews = "(SELECT key, position, doc_id, product_id FROM texts WHERE source = 'reviews')"
    query = f"""SELECT * EXCLUDE (position, opinion_index) FROM (
        SELECT position, generate_subscripts(result, 1) AS opinion_index, doc_id AS review_id, product_id,
        unnest(result, recursive := true) FROM {reviews} JOIN results USING (key)) ORDER BY position, opinion_index"""
    opinion_count = write_query(database, query, paths.opinions, build_schema(Opinion))
    [(foreign_count,)] = database.execute(
        f"SELECT count(*) FROM {reviews} SEMI JOIN (FROM results WHERE result IS NULL) USING (key)"
    ).fetchall()
    logger.info(f"Found {opinion_count:,} opinions. Ran the model on {new_count:,} new reviews.")
    if foreign_count:
        logger.info(f"Skipped {foreign_count:,} reviews in other languages. `tagscout split` sorts them by language.")
