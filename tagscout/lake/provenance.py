"""The digests of the inputs and models behind a language's outputs, and whether those outputs are up to date."""

from pathlib import Path

from tagscout.constants import TASKS
from tagscout.inputs.language_directories import get_language_directory
from tagscout.paths import STAMPS, Paths
from tagscout.project.lock import find_rerun_reason, load_record
from tagscout.project.steps import DAILY_WORKFLOW, load_steps
from tagscout.project.variables import load_variables
from tagscout.storage.hashing import hash_file


def find_outdated_reason(lang: str, *, check_inputs: bool) -> str | None:
    """Return why the results of `lang` are out of date, or None. `check_inputs` also compares the user's files."""
    for step in load_steps(DAILY_WORKFLOW, load_variables().defaults | {"lang": lang}):
        if not step.lang or step.always_runs:
            continue
        record = load_record(step.name)
        if record and step.script_name == "read" and not check_inputs:
            continue
        # The step may have run with other values than those in project.yml.
        if reason := find_rerun_reason(step.replace_variables(record["variables"] if record else {})):
            return f"{step.name} is out of date ({reason})"
    return None


def read_input_digests(lang: str) -> dict[str, str]:
    """Return the digest of each input file as it was read, by its path in the language's directory."""
    record, prefix = load_record(f"read-{lang}"), f"{get_language_directory(lang).as_posix()}/"
    inputs = record["inputs"] if record else {}
    return {name.removeprefix(prefix): digest for name, digest in inputs.items() if name.startswith(prefix)}


def compute_model_digests(lang: str) -> dict[str, str]:
    stamps: dict[str, Path] = {task: Paths(lang, task).model_digest for task in TASKS}
    stamps |= {name: STAMPS / name for name in ("encoder", "meaning_encoder")}
    return {name: hash_file(path) for name, path in stamps.items() if path.exists() and path.stat().st_size}
