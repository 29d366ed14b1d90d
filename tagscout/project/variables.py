"""The project's variables for one run: project.yml's values, with the overrides on the command line."""

import difflib
import os
from collections.abc import Iterable
from dataclasses import dataclass

from tagscout.constants import NONE
from tagscout.errors import InputError
from tagscout.inputs.language_directories import find_language_directories, parse_languages
from tagscout.project.invocation import read_invocation
from tagscout.storage.project_file import PROJECT_FILE, load_project_file

# The scheduler passes these to its steps in the environment, since a URL may hold a password.
SECRET_VARIABLES = {"lake_inputs": "TAGSCOUT_LAKE_INPUTS", "lake_outputs": "TAGSCOUT_LAKE_OUTPUTS"}
YAML_NULLS = ("", "~", "null")


@dataclass(frozen=True)
class Variables:
    # As written in project.yml.
    defaults: dict[str, str]
    overrides: dict[str, str]
    force: bool = False

    @property
    def values(self) -> dict[str, str]:
        return self.defaults | self.overrides

    @property
    def allow_shrink(self) -> bool:
        return parse_boolean("allow_shrink", self.values["allow_shrink"])

    def get_lake_url(self, name: str) -> str | None:
        """Return the value of `name`, one of `SECRET_VARIABLES`, or None if no lake is set."""
        url = self.overrides.get(name) or os.environ.get(SECRET_VARIABLES[name]) or self.defaults[name]
        return None if url in (NONE, *YAML_NULLS) else url

    def select_languages(self, *, single: bool = False) -> list[str]:
        """Return the languages to run: those of vars.langs or, with `single`, the one of vars.lang.

        Whichever of the two variables was overridden applies to both kinds of command.
        """
        langs, lang = self.values["langs"], self.values["lang"]
        if "lang" in self.overrides and (single or langs == "all"):
            return parse_languages(lang)
        if single and "langs" not in self.overrides:
            return parse_languages(lang if len(find_language_directories()) > 1 else "all")
        return parse_languages(langs)


def load_variables(assignments: Iterable[str] | None = None) -> Variables:
    """Return the variables of this run. `assignments` are the NAME=VALUE arguments that Weasel interpolated."""
    declared = {name: value for name, value in load_project_file()["vars"].items() if name != "columns"}
    defaults = {name: ",".join(value) if isinstance(value, list) else value for name, value in declared.items()}
    invocation = read_invocation()
    passed = {name: value for name, _, value in (assignment.partition("=") for assignment in assignments or ())}
    overrides = {name: value for name, value in passed.items() if value != defaults.get(name)} | invocation.overrides
    _validate_names(list(defaults), list(overrides))
    return Variables(defaults, overrides, invocation.force)


def parse_boolean(name: str, value: str) -> bool:
    if value.lower() not in ("true", "yes", "false", "no"):
        raise InputError(f"vars.{name} is '{value}'. Set it to true or false.")
    return value.lower() in ("true", "yes")


def _validate_names(declared_names: list[str], overridden_names: list[str]) -> None:
    """Reject a variable that no command reads, which Weasel would ignore."""
    source = PROJECT_FILE.read_text(encoding="utf-8")
    valid_names = [name for name in declared_names if name in SECRET_VARIABLES or f"${{vars.{name}}}" in source]
    locations = dict.fromkeys(declared_names, f"{PROJECT_FILE}: ") | dict.fromkeys(overridden_names, "--")
    for name, location in locations.items():
        if name.partition(".")[0] == "columns":
            raise InputError(f"--vars.{name}: column names are read from {PROJECT_FILE}. Set vars.columns there.")
        if name not in valid_names:
            matches = difflib.get_close_matches(name, valid_names, 1)
            advice = f"Did you mean vars.{matches[0]}?" if matches else f"The variables are {', '.join(valid_names)}."
            raise InputError(f"{location}vars.{name} is not a variable of this project. {advice}")
