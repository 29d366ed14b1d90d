"""The parts of the `spacy project run` command line that Weasel cannot pass to a script.

These are `--force`, the names of the overridden variables, and their values as typed: Weasel ignores an unknown name,
parses `1.10` as 1.1, and would print a URL with its password.
"""

import os
import shlex
from dataclasses import dataclass
from itertools import pairwise

import psutil

from tagscout.errors import InputError

# On Windows, a virtual environment's launcher is one more process between Weasel and the script.
MAX_ANCESTOR_DEPTH = 2 if os.name == "nt" else 1
VARIABLE_PREFIX = "--vars."


@dataclass(frozen=True)
class Invocation:
    force: bool
    overrides: dict[str, str]


def read_invocation() -> Invocation:
    """Return the options of the Weasel process that started this one. They are empty under any other parent."""
    for process in psutil.Process().parents()[:MAX_ANCESTOR_DEPTH]:
        command = process.as_dict(["cmdline"])["cmdline"] or []
        if "run" in command and any(name in word for word in command[:3] for name in ("spacy", "weasel")):
            arguments = command[command.index("run") + 1 :]
            return parse_invocation([*arguments, *shlex.split(os.environ.get("WEASEL_CONFIG_OVERRIDES", ""))])
    return parse_invocation([])


def parse_invocation(arguments: list[str]) -> Invocation:
    """Parse `arguments` as Weasel does: `--vars.name value`, `--vars.name=value`, or `--vars.name` for true."""
    overrides = {}
    for argument, next_argument in pairwise([*arguments, "--"]):
        option, has_value, value = argument.partition("=")
        if not option.startswith("--") or "." not in option:
            continue
        if not option.startswith(VARIABLE_PREFIX):
            raise InputError(f"{option} is not a variable of this project. Write {VARIABLE_PREFIX}NAME VALUE.")
        if not has_value:
            value = "true" if next_argument.startswith("--") else next_argument
        overrides[option.removeprefix(VARIABLE_PREFIX)] = value
    return Invocation(force=not {"--force", "-F"}.isdisjoint(arguments), overrides=overrides)
