"""The hyperparameter search, on a simulated clock, and the `tune` step, on the tiny encoder."""

import json
import math
import shutil
from pathlib import Path

import pytest
import spacy
from projects import ROOT, format_jsonl

from tagscout.commands import annotate, base, distil, read, starter, train, tune
from tagscout.model.corpus import read_docs
from tagscout.training import tuning
from tagscout.training.config import apply_values, read_config
from tagscout.training.tuning import Settings, TrialResult, search_settings

INITIAL_SETTINGS = Settings(dropout=0.2, rate=0.00015, first_batch=300, last_batch=300, steps=100, patience=3)
# The simulated trial processes this many words a second, so one with `INITIAL_SETTINGS` takes 10 seconds.
WORDS_PER_SECOND = 3000


@pytest.fixture
def run_search(monkeypatch):
    """A function that returns the results of a simulated search, and the time at which it ended."""
    monkeypatch.chdir(ROOT)

    def run_search(deadline, values=()):
        durations = []
        monkeypatch.setattr(tuning, "monotonic", lambda: sum(durations))

        def simulate_trial(settings):
            durations.append(settings.steps * settings.last_batch / WORDS_PER_SECOND)
            f1 = 1 - abs(math.log10(settings.rate / 0.0004)) / 2
            return TrialResult(settings=settings, train_f=f1, dev_f=f1)

        config = apply_values(read_config("accuracy", "interests"), {"training.max_steps": 100, **dict(values)})
        return search_settings(config, simulate_trial, deadline), sum(durations)

    return run_search


def test_search_runs_current_settings_with_dropout_and_early_stopping_even_without_budget(run_search):
    [result], _ = run_search(deadline=0)
    assert result.settings == INITIAL_SETTINGS


@pytest.mark.filterwarnings("error")
def test_first_trial_keeps_dropout_above_default_range(run_search):
    [result], _ = run_search(deadline=0, values={"training.dropout": 0.55})
    assert result.settings.dropout == 0.55


@pytest.mark.parametrize("deadline", [11, 45, 120])
def test_search_uses_budget_without_exceeding_it(run_search, deadline):
    _, end_time = run_search(deadline)
    # The longest possible trial has 1.5 times the steps and twice the batch size.
    assert deadline - 30 <= end_time <= deadline


def test_search_is_reproducible_quiet_and_converges_on_best_learning_rate(run_search, capfd):
    results, _ = run_search(deadline=400)
    assert results == run_search(deadline=400)[0]
    late_rates = sorted(result.settings.rate for result in results[-11:])
    assert late_rates[5] == pytest.approx(0.0004, rel=0.35)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(("train_f", "expected"), [(1.0, 0.54), (0.5, 0.6)])
def test_score_penalizes_only_positive_gap(train_f, expected):
    assert TrialResult(settings=None, train_f=train_f, dev_f=0.6).score == pytest.approx(expected)


def read_derived_docs(directory):
    return {path.name: [doc.to_json() for doc in read_docs(path)] for path in directory.iterdir()}


@pytest.mark.parametrize(("profile", "pipeline"), [("accuracy", "none"), ("efficiency", "none"), ("classic", "source")])
def test_tune_rebuilds_missing_derived_corpus(new_project, encoder, monkeypatch, profile, pipeline):
    monkeypatch.chdir(new_project.root)
    rows = [{"text": f"A museum on day {day}.", "spans": [{"start": 2, "end": 8}]} for day in range(60)]
    new_project.write("assets/starter/en/interests/mixed.jsonl", format_jsonl(*rows[:20]))
    new_project.write("assets/en/gold/interests/train.jsonl", format_jsonl(*rows[20:]))
    new_project.write("assets/en/texts.jsonl", format_jsonl({"text": "We loved the museum."}))
    new_project.write("assets/en/catalog.csv", "tag\nmuseum\n")
    new_project.edit("configs/efficiency-interests.cfg", "taught_words = 12000", "taught_words = 200")
    source_nlp = spacy.blank("en")
    source_nlp.add_pipe("sentencizer")
    source_nlp.to_disk("source")
    read.main("en")
    starter.main("interests")
    annotate.main("en")
    base.main("interests", str(encoder), 1, profile)
    train.main("en", "interests", str(encoder), 1, profile, pipeline=pipeline)
    distil.main("en", "interests", profile)
    directory = Path(f"corpus/en/interests-{profile}")
    expected = read_derived_docs(directory)
    shutil.rmtree(directory)

    tune.main("en", "interests", profile, minutes=0)
    assert read_derived_docs(directory) == expected
    current, trial = json.loads(Path("metrics/en/interests-tune.json").read_text())["trials"]
    assert current.keys() == trial.keys() == {"settings", "train_f", "dev_f"}
    assert trial["settings"].keys() == {"dropout", "rate", "first_batch", "last_batch", "steps", "patience"}
