"""One run of `spacy train`, in a temporary directory. Its model replaces the previous one only once validated."""

import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import srsly
from spacy.cli.train import train
from spacy.training.initialize import init_nlp
from spacy.training.loop import DIR_MODEL_BEST, DIR_MODEL_LAST
from thinc.api import Config

from tagscout.model.pipeline import load_pipeline
from tagscout.storage.files import create_temporary_path, write_atomically, write_text
from tagscout.storage.hashing import format_file_digests
from tagscout.training.validation import DegenerateModelError, validate_model
from tagscout.training.vocabulary import prune_saved_strings, save_pipeline

logger = logging.getLogger(__name__)

# A step's model, its resolved config and the digest that later steps depend on, which is empty while the task is off.
TRAINED_MODEL, CONFIG_FILE, DIGEST_FILE = "model-trained", "config.cfg", "trained.digest"

type Checkpoint = Literal["initial", "best", "last"]
type LogRow = dict[str, Any]


def run_training(
    config: Config,
    model_directory: Path,
    curve_path: Path,
    *,
    checkpoint: Checkpoint = "best",
    validate: bool = True,
    thinc_gpu: int = -1,
) -> None:
    """Train with `config`, save `checkpoint` to `model_directory`, and write config.cfg beside it.

    "initial" skips training. With `validate`, a degenerate model raises `DegenerateModelError` and nothing is written.
    """
    with create_temporary_path(model_directory.with_name("run")) as run_directory:
        run_directory.mkdir()
        config.to_disk(run_directory / CONFIG_FILE)
        log: list[LogRow] = []
        if checkpoint == "initial":
            checkpoint_directory = run_directory / DIR_MODEL_LAST
            save_pipeline(init_nlp(config), checkpoint_directory)
        else:
            logger.info(f"Training for at most {config['training']['max_steps']:,} steps.")
            overrides = {"training.logger.output_file": str(run_directory / "log.jsonl")}
            train(run_directory / CONFIG_FILE, run_directory, use_gpu=thinc_gpu, overrides=overrides)
            log = list(srsly.read_jsonl(run_directory / "log.jsonl"))
            checkpoint_directory = run_directory / _select_checkpoint(config, log, checkpoint)
            nlp = load_pipeline(checkpoint_directory)
            prune_saved_strings(nlp, checkpoint_directory)
            if validate:
                validate_model(nlp, config["paths"]["train"])
        with write_atomically(model_directory) as temporary_directory:
            checkpoint_directory.rename(temporary_directory)
        (run_directory / CONFIG_FILE).replace(model_directory.with_name(CONFIG_FILE))
        write_text(curve_path, "".join(json.dumps(point) + "\n" for point in _iter_curve_points(log)))


def _select_checkpoint(config: Config, log: list[LogRow], checkpoint: Checkpoint) -> str:
    """Return the name of the directory in which `spacy train` saved the checkpoint to keep."""
    if len(log) < 2:
        settings = ("eval_frequency", "patience", "max_steps", "max_epochs")
        values = ", ".join(f"training.{name} is {config['training'][name]}" for name in settings)
        raise DegenerateModelError(
            f"Training stopped before its first evaluation after step 0: {values}. "
            "Lower training.eval_frequency in configs/."
        )
    trained_names = config["components"].keys() - config["training"]["frozen_components"]
    is_warm_start = config["paths"].get("base") or any("source" in config["components"][name] for name in trained_names)
    # Without a warm start, step 0 has random weights, which can outscore a trained model on a small dev set.
    is_best_untrained = not is_warm_start and all(row["score"] < log[0]["score"] for row in log[1:])
    return DIR_MODEL_LAST if checkpoint == "last" or is_best_untrained else DIR_MODEL_BEST


def _iter_curve_points(log: list[LogRow]) -> Iterator[dict[str, float]]:
    """Yield each evaluation with the mean loss per step. spaCy logs the sum since the previous evaluation."""
    previous_step = -1
    for row in log:
        loss, previous_step = sum(row["losses"].values()) / (row["step"] - previous_step), row["step"]
        yield {"step": row["step"], "loss": loss, "dev_f": _get_dev_f1(row["scores"])}


def _get_dev_f1(scores: dict[str, float]) -> float:
    return scores.get("ents_f", scores.get("sentiment_f") or scores.get("aspect_f", 0)) / 100


def write_model_digest(directory: Path) -> None:
    write_text(directory / DIGEST_FILE, format_file_digests(directory / TRAINED_MODEL))
