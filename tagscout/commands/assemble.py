"""Save one language's final pipelines, with the catalogue matcher added to the one for interests."""

import logging
from typing import cast

from tagscout.constants import INTERESTS, OPINIONS
from tagscout.errors import InputError
from tagscout.paths import Paths
from tagscout.storage.files import write_atomically, write_text
from tagscout.storage.hashing import format_file_digests
lazy from tagscout.datasets.distant_supervision import get_catalog_label
lazy from tagscout.model.catalog_matcher import MATCHER_NAME, CatalogMatcher
lazy from tagscout.model.pipeline import load_pipeline
lazy from tagscout.storage.parquet import read_terms
lazy from tagscout.training.vocabulary import save_pipeline

logger = logging.getLogger(__name__)

DESCRIPTIONS = {
    INTERESTS: "Finds a catalogue's tags, and interests that it lacks.",
    OPINIONS: "Finds opinions: aspects, the words that judge them, polarity and category.",
}


def main(lang: str) -> None:
    for task, description in DESCRIPTIONS.items():
        paths = Paths(lang, task)
        if not paths.selection_digest.exists():
            raise InputError(f"{lang} has no trained model. Run `spacy project run all` first.")
        if not (model_directory := paths.get_selected_model()):
            write_text(paths.model_digest, "")
            continue
        nlp = load_pipeline(model_directory)
        if task == INTERESTS:
            # The matcher is added after training, so it neither inflates dev scores nor forces retraining.
            if MATCHER_NAME in nlp.component_names:
                nlp.remove_pipe(MATCHER_NAME)
            matcher = nlp.add_pipe("tagscout_matcher", MATCHER_NAME, config={"label": get_catalog_label(paths)})
            cast(CatalogMatcher, matcher).set_names(read_terms(paths.tables / "names.parquet"))
        nlp.meta.update(name=task, description=description)
        with write_atomically(paths.model) as temporary_directory:
            save_pipeline(nlp, temporary_directory)
        write_text(paths.model_digest, format_file_digests(paths.model))
        logger.info(f"Saved {paths.model}")
