"""Predicts the mentions in raw texts, for the backends and the server."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import pyarrow as pa
lazy from spacy.language import Language
lazy from spacy.tokens import Doc

from tagscout.inference.batching import Chunk, Row, predict_rows
from tagscout.inference.pipeline_cache import load_cached_pipeline
from tagscout.inference.safe_bounds import find_safe_chunk_bounds
from tagscout.text.matching import PhraseMatcher
from tagscout.text.normalization import normalize_text
from tagscout.text.sentences import is_sentence_start
lazy from tagscout.model.ents import get_scored_ents

MENTION_FIELDS = {
    "start": pa.int64(),
    "end": pa.int64(),
    "text": pa.string(),
    "spelling": pa.string(),
    "label": pa.string(),
    "score": pa.float64(),
    "starts_sentence": pa.bool_(),
}


def predict_mentions(nlp: Language, texts: Sequence[str]) -> list[list[Row]]:
    """Return each text's mentions as rows of `MENTION_FIELDS`. Offsets index the raw text, including markup.

    A mention that overlaps personal data is omitted.
    """
    return predict_rows(nlp, texts, _build_mention_rows)


def _build_mention_rows(doc: Doc, chunk: Chunk) -> list[Row]:
    rows = []
    for span, score in get_scored_ents(doc):
        if not find_safe_chunk_bounds(chunk, doc.lang_, span.start_char, span.end_char):
            continue
        start, end = chunk.to_raw_span(span.start_char, span.end_char)
        surface_form = normalize_text(chunk.text[span.start_char : span.end_char])
        starts_sentence = is_sentence_start(chunk.text, span.start_char)
        values = start, end, chunk.raw[start:end], surface_form, span.label_, score, starts_sentence
        rows.append(dict(zip(MENTION_FIELDS, values, strict=True)))
    return rows


@dataclass(frozen=True)
class MentionPredictor:
    model: Path
    version: str
    gpu: int
    result_type = pa.list_(pa.struct(MENTION_FIELDS))

    def __call__(self, texts: list[str]) -> pa.Array:
        nlp = load_cached_pipeline(self.model, self.version, self.gpu)
        return pa.array(predict_mentions(nlp, texts), self.result_type)


@dataclass(frozen=True)
class NameMatchPredictor:
    """Returns whether each text contains any of `names`. It runs only the pipeline's tokenizer."""

    model: Path
    version: str
    names: tuple[str, ...]
    result_type = pa.bool_()

    def __call__(self, texts: list[str]) -> pa.Array:
        nlp = load_cached_pipeline(self.model, self.version, -1)
        matcher = _get_cached_matcher(str(nlp.lang), self.names)
        with nlp.select_pipes(enable=[]):
            rows = predict_rows(nlp, texts, lambda doc, _: [{}] if any(matcher.find_matches(doc)) else [])
        return pa.array(map(bool, rows), self.result_type)


_get_cached_matcher = lru_cache(maxsize=1)(PhraseMatcher)
