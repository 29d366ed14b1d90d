"""Measures a model's overfitting, and counts its most frequent errors."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc

from tagscout.constants import INTERESTS
from tagscout.datasets.docbins import get_origin
from tagscout.model.catalog_matcher import MATCHER_NAME
from tagscout.storage.opinion_annotations import get_opinions
from tagscout.text.personal_data.spans import find_personal_data, find_safe_bounds
from tagscout.training.validation import predict_docs

MAX_TRAIN_TEXTS = 200
# Train F1 minus dev F1. A larger gap is reported as overfitting, and a lower train F1 as underfitting.
MAX_F1_GAP = 0.2
MIN_TRAIN_F1 = 0.4
MAX_LISTED_ERRORS = 20

# The start and end token indices, and the label.
type SpanSet = set[tuple[int, int, str | None]]


def _get_spans(doc: Doc, task: str) -> SpanSet:
    """Return the entities of `doc` with their labels, or its explicit aspects with their polarities."""
    if task == INTERESTS:
        return {(entity.start, entity.end, entity.label_) for entity in doc.ents}
    return {(opinion.start, opinion.end, opinion.polarity) for opinion in get_opinions(doc) if not opinion.implicit}


def _compute_model_f1(nlp: Language, task: str, references: Sequence[Doc]) -> float:
    """Return the F1 of `nlp` without its catalogue matcher, on the labels that occur in `references`."""
    score = PRFScore()
    labels = {label for doc in references for *_, label in _get_spans(doc, task)}
    with nlp.select_pipes(disable=[name for name in nlp.pipe_names if name == MATCHER_NAME]):
        for prediction, reference in zip(predict_docs(nlp, references), references, strict=True):
            predicted = _get_spans(prediction, task)
            if task == INTERESTS:
                predicted = {span for span in predicted if span[2] in labels}
            elif labels == {None}:
                predicted = {(start, end, None) for start, end, _ in predicted}
            score.score_set(predicted, _get_spans(reference, task))
    return float(score.fscore)


def measure_overfitting(nlp: Language, task: str, train: Sequence[Doc], dev: Sequence[Doc]) -> dict[str, Any]:
    """Return the F1 on `dev` and on the `train` Docs of the same origin, their gap, and a verdict."""
    train_sample = [doc for doc in train if dev and get_origin(doc) == get_origin(dev[0])][:MAX_TRAIN_TEXTS]
    if not train_sample:
        verdict = "No training text is labelled as dev is, so memorising cannot be measured."
        return {"train_f": None, "dev_f": None, "train_dev_gap": None, "verdict": verdict}
    train_f, dev_f = _compute_model_f1(nlp, task, train_sample), _compute_model_f1(nlp, task, dev)
    verdict = f"The model alone has F1 {100 * train_f:.0f} on its training texts and {100 * dev_f:.0f} on dev: "
    if train_f - dev_f > MAX_F1_GAP:
        verdict += "it has memorised much of them."
        if get_origin(dev[0]) == "gold":
            verdict += " Label more texts, or run `spacy project run tune`."
    elif train_f < MIN_TRAIN_F1:
        verdict += "it has learned little. Check the labels, or train longer."
    else:
        verdict += "that gap is normal." if train_f > dev_f else "it has not memorised them."
    return {"train_f": train_f, "dev_f": dev_f, "train_dev_gap": train_f - dev_f, "verdict": verdict}


def _drop_personal_spans(spans: SpanSet, doc: Doc) -> SpanSet:
    personal_spans = find_personal_data(doc.text, doc.lang_)
    tokens = {span: doc[span[0] : span[1]] for span in spans}
    offsets = {span: (tokens[span].start_char, tokens[span].end_char) for span in spans}
    return {span for span in spans if find_safe_bounds(personal_spans, *offsets[span], (0, 0))}


def list_common_errors(predictions: Sequence[Doc], references: Sequence[Doc], task: str) -> list[dict[str, Any]]:
    """Return the most frequent errors with their kind, text and count, except those in personal data."""
    error_counts: Counter[tuple[str, str]] = Counter()
    label_error = "wrong label" if task == INTERESTS else "wrong polarity"
    for prediction, reference in zip(predictions, references, strict=True):
        predicted, expected = (
            _drop_personal_spans(_get_spans(doc, task), reference) for doc in (prediction, reference)
        )
        for start, end, label in sorted(expected - predicted, key=lambda span: span[:2]):
            overlapping = {span[:2] for span in predicted if span[0] < end and start < span[1]}
            if label or (start, end) not in overlapping:
                kind = label_error if (start, end) in overlapping else "wrong bounds" if overlapping else "missed"
                error_counts[kind, reference[start:end].text.lower()] += 1
        for start, end in sorted({span[:2] for span in predicted}):
            if not any(span[0] < end and start < span[1] for span in expected):
                error_counts["not in the labels", reference[start:end].text.lower()] += 1
    top_errors = error_counts.most_common(MAX_LISTED_ERRORS)
    return [{"kind": kind, "text": text, "count": count} for (kind, text), count in top_errors]
