"""Convert the starter set of all languages into one corpus of DocBins per task."""

import logging
from functools import cache

from tagscout.constants import TASKS
from tagscout.errors import InputError
from tagscout.paths import SPLITS, STARTER, STARTER_CORPUS, list_subdirectories
from tagscout.storage.files import write_atomically
lazy from tagscout.datasets.alignment import AlignmentReport
lazy from tagscout.datasets.docbins import Splits, get_text_key, mark_origin, write_docs, write_splits
lazy from tagscout.datasets.gold import build_labelled_docs
lazy from tagscout.datasets.replay import LANGUAGES_DIRECTORY
lazy from tagscout.datasets.splits import assign_split
lazy from tagscout.inputs.gold.reader import read_starter
lazy from tagscout.text.languages import create_blank_pipeline

logger = logging.getLogger(__name__)

HELD_OUT_FRACTION = 0.04


def main(starter: str) -> None:
    if starter not in ("bundled", "none", *TASKS):
        raise InputError(f"'{starter}' is not a value of vars.starter. Use bundled, none, {' or '.join(TASKS)}.")
    get_pipeline = cache(create_blank_pipeline)
    with write_atomically(STARTER_CORPUS) as directory:
        for task in TASKS:
            report = AlignmentReport()
            # A task without a starter set gets an empty corpus, so that later steps need no special case.
            splits: Splits = {split: [] for split in SPLITS}
            for source_directory in list_subdirectories(STARTER) if starter in ("bundled", task) else ():
                nlp = get_pipeline(source_directory.name)
                for doc in build_labelled_docs(nlp, read_starter(source_directory, task), task, report):
                    split = assign_split(get_text_key(doc), HELD_OUT_FRACTION)
                    splits[split].append(mark_origin(doc, "starter", str(nlp.lang)))
            write_splits(directory / task, splits)
            # One DocBin per language, because replay starts with one language and deserializing a Doc is slow.
            for code in {doc.user_data["lang"] for doc in splits["train"]}:
                docs_by_key = {get_text_key(doc): doc for doc in splits["train"] if doc.user_data["lang"] == code}
                path = directory / task / LANGUAGES_DIRECTORY / f"{code}.spacy"
                write_docs(path, [docs_by_key[key] for key in sorted(docs_by_key)])
            report.save(directory / task / "report.json")
            counts = ", ".join(f"{len(docs):,} {split}" for split, docs in splits.items())
            logger.info(f"Starter texts for {task}: {counts}")
