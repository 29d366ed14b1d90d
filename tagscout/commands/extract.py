"""Find the mentions and opinions in one language's texts."""

import logging
from pathlib import Path

from tagscout.constants import INTERESTS, NONE, OPINIONS
from tagscout.errors import InputError
from tagscout.paths import Paths
lazy from tagscout.inference.backends.base import hash_predictor_code
lazy from tagscout.inference.backends.selection import select_backend
lazy from tagscout.inference.mention_table import CATALOG_NAMES_FILE, write_mentions
lazy from tagscout.inference.mentions import MentionPredictor
lazy from tagscout.inference.opinion_table import write_opinions
lazy from tagscout.inference.opinions import OpinionPredictor
lazy from tagscout.inference.provenance import get_prediction_files, write_provenance
lazy from tagscout.storage.database import open_language_database
lazy from tagscout.storage.files import list_visible_files, remove_path
lazy from tagscout.storage.hashing import format_file_digests
lazy from tagscout.storage.parquet import count_texts

logger = logging.getLogger(__name__)


def main(lang: str, gpu: int = -1, spark: str = NONE) -> None:
    backend = select_backend(spark, gpu)
    for job, task, predictor_type, write_predictions in (
        ("Discover", INTERESTS, MentionPredictor, write_mentions),
        ("Highlight", OPINIONS, OpinionPredictor, write_opinions),
    ):
        paths = Paths(lang, task)
        files = get_prediction_files(lang, task)
        if reason := _get_disabled_reason(paths, files.sources):
            logger.info("%s is off. %s", job, reason)
            remove_path(files.predictions)
        else:
            version = _compute_model_version(paths.model) + hash_predictor_code(predictor_type)
            with open_language_database(paths.tables) as database:
                write_predictions(database, paths, version, backend, gpu)
        write_provenance(files)


def _compute_model_version(model: Path) -> str:
    """Return the file digests of the pipeline `model`, except its catalogue, whose changes `write_mentions` handles."""
    files = [file for file in list_visible_files(model) if file != model / CATALOG_NAMES_FILE]
    return format_file_digests(model, files)


def _get_disabled_reason(paths: Paths, sources: tuple[str, ...]) -> str | None:
    """Return why `paths.task` cannot run and how to enable it, or None if it can run."""
    if not count_texts(paths.tables, sources):
        return f"Add {' or '.join(f'{source}.csv' for source in sources)} to assets/{paths.lang} to turn it on."
    if paths.has_model():
        return None
    if not count_texts(paths.corpus, ("unlabelled",)):
        raise InputError(f"{paths.lang} has new text, and no model for {paths.task} yet. Run `spacy project run all`.")
    return (
        f"It has no starter set. Add assets/{paths.lang}/gold/{paths.task}/train.jsonl, "
        f"or run with --vars.starter {paths.task}, to turn it on."
    )
