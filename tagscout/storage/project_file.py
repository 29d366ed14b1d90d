"""Reads project.yml, and checks that it matches the installed package."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml

from tagscout.errors import InputError

PROJECT_FILE = Path("project.yml")
# Increase the version whenever the package stops working with earlier copies of project.yml, scripts/ or configs/.
TEMPLATE_VERSION_KEY, TEMPLATE_VERSION = "template_version", 2


def require_project() -> None:
    if not PROJECT_FILE.exists():
        raise InputError("There is no project.yml here. Go to a project's directory, or create one: tagscout new DIR")


def require_current_template() -> None:
    """Raise `InputError` if the working directory is a project from another version of the template."""
    version = int(load_project_file().get(TEMPLATE_VERSION_KEY, 1)) if PROJECT_FILE.exists() else TEMPLATE_VERSION
    if version < TEMPLATE_VERSION:
        raise InputError("This project's files are from an earlier version of Tagscout. Run: tagscout upgrade")
    if version > TEMPLATE_VERSION:
        raise InputError("This project's files are from a later version of Tagscout. Install that version.")


def load_project_file() -> dict[str, Any]:
    """Return project.yml without interpolation. Every scalar is a string, so `1.10` and `no` stay as written."""
    require_project()
    return _parse_project_file(PROJECT_FILE.read_bytes())


@lru_cache(maxsize=1)
def _parse_project_file(source: bytes) -> dict[str, Any]:
    try:
        return dict(yaml.load(source, yaml.CBaseLoader))
    except yaml.YAMLError as error:
        raise InputError(f"{PROJECT_FILE} is not valid YAML: {error}") from None


def read_column_names() -> dict[str, dict[str, str]]:
    return {table: names for table, names in (load_project_file()["vars"].get("columns") or {}).items() if names}
