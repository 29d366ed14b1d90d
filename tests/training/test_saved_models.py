"""Saved models and wheels hold no user text, and are not deleted when they go out of use."""

import ast
import re
import sys
import zipfile
from importlib.metadata import packages_distributions

import numpy as np
import spacy
from projects import format_jsonl
from spacy.training import Example

from tagscout.storage.code_digest import PACKAGE_DIRECTORY, list_used_files
from tagscout.storage.hashing import format_file_digests
from tagscout.training.vocabulary import save_pipeline
from tagscout.training.wheels import RUNTIME_DEPENDENCIES

SECRET_TEXT = "Ask Quillon Zarvath at qzarvath@mailhost.example, password xylo77pass"
SECRET_PATTERN = re.compile(rb"quill|zarv|mailhost|xylo", re.IGNORECASE)


def find_secrets(directory):
    """Return the files under `directory`, and the members of its wheels, that hold a part of `SECRET_TEXT`."""
    contents = {str(path): path.read_bytes() for path in directory.rglob("*") if path.is_file()}
    for path in directory.rglob("*.whl"):
        with zipfile.ZipFile(path) as wheel:
            contents |= {f"{path}/{name}": wheel.read(name) for name in wheel.namelist()}
        del contents[str(path)]
    assert contents
    # Four case-insensitive letters can occur in weights by chance, so those are searched for longer parts.
    long_pattern = re.compile(rb"quillon|zarvath|mailhost|xylo77", re.IGNORECASE)
    return [
        name
        for name, data in contents.items()
        if (SECRET_PATTERN if name.endswith((".json", ".cfg")) else long_pattern).search(data)
    ]


def test_every_profile_saves_no_user_text_and_unused_models_are_kept(new_project):
    texts = [f"We loved the {interest}. {SECRET_TEXT}" for interest in ("museum", "cavern tour", "wine tasting")]
    new_project.write("assets/en/catalog.csv", "tag\nmuseum\nwine tasting\n")
    products = ({"id": index, "title": SECRET_TEXT, "description": text} for index, text in enumerate(texts))
    new_project.write("assets/en/products.jsonl", format_jsonl(*products))
    new_project.write("assets/en/tag_examples.csv", "product_id,tag\n0,Culture\n")
    new_project.write(
        "assets/en/reviews.jsonl", format_jsonl(*({"product_id": 0, "text": f"Great guide. {text}"} for text in texts))
    )
    gold = ({"text": f"The museum, day {day}. {SECRET_TEXT}", "spans": [{"start": 4, "end": 10}]} for day in range(40))
    new_project.write("assets/en/gold/interests/train.jsonl", format_jsonl(*gold))
    new_project.edit("configs/classic-interests.cfg", "most_steps = 40", "most_steps = 120")

    # The efficiency profile also saves the accuracy models, as model-trained.
    new_project.run("all", "--vars.profile", "efficiency")
    new_project.run("package")
    assert find_secrets(new_project / "assets/en")
    assert find_secrets(new_project / "training") + find_secrets(new_project / "packages") == []

    unused = [
        "base/opinions/model-best",
        "en/interests/efficiency",
        "en/opinions/model-trained",
        "en/opinions/efficiency",
    ]
    previous_files = [format_file_digests(new_project / f"training/{name}") for name in unused]
    output = new_project.run("all", "--vars.profile", "classic", "--vars.starter", "interests")
    new_project.run("package", "--vars.model_version", "2.0.0")
    assert spacy.load(new_project / "training/en/interests/model-best").pipe_names == ["ner", "catalog"]
    assert find_secrets(new_project / "training") + find_secrets(new_project / "packages") == []

    assert (
        all(previous_files)
        and [format_file_digests(new_project / f"training/{name}") for name in unused] == previous_files
    )
    assert "Highlight is off" in output
    assert not (new_project / "metrics/en/opinions.json").exists()
    wheels = sorted(path.name.partition("-py3")[0] for path in (new_project / "packages/en").iterdir())
    assert wheels == ["en_interests-1.0.0", "en_interests-2.0.0", "en_opinions-1.0.0"]


def test_save_pipeline_keeps_labels_and_vector_keys(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("tagger")
    nlp.initialize(lambda: [Example.from_dict(nlp.make_doc("Quillon"), {"tags": ["ONLY_TAG"]})])
    nlp.vocab.set_vector("kayak", np.ones(4, np.float32))
    nlp(SECRET_TEXT)
    save_pipeline(nlp, tmp_path)
    assert find_secrets(tmp_path) == []
    loaded = spacy.load(tmp_path)
    assert loaded("Hello")[0].tag_ == "ONLY_TAG"
    assert [loaded.vocab.strings[key] for key in loaded.vocab.vectors] == ["kayak"]


def test_wheel_requires_every_distribution_that_its_code_imports():
    pipeline = PACKAGE_DIRECTORY / "model/pipeline.py"
    trees = [ast.parse(path.read_bytes()) for path in (pipeline, *list_used_files(pipeline)) if path.suffix == ".py"]
    # Lazy imports, as of the model hub's client, are not needed by a model with a bundled encoder.
    statements = [node for tree in trees for node in tree.body if not getattr(node, "is_lazy", False)]
    modules = {node.module for node in statements if isinstance(node, ast.ImportFrom)}
    modules |= {alias.name for node in statements if isinstance(node, ast.Import) for alias in node.names}
    packages = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names - {"tagscout"}
    distributions = packages_distributions()
    # spacy-lookups-data is read as files, and never imported.
    assert {distributions[package][0].lower() for package in packages} == set(RUNTIME_DEPENDENCIES) - {
        "spacy-lookups-data"
    }
