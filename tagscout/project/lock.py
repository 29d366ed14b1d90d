"""The record of what each step last read and wrote.

Weasel's project.lock cannot serve: `pull` marks a step as up to date whenever its outputs exist, and the hash of a
directory ignores file names.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TypedDict

from tagscout.paths import STEP_RECORDS
from tagscout.project.fingerprints import compute_file_digests, compute_input_digests, read_input_statuses
from tagscout.project.steps import Step
from tagscout.storage.files import write_json

# Stands in for the digest of a file that was written to while the step ran. It equals no digest, so the step reruns.
UNKNOWN_DIGEST = "modified while it was read"
MAX_LISTED_CHANGES = 3


class StepRecord(TypedDict):
    variables: dict[str, str]
    inputs: dict[str, str]
    outputs: dict[str, str]


def get_record_path(step_name: str) -> Path:
    return STEP_RECORDS / f"{step_name}.json"


def load_record(step_name: str) -> StepRecord | None:
    """Return the record of the step's last successful run, or None if there is none or it is corrupt."""
    try:
        record: StepRecord = json.loads(get_record_path(step_name).read_bytes())
    except FileNotFoundError, ValueError:
        return None
    return record


def find_rerun_reason(step: Step) -> str | None:
    """Return why `step` is out of date, or None if it is up to date."""
    if step.always_runs:
        return "it checks for changes"
    if not (record := load_record(step.name)):
        return "it has not run yet"
    changes = [
        *_describe_changes(record["inputs"], compute_input_digests(step)),
        *_describe_changes(record["outputs"], compute_file_digests(step.outputs)),
    ]
    if (omitted_count := len(changes) - MAX_LISTED_CHANGES) > 0:
        changes[MAX_LISTED_CHANGES:] = [f"and {omitted_count:,} more"]
    return ", ".join(changes) or None


@contextmanager
def record_run(step: Step) -> Iterator[None]:
    """Record the inputs of `step` as they are before the block, and its outputs after it, unless the block raises."""
    if step.always_runs:
        yield
        return
    statuses, inputs = read_input_statuses(step), compute_input_digests(step)
    yield
    inputs |= {name: UNKNOWN_DIGEST for name, _ in statuses.items() ^ read_input_statuses(step).items()}
    script = " ".join(step.declaration["script"])
    variables = {name: value for name, value in step.variables.items() if f"${{vars.{name}}}" in script}
    record = StepRecord(variables=variables, inputs=inputs, outputs=compute_file_digests(step.outputs))
    write_json(get_record_path(step.name), record)


def _describe_changes(recorded: Mapping[str, str], current: Mapping[str, str]) -> Iterator[str]:
    for name in {**recorded, **current}:
        if recorded.get(name) != current.get(name):
            yield f"{name} {'is new' if name not in recorded else 'changed' if name in current else 'is missing'}"
