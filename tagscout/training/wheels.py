"""Builds a model's wheel, which bundles its encoder and code so that it loads without a network or tagscout."""

import logging
import re
import subprocess
import sys
from contextlib import redirect_stdout
from importlib.metadata import requires, version
from io import StringIO
from pathlib import Path
from shutil import copyfile

import srsly
from spacy.cli.package import package

from tagscout.model.pipe import EncoderPipe
from tagscout.model.pipeline import load_pipeline
from tagscout.paths import Paths
from tagscout.storage.code_digest import PACKAGE_DIRECTORY, list_used_files
from tagscout.storage.files import create_temporary_path
from tagscout.text.languages import TOKENIZER_PACKAGES, get_spacy_code
from tagscout.training.vocabulary import save_pipeline

logger = logging.getLogger(__name__)

# The dependencies that the components import. Their versions are taken from tagscout's own metadata.
RUNTIME_DEPENDENCIES = (
    "babel",
    "numpy",
    "pystemmer",
    "regex",
    "safetensors",
    "spacy",
    "spacy-lookups-data",
    "srsly",
    "thinc",
    "tokenizers",
    "torch",
)


def build_wheel(paths: Paths, model_version: str, output_directory: Path) -> None:
    lang, code, nlp = paths.lang, get_spacy_code(paths.lang), load_pipeline(paths.get_current_model())
    for _, component in nlp.components:
        if isinstance(component, EncoderPipe):
            component.encoder.bundled = True
    # spaCy prefixes the language code: pt_interests, or pt_br_interests.
    name = re.sub(r"\W", "_", f"{lang}_{paths.task}".lower()).removeprefix(f"{code}_")
    nlp.meta.update(name=name, version=model_version, tagscout_version=version("tagscout"))
    with create_temporary_path(paths.wheels.with_name(f"{lang}-build")) as build_directory:
        build_directory.mkdir()
        save_pipeline(nlp, build_directory / "model")
        _copy_runtime_code(build_directory / "model" / "code" / PACKAGE_DIRECTORY.name)
        loader_path = PACKAGE_DIRECTORY / "training" / "wheel_loader.py"
        with redirect_stdout(StringIO()):
            package(build_directory / "model", build_directory, code_paths=[loader_path], create_sdist=False)
        source_directory = build_directory / f"{code}_{name}-{model_version}"
        # spaCy lists tagscout itself as a requirement, which no package index has.
        for meta_path in source_directory.rglob("meta.json"):
            srsly.write_json(meta_path, srsly.read_json(meta_path) | {"requirements": _list_requirements(code)})
        command = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", str(output_directory)]
        result = subprocess.run([*command, source_directory], capture_output=True, text=True, check=False)
        if result.returncode:
            raise RuntimeError(f"Building the wheel of {paths.model} failed:\n{result.stdout}{result.stderr}")
    logger.info(f'Built a wheel in {paths.wheels}. Install it, then: spacy.load("{code}_{name}")')


def _copy_runtime_code(target_directory: Path) -> None:
    entry_module = PACKAGE_DIRECTORY / "model" / "pipeline.py"
    init_modules = PACKAGE_DIRECTORY / "__init__.py", entry_module.with_name("__init__.py")
    for source in {entry_module, *list_used_files(entry_module), *init_modules}:
        target = target_directory / source.relative_to(PACKAGE_DIRECTORY)
        target.parent.mkdir(parents=True, exist_ok=True)
        copyfile(source, target)


def _list_requirements(code: str) -> list[str]:
    runtime_requirements = [
        line for line in requires("tagscout") or () if re.split(r"[^\w-]", line)[0] in RUNTIME_DEPENDENCIES
    ]
    return [*runtime_requirements, *TOKENIZER_PACKAGES.get(code, {}).values()]
