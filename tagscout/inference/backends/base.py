"""The interfaces of a predictor and of a backend that runs it."""

import inspect
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Protocol

import pyarrow as pa

from tagscout.storage.code_digest import hash_code


class Predictor(Protocol):
    """A frozen dataclass, sent to each worker. It loads `model` once per process, and returns one result per text."""

    @property
    def model(self) -> Path: ...

    @property
    def result_type(self) -> pa.DataType: ...

    def __call__(self, texts: list[str]) -> pa.Array: ...


@cache
def hash_predictor_code(predictor_type: type) -> str:
    """Return a digest of the module that defines `predictor_type`, and of the package files that it uses."""
    return hash_code(Path(inspect.getfile(predictor_type)))


def predict_batch(predictor: Predictor, batch: pa.RecordBatch) -> pa.RecordBatch:
    """Return the columns `key` and `result` for a `batch` with the columns `key` and `text`."""
    return pa.record_batch({"key": batch["key"], "result": predictor(batch["text"].to_pylist())})


class Backend(Protocol):
    def map(self, predictor: Predictor, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """Yield the results of `predict_batch` for all rows, in any order and in batches of any size."""
