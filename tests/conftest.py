import os
import shutil
from pathlib import Path

import pytest
import spacy
import torch
from projects import Project
from tiny_encoder import LAYERS, WIDTH, build_tiny_encoder

from tagscout.project.scaffold import create_project

# Tiny models gain nothing from threads, and are slowed by them when tests run in parallel.
torch.set_num_threads(1)
os.environ["OMP_NUM_THREADS"] = "1"

ENCODERS = {
    "transformer": {
        "@architectures": "tagscout.TransformerEncoder.v1",
        "layers": LAYERS,
        "frozen_layers": 0,
        "window": 32,
    },
    "cnn": {"@architectures": "tagscout.CnnEncoder.v1", "width": WIDTH, "dilations": [1, 2]},
}


@pytest.fixture(scope="session", autouse=True)
def user_cache_directory(tmp_path_factory):
    """Redirect Tagscout's user cache, in subprocesses too. The Hugging Face cache stays where it is."""
    directory = tmp_path_factory.mktemp("user_cache")
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("TAGSCOUT_CACHE_DIR", str(directory))
        yield directory


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """A tiny BERT with random weights, in the files that the model hub serves."""
    return build_tiny_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def tagger_pipeline(encoder):
    def build_pipeline(kind="transformer", factory="tagscout_tagger", name="interests"):
        nlp = spacy.blank("en")
        nlp.add_pipe(factory, name, config={"encoder": ENCODERS[kind] | {"name": str(encoder)}})
        return nlp

    return build_pipeline


@pytest.fixture
def new_project(tmp_path, encoder):
    """A project that has not run, on the tiny encoder."""
    create_project(tmp_path / "project")
    return Project(tmp_path / "project").use_tiny_models(encoder)


@pytest.fixture(scope="session")
def shared_trained_project(tmp_path_factory, encoder):
    directory = tmp_path_factory.mktemp("trained") / "project"
    create_project(directory)
    project = Project(directory).use_tiny_models(encoder)
    for lang in ("en", "de"):
        shutil.copytree(directory / "assets/sample" / lang, directory / "assets" / lang)
    project.run("all")
    return project


@pytest.fixture
def trained_project(shared_trained_project, tmp_path):
    """A copy of a project on which `all` has run, for en and de."""
    return Project(Path(shutil.copytree(shared_trained_project.root, tmp_path / "project")))


@pytest.fixture
def write_inputs(tmp_path):
    """Return a function that writes `files` to the directory of `lang`, and returns that directory."""

    def write_files(files, lang="en"):
        directory = tmp_path / lang
        directory.mkdir(exist_ok=True)
        for name, content in files.items():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            (directory / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return directory

    return write_files
