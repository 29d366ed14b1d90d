"""Selects the backend from vars.spark and vars.gpu."""

from tagscout.constants import NONE
from tagscout.inference.backends.base import Backend
from tagscout.inference.backends.local import LocalBackend
from tagscout.inference.processes import count_allotted_cores
lazy from tagscout.inference.backends.spark import SparkBackend


def select_backend(spark: str, gpu: int) -> Backend:
    """Return the backend for `spark`, a master URL or `none`. With a GPU, one local process is sufficient."""
    if spark != NONE:
        return SparkBackend(spark)
    return LocalBackend(1 if gpu >= 0 else count_allotted_cores())
