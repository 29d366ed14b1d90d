"""Digests of everything that determines a step's outputs: its command, its code and the files that it reads."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from tagscout.constants import INTERESTS, TASKS
from tagscout.inputs.language_directories import get_language_directory
from tagscout.paths import ASSETS, CONFIGS
from tagscout.project.steps import Step
from tagscout.report.results import list_report_sources
from tagscout.storage.code_digest import hash_code
from tagscout.storage.files import list_visible_files
from tagscout.storage.hashing import hash_file
from tagscout.storage.project_file import PROJECT_FILE, read_column_names
from tagscout.training.profiles import (
    ACCURACY,
    CLASSIC,
    EFFICIENCY,
    build_training_spec,
    is_base_required,
    list_config_files,
)

# These choose where or whether a step runs. A change of one must not discard a model or a result.
NEUTRAL_VALUES = {"gpu": "-1", "spark": "none", "allow_shrink": "false", "langs": "all"}
# Weasel needs dependencies that always exist. `INPUT_SELECTORS` narrows these to what a step reads.
BROAD_DEPENDENCIES = (ASSETS, CONFIGS, PROJECT_FILE, Path("metrics"), Path("output"))

type FileStatus = tuple[int, int, int, int]


@dataclass(frozen=True)
class Inputs:
    paths: list[Path] = field(default_factory=list)
    # Inputs that are not files, by their name in messages.
    settings: dict[str, str] = field(default_factory=dict)


def compute_input_digests(step: Step) -> dict[str, str]:
    """Return a digest of each input of `step`, by its path or by a description such as "the code"."""
    inputs = _select_inputs(step)
    neutral_step = step.replace_variables(NEUTRAL_VALUES)
    # The efficiency profile's teacher is the accuracy model, and no profile changes how a base is trained.
    if step.script_name == "base" or (step.script_name == "train" and step.variables["profile"] == EFFICIENCY):
        neutral_step = neutral_step.replace_variables({"profile": ACCURACY})
    digests = {
        "a variable": json.dumps(neutral_step.commands),
        "the code": " ".join(hash_code(script) for script in step.scripts),
    }
    return digests | inputs.settings | compute_file_digests(inputs.paths)


def read_input_statuses(step: Step) -> dict[str, FileStatus]:
    """Return the status of each input file. Unlike a digest, it also reveals an edit that was reverted."""
    return _read_statuses(_select_inputs(step).paths)


def compute_file_digests(paths: Iterable[Path]) -> dict[str, str]:
    """Return the digest of each file in or at `paths`. A path that does not exist has no entry."""
    return {name: _hash_file(name, status) for name, status in _read_statuses(paths).items()}


def _read_statuses(paths: Iterable[Path]) -> dict[str, FileStatus]:
    files = (file for path in paths for file in (list_visible_files(path) if path.is_dir() else [path]))
    statuses = {file.as_posix(): file.stat() for file in files if file.is_file()}
    return {name: (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in statuses.items()}


@cache
def _hash_file(name: str, status: FileStatus) -> str:
    return hash_file(Path(name))


def _select_inputs(step: Step) -> Inputs:
    if not (selector := INPUT_SELECTORS.get(step.script_name or "")):
        return Inputs(step.dependencies)
    selected = selector(step)
    paths = [path for path in step.dependencies if path not in BROAD_DEPENDENCIES]
    return Inputs(paths + selected.paths, selected.settings)


def _get_task(step: Step) -> str:
    return next(word for command in step.commands for word in command if word in TASKS)


def _select_read_inputs(step: Step) -> Inputs:
    directory = get_language_directory(step.variables["lang"])
    return Inputs(
        [directory], {"the input directory": directory.as_posix(), "vars.columns": json.dumps(read_column_names())}
    )


def _select_base_inputs(step: Step) -> Inputs:
    is_required = is_base_required(_get_task(step), step.variables["profile"])
    return Inputs(settings={"the set of tasks in use": str(is_required)})


def _select_train_inputs(step: Step) -> Inputs:
    task, variables = _get_task(step), step.variables
    if task != INTERESTS or variables["profile"] != CLASSIC:
        return Inputs(list_config_files(ACCURACY, task, step.lang))
    spec = build_training_spec(variables["lang"], CLASSIC, variables["vectors"], variables["pipeline"])
    return Inputs(list_config_files(CLASSIC, task, step.lang) + spec.list_meta_files())


def _select_distil_inputs(step: Step) -> Inputs:
    is_distilled = step.variables["profile"] == EFFICIENCY
    return Inputs(list_config_files(EFFICIENCY, _get_task(step), step.lang) if is_distilled else [])


INPUT_SELECTORS: dict[str, Callable[[Step], Inputs]] = {
    "read": _select_read_inputs,
    "base": _select_base_inputs,
    "train": _select_train_inputs,
    "distil": _select_distil_inputs,
    "report": lambda _: Inputs(list_report_sources()),
}
