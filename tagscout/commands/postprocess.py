"""Rank one language's phrases as candidates."""

import logging
from collections import Counter

from tagscout.constants import INTERESTS, MAX_NAME_LENGTH
from tagscout.paths import Paths
lazy from tagscout.discover.curator import Curator
lazy from tagscout.discover.output_tables import write_candidates, write_catalog
lazy from tagscout.discover.phrase_statistics import aggregate_mentions
lazy from tagscout.discover.ranking import rank_candidates
lazy from tagscout.inference.phrase_embeddings import open_phrase_embedder
lazy from tagscout.inference.provenance import require_current_predictions
lazy from tagscout.inputs.catalog import Catalog
lazy from tagscout.model.encoders.pretrained import locate_encoder
lazy from tagscout.records import Mention
lazy from tagscout.resources import Resources
lazy from tagscout.storage.files import remove_path
lazy from tagscout.storage.parquet import read_records
lazy from tagscout.text.languages import get_spacy_code

logger = logging.getLogger(__name__)


def main(lang: str, meaning_encoder: str) -> None:
    require_current_predictions(lang, INTERESTS)
    paths = Paths(lang)
    catalog = Catalog.load(paths.tables)
    write_catalog(paths.catalog, catalog.tags)
    if not paths.mentions.exists():
        remove_path(paths.candidates)
        return
    mentions = (mention for mention in read_records(paths.mentions, Mention) if len(mention.phrase) <= MAX_NAME_LENGTH)
    statistics = aggregate_mentions(mentions, paths.tables, lang)
    logger.info(f"Judging {len(statistics):,} phrases.")
    with open_phrase_embedder(locate_encoder(meaning_encoder), paths.phrase_cache) as embedder:
        curator = Curator(lang, catalog, Resources.from_tables(get_spacy_code(lang), paths.tables), embedder)
        verdicts = curator.judge(statistics, {phrase: entry.examples for phrase, entry in statistics.items()})
        candidates = rank_candidates(verdicts, statistics, curator.synonym_detector)
    write_candidates(paths.candidates, candidates)
    status_counts = Counter(verdict.status for verdict in verdicts).most_common()
    logger.info("Candidates: %s", ", ".join(f"{count:,} {status}" for status, count in status_counts) or "none")
