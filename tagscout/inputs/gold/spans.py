"""Normalizes the spans of any gold format into `LabelledSpan`, which training reads."""

from dataclasses import dataclass

from tagscout.constants import ASPECT, LABEL, OPINIONS, POLARITIES
from tagscout.errors import InputError, Location
from tagscout.inputs.gold.offsets import RawSpan
from tagscout.records import LabelledSpan, make_span

POLARITY_ABBREVIATIONS = (("pos", "+", "1", "+1"), ("neg", "-", "-1"), ("neu", "0"))
# SemEval's "conflict" is both positive and negative, so it does not supervise polarity.
POLARITY_BY_NAME: dict[str, str | None] = {"conflict": None} | {
    name: polarity
    for polarity, abbreviations in zip(POLARITIES, POLARITY_ABBREVIATIONS, strict=True)
    for name in (polarity, *abbreviations)
}
# A labelling tool has only labels, so "implied-negative" marks the opinion words of an implicit aspect.
IMPLICIT_PREFIX = "implied-"


@dataclass(frozen=True, slots=True)
class RawText:
    """A text and its spans as a gold file has them."""

    location: Location
    text: str
    spans: list[RawSpan]


@dataclass(frozen=True, slots=True)
class SkippedText:
    location: Location
    # Completes "texts that ... are skipped".
    reason: str


type GoldRecord = RawText | SkippedText


def normalize_spans(record: RawText, task: str) -> list[LabelledSpan]:
    """Return the distinct spans of `record` for `task`. Raise `InputError` if one is invalid."""
    if task == OPINIONS:
        spans = [_normalize_opinion(span, record.text) for span in record.spans]
    else:
        spans = [_normalize_span(span, LABEL) for span in record.spans if not span.get("implicit")]
    return list({repr(span): span for span in spans}.values())


def _normalize_span(span: RawSpan, default_label: str) -> LabelledSpan:
    label = "" if span.get("label") is None else str(span["label"]).strip()
    return make_span(span["start"], span["end"], default_label if label.upper() in ("", default_label) else label)


def _normalize_opinion(raw_span: RawSpan, text: str) -> LabelledSpan:
    span = _normalize_span(raw_span, ASPECT)
    label = span["label"].casefold()
    if label == "opinion":
        raise InputError('a span is labelled OPINION. Label the aspect, and give it "opinion": [start, end].')
    if not isinstance(raw_span.get("implicit") or False, bool):
        raise InputError(f"implicit is {raw_span['implicit']!r}. Write true or false, without quotes.")
    base_label = label.removeprefix(IMPLICIT_PREFIX)
    if base_label in POLARITY_BY_NAME:
        span["label"] = ASPECT
    # Label Studio's choices for a region contain its polarity, its category or both.
    choices = [str(choice).casefold() for choice in raw_span.get("choices") or []]
    polarities = [raw_span.get("polarity"), *(name for name in (base_label, *choices) if name in POLARITY_BY_NAME)]
    category = raw_span.get("category") or next((choice for choice in choices if choice not in POLARITY_BY_NAME), "")
    span["polarity"] = _parse_polarity(next((str(name) for name in polarities if name not in (None, "")), "conflict"))
    span["category"] = str(category).strip() or None
    span["opinion"] = _parse_opinion_offsets(raw_span.get("opinion"), text)
    span["implicit"] = bool(raw_span.get("implicit")) or (base_label != label and base_label in POLARITY_BY_NAME)
    return span


def _parse_polarity(name: str) -> str | None:
    try:
        return POLARITY_BY_NAME[name.strip().casefold()]
    except KeyError:
        raise InputError(f"'{name}' is not a polarity. Write {', '.join(POLARITIES)} or conflict.") from None


def _parse_opinion_offsets(opinion: object, text: str) -> list[int] | None:
    match opinion:
        case None | []:
            return None
        case [int(start), int(end)] if 0 <= start < end <= len(text):
            return [start, end]
    raise InputError(f"the opinion {opinion!r} is not a range in the text. Write [start, end], from 0 to {len(text)}.")
