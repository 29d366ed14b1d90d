"""Spans in JSON, as objects with offsets or as spaCy's (start, end, label) tuples."""

from typing import Any

from tagscout.errors import Location
from tagscout.inputs.formats import format_cell
from tagscout.inputs.gold.offsets import RawSpan, resolve_offsets
from tagscout.inputs.gold.spans import RawText

# The key of a record's spans: in span JSONL and Prodigy, in `Doc.to_json`, and in the versions of doccano.
SPAN_KEYS = ("spans", "ents", "entities", "label", "labels", "annotations")


def parse_spans(location: Location, text: object, values: list[Any], *, prefer_utf16: bool = False) -> RawText:
    """Return `text` with the accepted spans in `values`. Malformed ones raise a built-in exception."""
    spans = [span for span in map(_parse_span, values) if span.get("answer", "accept") == "accept"]
    if not isinstance(text, str) or not isinstance(values, list):
        raise TypeError
    return RawText(location, text, resolve_offsets(text, spans, prefer_utf16=prefer_utf16))


def _parse_span(value: Any) -> RawSpan:
    span: RawSpan = dict(zip(("start", "end", "label"), value, strict=False)) if isinstance(value, list) else value
    # A data frame writes 4 as 4.0.
    return span | {edge: int(format_cell(span.get(edge, span.get(f"{edge}_offset")))) for edge in ("start", "end")}
