"""The `efficiency` profile: a small student model, distilled from the soft labels of the accuracy model."""

from typing import cast

from spacy.language import Language
from thinc.api import Config

from tagscout.datasets.docbins import (
    Splits,
    get_origin,
    get_profile_corpus,
    get_text_key,
    has_labels,
    mark_origin,
    read_splits,
    take_docs_by_word_count,
    write_splits,
)
from tagscout.datasets.replay import iter_starter_docs
from tagscout.datasets.splits import compute_text_key
from tagscout.model.corpus import copy_without_labels
from tagscout.model.pipe import EncoderPipe
from tagscout.model.pipeline import load_pipeline
from tagscout.paths import Paths
from tagscout.storage.parquet import read_terms
from tagscout.training.augmentation import augment_docs
from tagscout.training.config import apply_corpus, apply_schedule, apply_values, infer_opinion_settings, read_config
from tagscout.training.profiles import EFFICIENCY
from tagscout.training.soft_labels import add_soft_labels
from tagscout.training.trainer import TRAINED_MODEL

# Without gold, early stopping uses the student's agreement with the teacher on this many held-out texts.
MAX_DEV_TEXTS = 200
# The transfer set outnumbers the gold.
GOLD_OVERSAMPLING_FACTOR = 2
# Without gold, the student reads its label set from this many labelled texts.
LABEL_EXAMPLE_COUNT = 20


def prepare_distillation_run(paths: Paths) -> Config:
    """Write the DocBins with the teacher's soft labels, and return the config that trains the student on them."""
    nlp, config = load_pipeline(paths.training / TRAINED_MODEL), read_config(EFFICIENCY, paths.task, paths.lang)
    teacher, directory = cast(EncoderPipe, nlp.get_pipe(paths.task)), get_profile_corpus(paths, EFFICIENCY)
    splits = _build_student_splits(nlp, teacher, paths, config["budget"]["taught_words"])
    write_splits(directory, splits)
    values = {f"components.{paths.task}.encoder.name": teacher.encoder.name}
    config = apply_values(apply_corpus(config, directory), values | infer_opinion_settings(paths.task, splits["train"]))
    return apply_schedule(config, word_count=sum(map(len, splits["train"])), epochs=config["budget"]["epochs"])


def _build_student_splits(nlp: Language, teacher: EncoderPipe, paths: Paths, word_count: int) -> Splits:
    """Return train and dev, with a transfer set of `word_count` words: user, then starter, then augmented texts."""
    corpus = read_splits(paths.corpus, nlp.vocab)
    gold, dev = ([doc for doc in corpus[split] if get_origin(doc) == "gold"] for split in ("train", "dev"))
    held_out_keys = {get_text_key(doc) for doc in corpus["dev"] + corpus["test"]}
    texts = read_terms(paths.corpus / "unlabelled.parquet")
    texts += [doc.text for doc in iter_starter_docs(paths.task, str(nlp.lang), nlp.vocab)]
    texts = [text for text in texts if compute_text_key(text) not in held_out_keys]
    if not dev:
        dev_count = min(MAX_DEV_TEXTS, len(texts) // 10)
        dev, texts = list(nlp.pipe(texts[:dev_count])), texts[dev_count:]
    transfer_docs = take_docs_by_word_count(map(nlp.make_doc, texts), word_count)
    if (remaining_word_count := word_count - sum(map(len, transfer_docs))) > 0:
        # A language without texts has only the starter texts of other languages.
        seed_docs = gold or list(nlp.pipe(map(copy_without_labels, transfer_docs))) or corpus["train"]
        for doc in augment_docs(seed_docs, teacher.encoder):
            transfer_docs.append(doc)
            if (remaining_word_count := remaining_word_count - max(1, len(doc))) <= 0:
                break
    add_soft_labels(transfer_docs, teacher)
    labelled_docs = gold * GOLD_OVERSAMPLING_FACTOR or list(filter(has_labels, corpus["train"]))[:LABEL_EXAMPLE_COUNT]
    return {
        "train": labelled_docs + [mark_origin(doc, "teacher", paths.lang) for doc in transfer_docs],
        "dev": dev if any(map(has_labels, dev)) else labelled_docs,
    }
