"""Recovers the variables that version 0.2.0 trained with from its lock file and recipes."""

import json
import shlex
from pathlib import Path

import yaml

from tagscout.constants import NONE
from tagscout.inputs.language_directories import find_language_directories, read_sources
from tagscout.paths import STAMPS, Paths
from tagscout.storage.files import write_json

WEASEL_LOCK = Path("project.lock")


def migrate_model_variables(defaults: dict[str, str]) -> None:
    """Write variables.json for each language that has 0.2.0's models. `defaults` are project.yml's values."""
    for paths in map(Paths, find_language_directories()):
        recipes = STAMPS / "recipes" / paths.lang
        if paths.variables.exists() or not (paths.selection_digest.exists() and recipes.exists()):
            continue
        recipe = json.loads((recipes / "train-interests").read_bytes())
        is_distilled = json.loads((recipes / "distil-interests").read_bytes())["profile"] is not None
        values = {"profile": "efficiency" if is_distilled else recipe["profile"]}
        values |= {name: recipe[name] or NONE for name in ("vectors", "pipeline")} | _read_locked_values(paths.lang)
        record = {"variables": {name: {"value": value, "default": defaults[name]} for name, value in values.items()}}
        sources = {"train": source.as_posix()} if (source := read_sources(paths.lang).get("read")) else {}
        write_json(paths.variables, record | {"sources": sources})


def _read_locked_values(lang: str) -> dict[str, str]:
    entries = yaml.load(WEASEL_LOCK.read_bytes(), yaml.CBaseLoader) if WEASEL_LOCK.exists() else {}
    # For each variable, a step that was given it, and its index in that step's command.
    locations = {"starter": ("starter", 2), "encoder": (f"train-{lang}", 4), "layers": (f"train-{lang}", 5)}
    locations["meaning_encoder"] = (f"postprocess-{lang}", 3)
    return {
        name: shlex.split(entries[step_name]["script"][0])[index]
        for name, (step_name, index) in locations.items()
        if step_name in entries
    }
