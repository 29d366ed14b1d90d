"""Corpora on disk: one DocBin per split, in which each Doc records the origin of its labels."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from tagscout.constants import OPINIONS
from tagscout.datasets.splits import compute_text_key
from tagscout.model.corpus import read_docs
from tagscout.paths import SPLITS, Paths
from tagscout.storage.files import write_atomically
from tagscout.text.languages import create_vocabulary

type Origin = Literal["gold", "starter", "catalog", "teacher"]
type Splits = dict[str, list[Doc]]


def mark_origin(doc: Doc, origin: Origin, lang: str) -> Doc:
    doc.user_data.update(origin=origin, lang=lang)
    return doc


def get_text_key(doc: Doc) -> str:
    """Return the text key of `doc`. It is cached on the Doc, since every language reads those of all starter Docs."""
    if "key" not in doc.user_data:
        doc.user_data["key"] = compute_text_key(doc.text)
    return doc.user_data["key"]


def get_origin(doc: Doc) -> Origin:
    return doc.user_data["origin"]


def has_labels(doc: Doc) -> bool:
    return bool(doc.ents or doc.spans.get(OPINIONS))


def take_docs_by_word_count(docs: Iterable[Doc], word_count: int) -> list[Doc]:
    """Return the shortest prefix of `docs` that has `word_count` words, without consuming any further Doc."""
    prefix, iterator = [], iter(docs)
    while word_count > 0 and (doc := next(iterator, None)) is not None:
        prefix.append(doc)
        word_count -= len(doc)
    return prefix


def get_profile_corpus(paths: Paths, profile: str) -> Path:
    """Return the directory for the DocBins that `profile` derives. They hold user text, so it is not in training/."""
    return paths.corpus.with_name(f"{paths.task}-{profile}")


def read_splits(directory: Path, vocab: Vocab) -> Splits:
    return {split: list(read_docs(directory / f"{split}.spacy", vocab)) for split in SPLITS}


def read_training_docs(paths: Paths) -> list[Doc]:
    """Return the train split of `paths.corpus`, with the lexical attributes of `paths.lang`."""
    return list(read_docs(paths.corpus / "train.spacy", create_vocabulary(paths.lang)))


def write_splits(directory: Path, splits: Mapping[str, Sequence[Doc]]) -> None:
    for split, docs in splits.items():
        write_docs(directory / f"{split}.spacy", docs)


def write_docs(path: Path, docs: Sequence[Doc]) -> None:
    with write_atomically(path) as temporary_path:
        DocBin(["ENT_IOB", "ENT_TYPE"], store_user_data=True, docs=docs).to_disk(temporary_path)
