"""Score one language's pipelines on their held-out texts."""

import logging

from tagscout.constants import TASKS
from tagscout.paths import Paths
from tagscout.storage.files import remove_path, write_json
lazy from tagscout.model.device import use_gpu
lazy from tagscout.model.pipeline import load_pipeline
lazy from tagscout.training.evaluation import compute_metrics

logger = logging.getLogger(__name__)

LOGGED_METRICS = ("ents_f", "novel_f", "aspect_f", "sentiment_f", "triplet_f")


def main(lang: str, gpu: int = -1) -> None:
    use_gpu(gpu)
    for paths in (Paths(lang, task) for task in TASKS):
        if not paths.has_model():
            remove_path(paths.metrics)
            continue
        metrics = compute_metrics(load_pipeline(paths.model), paths)
        write_json(paths.metrics, metrics)
        scores = [f"{name} {100 * metrics[name]:.1f}" for name in LOGGED_METRICS if metrics.get(name) is not None]
        logger.info(f"{paths.task}: {', '.join(scores)}. Data: {metrics['measured_on']}.\n{metrics.get('verdict', '')}")
