"""Hyperparameter search with Optuna over the settings that control overfitting, within a time budget."""

import logging
import math
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from time import monotonic

import optuna
from thinc.api import Config

from tagscout.datasets.docbins import get_profile_corpus, read_splits, read_training_docs
from tagscout.model.pipeline import load_pipeline
from tagscout.paths import Paths
from tagscout.storage.files import create_temporary_path
from tagscout.training.accuracy import write_soft_label_corpus
from tagscout.training.classic import prepare_classic_run
from tagscout.training.config import LEARNING_RATE_KEY, apply_schedule, apply_values
from tagscout.training.distillation import prepare_distillation_run
from tagscout.training.error_analysis import measure_overfitting
from tagscout.training.profiles import ACCURACY, EFFICIENCY, TrainingSpec
from tagscout.training.trainer import TRAINED_MODEL, run_training

logger = logging.getLogger(__name__)

# The objective subtracts this multiple of the train/dev gap, so that the less overfitted of two equal models wins.
GAP_PENALTY = 0.15
EVALUATION_COUNT = 10
MIN_INITIAL_DROPOUT = 0.2
INITIAL_PATIENCE = 3
# Optuna's default of 10 random trials before TPE starts is more than most budgets allow.
STARTUP_TRIAL_COUNT = 3


@dataclass(frozen=True, kw_only=True)
class Settings:
    """One point of the search space. The field names are keys of metrics/<lang>/<task>-tune.json."""

    dropout: float
    rate: float
    first_batch: int
    last_batch: int
    steps: int
    # In evaluations without improvement.
    patience: int

    def build_config_values(self) -> dict[str, float]:
        frequency = math.ceil(self.steps / EVALUATION_COUNT)
        return {
            "training.dropout": self.dropout,
            "training.max_steps": frequency * EVALUATION_COUNT,
            "training.eval_frequency": frequency,
            "training.patience": frequency * self.patience,
            "training.batcher.size.start": self.first_batch,
            "training.batcher.size.stop": self.last_batch,
            LEARNING_RATE_KEY: self.rate,
        }


@dataclass(frozen=True, kw_only=True)
class TrialResult:
    # None for the current model.
    settings: Settings | None
    train_f: float
    dev_f: float

    @property
    def score(self) -> float:
        return self.dev_f - GAP_PENALTY * max(0, self.train_f - self.dev_f)


def search_settings(config: Config, run_trial: Callable[[Settings], TrialResult], deadline: float) -> list[TrialResult]:
    """Return the results of `run_trial`. The first is for the settings of `config`, with dropout and early stopping.

    The first trial always runs. The search ends before a trial that is expected to end after `deadline`, a value of
    `time.monotonic`.
    """
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.TPESampler(seed=0, n_startup_trials=STARTUP_TRIAL_COUNT)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    dropout = max(config["training"]["dropout"], MIN_INITIAL_DROPOUT)
    factors = dict.fromkeys(("rate_factor", "batch_factor", "first_batch_factor", "step_factor"), 1.0)
    study.enqueue_trial({"dropout": dropout, "patience": INITIAL_PATIENCE, **factors})
    results: list[TrialResult] = []
    seconds_per_word = 0.0
    while True:
        trial = study.ask()
        settings, start_time = _suggest_settings(trial, config), monotonic()
        word_count = settings.steps * settings.last_batch
        if results and start_time + seconds_per_word * word_count >= deadline:
            return results
        results.append(run_trial(settings))
        study.tell(trial, results[-1].score)
        seconds_per_word = (monotonic() - start_time) / word_count


def _suggest_settings(trial: optuna.Trial, config: Config) -> Settings:
    """Return settings for `trial`. Scales are sampled as factors of those in `config`, which differ by profile."""
    training, batch_size = config["training"], config["training"]["batcher"]["size"]
    rate = training["optimizer"]["learn_rate"]["initial_rate"] * trial.suggest_float("rate_factor", 0.25, 4, log=True)
    batch_factor = trial.suggest_float("batch_factor", 0.5, 2, log=True)
    first_batch_factor = batch_factor * trial.suggest_float("first_batch_factor", 0.25, 1, log=True)
    return Settings(
        dropout=round(trial.suggest_float("dropout", 0.1, max(0.4, training["dropout"])), 3),
        rate=float(f"{rate:.3g}"),
        first_batch=math.ceil(batch_size["start"] * first_batch_factor),
        last_batch=math.ceil(batch_size["stop"] * batch_factor),
        steps=math.ceil(training["max_steps"] * trial.suggest_float("step_factor", 0.35, 1.5, log=True)),
        patience=trial.suggest_int("patience", 2, 5),
    )


def restore_derived_corpus(config: Config, paths: Paths) -> None:
    """Rebuild the derived DocBins that `config` trains on, if they are missing. No step tracks them as outputs."""
    train_path, dev_path = Path(config["paths"]["train"]), Path(config["paths"]["dev"])
    if train_path.exists() and dev_path.exists():
        return
    logger.info(f"Rebuilding the training data in {train_path.parent}.")
    if train_path.parent == get_profile_corpus(paths, ACCURACY):
        write_soft_label_corpus(paths, read_training_docs(paths))
    elif train_path.parent == get_profile_corpus(paths, EFFICIENCY):
        prepare_distillation_run(paths)
    else:
        source = next((values["source"] for values in config["components"].values() if "source" in values), None)
        prepare_classic_run(paths, read_training_docs(paths), TrainingSpec(pipeline=source))


def run_trial(settings: Settings, config: Config, paths: Paths, thinc_gpu: int) -> TrialResult:
    """Train a temporary model with `settings` applied to `config`, and return its scores."""
    config = apply_schedule(apply_values(config, settings.build_config_values()), word_count=0, epochs=0)
    with create_temporary_path(paths.training / "tune") as directory:
        model_directory = directory / TRAINED_MODEL
        with redirect_stdout(StringIO()):
            # A degenerate model gets a low score, and must not stop the search.
            run_training(config, model_directory, directory / "curve.jsonl", validate=False, thinc_gpu=thinc_gpu)
        return score_model(model_directory, paths, settings)


def score_model(model_directory: Path, paths: Paths, settings: Settings | None = None) -> TrialResult:
    nlp = load_pipeline(model_directory)
    splits = read_splits(paths.corpus, nlp.vocab)
    scores = measure_overfitting(nlp, paths.task, splits["train"], splits["dev"])
    result = TrialResult(settings=settings, train_f=scores["train_f"], dev_f=scores["dev_f"])
    logger.info(f"train F1 {100 * result.train_f:.1f}, dev F1 {100 * result.dev_f:.1f}: {settings or 'current model'}")
    return result
