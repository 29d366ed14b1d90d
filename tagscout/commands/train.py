"""Train one language's accuracy or classic model for one task."""

import logging

lazy from thinc.util import has_cupy_gpu

from tagscout.errors import InputError
from tagscout.paths import Paths
from tagscout.storage.files import write_text
lazy from tagscout.datasets.docbins import read_training_docs
lazy from tagscout.model.device import use_gpu
lazy from tagscout.training.accuracy import prepare_accuracy_run
lazy from tagscout.training.classic import prepare_classic_run
lazy from tagscout.training.profiles import CLASSIC, build_training_spec
lazy from tagscout.training.trainer import DIGEST_FILE, TRAINED_MODEL, run_training, write_model_digest

logger = logging.getLogger(__name__)


def main(
    lang: str,
    task: str,
    encoder: str,
    layers: int,
    profile: str = "accuracy",
    vectors: str = "none",
    pipeline: str = "none",
    gpu: int = -1,
) -> None:
    spec, paths = build_training_spec(lang, profile, vectors, pipeline), Paths(lang, task)
    use_gpu(gpu)
    if not (docs := read_training_docs(paths)):
        write_text(paths.training / DIGEST_FILE, "")
        logger.info(f"There is no training data for {task}.")
        return
    if profile != CLASSIC:
        config, checkpoint = prepare_accuracy_run(paths, docs, encoder, layers)
        run_training(config, paths.training / TRAINED_MODEL, paths.curve, checkpoint=checkpoint)
    elif gpu >= 0 and not has_cupy_gpu:
        raise InputError("spaCy's ner needs CuPy to use a GPU. Install it (https://cupy.dev), or use --vars.gpu -1.")
    else:
        run_training(prepare_classic_run(paths, docs, spec), paths.training / TRAINED_MODEL, paths.curve, thinc_gpu=gpu)
    write_model_digest(paths.training)
