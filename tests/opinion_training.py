"""A labelled review, and functions that train a tiny opinions model on it."""

from spacy.training import Example
from thinc.api import Adam

from tagscout.datasets.alignment import AlignmentReport
from tagscout.datasets.gold import build_labelled_docs
from tagscout.model.corpus import copy_without_labels
from tagscout.records import LabelledText

TEXT = "The soup was tasty but cold and the service was slow. Quite expensive."
OPINIONS = [
    ("soup", "tasty", "positive", "food"),
    ("soup", "cold", "negative", "food"),
    ("service", "slow", "negative", "service"),
    (None, "expensive", "negative", "price"),
]


def make_labelled_text(text, opinions):
    def find_bounds(phrase):
        return phrase and [text.index(phrase), text.index(phrase) + len(phrase)]

    spans = [
        dict(zip(("start", "end"), find_bounds(aspect or opinion), strict=True))
        | {"opinion": find_bounds(opinion), "polarity": polarity, "category": category, "implicit": not aspect}
        for aspect, opinion, polarity, category in opinions
    ]
    return LabelledText(text, spans, "train", "train.jsonl, line 1")


def make_examples(nlp, opinions, origin="starter"):
    docs = build_labelled_docs(
        nlp, [make_labelled_text("so " * shift + TEXT, opinions) for shift in range(4)], "opinions", AlignmentReport()
    )
    for doc in docs:
        doc.user_data["origin"] = origin
    return [Example(copy_without_labels(doc), doc) for doc in docs]


def train_pipeline(nlp, examples, step_count):
    optimizer = Adam(0.005)
    for _ in range(step_count):
        nlp.update(examples, sgd=optimizer)


def list_opinions(doc):
    return [
        (
            None if span._.implicit else span.text,
            span._.opinion and span._.opinion.text,
            span._.polarity,
            span._.category,
        )
        for span in doc.spans["opinions"]
    ]
