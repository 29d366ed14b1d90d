"""Holds one loaded pipeline per process."""

import gc
from pathlib import Path

# Lazy, because a run with no new text needs neither spaCy nor torch.
lazy from spacy.language import Language

lazy from tagscout.model.device import use_gpu
lazy from tagscout.model.pipeline import load_pipeline

_pipelines: dict[tuple[Path, str, int], Language] = {}


def load_cached_pipeline(model: Path, version: str, gpu: int) -> Language:
    """Return the pipeline in `model`. Different arguments than in the previous call evict the previous pipeline."""
    if (key := (model, version, gpu)) not in _pipelines:
        _pipelines.clear()
        gc.unfreeze()
        gc.collect()
        use_gpu(gpu)
        _pipelines[key] = load_pipeline(model)
        # Otherwise, every full garbage collection would traverse all of spaCy's and torch's objects.
        gc.freeze()
    return _pipelines[key]
