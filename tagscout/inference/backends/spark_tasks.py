"""Groups and serializes batches of texts into Spark tasks."""

from collections.abc import Iterable
from itertools import islice

import pyarrow as pa

# One Arrow batch per task, in which each row is a serialized batch of texts.
type Job = list[pa.RecordBatch]

# Long enough to amortize a task's overhead, and short enough that a lost worker or a killed run loses little work.
TARGET_TASK_SECONDS = 4
TARGET_TASK_BYTES = 1_000_000
MAX_TASKS_PER_JOB = 16


class TaskBuilder:
    """Groups batches into tasks of about `TARGET_TASK_SECONDS`, by the measured `seconds_per_batch`."""

    def __init__(self, batches: Iterable[pa.RecordBatch]) -> None:
        self.payloads = (serialize_batch(part) for batch in batches for part in _split_large_batch(batch))
        self.seconds_per_batch = float(TARGET_TASK_SECONDS)

    def build_job(self, max_tasks: int) -> Job:
        return list(islice(iter(self._build_task, None), min(max_tasks, MAX_TASKS_PER_JOB)))

    def _build_task(self) -> pa.RecordBatch | None:
        rows, size = [], 0
        for payload in self.payloads:
            rows.append(payload)
            size += len(payload)
            if size >= TARGET_TASK_BYTES or len(rows) * self.seconds_per_batch >= TARGET_TASK_SECONDS:
                break
        return pa.record_batch({"batch": pa.array(rows, pa.binary())}) if rows else None


def _split_large_batch(batch: pa.RecordBatch) -> list[pa.RecordBatch]:
    if len(batch) <= 1 or batch.nbytes <= TARGET_TASK_BYTES:
        return [batch] if len(batch) else []
    return _split_large_batch(batch[: len(batch) // 2]) + _split_large_batch(batch[len(batch) // 2 :])


def serialize_batch(batch: pa.RecordBatch) -> bytes:
    """Return `batch` as one binary value, so that the JVM neither converts its rows nor alters their types."""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, batch.schema) as writer:
        writer.write_batch(batch)
    return bytes(sink.getvalue())


def deserialize_batch(payload: bytes) -> pa.RecordBatch:
    return pa.ipc.open_stream(payload).read_next_batch()
