"""The per-user cache of base models."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from projects import Project

from tagscout.errors import InputError
from tagscout.storage.files import write_text
from tagscout.training import base_cache
from tagscout.training.base_cache import get_base_model, install_base

WEIGHTS = "model-best/weights"


@pytest.fixture(autouse=True)
def cache_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TAGSCOUT_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def install_stub(key, directory):
    """Install a base whose weights are its `key`, and return whether it had to be trained."""
    calls = []
    install_base(key, Path(directory), lambda: calls.append(write_text(Path(directory, WEIGHTS), key)))
    assert Path(directory, WEIGHTS).read_text() == key
    return bool(calls)


def test_base_is_trained_once_per_key():
    assert [install_stub(key, "first") for key in ("a", "b", "a")] == [True, True, False]
    assert not install_stub("b", "second")


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(b"\xff")], ids=["deleted", "corrupt"])
@pytest.mark.parametrize("name", [WEIGHTS, "trained.digest"])
def test_damaged_cache_entry_is_trained_again_and_replaced(cache_directory, damage, name):
    install_stub("a", "first")
    damage(cache_directory / "base/a" / name)
    assert install_stub("a", "second")
    assert not install_stub("a", "third")


def test_damaged_project_copy_is_restored_from_cache():
    install_stub("a", "first")
    Path("first", WEIGHTS).write_text("truncated")
    assert not install_stub("a", "first")


def test_unwritable_cache_only_warns(cache_directory, caplog):
    cache_directory.write_text("not a directory")
    assert install_stub("a", "first")
    assert "Set TAGSCOUT_CACHE_DIR" in caplog.text


def test_second_project_waits_for_base_that_first_is_training(monkeypatch):
    is_training, is_waiting = threading.Event(), threading.Event()
    monkeypatch.setattr(base_cache.logger, "info", lambda text: text.startswith("Waiting") and is_waiting.set())

    def train_first():
        is_training.set()
        assert is_waiting.wait(timeout=60)
        write_text(Path("first", WEIGHTS), "a")

    with ThreadPoolExecutor() as executor:
        first = executor.submit(install_base, "a", Path("first"), train_first)
        assert is_training.wait(timeout=60)
        assert not install_stub("a", "second")
        first.result()


def test_get_base_model_rejects_stale_base():
    install_stub("a", "training/base/interests")
    write_text(Path("training/base/interests/model.digest"), "a\n")
    assert get_base_model("interests") == Path("training/base/interests/model-best")
    write_text(Path("training/base/interests/model.digest"), "b\n")
    with pytest.raises(InputError, match="no base model for the current settings"):
        get_base_model("interests")


def test_second_project_reuses_base_and_digest_follows_its_inputs(new_project, tmp_path):
    new_project.write("assets/en/texts.jsonl", '{"text": "A cavern tour."}\n')
    second = Project(shutil.copytree(new_project.root, tmp_path / "second"))
    new_project.run("all")
    assert not (new_project / "training/base/opinions/model-best").exists()

    second.write("assets/en/reviews.csv", "product_id,text\np1,The guide was great.\n")
    assert second.run("all").count("Copied the trained base") == 1
    assert (second / "training/base/opinions/model-best").exists()
    for name in (
        "interests/model-best/interests/weights.safetensors",
        "interests/model.digest",
        "opinions/model.digest",
    ):
        assert (second / f"training/base/{name}").read_bytes() == (new_project / f"training/base/{name}").read_bytes()

    previous_digest = (new_project / "training/base/opinions/model.digest").read_text()
    new_project.edit("configs/base-opinions.cfg", "\nepochs = 10", "\nepochs = 11")
    new_project.run("all")
    assert (new_project / "training/base/opinions/model.digest").read_text() != previous_digest
