"""Predicts the opinions in raw texts, for the backends and the server."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
lazy from spacy.language import Language
lazy from spacy.tokens import Doc

from tagscout.inference.batching import Chunk, Row, predict_rows
from tagscout.inference.pipeline_cache import load_cached_pipeline
from tagscout.inference.safe_bounds import find_safe_chunk_bounds
from tagscout.records import Opinion
from tagscout.storage.parquet import build_schema
from tagscout.text.language_id import is_foreign
from tagscout.text.markup import strip_markup
from tagscout.text.normalization import normalize_text
from tagscout.text.personal_data.patterns import Span
from tagscout.text.sentences import find_sentence_offsets
lazy from tagscout.storage.opinion_annotations import get_opinions

OPINION_TYPE = pa.struct([field for field in build_schema(Opinion) if field.name not in ("review_id", "product_id")])
OPINION_FIELDS = OPINION_TYPE.names
CLAUSE_END_PATTERN = re.compile(r"[,;:(]\s|\s[-–—(]|[，；]")
# In characters, on each side of an opinion.
MAX_QUOTE_CONTEXT = 80


def predict_opinions(nlp: Language, texts: Sequence[str]) -> list[list[Row]]:
    """Return each text's opinions as rows of `OPINION_FIELDS`. Offsets index the raw text, including markup.

    An opinion that cannot be quoted without personal data is omitted.
    """
    return predict_rows(nlp, texts, _build_opinion_rows)


def _build_opinion_rows(doc: Doc, chunk: Chunk) -> list[Row]:
    if not (annotations := get_opinions(doc)):
        return []
    text, rows = chunk.text, []
    starts, lengths = doc.to_array(["IDX", "LENGTH"]).T.tolist()
    sentence_offsets = find_sentence_offsets(text)
    for start, end, opinion_start, opinion_end, implicit, polarity, category, score in annotations:
        aspect = opinion = starts[start], starts[end - 1] + lengths[end - 1]
        opinion_values: tuple[int | str | None, ...] = None, None, None
        if opinion_start is not None and opinion_end:
            opinion = starts[opinion_start], starts[opinion_end - 1] + lengths[opinion_end - 1]
            opinion_values = *chunk.to_raw_span(*opinion), normalize_text(text[opinion[0] : opinion[1]])
        bounds = min(aspect[0], opinion[0]), max(aspect[1], opinion[1])
        if not (safe_bounds := find_safe_chunk_bounds(chunk, doc.lang_, *bounds)):
            continue
        quote = _clip_quote(text, _find_quote_bounds(text, sentence_offsets, *bounds), bounds, safe_bounds)
        aspect_values = *chunk.to_raw_span(*aspect), None if implicit else normalize_text(text[aspect[0] : aspect[1]])
        values = *aspect_values, *opinion_values, polarity, category, score, *chunk.to_raw_span(*quote)
        rows.append(dict(zip(OPINION_FIELDS, values, strict=True)))
    return rows


def _find_quote_bounds(text: str, offsets: list[int], start: int, end: int) -> tuple[int, int]:
    """Return the bounds of the sentences around `start:end`, cut at a space within `MAX_QUOTE_CONTEXT`.

    `offsets` are the sentence boundaries in `text`.
    """
    first, last = offsets[bisect_right(offsets, start) - 1], offsets[bisect_left(offsets, end)]
    if start - first > MAX_QUOTE_CONTEXT:
        first = text.find(" ", start - MAX_QUOTE_CONTEXT, start) + 1 or start
    if last - end > MAX_QUOTE_CONTEXT:
        last = max(end, text.rfind(" ", end, end + MAX_QUOTE_CONTEXT))
    return start - len(text[first:start].lstrip()), end + len(text[end:last].rstrip())


def _clip_quote(text: str, quote: Span, bounds: Span, safe_bounds: Span) -> Span:
    """Return `quote` within `safe_bounds`. A side that is clipped ends with the clause that holds `bounds`."""
    (first, last), (start, end) = quote, bounds
    if first < safe_bounds[0]:
        matches = CLAUSE_END_PATTERN.finditer(text, safe_bounds[0], start)
        first = max((match.end() for match in matches), default=safe_bounds[0])
        first = start - len(text[first:start].lstrip())
    if last > safe_bounds[1]:
        last = match.start() if (match := CLAUSE_END_PATTERN.search(text, end, safe_bounds[1])) else safe_bounds[1]
        last = end + len(text[end:last].rstrip())
    return first, last


@dataclass(frozen=True)
class OpinionPredictor:
    """Returns None for a review in another language, whose words would corrupt this language's highlights."""

    model: Path
    version: str
    gpu: int
    result_type = pa.list_(OPINION_TYPE)

    def __call__(self, texts: list[str]) -> pa.Array:
        nlp = load_cached_pipeline(self.model, self.version, self.gpu)
        skip_mask = [is_foreign(strip_markup(text).text, str(nlp.lang)) for text in texts]
        rows = iter(predict_opinions(nlp, [text for text, skip in zip(texts, skip_mask, strict=True) if not skip]))
        return pa.array([None if skip else next(rows) for skip in skip_mask], self.result_type)
