"""The `accuracy` profile: a fine-tuned transformer, with a schedule that depends on the origin of its labels."""

import logging
from pathlib import Path
from typing import Any, cast

from spacy.tokens import Doc
from thinc.api import Config

from tagscout.datasets.docbins import get_origin, get_profile_corpus, write_docs
from tagscout.model.pipe import EncoderPipe
from tagscout.model.pipeline import load_pipeline
from tagscout.paths import Paths
from tagscout.training.base_cache import get_base_model
from tagscout.training.config import (
    LEARNING_RATE_KEY,
    apply_corpus,
    apply_encoder,
    apply_schedule,
    apply_values,
    infer_opinion_settings,
    read_config,
)
from tagscout.training.profiles import ACCURACY
from tagscout.training.soft_labels import add_soft_labels
from tagscout.training.trainer import Checkpoint

logger = logging.getLogger(__name__)


def prepare_accuracy_run(paths: Paths, docs: list[Doc], encoder: str, layers: int) -> tuple[Config, Checkpoint]:
    """Return the config that trains on `docs`, and the checkpoint to keep. Writes any DocBin that it derives."""
    task, origins = paths.task, set(map(get_origin, docs))
    config = apply_encoder(apply_corpus(read_config(ACCURACY, task, paths.lang), paths.corpus), task, encoder, layers)
    budget = config["budget"]
    values: dict[str, Any] = {}
    checkpoint: Checkpoint = "best"
    if "starter" in origins:
        values["paths.base"] = (get_base_model(task) / task).as_posix()
    if "gold" in origins or origins == {"starter"}:
        epochs = budget["epochs_with_gold"]
        values |= infer_opinion_settings(task, docs)
    elif "starter" in origins:
        epochs = budget["epochs"]
        values[LEARNING_RATE_KEY] = budget["rate_without_gold"]
    else:
        epochs = budget["epochs_with_catalog_alone"]
        values[f"components.{task}.unknown_weight"] = budget["unmatched_weight"]
        values[f"components.{task}.encoder.frozen_layers"] = budget["frozen_with_catalog_alone"]
        # On a dev set of catalogue matches, the best checkpoint would be the one that predicts no new phrase.
        values["training.patience"], checkpoint = 0, "last"
    if {"starter", "catalog"} <= origins:
        values["paths.train"] = write_soft_label_corpus(paths, docs).as_posix()
    if origins == {"starter"}:
        logger.info(f"There is no gold or catalogue match for {task}, so the base model is used as it is.")
        checkpoint = "initial"
    return apply_schedule(apply_values(config, values), word_count=sum(map(len, docs)), epochs=epochs), checkpoint


def write_soft_label_corpus(paths: Paths, docs: list[Doc]) -> Path:
    """Add the base's soft labels to the distantly supervised `docs`, write all as a DocBin, and return its path."""
    teacher = cast(EncoderPipe, load_pipeline(get_base_model(paths.task)).get_pipe(paths.task))
    add_soft_labels([doc for doc in docs if get_origin(doc) == "catalog"], teacher)
    path = get_profile_corpus(paths, ACCURACY) / "train.spacy"
    write_docs(path, docs)
    return path
