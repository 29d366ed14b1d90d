"""Runs a predictor in this process, or in a pool of local processes."""

import multiprocessing
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

import pyarrow as pa
lazy import torch

from tagscout.inference.backends.base import Predictor, predict_batch
from tagscout.inference.processes import bind_lifetime_to_parent

# With fewer batches, the workers would spend more time loading the model than they save.
MIN_POOL_BATCHES = 8
PENDING_BATCHES_PER_WORKER = 3


@dataclass(frozen=True)
class LocalBackend:
    worker_count: int

    def map(self, predictor: Predictor, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        iterator = iter(batches)
        first_batches = list(islice(iterator, MIN_POOL_BATCHES))
        predict, batches = partial(predict_batch, predictor), chain(first_batches, iterator)
        if self.worker_count == 1 or len(first_batches) < MIN_POOL_BATCHES:
            yield from map(predict, batches)
            return
        with ProcessPoolExecutor(self.worker_count, multiprocessing.get_context("spawn"), _initialize_worker) as pool:
            yield from pool.map(predict, batches, buffersize=PENDING_BATCHES_PER_WORKER * self.worker_count)


def _initialize_worker() -> None:
    bind_lifetime_to_parent()
    # Set before the next line triggers the lazy import of torch.
    os.environ["OMP_NUM_THREADS"] = "1"
    torch.set_num_threads(1)
