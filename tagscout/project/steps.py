"""The steps that project.yml declares, with the variables interpolated."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from tagscout.errors import InputError
from tagscout.storage.project_file import PROJECT_FILE, load_project_file

FULL_WORKFLOW, DAILY_WORKFLOW = "language", "daily"
LANGUAGE_REFERENCE = "${vars.lang}"
REFERENCE = re.compile(r"\$\{(vars|env)\.(\w+)\}")


@dataclass(frozen=True)
class Step:
    # An entry of project.yml's `commands`, before interpolation.
    declaration: Mapping[str, Any]
    variables: Mapping[str, str]

    @property
    def name(self) -> str:
        return self._interpolate_variables(self.declaration["name"])

    @property
    def lang(self) -> str | None:
        """The step's language, or None for a step that all languages share."""
        return self.variables["lang"] if LANGUAGE_REFERENCE in self.declaration["name"] else None

    @property
    def commands(self) -> list[list[str]]:
        """The argument lists. They are split before interpolation, so no value needs quoting on any platform."""
        return [
            [self._interpolate_variables(word) for word in shlex.split(line)] for line in self.declaration["script"]
        ]

    @property
    def scripts(self) -> list[Path]:
        return [Path(command[1]) for command in self.commands if len(command) > 1 and command[1].endswith(".py")]

    @property
    def script_name(self) -> str | None:
        return next((script.stem for script in self.scripts), None)

    @property
    def dependencies(self) -> list[Path]:
        return [Path(self._interpolate_variables(path)) for path in self.declaration.get("deps", ())]

    @property
    def outputs(self) -> list[Path]:
        return [Path(self._interpolate_variables(path)) for path in self.declaration.get("outputs", ())]

    @property
    def always_runs(self) -> bool:
        return self.declaration.get("no_skip", "").lower() == "true" or not self.outputs

    def is_upstream_of(self, other: Step) -> bool:
        return any(
            dependency.is_relative_to(output) or output.is_relative_to(dependency)
            for dependency in other.dependencies
            for output in self.outputs
        )

    def replace_variables(self, overrides: Mapping[str, str]) -> Self:
        return replace(self, variables={**self.variables, **overrides})

    def _interpolate_variables(self, template: str) -> str:
        def get_value(reference: re.Match[str]) -> str:
            section, name = reference.groups()
            return self.variables[name] if section == "vars" else os.environ.get(load_project_file()["env"][name], "")

        return REFERENCE.sub(get_value, template)


def load_steps(workflow: str, variables: Mapping[str, str], target: str | None = None) -> list[Step]:
    """Return the steps of `workflow` in order or, for the step named `target`, that step and those it depends on.

    `target` has no language suffix, and need not be in `workflow`.
    """
    project = load_project_file()
    declarations = {command["name"]: command for command in project["commands"]}
    if workflow not in project["workflows"]:
        raise InputError(f"{PROJECT_FILE} has no workflow '{workflow}'.")
    steps = [Step(declarations[name], variables) for name in project["workflows"][workflow]]
    if target is None:
        return steps
    if not (declaration := declarations.get(f"{target}-{LANGUAGE_REFERENCE}") or declarations.get(target)):
        raise InputError(f"{PROJECT_FILE} has no step '{target}'.")
    return _select_upstream_steps(steps, Step(declaration, variables))


def _select_upstream_steps(steps: Sequence[Step], target: Step) -> list[Step]:
    # The first step fetches the inputs, which no `deps` entry can name.
    first, *candidates = steps[: steps.index(target)] if target in steps else steps
    selected = [target]
    for step in reversed(candidates):
        if any(map(step.is_upstream_of, selected)):
            selected.append(step)
    return [first, *reversed(selected)]
