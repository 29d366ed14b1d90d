"""The tests share one real cluster and one session. The last ones kill its workers."""

import csv
import os
import shutil
from contextlib import chdir, closing
from dataclasses import dataclass
from itertools import chain
from operator import length_hint
from pathlib import Path

import pyarrow as pa
import pytest
import spacy
import torch
from projects import ROOT

from benchmarks.cluster import find_free_port, start_cluster
from tagscout.errors import InputError
from tagscout.inference.backends.local import LocalBackend
from tagscout.inference.backends.spark import SparkBackend
from tagscout.inference.backends.spark_tasks import TARGET_TASK_BYTES, TARGET_TASK_SECONDS, TaskBuilder
from tagscout.inference.mentions import MentionPredictor
from tagscout.inference.opinions import OpinionPredictor
from tagscout.tag.embed import Embedder

with (ROOT / "assets/sample/en/reviews.csv").open(encoding="utf-8-sig", newline="") as file:
    REVIEWS = [row["text"] for row in csv.DictReader(file)]
TEXTS = [*REVIEWS[:45], "", "<b>Café</b> 🍷\x00", "Das Zimmer war sehr sauber und das Personal war freundlich."]


@dataclass(frozen=True)
class ProcessInfoPredictor:
    """Returns its process id, thread count and model path, in an Arrow type that Spark does not support."""

    model: Path
    result_type = pa.struct({"pid": pa.uint32(), "threads": pa.uint8(), "model": pa.string()})

    def __call__(self, texts):
        process_info = {"pid": os.getpid(), "threads": torch.get_num_threads(), "model": str(self.model)}
        return pa.array([process_info] * len(texts), self.result_type)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        # The workers import ProcessInfoPredictor from here.
        patch.setenv("PYTHONPATH", str(ROOT / "tests"), prepend=os.pathsep)
        patch.setenv("TAGSCOUT_SPARK_WAIT", "300")
        with start_cluster(2, tmp_path_factory.mktemp("spark")) as cluster:
            for name, value in cluster.environment.items():
                patch.setenv(name, value)
            yield cluster


@pytest.fixture(scope="module")
def backend(cluster, tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("driver")):
        backend = SparkBackend(cluster.url)
    with closing(backend):
        yield backend


@pytest.fixture
def small_tasks(monkeypatch):
    monkeypatch.setattr("tagscout.inference.backends.spark_tasks.TARGET_TASK_BYTES", 1500)


@pytest.fixture
def models(encoder, tmp_path):
    """Real pipelines with large random weights, which give many confident predictions, and a copy of their encoder."""
    torch.manual_seed(0)
    shutil.copytree(encoder, tmp_path / "models/encoder")
    settings = {"@architectures": "tagscout.TransformerEncoder.v1", "name": str(tmp_path / "models/encoder")}
    settings |= {"layers": 2, "frozen_layers": 0, "window": 32}
    for task, factory in (("interests", "tagscout_tagger"), ("opinions", "tagscout_opinions")):
        nlp = spacy.blank("en")
        nlp.add_pipe(factory, task, config={"encoder": settings})
        nlp.initialize()
        for weight in nlp.get_pipe(task).network["head"].parameters():
            weight.data.normal_()
        nlp.to_disk(tmp_path / "models" / task)
    return tmp_path / "models"


def make_batches(texts, size=4):
    keys = [str(index).encode() for index in range(len(texts))]
    return pa.table({"key": pa.array(keys, pa.binary()), "text": pa.array(texts, pa.string())}).to_batches(size)


def sort_rows(results):
    return sorted((row for batch in results for row in batch.to_pylist()), key=lambda row: row["key"])


