"""Writes a language's mentions.parquet from cached and new predictions."""

import json
import logging

import pyarrow as pa

from tagscout.inference.backends.base import Backend
from tagscout.inference.batching import Row
from tagscout.inference.cache import PredictionCache
from tagscout.inference.mentions import MentionPredictor, NameMatchPredictor
from tagscout.paths import Paths
from tagscout.records import Mention
from tagscout.storage.database import Database, quote_path, write_query
from tagscout.storage.files import remove_path, write_json
from tagscout.storage.parquet import ROW_BATCH_SIZE, build_schema
from tagscout.text.normalization import get_normalizer
from tagscout.text.truecasing import Truecaser

logger = logging.getLogger(__name__)

# The names of the catalogue matcher, relative to an assembled pipeline.
CATALOG_NAMES_FILE = "catalog/names.json"
TEXTS_QUERY = "SELECT key, text FROM texts"


def write_mentions(database: Database, paths: Paths, version: str, backend: Backend, gpu: int) -> None:
    """Write `paths.mentions`. `version` identifies the trained model and the code, and is part of the cache key."""
    state = {"version": version, "names": json.loads((paths.model / CATALOG_NAMES_FILE).read_bytes())}
    cache = PredictionCache(paths.mention_cache, json.dumps(state))
    _migrate_cache(database, paths, cache, state, backend)
    write_json(paths.mention_cache_state, state)
    new_count = cache.refresh(database, TEXTS_QUERY, MentionPredictor(paths.model, cache.digest, gpu), backend)
    database.execute(
        """CREATE TEMP TABLE predictions AS
        SELECT position, source, doc_id, product_id, field, unnest(result, recursive := true)
        FROM (SELECT * EXCLUDE (text) FROM texts) JOIN results USING (key)"""
    )
    # A phrase's canonical name depends on the counts of all its surface forms.
    truecaser = Truecaser(get_normalizer(paths.lang))
    query = "SELECT spelling, field = 'title' OR starts_sentence, count(*) FROM predictions GROUP BY ALL ORDER BY ALL"
    for text, is_forced, count in database.execute(query).fetchall():
        truecaser.add_surface_form(text, is_capital_forced=is_forced and text[:1].isupper(), count=count)
    names = truecaser.select_names()
    database.register(
        "names", pa.table({"spelling": pa.array(names, pa.string()), "phrase": pa.array(names.values(), pa.string())})
    )
    columns = ", ".join(f'"{name}"' for name in build_schema(Mention).names)
    query = f"SELECT {columns} FROM predictions JOIN names USING (spelling) ORDER BY position, start"
    count, phrase_count = write_query(database, query, paths.mentions, build_schema(Mention)), len(set(names.values()))
    logger.info(f"Found {count:,} mentions of {phrase_count:,} phrases. Ran the model on {new_count:,} new texts.")


def _migrate_cache(database: Database, paths: Paths, cache: PredictionCache, state: Row, backend: Backend) -> None:
    """If only the catalogue has changed, copy into `cache` the results of the texts that have no changed name."""
    state_path = paths.mention_cache_state
    if cache.directory.exists() or not state_path.exists():
        return
    previous_state = json.loads(state_path.read_bytes())
    previous_cache = PredictionCache(cache.root, json.dumps(previous_state))
    if previous_state["version"] != state["version"] or not previous_cache.directory.exists():
        return
    changed_names = tuple(sorted(set(previous_state["names"]) ^ set(state["names"])))
    logger.info(f"Searching the texts for {len(changed_names):,} added or removed catalogue names.")
    match_cache = PredictionCache(paths.name_match_cache, json.dumps([state["version"], changed_names]))
    match_cache.refresh(database, TEXTS_QUERY, NameMatchPredictor(paths.model, cache.digest, changed_names), backend)
    previous_results = f"read_parquet({quote_path(previous_cache.part_glob)})"
    unaffected_results = database.sql(f"FROM {previous_results} SEMI JOIN (FROM results WHERE NOT result) USING (key)")
    cache.replace_results(unaffected_results.to_arrow_reader(ROW_BATCH_SIZE))
    remove_path(match_cache.root)
