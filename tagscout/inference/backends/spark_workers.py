"""Distributes models to Spark's workers, and runs tasks there."""

import dataclasses
import gc
import json
import time
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa
lazy from pyspark import SparkFiles
lazy from pyspark.sql import SparkSession

from tagscout.errors import InputError
from tagscout.inference.backends.base import Predictor, hash_predictor_code, predict_batch
from tagscout.inference.backends.spark_tasks import deserialize_batch, serialize_batch
from tagscout.model.encoders.pretrained import ENCODER_FILES, locate_encoder
from tagscout.storage.files import list_visible_files
from tagscout.storage.hashing import hash_text
lazy from tagscout.model.encoders.base import BUNDLE_DIRECTORY


@dataclasses.dataclass(frozen=True)
class TaskSpec:
    predictor: Any
    # Of the predictor's code on the driver.
    code_digest: str
    model_archive: str
    # The archive of each pretrained encoder, by the relative path at which the model expects it.
    encoder_archives: dict[str, str]


class ModelDistributor:
    """Sends each model directory once to the workers of `session`."""

    def __init__(self, session: SparkSession) -> None:
        self.session = session
        self.archive_names: set[str] = set()

    def send_model(self, predictor: Predictor) -> TaskSpec:
        encoders = {path: self._send_directory(directory) for path, directory in _iter_encoders(predictor.model)}
        code_digest = hash_predictor_code(type(predictor))
        return TaskSpec(predictor, code_digest, self._send_directory(predictor.model), encoders)

    def _send_directory(self, directory: Path) -> str:
        files = [directory / name for name in ENCODER_FILES]
        # An encoder's directory may also hold its weights in other formats.
        files = files if all(file.is_file() for file in files) else list_visible_files(directory)
        name = "model-" + hash_text(str([(file.resolve(), file.stat().st_mtime_ns) for file in files]))
        if name not in self.archive_names:
            # Spark deletes this directory even when the run is killed.
            archive_path = Path(SparkFiles.getRootDirectory(), f"{name}.zip")
            with zipfile.ZipFile(archive_path, "w", strict_timestamps=False) as archive:
                for file in files:
                    archive.write(file, file.relative_to(directory))
            self.session.sparkContext.addArchive(f"{archive_path.as_uri()}#{name}")
            self.archive_names.add(name)
        return name


def _iter_encoders(model: Path) -> Iterator[tuple[str, Path]]:
    """Yield the relative bundle path and the local directory of each encoder that `model` does not bundle."""
    for metadata_path in sorted(model.glob("*/model.json")):
        if not (bundle := metadata_path.with_name(BUNDLE_DIRECTORY)).is_dir():
            encoder = json.loads(metadata_path.read_bytes())["encoder"]
            yield bundle.relative_to(model).as_posix(), locate_encoder(encoder["name"], encoder["revision"]).directory


def run_task(spec: TaskSpec, task: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """On a worker, yield the serialized results of each batch in `task`, with the seconds that they took."""
    if hash_predictor_code(spec.predictor.__class__) != spec.code_digest:
        raise InputError("A worker has another version of tagscout than the driver, so its results could differ.")
    directory = Path(SparkFiles.get(spec.model_archive)).resolve()
    for path, archive_name in spec.encoder_archives.items():
        with suppress(FileExistsError):
            (directory / path).symlink_to(Path(SparkFiles.get(archive_name)).resolve())
    predictor = dataclasses.replace(spec.predictor, model=directory)
    for payload in (payload for rows in task for payload in rows["batch"].to_pylist()):
        start_time = time.monotonic()
        result = predict_batch(predictor, deserialize_batch(payload))
        yield pa.record_batch({"batch": [serialize_batch(result)], "seconds": [time.monotonic() - start_time]})
    _freeze_gc_objects(directory)


@cache
def _freeze_gc_objects(model: Path) -> None:
    """Run once per `model`, since Spark's garbage collection after every task would traverse torch, spaCy and it."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()
