"""Selects the torch device that models run on."""

import torch
from thinc.api import get_torch_default_device

from tagscout.errors import InputError

_selected_device: torch.device | None = None


def use_gpu(gpu: int) -> None:
    """Put the models that are created or loaded from now on on the GPU with the index `gpu`. -1 selects no GPU."""
    global _selected_device
    if gpu >= torch.cuda.device_count():
        raise InputError(
            f"vars.gpu is {gpu}, but torch {torch.__version__} detects {torch.cuda.device_count()} GPUs. "
            "Install a CUDA build of torch and the GPU's driver, or run on the CPU with --vars.gpu -1."
        )
    _selected_device = torch.device("cuda", gpu) if gpu >= 0 else None


def get_device() -> torch.device:
    """Return the GPU that `use_gpu` selected, or else the device of `spacy train --gpu-id` or `spacy.require_gpu()`."""
    return _selected_device or torch.device(get_torch_default_device())
