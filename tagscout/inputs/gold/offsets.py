"""Converts offsets between code points, as Python counts, and UTF-16 code units, as browser-based tools count."""

import re
from typing import Any

# A span as a gold file has it, with integers for `start` and `end`.
type RawSpan = dict[str, Any]

ASTRAL_CHARACTER = re.compile("[\U00010000-\U0010ffff]")


def to_utf16_offset(text: str, offset: int) -> int:
    return offset + len(ASTRAL_CHARACTER.findall(text, 0, offset))


def resolve_offsets(text: str, spans: list[RawSpan], *, prefer_utf16: bool) -> list[RawSpan]:
    """Return `spans` with offsets in code points.

    The unit varies by tool and version, so the one that aligns more spans is assumed. `prefer_utf16` breaks a tie.
    """
    if not ASTRAL_CHARACTER.search(text):
        return spans
    encoded = text.encode("utf-16-le")

    def convert_offset(offset: int) -> int:
        is_in_range = 0 <= 2 * offset <= len(encoded)
        return len(encoded[: 2 * offset].decode("utf-16-le", "ignore")) if is_in_range else offset

    converted = [span | {"start": convert_offset(span["start"]), "end": convert_offset(span["end"])} for span in spans]
    candidates = (converted, spans) if prefer_utf16 else (spans, converted)
    return max(candidates, key=lambda candidate: sum(_is_aligned(text, span) for span in candidate))


def _is_aligned(text: str, span: RawSpan) -> bool:
    start, end = span["start"], span["end"]
    span_text = text[start:end]
    if isinstance(span.get("text"), str):
        return bool(span_text == span["text"])
    splits_word = any(0 < edge < len(text) and text[edge - 1 : edge + 1].isalnum() for edge in (start, end))
    return 0 <= start < end <= len(text) and span_text == span_text.strip() and not splits_word
