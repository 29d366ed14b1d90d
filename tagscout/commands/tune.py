"""Search one model's hyperparameters on gold, and write the best to configs/."""

import logging
import time
from dataclasses import asdict
from functools import partial

lazy from spacy.util import dot_to_dict, load_config
lazy from thinc.api import Config

from tagscout.constants import INTERESTS
from tagscout.errors import InputError
from tagscout.paths import Paths
from tagscout.storage.files import write_json, write_text
lazy from tagscout.datasets.docbins import get_origin
lazy from tagscout.model.corpus import read_docs
lazy from tagscout.model.device import use_gpu
lazy from tagscout.training.profiles import ACCURACY, CLASSIC, list_config_files
lazy from tagscout.training.trainer import CONFIG_FILE
lazy from tagscout.training.tuning import restore_derived_corpus, run_trial, score_model, search_settings

logger = logging.getLogger(__name__)


def main(lang: str, task: str, profile: str = "accuracy", minutes: float = 10, gpu: int = -1) -> None:
    use_gpu(gpu)
    deadline, paths = time.monotonic() + 60 * minutes, Paths(lang, task)
    if not all("gold" in map(get_origin, read_docs(paths.corpus / f"{split}.spacy")) for split in ("train", "dev")):
        raise InputError(f"Tuning needs gold in train and dev. Add assets/{lang}/gold/{task}/train.jsonl.")
    if not (model_directory := paths.get_selected_model()):
        raise InputError(f"{lang} has no trained model for {task}. Run `spacy project run all` first.")
    if profile == CLASSIC and task != INTERESTS:
        profile = ACCURACY
    config = load_config(model_directory.with_name(CONFIG_FILE), interpolate=False)
    restore_derived_corpus(config, paths)
    baseline = score_model(model_directory, paths)
    objective = partial(run_trial, config=config, paths=paths, thinc_gpu=gpu if profile == CLASSIC else -1)
    results = [baseline, *search_settings(config, objective, deadline)]
    best = max(results, key=lambda result: result.score)
    write_json(paths.metrics.with_stem(f"{task}-tune"), {"best": asdict(best), "trials": list(map(asdict, results))})
    if not best.settings:
        logger.info(f"None of {len(results) - 1} trials beat the current settings, so nothing was changed.")
        return
    override_path = list_config_files(profile, task, lang)[-1]
    text = Config(dot_to_dict(best.settings.build_config_values())).to_str()
    write_text(override_path, f"# Written by `tune`, which overwrites this file. Delete it to revert.\n\n{text}\n")
    logger.info(f"Dev F1 went from {100 * baseline.dev_f:.1f} to {100 * best.dev_f:.1f}.")
    logger.info(f"Wrote {override_path}: `all` now trains with it.")
