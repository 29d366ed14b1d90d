"""The prediction cache, and the `update` workflow that relies on it."""

import os
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pytest
from filelock import FileLock
from projects import parse_executed_steps

from tagscout.constants import TEXT_SOURCES
from tagscout.inference import cache
from tagscout.inference.backends.local import LocalBackend
from tagscout.records import Text
from tagscout.storage.database import open_language_database
from tagscout.storage.parquet import write_records

TABLES = ["mentions.parquet", "opinions.parquet", "candidates.csv", "product_tags.csv", "review_tags.csv"]


@dataclass(frozen=True)
class LengthPredictor:
    model: Path = Path()
    fails_on: str = ""
    result_type = pa.int64()

    def __call__(self, texts):
        if self.fails_on in texts:
            raise InterruptedError
        return pa.array(map(len, texts), self.result_type)


def refresh_cache(directory, texts, predictor=LengthPredictor(), version="1", worker_count=1):
    """Return the number of texts that were predicted, and the sorted cached results."""
    for source in TEXT_SOURCES:
        rows = [Text(str(i), None, "text", text) for i, text in enumerate(texts) if source == "texts"]
        write_records(directory / "tables" / f"{source}.parquet", Text, rows)
    with open_language_database(directory / "tables") as database:
        miss_count = cache.PredictionCache(directory / "cache", version).refresh(
            database, "FROM texts", predictor, LocalBackend(worker_count)
        )
        return miss_count, sorted(length for (length,) in database.sql("SELECT result FROM results").fetchall())


def test_refresh_predicts_each_new_text_once_and_evicts_stale_results(tmp_path):
    assert refresh_cache(tmp_path, ["a", "bb", "a"]) == (2, [1, 2])
    assert refresh_cache(tmp_path, ["bb", "ccc"]) == (1, [2, 3])
    assert refresh_cache(tmp_path, ["bb", "ccc"], version="2") == (2, [2, 3])


def test_interrupted_refresh_resumes_from_last_part(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "TEXT_BATCH_SIZE", 2)
    monkeypatch.setattr(cache, "FLUSH_INTERVAL_SECONDS", -1)
    texts = ["x" * length for length in range(1, 11)]
    with pytest.raises(InterruptedError):
        refresh_cache(tmp_path, texts, LengthPredictor(fails_on=texts[6]))
    assert refresh_cache(tmp_path, texts) == (4, list(range(1, 11)))


def test_worker_pool_returns_every_result(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "TEXT_BATCH_SIZE", 2)
    assert refresh_cache(tmp_path, ["x" * length for length in range(1, 41)], worker_count=2) == (
        40,
        list(range(1, 41)),
    )


def read_outputs(project):
    tables = {name: project.read_table(f"output/en/{name}") for name in TABLES}
    return tables | {"highlights": (project / "output/en/highlights.jsonl").read_text()}


def test_update_skips_training_resumes_after_kill_and_matches_full_run(trained_project):
    header, removed, *remaining = (trained_project / "assets/en/reviews.csv").read_text().splitlines()
    trained_project.write(
        "assets/en/reviews.csv", "\n".join([header, *remaining, "r900,p001,2025-07-01,We loved the zorbing there."])
    )
    rejected = next(phrase for phrase, row in trained_project.read_candidates().items() if row["status"] == "new")
    trained_project.write(
        "assets/en/decisions.csv", f"phrase,decision\nzorbing,accept\nstoryteller,accept\n{rejected},reject"
    )
    command = [sys.executable, "-m", "weasel", "run", "update", ".", "--vars.langs", "en"]
    with subprocess.Popen(
        command, cwd=trained_project.root, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as run:
        next(line for line in run.stdout if "2 added or removed catalogue names" in line)
        os.killpg(run.pid, signal.SIGKILL)
    output = trained_project.run("update", "--vars.langs", "en")
    assert not [step for step in parse_executed_steps(output) if step.startswith(("train", "base", "distil"))]
    assert "Ran the model on 1 new reviews" in output
    assert "Ran the model on 2 new texts" in output
    candidates, updated = trained_project.read_candidates(), read_outputs(trained_project)
    assert [candidates[phrase]["status"] for phrase in ("zorbing", "storyteller", rejected)] == [
        "known",
        "known",
        "rejected",
    ]
    assert removed.partition(",")[0] not in {row["doc_id"] for row in updated["mentions.parquet"]}
    for directory in ("corpus/en/cache", "output/en"):
        shutil.rmtree(trained_project / directory)
    trained_project.run("update", "--vars.langs", "en")
    assert read_outputs(trained_project) == updated


def test_update_without_model_suggests_run_all(new_project):
    assert "Run `spacy project run all` first" in new_project.run("update", fails=True)


def test_project_lock_blocks_second_run_but_not_merge(new_project):
    with FileLock(new_project / "logs/.running"):
        for step in ("all", "read"):
            assert "another run holds it" in new_project.run(step, fails=True)
        new_project.write("choices.json", '{"decisions": [{"lang": "en", "phrase": "zorbing", "decision": "accept"}]}')
        new_project.run("merge", "--vars.choices", "choices.json")


def test_full_disk_preserves_previous_outputs(trained_project):
    resource = pytest.importorskip("resource")
    before = (trained_project / "output/en/mentions.parquet").read_bytes()
    output = trained_project.run_python(
        "scripts/extract.py",
        "en",
        fails=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000)),
    )
    assert "the disk is full" in output
    assert (trained_project / "output/en/mentions.parquet").read_bytes() == before
