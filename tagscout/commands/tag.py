"""Tag one language's products."""

import logging

from tagscout.constants import INTERESTS
from tagscout.errors import InputError
from tagscout.paths import Paths
lazy from tagscout.inference.provenance import require_current_predictions
lazy from tagscout.model.encoders.pretrained import locate_encoder
lazy from tagscout.storage.database import open_language_database, quote_path
lazy from tagscout.storage.files import remove_path, write_text
lazy from tagscout.tag.fit import fit_scorer
lazy from tagscout.tag.inputs import read_products, read_tag_inputs
lazy from tagscout.tag.metrics import write_metrics
lazy from tagscout.tag.scorer import UNUSED_MARKER
lazy from tagscout.tag.scoring_pass import ScoringPass
lazy from tagscout.tag.suggestions import write_suggestions

logger = logging.getLogger(__name__)


def main(lang: str, meaning_encoder: str, gpu: int = -1, spark: str = "none") -> None:
    require_current_predictions(lang, INTERESTS)
    paths = Paths(lang)
    if not (products := read_products(lang)):
        _disable_tagging(paths)
        return
    if not paths.mentions.exists():
        raise InputError(f"There is no {paths.mentions}. Run `spacy project run extract . --vars.lang {lang}` first.")
    with open_language_database(paths.tables) as database:
        database.execute(f"CREATE VIEW mentions AS FROM read_parquet({quote_path(paths.mentions)})")
        inputs = read_tag_inputs(lang, products, database, locate_encoder(meaning_encoder), gpu, spark)
        scorer, estimates = fit_scorer(inputs)
        scoring = ScoringPass(inputs, scorer)
        scoring.write_tables(paths)
        write_suggestions(paths.suggested_tags, scoring.clusters, inputs, database)
    scoring.check_sample.write_tables(paths)
    write_metrics(paths.tag_metrics, scorer, estimates, scoring.statistics, inputs.checks)
    scorer.save(paths.tag_model)
    if inputs.tags:
        counts = scoring.statistics.cooccurrences.diagonal()
        logger.info(
            f"Assigned {(counts > 0).sum():,} of the {len(counts):,} tags, {counts.sum():,} times in all, "
            f"to {scoring.statistics.tagged_product_count:,} of {len(products):,} products."
        )
    else:
        logger.info(
            f"There are no tags yet. Edit {paths.suggested_tags}, and save it as assets/{lang}/tag_examples.csv."
        )


def _disable_tagging(paths: Paths) -> None:
    """Remove the outputs, and mark the model as unused."""
    tables = paths.tag_scores, paths.product_tags, paths.suggested_tags, paths.tag_sample, paths.tag_sample_mentions
    for path in (*tables, paths.tag_metrics):
        remove_path(path)
    if paths.tag_model.exists():
        write_text(paths.tag_model / UNUSED_MARKER, "")
    logger.info(f"Tag is off. Add products.csv to assets/{paths.lang} to turn it on.")
