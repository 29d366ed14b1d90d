"""Stores opinion annotations on a Doc, for both predictions and training data.

spaCy keys the values of `Span._` by offsets, so the two opinions in "food tasty but cold" would share one polarity.
Each span's id is therefore its index in a list of plain records, which the extensions only read.
"""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from spacy.tokens import Doc, Span, SpanGroup

from tagscout.constants import ASPECT, OPINIONS

if TYPE_CHECKING:
    # Not a lazy import, which would add that module and its pyarrow dependency to the packaged models.
    from tagscout.records import LabelledSpan

# The key of the records in the span group's `attrs`.
ANNOTATIONS_KEY = "judgements"


class OpinionAnnotation(NamedTuple):
    """One opinion, with token offsets. In training data, None marks a field that is not annotated."""

    start: int
    end: int
    opinion_start: int | None
    opinion_end: int | None
    implicit: bool
    polarity: str | None
    category: str | None
    score: float = 1.0


def set_opinions(doc: Doc, annotations: Sequence[OpinionAnnotation]) -> None:
    spans = [Span(doc, a.start, a.end, ASPECT, span_id=str(i)) for i, a in enumerate(annotations)]
    attrs = {ANNOTATIONS_KEY: annotations, "scores": [annotation.score for annotation in annotations]}
    doc.spans[OPINIONS] = SpanGroup(doc, name=OPINIONS, spans=spans, attrs=attrs)


def get_opinions(doc: Doc) -> list[OpinionAnnotation]:
    # Serializing a Doc converts the records to lists.
    rows = doc.spans[OPINIONS].attrs.get(ANNOTATIONS_KEY, ()) if OPINIONS in doc.spans else ()
    return [OpinionAnnotation(*row) for row in rows]


def _get_span_annotation(span: Span) -> OpinionAnnotation | None:
    if span.label_ != ASPECT or not span.id_.isdigit() or OPINIONS not in span.doc.spans:
        return None
    return OpinionAnnotation(*span.doc.spans[OPINIONS].attrs[ANNOTATIONS_KEY][int(span.id_)])


def _get_span_field(field_name: str, span: Span) -> Any:
    annotation = _get_span_annotation(span)
    return getattr(annotation, field_name) if annotation else None


def _get_linked_opinion(span: Span) -> Span | None:
    annotation = _get_span_annotation(span)
    return _get_opinion_span(span.doc, annotation) if annotation else None


def _get_opinion_span(doc: Doc, annotation: OpinionAnnotation) -> Span | None:
    return None if annotation.opinion_start is None else doc[annotation.opinion_start : annotation.opinion_end]


def export_opinion_spans(doc: Doc) -> list[LabelledSpan]:
    """Return the opinions of `doc` with character offsets, in the span JSONL format."""
    return [
        {
            "start": doc[annotation.start].idx,
            "end": doc[annotation.start : annotation.end].end_char,
            "label": ASPECT,
            "polarity": annotation.polarity,
            "category": annotation.category,
            "opinion": [span.start_char, span.end_char] if (span := _get_opinion_span(doc, annotation)) else None,
            "implicit": annotation.implicit,
        }
        for annotation in get_opinions(doc)
    ]


# `nlp.pipe(n_process=...)` pickles the getters, so they cannot be lambdas or closures.
for _field_name in ("polarity", "category", "implicit"):
    Span.set_extension(_field_name, getter=partial(_get_span_field, _field_name), force=True)
Span.set_extension("opinion", getter=_get_linked_opinion, force=True)
