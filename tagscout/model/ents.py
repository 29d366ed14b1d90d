"""Reads and writes a Doc's entities together with their confidence scores."""

from collections.abc import Sequence

from spacy.tokens import Doc, Span, SpanGroup

from tagscout.model.ranges import select_disjoint_ranges

# The span group that mirrors `doc.ents`, with their confidences in `attrs["scores"]`, as in spaCy's spancat.
SCORED_SPANS_KEY = "interests"


def get_scored_ents(doc: Doc) -> list[tuple[Span, float]]:
    """Return each entity with its confidence, which is 1 if the component that set it gave none."""
    group = doc.spans.get(SCORED_SPANS_KEY)
    scores = {(span.start, span.end): s for span, s in zip(group, group.attrs["scores"], strict=True)} if group else {}
    return [(span, scores.get((span.start, span.end), 1.0)) for span in doc.ents]


def add_ents(doc: Doc, scored_spans: Sequence[tuple[Span, float]]) -> None:
    """Merge `scored_spans` into `doc.ents`. Of overlapping spans, the longest wins, then the first, then the new."""
    candidates = sorted([*scored_spans, *get_scored_ents(doc)], key=lambda pair: (-len(pair[0]), pair[0].start))
    indices = select_disjoint_ranges(((span.start, span.end) for span, _ in candidates), len(doc))
    selected = sorted((candidates[index] for index in indices), key=lambda pair: pair[0].start)
    ents = [span for span, _ in selected]
    doc.set_ents(ents, default="outside")
    doc.spans[SCORED_SPANS_KEY] = SpanGroup(doc, spans=ents, attrs={"scores": [score for _, score in selected]})
