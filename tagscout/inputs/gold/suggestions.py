"""Predicted spans as labelling tools show them: one label per span, and no overlaps."""

from tagscout.inputs.gold.spans import IMPLICIT_PREFIX
from tagscout.records import LabelledSpan, LabelledText


def format_label(span: LabelledSpan) -> str:
    """Return the polarity of an opinion, or the label of any other `span`."""
    return (IMPLICIT_PREFIX if span["implicit"] else "") + span["polarity"] if span["polarity"] else span["label"]


def list_suggestions(text: LabelledText) -> list[tuple[int, int, str]]:
    """Return (start, end, label) for each span that overlaps no earlier one. The tools refuse overlaps by default."""
    suggestions: list[tuple[int, int, str]] = []
    for span in sorted(text.spans, key=lambda span: (span["start"], -span["end"])):
        if not suggestions or span["start"] >= suggestions[-1][1]:
            suggestions.append((span["start"], span["end"], format_label(span)))
    return suggestions
