"""The peer: spaCy's NER from `spacy init config`, and a pretrained pipeline's vocabulary and vectors."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span
from spacy.util import filter_spans, is_package
from workspace import Row, run_spacy

from tagscout.text.matching import PhraseMatcher


def find_pipeline(lang: str, directories: Sequence[Path]) -> str:
    """Return the large pipeline for `lang`, or else the medium one: installed, or unpacked in `directories`."""
    names = [f"{lang}_core_{'web' if lang == 'en' else 'news'}_{size}" for size in ("lg", "md")]
    for name in names:
        if is_package(name):
            return name
        for directory in directories:
            if configs := sorted(directory.rglob(f"{name}-*/config.cfg")):
                return str(configs[0].parent.resolve())
    sys.exit(f"The peer needs {names[0]}: `python -m spacy download {names[0]}`, or name its directory in --pipelines.")


def label_with_catalog(lang: str, tags: Iterable[str], texts: Iterable[str]) -> list[Doc]:
    """Label `texts` as the recipe does: a match of `tags` is an interest, and every other token is outside."""
    matcher, docs = PhraseMatcher(lang, tags), list(spacy.blank(lang).pipe(texts))
    for doc in docs:
        doc.set_ents(filter_spans(Span(doc, start, end, "INTEREST") for start, end in matcher.find_matches(doc)))
    return docs


def label_with_gold(lang: str, rows: Iterable[Row]) -> list[Doc]:
    nlp, docs = spacy.blank(lang), []
    for row in rows:
        docs.append(doc := nlp.make_doc(row["text"]))
        spans = (
            doc.char_span(span["start"], span["end"], span["label"], alignment_mode="expand") for span in row["spans"]
        )
        doc.set_ents(filter_spans(filter(None, spans)))
    return docs


def train_ner(
    directory: Path, lang: str, train: list[Doc], dev: list[Doc], *, optimize: str, vectors: str | None, steps: int
) -> Language:
    """Train spaCy's NER in `directory`, unless a finished model is already there."""
    if not (directory / "done").exists():
        directory.mkdir(parents=True, exist_ok=True)
        DocBin(docs=train).to_disk(directory / "train.spacy")
        DocBin(docs=dev).to_disk(directory / "dev.spacy")
        run_spacy(directory, "init", "config", "ner.cfg", "-l", lang, "-p", "ner", "--optimize", optimize, "--force")
        paths = ["--paths.train", "train.spacy", "--paths.dev", "dev.spacy", "--paths.vectors", vectors or "null"]
        run_spacy(directory, "train", "ner.cfg", "--output", ".", *paths, "--training.max_steps", steps)
        (directory / "done").touch()
    return spacy.load(directory / "model-best")


def find_nearest_tags(nlp: Language, phrases: Sequence[str], tags: Sequence[str]) -> list[str]:
    def embed_texts(texts: Sequence[str]) -> np.ndarray:
        rows = np.array([nlp.make_doc(text).vector for text in texts])
        return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)

    return [tags[best] for best in (embed_texts(phrases) @ embed_texts(tags).T).argmax(axis=1)]


def is_out_of_vocabulary(nlp: Language, word: str) -> bool:
    return any(token.is_oov for token in nlp.make_doc(word))
