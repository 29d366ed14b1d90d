"""Training schedules, checkpoint selection and the rejection of degenerate models, on the tiny encoder."""

import json
import shutil
from pathlib import Path

import pytest
import spacy
from projects import ROOT
from spacy.tokens import Span

from tagscout.datasets.docbins import write_docs
from tagscout.errors import InputError
from tagscout.storage.hashing import format_file_digests
from tagscout.training.config import (
    LEARNING_RATE_KEY,
    apply_corpus,
    apply_encoder,
    apply_schedule,
    apply_values,
    read_config,
)
from tagscout.training.trainer import run_training

MODEL_DIRECTORY, CURVE_PATH = Path("training/model"), Path("training/curve.jsonl")
INTERESTS = ("hiking", "kayaking", "pottery", "skiing")
TEMPLATES = ("Guests loved {} near the old harbour", "Morning {} includes lunch and tickets", "Book {} today")
TEXTS = [template.format(interest) for template in TEMPLATES for interest in INTERESTS] * 3


def write_corpus(split, interests=INTERESTS, default="outside", texts=TEXTS, labelled_count=None):
    """Write a DocBin in which the first `labelled_count` of `texts`, or all, have `interests` as entities."""
    docs = list(spacy.blank("en").pipe(texts))
    for doc in docs:
        doc.set_ents([], default=default)
    for doc in docs[:labelled_count]:
        spans = [Span(doc, token.i, token.i + 1, "INTEREST") for token in doc if token.text in interests]
        doc.set_ents(spans, default=default)
    write_docs(Path(f"corpus/{split}.spacy"), docs)


@pytest.fixture
def config(tmp_path, monkeypatch, encoder):
    """A config that learns `INTERESTS` in 30 steps, in a working directory that has its corpus."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "configs", "configs")
    write_corpus("train")
    write_corpus("dev")
    config = apply_corpus(read_config("accuracy", "interests", "en"), Path("corpus"))
    values = {LEARNING_RATE_KEY: 0.01, "training.max_steps": 30, "training.eval_frequency": 10, "training.dropout": 0.0}
    return apply_values(apply_encoder(config, "interests", str(encoder), 1), values)


def train_model(config, values=(), **options):
    config = apply_schedule(apply_values(config, dict(values)), word_count=200, epochs=1)
    run_training(config, MODEL_DIRECTORY, CURVE_PATH, **options)


def predict_entities():
    return [ent.text for ent in spacy.load(MODEL_DIRECTORY)("Guests loved pottery near the old harbour").ents]


def read_evaluation_steps():
    return [json.loads(line)["step"] for line in CURVE_PATH.read_text().splitlines()]


def test_schedule_raises_patience_to_eval_frequency(config):
    config = apply_values(config, {"training.max_steps": 0, "training.eval_frequency": 4000, "training.patience": 600})
    training = apply_schedule(config, word_count=154_950, epochs=2)["training"]
    assert (training["max_steps"], training["eval_frequency"], training["patience"]) == (1033, 1033, 1033)


@pytest.mark.parametrize(
    "values",
    [{"training.patience": 3}, {"training.eval_frequency": 5000}, {"training.max_epochs": 3}],
    ids=lambda values: next(iter(values)),
)
def test_training_is_evaluated_after_step_zero_whatever_stops_it(config, values):
    train_model(config, values, validate=False)
    assert read_evaluation_steps()[-1] > 0


@pytest.mark.parametrize(("name", "value"), [("eval_frequency", 0), ("patience", -1), ("max_steps", "many")])
def test_schedule_rejects_invalid_step_count(config, name, value):
    with pytest.raises(InputError, match=f"training.{name} is {value!r}"):
        train_model(config, {f"training.{name}": value})


def test_degenerate_runs_fail_with_cause_and_keep_previous_model(config):
    train_model(config)
    assert predict_entities() == ["pottery"]
    previous_files = format_file_digests(Path("training"))

    unscheduled = apply_values(config, {"training.patience": 3})
    with pytest.raises(InputError, match=r"before its first evaluation.*eval_frequency is 10.*patience is 3"):
        run_training(unscheduled, MODEL_DIRECTORY, CURVE_PATH)
    with pytest.raises(InputError, match="diverged"):
        train_model(config, {LEARNING_RATE_KEY: 1e30})
    # Only one of 36 identical texts has this label, so the loss is lowest for a model that tags no word.
    write_corpus("train", texts=["Book hiking today"] * 36, labelled_count=1)
    with pytest.raises(InputError, match="finds nothing"):
        train_model(config, checkpoint="last")
    # With no negatives, the loss is lowest for a model that tags every word.
    write_corpus("train", default="missing")
    with pytest.raises(InputError, match="finds everything"):
        train_model(config)
    assert format_file_digests(Path("training")) == previous_files


def test_threshold_that_no_span_reaches_is_not_degenerate(config):
    train_model(config, {"components.interests.threshold": 1.1})
    assert predict_entities() == []


def test_random_initial_checkpoint_is_not_kept_when_it_has_best_dev_score(config):
    # These words are outside any span in the training set, so only random weights score on this dev set.
    write_corpus("dev", ("Guests", "loved", "old", "harbour", "Morning", "includes", "lunch", "tickets", "Book"))
    train_model(config, {"components.interests.threshold": 0.1})
    scores = [json.loads(line)["dev_f"] for line in CURVE_PATH.read_text().splitlines()]
    assert scores[0] > max(scores[1:])
    assert predict_entities() == ["pottery"]


@pytest.mark.parametrize(("checkpoint", "expected"), [("best", ["pottery"]), ("last", ["harbour"])])
def test_base_is_kept_when_no_checkpoint_beats_it_unless_last_is_requested(config, checkpoint, expected):
    train_model(config)
    MODEL_DIRECTORY.rename("base")
    write_corpus("train", ("harbour", "tickets"))
    train_model(config, {"paths.base": "base/interests", "training.max_steps": 80}, checkpoint=checkpoint)
    assert predict_entities() == expected