@pytest.mark.parametrize("job", ["interests", "opinions", "encoder"])
def test_workers_without_driver_files_match_local_backend(backend, models, job):
    predictor_types = {"interests": MentionPredictor, "opinions": OpinionPredictor}
    predictor = predictor_types[job](models / job, "1", -1) if job in predictor_types else Embedder(models / job)
    expected = sort_rows(LocalBackend(1).map(predictor, make_batches(TEXTS)))
    assert len({str(row["result"]) for row in expected}) > len(TEXTS) / 2

    def iter_batches_and_move_models():
        first, *rest = make_batches(TEXTS)
        yield first
        models.rename(models.with_name("hidden"))
        yield from rest

    assert sort_rows(backend.map(predictor, iter_batches_and_move_models())) == expected


def test_each_core_reuses_one_single_threaded_process_and_model_copy(backend, encoder, small_tasks):
    results = [batch for _ in range(2) for batch in backend.map(ProcessInfoPredictor(encoder), make_batches(TEXTS))]
    assert {batch["result"].type for batch in results} == {ProcessInfoPredictor.result_type}
    processes = {tuple(row["result"].values()) for row in sort_rows(results)}
    assert [threads for _, threads, _ in processes] == [1, 1]
    assert str(encoder) not in {model for _, _, model in processes}


@pytest.mark.filterwarnings("error::FutureWarning")
def test_driver_read_ahead_is_bounded(backend, encoder, small_tasks):
    stream = iter(make_batches(TEXTS * 100))
    with closing(backend.map(ProcessInfoPredictor(encoder), stream)) as results:
        next(results)
    assert len(list(stream)) > 1190


def test_session_starts_only_for_texts_and_unreachable_master_is_reported(encoder):
    backend = SparkBackend(f"spark://127.0.0.1:{find_free_port()}")
    assert not list(backend.map(ProcessInfoPredictor(encoder), make_batches([])))
    with pytest.raises(InputError, match="cannot be reached"):
        list(backend.map(ProcessInfoPredictor(encoder), make_batches(TEXTS)))


def test_missing_pyspark_error_names_packages(monkeypatch):
    monkeypatch.setattr("tagscout.inference.backends.spark.find_spec", lambda name: None)
    with pytest.raises(InputError, match=r'pip install "pyspark>=4\.3,<5" "pandas>=3\.1"'):
        SparkBackend("local[1]")


def test_task_size_follows_batch_duration_and_byte_limit():
    tasks = TaskBuilder(make_batches(["short"] * 100, 1))
    assert [len(task) for task in tasks.build_job(2)] == [1, 1]
    tasks.seconds_per_batch = TARGET_TASK_SECONDS / 32
    assert [len(task) for task in tasks.build_job(8)] == [32, 32, 32, 2]
    assert len(TaskBuilder(make_batches(["x" * TARGET_TASK_BYTES] * 3)).build_job(8)) == 3


def test_killed_worker_does_not_change_results(cluster, backend, models, small_tasks):
    predictor, stream = MentionPredictor(models / "interests", "1", -1), iter(make_batches(TEXTS * 2))
    expected = sort_rows(LocalBackend(1).map(predictor, make_batches(TEXTS * 2)))
    results = backend.map(predictor, stream)
    first = next(results)
    assert length_hint(stream), "some texts have not been sent yet"
    cluster.kill_worker(0)
    assert sort_rows(chain([first], results)) == expected


def test_worker_with_different_code_digest_is_rejected(backend, encoder, monkeypatch):
    monkeypatch.setattr(
        "tagscout.inference.backends.spark_workers.hash_predictor_code",
        lambda predictor_type: "the digest of other code",
    )
    with pytest.raises(InputError, match=r"failed: .*A worker has another version of tagscout"):
        list(backend.map(MentionPredictor(encoder, "1", -1), make_batches(["text"])))


def test_missing_workers_raise_timeout_error(cluster, backend, encoder, monkeypatch):
    for index in range(len(cluster.workers)):
        cluster.kill_worker(index)
    monkeypatch.setattr(backend, "timeout_seconds", 1)
    with pytest.raises(InputError, match="no free worker"):
        list(backend.map(ProcessInfoPredictor(encoder), make_batches(TEXTS)))
