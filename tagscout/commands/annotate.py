"""Write one language's gold, catalogue matches and replayed starter texts as DocBins."""

import logging
from collections import Counter

from tagscout.constants import INTERESTS, TASKS, TEXT_SOURCES
from tagscout.errors import InputError, truncate_messages
from tagscout.paths import STARTER_CORPUS, Paths
from tagscout.storage.files import write_atomically
lazy from tagscout.datasets.alignment import AlignmentReport
lazy from tagscout.datasets.corpus_assembly import build_corpus_splits
lazy from tagscout.datasets.distant_supervision import sample_texts
lazy from tagscout.datasets.docbins import Splits, get_origin, has_labels, write_splits
lazy from tagscout.datasets.gold import build_gold_splits
lazy from tagscout.datasets.splits import compute_text_key, get_text_keys
lazy from tagscout.model.corpus import read_docs
lazy from tagscout.records import LabelledText, Term
lazy from tagscout.storage.parquet import read_records, write_records
lazy from tagscout.text.languages import create_blank_pipeline

logger = logging.getLogger(__name__)


def main(lang: str) -> None:
    nlp = create_blank_pipeline(lang)
    for task in TASKS:
        paths, report = Paths(lang, task), AlignmentReport()
        gold = build_gold_splits(nlp, read_records(paths.gold, LabelledText), task, report)
        _require_usable_gold(gold, paths, report)
        starter = {split: list(read_docs(STARTER_CORPUS / task / f"{split}.spacy")) for split in ("dev", "test")}
        labelled_texts = (doc.text for docs in (*gold.values(), *starter.values()) for doc in docs)
        labelled_keys = {key for text in labelled_texts for key in get_text_keys(text)}
        sample = sample_texts(paths.tables, TEXT_SOURCES if task == INTERESTS else ["reviews"])
        # `uncertain` exports the truncated form of a long text, so gold may have either form.
        unlabelled = (text for key, text in sample.items() if labelled_keys.isdisjoint((key, compute_text_key(text))))
        texts = list(dict.fromkeys(unlabelled))
        # A task that is off gets an empty corpus.
        splits = build_corpus_splits(nlp, paths, gold, starter, texts) if sample or any(gold.values()) else gold
        with write_atomically(paths.corpus) as directory:
            write_splits(directory, splits)
            write_records(directory / "unlabelled.parquet", Term, map(Term, texts))
            report.save(directory / "report.json")
        for split, docs in splits.items():
            if counts := [f"{count:,} {origin} texts" for origin, count in Counter(map(get_origin, docs)).items()]:
                logger.info(f"{task}, {split}: {', '.join(counts)}")


def _require_usable_gold(gold: Splits, paths: Paths, report: AlignmentReport) -> None:
    if (gold["train"] or report.findings) and not any(map(has_labels, gold["train"] or gold["dev"] + gold["test"])):
        details = [f"{finding.location}: {finding.kind}: {finding.detail}" for finding in report.findings]
        cause = f"The gold for {paths.task} in {paths.lang} has no usable span to train on. Fix it, or remove it."
        raise InputError(truncate_messages([cause, *details]))
