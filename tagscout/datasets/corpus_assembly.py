"""Combines one language's gold, distant supervision and replayed starter texts into train, dev and test."""

import logging
import math
from collections import Counter

from spacy.language import Language
from spacy.tokens import Doc

from tagscout.constants import INTERESTS, LABEL, OPINIONS
from tagscout.datasets.distant_supervision import iter_matched_docs, list_gold_labels
from tagscout.datasets.docbins import Splits, get_text_key, has_labels, take_docs_by_word_count
from tagscout.datasets.replay import find_starter_files, iter_replay_docs
from tagscout.datasets.splits import assign_split
from tagscout.errors import InputError
from tagscout.model.bio import REJECTED_SPANS_KEY
from tagscout.paths import SPLITS, Paths
from tagscout.records import LabelledText
from tagscout.storage.parquet import read_records

logger = logging.getLogger(__name__)

CATALOG_HELD_OUT_FRACTION = 0.05
MAX_MATCHED_TEXTS = 5000
MAX_MATCHED_WORDS = 30_000
# Texts are selected first until each catalogue phrase occurs in this many.
MIN_TEXTS_PER_PHRASE = 2
MIN_HELD_OUT_TEXTS = 25
MAX_REPLAY_WORDS = 12_000
# Words from each other source per word of gold. Gold has its own labelling conventions, so the other sources only
# prevent forgetting what it does not cover.
AUXILIARY_WORD_RATIO = 0.15


def build_corpus_splits(
    nlp: Language, paths: Paths, gold: Splits, starter_held_out: Splits, unlabelled_texts: list[str]
) -> Splits:
    """Return the splits of `paths.task`. `starter_held_out` has the dev and test splits of the starter set."""
    has_starter, matched_docs = bool(find_starter_files(paths.task)), []
    if paths.task == INTERESTS:
        if has_starter and (labels := list_gold_labels(paths)) not in ([], [LABEL]):
            raise InputError(
                f"The gold has the labels {', '.join(labels)}, but the starter set has only {LABEL}. "
                "Rename the labels, or run with --vars.starter none (or opinions, which keeps Highlight)."
            )
        if matched_docs := list(iter_matched_docs(nlp, paths, unlabelled_texts[:MAX_MATCHED_TEXTS])):
            match_count = sum(map(has_labels, matched_docs))
            logger.info(f"The catalogue matches {match_count:,} of {len(matched_docs):,} sampled texts.")
    if has_starter:
        return _build_splits_with_starter(gold, matched_docs, starter_held_out, paths.task, str(nlp.lang))
    splits = _build_splits_without_starter(gold, matched_docs)
    if any(map(has_labels, splits["train"])):
        return splits
    # Reviews enable both tasks, and a user may have gold for only one of them.
    has_opinion_gold = any(read_records(Paths(paths.lang, OPINIONS).gold, LabelledText))
    if not any(gold.values()) and (paths.task == OPINIONS or has_opinion_gold):
        return gold
    raise InputError(
        f"{paths.lang} has no training data for {paths.task}: no starter set, no gold span in train and no catalogue "
        f"match. Add assets/{paths.lang}/gold/{paths.task}/train.jsonl, or a catalogue whose tags occur in the texts."
    )


def _build_splits_with_starter(
    gold: Splits, matched_docs: list[Doc], starter_held_out: Splits, task: str, code: str
) -> Splits:
    user_docs = gold["train"] + _select_matched_docs(matched_docs, gold["train"])
    # Catalogue matches are all positives, so the replayed starter texts supply the negatives.
    used_keys = {get_text_key(doc) for docs in (user_docs, *gold.values()) for doc in docs}
    replay_docs = (doc for doc in iter_replay_docs(task, code) if get_text_key(doc) not in used_keys)
    replay_word_count = _compute_auxiliary_word_count(gold["train"]) or MAX_REPLAY_WORDS
    dev, test = (_select_held_out_docs(starter_held_out[split], used_keys, code) for split in ("dev", "test"))
    return {
        "train": user_docs + take_docs_by_word_count(replay_docs, replay_word_count),
        "dev": gold["dev"] or dev,
        "test": gold["test"] or ([] if gold["dev"] else test),
    }


def _compute_auxiliary_word_count(gold_docs: list[Doc]) -> int:
    return math.ceil(AUXILIARY_WORD_RATIO * sum(map(len, gold_docs)))


def _select_held_out_docs(docs: list[Doc], used_keys: set[str], code: str) -> list[Doc]:
    """Return the unused `docs`: only those in the language `code` if there are enough, as its model needs no other."""
    unused_docs = [doc for doc in docs if get_text_key(doc) not in used_keys]
    same_language_docs = [doc for doc in unused_docs if doc.user_data["lang"] == code]
    return same_language_docs if len(same_language_docs) >= MIN_HELD_OUT_TEXTS else unused_docs


def _build_splits_without_starter(gold: Splits, matched_docs: list[Doc]) -> Splits:
    if gold["train"]:
        return gold | {"train": gold["train"] + _select_matched_docs(matched_docs, gold["train"])}
    splits: Splits = {split: [] for split in SPLITS}
    for doc in matched_docs:
        split = "train" if gold["dev"] else assign_split(get_text_key(doc), CATALOG_HELD_OUT_FRACTION)
        if split != "train":
            # The scorer ignores a false positive on a token whose label is missing.
            doc.set_ents(list(doc.ents), default="outside")
        splits[split].append(doc)
    return {split: gold[split] or splits[split] for split in SPLITS}


def _select_matched_docs(docs: list[Doc], gold_docs: list[Doc]) -> list[Doc]:
    """Return `docs` up to a word limit that `gold_docs` lower, with those that cover each phrase first.

    The result is empty if no phrase matched.
    """
    phrase_counts: Counter[str] = Counter()
    covering_docs, remaining_docs = [], []
    for doc in sorted(docs, key=lambda doc: not doc.spans[REJECTED_SPANS_KEY]):
        phrases = {span.text.casefold() for span in (*doc.ents, *doc.spans[REJECTED_SPANS_KEY])}
        if any(phrase_counts[phrase] < MIN_TEXTS_PER_PHRASE for phrase in phrases):
            phrase_counts.update(phrases)
            covering_docs.append(doc)
        else:
            remaining_docs.append(doc)
    word_count = min(MAX_MATCHED_WORDS, _compute_auxiliary_word_count(gold_docs) or MAX_MATCHED_WORDS)
    return take_docs_by_word_count(covering_docs + remaining_docs, word_count) if covering_docs else []
