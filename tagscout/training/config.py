"""Builds a run's spaCy config from the profile's file, the language's overrides and values derived from the data."""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from confection import ConfigValidationError
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import dot_to_dict, get_lang_class, load_config_from_str
from thinc.api import Config

from tagscout.datasets.docbins import get_origin, has_labels
from tagscout.errors import InputError
from tagscout.model.corpus import read_docs
from tagscout.storage.opinion_annotations import get_opinions
from tagscout.text.languages import get_spacy_code
from tagscout.training.profiles import list_config_files

# The shortest run with room for both warm-up and decay.
MIN_STEPS = 40
LEARNING_RATE_KEY = "training.optimizer.learn_rate.initial_rate"


def read_config(profile: str, task: str, lang: str | None = None) -> Config:
    path, *override_paths = list_config_files(profile, task, lang)
    if not path.exists():
        raise InputError(f"{path} is missing. Copy it from a fresh project: tagscout new DIR")
    config = _load_config_file(path)
    for override_path in filter(Path.exists, override_paths):
        overrides = _load_config_file(override_path)
        _validate_keys(overrides, config, override_path)
        config = config.merge(overrides)
    return _apply_language(config, lang) if lang else config


def _load_config_file(path: Path) -> Config:
    text = path.read_text(encoding="utf-8-sig")
    # spaCy requires [training] to precede [training.optimizer], so the parents that an override file omits are added.
    preamble, *sections = re.split(r"(?m)^(?=\[[\w.]+\])", text)
    names = {section[1 : section.index("]")] for section in sections}
    parents = {name[: dot.start()] for name in names for dot in re.finditer(r"\.", name)} - names
    sections = [*(f"{section}\n" for section in sections), *(f"[{name}]\n" for name in parents)]
    sections.sort(key=lambda section: section.partition("]")[0].count("."))
    try:
        return load_config_from_str(preamble + "".join(sections), interpolate=False)
    except (ConfigValidationError, ValueError) as error:
        raise InputError(f"{path}: invalid config: {str(error).strip()}") from error


def _validate_keys(overrides: Mapping[str, Any], config: Mapping[str, Any], path: Path, section: str = "") -> None:
    if any(name.startswith("@") for name in overrides):
        return  # A different registered function takes different arguments.
    for name, value in overrides.items():
        if name not in config:
            raise InputError(f"{path}: '{section}{name}' is not a setting. The settings are {', '.join(config)}.")
        if isinstance(value, dict) and isinstance(config[name], dict):
            _validate_keys(value, config[name], path, f"{section}{name}.")


def apply_values(config: Config, values: Mapping[str, Any]) -> Config:
    """Return a copy of `config` with `values`, whose keys are dotted names."""
    return config.merge(dot_to_dict(dict(values)))


def apply_corpus(config: Config, directory: Path) -> Config:
    # If the corpus is too small for a labelled dev split, train is used as dev.
    dev_split = "dev" if any(map(has_labels, read_docs(directory / "dev.spacy"))) else "train"
    prefix = directory.as_posix()
    return apply_values(config, {"paths.train": f"{prefix}/train.spacy", "paths.dev": f"{prefix}/{dev_split}.spacy"})


def _apply_language(config: Config, lang: str) -> Config:
    """Return `config` with the code and tokenizer of `lang`. Japanese, Chinese and others have a custom tokenizer."""
    code = get_spacy_code(lang)
    values: dict[str, Any] = {"nlp.lang": code}
    if config["nlp"]["tokenizer"] == Language.default_config["nlp"]["tokenizer"]:
        values["nlp.tokenizer"] = get_lang_class(code).default_config["nlp"]["tokenizer"]
    return apply_values(config, values)


def apply_encoder(config: Config, task: str, name: str, layers: int) -> Config:
    return apply_values(config, {f"components.{task}.encoder.name": name, f"components.{task}.encoder.layers": layers})


def infer_opinion_settings(task: str, docs: Sequence[Doc]) -> dict[str, bool]:
    """Return the config values that follow from the labelling conventions of the gold in `docs`."""
    gold = [opinion for doc in docs if get_origin(doc) == "gold" for opinion in get_opinions(doc)]
    are_all_paired = gold and all(opinion.opinion_start is not None for opinion in gold)
    return {f"components.{task}.keep_unpaired_aspects": False} if are_all_paired else {}


def apply_schedule(config: Config, *, word_count: int, epochs: float) -> Config:
    """Return `config` with the step count for `epochs` over `word_count` words, unless it sets `training.max_steps`.

    The run ends on an evaluation, and no stopping condition can end it before the first one after step 0.
    """
    budget, training = config["budget"], config["training"]
    minimums = {"eval_frequency": 1, "patience": 0, "max_steps": 0}
    for name, minimum in minimums.items():
        if not isinstance(training[name], int) or training[name] < minimum:
            raise InputError(f"training.{name} is {training[name]!r} in configs/. Use an integer of {minimum} or more.")
    batches_per_epoch = word_count / training["batcher"]["size"]["stop"]
    steps = training["max_steps"] or min(budget["most_steps"], max(MIN_STEPS, epochs * batches_per_epoch))
    if training["max_epochs"] > 0:
        steps = min(steps, training["max_epochs"] * batches_per_epoch)
    # spaCy does not evaluate when it stops, so steps after the last evaluation would be wasted.
    evaluation_count = math.ceil(steps / training["eval_frequency"])
    frequency = math.ceil(steps / evaluation_count)
    steps = frequency * evaluation_count
    values = {
        "training.max_steps": steps,
        # Converted to steps above. A negative value streams the corpus, and sets no limit.
        "training.max_epochs": min(training["max_epochs"], 0),
        "training.eval_frequency": frequency,
        # spaCy tests patience after every step, not only after an evaluation. 0 turns early stopping off.
        "training.patience": training["patience"] and max(training["patience"], frequency),
        "budget.warmup_steps": steps // 10,
    }
    return apply_values(config, values)
