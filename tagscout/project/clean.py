"""Finds and deletes the models, results and caches that no step uses any more. No other step deletes them."""

import logging
from collections.abc import Iterator
from pathlib import Path

from tagscout.constants import TASKS
from tagscout.datasets.docbins import get_profile_corpus
from tagscout.inputs.language_directories import find_language_directories, list_unused_languages
from tagscout.paths import RESULT_DIRECTORIES, STEP_RECORDS, Paths
from tagscout.storage.files import list_visible_files, remove_path
from tagscout.training.profiles import EFFICIENCY, PROFILES

logger = logging.getLogger(__name__)


def delete_unused_results() -> None:
    paths = [path for path in iter_unused_paths() if path.exists()]
    for path in paths:
        size = sum(file.stat().st_size for file in (list_visible_files(path) if path.is_dir() else [path]))
        logger.info(f"Deleting {path} ({size / 1e6:,.1f} MB)")
        remove_path(path)
    logger.info(f"Deleted {len(paths):,} unused paths." if paths else "All models, results and caches are in use.")


def iter_unused_paths() -> Iterator[Path]:
    for lang in list_unused_languages():
        yield from (directory / lang for directory in RESULT_DIRECTORIES)
        yield from STEP_RECORDS.glob(f"*-{lang}.json")
    for lang in find_language_directories():
        for task in TASKS:
            yield from _iter_unused_models(Paths(lang, task))
        paths = Paths(lang)
        mention_caches = paths.mention_cache, paths.mention_cache_state, paths.name_match_cache
        paths_by_output = {
            paths.mentions: (*mention_caches, paths.phrase_cache),
            paths.opinions: (paths.opinion_cache, paths.review_word_cache),
            paths.product_tags: (paths.product_cache, paths.tag_model),
        }
        # The digest is empty while a job is off, and missing if the job has not run.
        if paths.mentions_digest.exists() and paths.opinions_digest.exists():
            for output, dependent_paths in paths_by_output.items():
                if not output.exists():
                    yield from dependent_paths


def _iter_unused_models(paths: Paths) -> Iterator[Path]:
    if not paths.selection_digest.exists():
        return
    selected_model = paths.get_selected_model()
    if not selected_model:
        yield from (path for path in paths.training.iterdir() if path.suffix != ".digest")
        yield from (get_profile_corpus(paths, profile) for profile in PROFILES)
    elif not selected_model.is_relative_to(paths.training / EFFICIENCY):
        yield from (paths.training / EFFICIENCY, paths.efficiency_curve, get_profile_corpus(paths, EFFICIENCY))
