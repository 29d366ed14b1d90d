"""The training profiles, their config files, and the spaCy pipelines that `classic` builds on."""

import json
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from tagscout.constants import INTERESTS, NONE, TEXT_SOURCES
from tagscout.errors import InputError
from tagscout.inputs.columns import list_input_names
from tagscout.inputs.language_directories import find_language_directories
from tagscout.paths import BASE, CONFIGS
from tagscout.text.languages import get_spacy_code, locate_package

ACCURACY, EFFICIENCY, CLASSIC = PROFILES = ("accuracy", "efficiency", "classic")


@dataclass(frozen=True, kw_only=True)
class TrainingSpec:
    # Names or paths of spaCy pipelines, for the classic profile.
    vectors: str | None = None
    pipeline: str | None = None

    def list_meta_files(self) -> list[Path]:
        return [_find_meta_file(name) for name in (self.vectors, self.pipeline) if name]


def build_training_spec(lang: str, profile: str, vectors: str = NONE, pipeline: str = NONE) -> TrainingSpec:
    """Validate the variables `profile`, `vectors` and `pipeline`, and select the pipelines that apply to `lang`."""
    if profile not in PROFILES:
        raise InputError(f"vars.profile is '{profile}', but the profiles are {', '.join(PROFILES)}.")
    if profile != CLASSIC and (vectors, pipeline) != (NONE, NONE):
        raise InputError(
            f"vars.vectors and vars.pipeline need the classic profile, but vars.profile is '{profile}'. "
            "Add --vars.profile classic, or --vars.vectors none --vars.pipeline none."
        )
    return TrainingSpec(vectors=_select_pipeline(vectors, lang), pipeline=_select_pipeline(pipeline, lang))


def list_config_files(profile: str, task: str, lang: str | None) -> list[Path]:
    """Return the complete config, the language's overrides, and those from `tune`. The last two need not exist."""
    name = f"{profile}-{task}"
    overrides = [CONFIGS / lang / f"{name}.cfg", CONFIGS / lang / f"{name}.tuned.cfg"] if lang else []
    return [CONFIGS / f"{name}.cfg", *overrides]


def is_base_required(task: str, profile: str) -> bool:
    """Return whether a language has inputs that train `task` from a base. A base that exists is kept up to date."""
    if (BASE / task / "model-best").exists():
        return True
    if task == INTERESTS and profile == CLASSIC:
        return False
    input_names = {task, *(TEXT_SOURCES if task == INTERESTS else ["reviews"])}
    return any(input_names & list_input_names(directory) for directory in find_language_directories().values())


def _select_pipeline(names: str, lang: str) -> str | None:
    """Return the one of the comma-separated `names` that is in `lang`, or else a multilingual one."""
    candidates = [] if names == NONE else [name.strip() for name in names.split(",")]
    names_by_code = {json.loads(_find_meta_file(name).read_bytes())["lang"]: name for name in candidates}
    return names_by_code.get(get_spacy_code(lang)) or names_by_code.get("xx")


def _find_meta_file(name: str) -> Path:
    is_installed = not Path(name).is_dir() and name.isidentifier() and find_spec(name)
    directory = locate_package(name) if is_installed else Path(name)
    if not (directory / "meta.json").is_file():
        raise InputError(
            f"The spaCy pipeline '{name}' is neither installed nor a pipeline's directory. "
            f"Install it: python -m spacy download {Path(name).name}"
        )
    return directory / "meta.json"
