import random
import re
from itertools import groupby
from pathlib import Path

import pytest
import spacy
from projects import ROOT, format_jsonl

from tagscout.commands import annotate, starter
from tagscout.datasets.alignment import AlignmentReport
from tagscout.datasets.docbins import has_labels
from tagscout.datasets.gold import build_gold_splits, build_labelled_docs
from tagscout.datasets.replay import iter_replay_docs
from tagscout.datasets.splits import compute_text_key
from tagscout.inputs.gold.reader import read_starter
from tagscout.inputs.tables import read_language
from tagscout.model.corpus import read_docs
from tagscout.records import LabelledText, make_span
from tagscout.storage.files import write_text
from tagscout.storage.parquet import read_terms

TEXT = "A wine tasting and museums."


def build_text(text, *bounds, split="train"):
    spans = [{"start": start, "end": end, "label": "INTEREST"} for start, end in bounds]
    return LabelledText(text, spans, split, "train.jsonl, line 4")


def align_bounds(*bounds):
    report = AlignmentReport()
    [doc] = build_labelled_docs(spacy.blank("en"), [build_text(TEXT, *bounds)], "interests", report)
    return doc, [(finding.kind, finding.location) for finding in report.findings]


@pytest.mark.parametrize(
    ("bounds", "expected"), [((1, 15), "wine tasting"), ((3, 14), "wine tasting"), ((19, 25), "museums")]
)
def test_offsets_near_token_boundaries_are_snapped_and_reported(bounds, expected):
    doc, findings = align_bounds(bounds)
    assert [ent.text for ent in doc.ents] == [expected]
    assert findings == [("repaired", "train.jsonl, line 4")]


@pytest.mark.parametrize("bounds", [(2, 11), (40, 50), (9, 3), (-3, 6)])
def test_unalignable_span_is_dropped_and_reported(bounds):
    doc, findings = align_bounds(bounds)
    assert not doc.ents
    assert findings == [("unusable", "train.jsonl, line 4")]


def test_tokens_of_unalignable_span_have_missing_labels():
    doc, _ = align_bounds((2, 11))
    assert [token.text for token in doc if not token.ent_iob_] == ["wine", "tasting"]


def test_longest_overlapping_span_is_retained_and_others_are_reported():
    doc, findings = align_bounds((2, 6), (2, 14), (2, 14))
    assert [ent.text for ent in doc.ents] == ["wine tasting"]
    assert [kind for kind, _ in findings] == ["overlapping"] * 2


def test_normalized_duplicate_of_dev_text_is_dropped_from_train():
    report = AlignmentReport()
    gold = [build_text("<p>A  WINE tasting!</p>"), build_text("Other"), build_text("A wine tasting", split="dev")]
    splits = build_gold_splits(spacy.blank("en"), gold, "interests", report)
    assert [doc.text for doc in splits["train"]] == ["Other"]
    assert [finding.kind for finding in report.findings] == ["leaked"]


LONG_TEXT = "A wine tasting. " + " ".join(f"word{number}" for number in range(400))
TRUNCATED_TEXT = LONG_TEXT[:1500].rpartition(" ")[0]


@pytest.mark.parametrize(
    ("train_text", "dev_text"),
    [(LONG_TEXT, TRUNCATED_TEXT), (TRUNCATED_TEXT, LONG_TEXT)],
    ids=["long_in_train", "long_in_dev"],
)
def test_long_gold_text_and_its_truncated_form_share_one_split(train_text, dev_text):
    gold = [build_text(train_text), build_text("Other"), build_text(dev_text, split="dev")]
    splits = build_gold_splits(spacy.blank("en"), gold, "interests", AlignmentReport())
    assert [doc.text for doc in splits["train"]] == ["Other"]


def test_long_text_labelled_through_uncertain_is_not_also_a_training_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_text(Path("project.yml"), "vars: {}\n")
    write_text(Path("assets/en/catalog.csv"), "tag\nwine tasting\n")
    write_text(Path("assets/en/texts.jsonl"), format_jsonl({"text": LONG_TEXT}, {"text": TEXT}))
    starter.main("none")
    read_language("en")
    annotate.main("en")
    exported = read_terms(Path("corpus/en/interests/unlabelled.parquet"))
    assert sorted(exported) == sorted([TEXT, TRUNCATED_TEXT])

    row = {"text": TRUNCATED_TEXT, "spans": [{"start": 2, "end": 14}]}
    write_text(Path("assets/en/gold/interests/dev.jsonl"), format_jsonl(row))
    read_language("en")
    annotate.main("en")
    assert [doc.text for doc in read_docs("corpus/en/interests/dev.spacy")] == [TRUNCATED_TEXT]
    assert [doc.text for doc in read_docs("corpus/en/interests/train.spacy")] == [TEXT]
    assert read_terms(Path("corpus/en/interests/unlabelled.parquet")) == [TEXT]


def test_dev_split_is_held_out_with_its_duplicates():
    splits = build_gold_splits(
        spacy.blank("en"), [build_text(f"Text {i % 20}") for i in range(40)], "interests", AlignmentReport()
    )
    assert (len(splits["train"]), len(splits["dev"])) == (34, 6)
    assert {doc.text for doc in splits["train"]}.isdisjoint(doc.text for doc in splits["dev"])


@pytest.mark.parametrize("lang", ["en", "de", "es", "fr"])
@pytest.mark.parametrize("task", ["interests", "opinions"])
def test_starter_set_has_no_misaligned_span_or_duplicate_text(lang, task):
    nlp, report, texts = spacy.blank(lang), AlignmentReport(), read_starter(ROOT / "assets/starter" / lang, task)
    assert sum(map(has_labels, build_labelled_docs(nlp, texts, task, report))) > 500
    assert report.findings == []
    assert len({compute_text_key(text.text) for text in texts}) == len(texts)


def test_starter_applies_to_selected_task_and_replays_same_language_first(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for lang in ("de", "en"):
        for task in ("interests", "opinions"):
            texts = (f"{lang} text number {number}" for number in range(10))
            span = {"start": 3, "end": 7, "polarity": "positive"}
            rows = ({"text": text, "spans": [span]} for text in texts)
            write_text(Path("assets/starter", lang, task, "a.jsonl"), format_jsonl(*rows))
    starter.main("opinions")
    assert list(iter_replay_docs("interests", "en")) == []
    langs = [doc.text[:2] for doc in iter_replay_docs("opinions", "en")]
    assert [lang for lang, _ in groupby(langs)] == ["en", "de"]


@pytest.mark.parametrize("seed", range(5))
def test_chunking_keeps_every_aspect_with_its_opinion(seed):
    rng = random.Random(seed)
    sentences = [f"Soup{n}. {'So ' * rng.randrange(60)}cold{n}. " for n in range(200)]
    text = "".join(sentences)
    matches = re.finditer(r"(Soup\d+)\. [So ]*(cold\d+)", text)
    spans = [make_span(*match.span(1), "ASPECT") | {"opinion": list(match.span(2))} for match in matches]
    gold = [LabelledText(text, spans[::-1], "train", "line 1"), LabelledText("Fine.", [], "dev", "line 2")]
    docs = build_gold_splits(spacy.blank("en"), gold, "opinions", AlignmentReport())["train"]
    assert len(docs) > 3 and "".join(doc.text for doc in docs) == text
    pairs = [(span.text, span._.opinion.text) for doc in docs for span in doc.spans["opinions"]]
    assert pairs == [(f"Soup{n}", f"cold{n}") for n in range(200)]
