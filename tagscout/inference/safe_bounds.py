"""Finds the context of a predicted span that is free of personal data."""

from tagscout.inference.batching import Chunk
from tagscout.text.personal_data.patterns import Span
from tagscout.text.personal_data.spans import find_personal_data_in_markup, find_safe_bounds


def find_safe_chunk_bounds(chunk: Chunk, lang: str, start: int, end: int) -> Span | None:
    """Return the widest bounds in `chunk.text` around `start:end` without personal data, or None if it overlaps any."""
    spans = find_personal_data_in_markup(chunk.raw, lang)
    shifted_spans = ((first - chunk.offset, last - chunk.offset) for first, last in spans)
    return find_safe_bounds(shifted_spans, start, end, (0, len(chunk.text)))
