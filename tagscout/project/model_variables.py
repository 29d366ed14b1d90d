"""The variables that determine the models. An override of one stays in force until the user changes it."""

import logging
from collections.abc import Mapping, Sequence

from tagscout.errors import InputError
from tagscout.inputs.language_directories import find_language_directories, get_language_directory
from tagscout.paths import Paths
from tagscout.project.variables import Variables
from tagscout.storage.files import write_json
from tagscout.storage.results import read_json

logger = logging.getLogger(__name__)

# A step that all languages share reads these, so the languages of one run must agree on them.
SHARED_VARIABLES = ("starter", "encoder", "layers", "meaning_encoder")
TRAINING_VARIABLES = ("profile", "vectors", "pipeline", "starter", "encoder", "layers")
MODEL_VARIABLES = (*TRAINING_VARIABLES, "meaning_encoder")
# By script name: the variables that are recorded once a language's step has succeeded.
RECORDED_VARIABLES = {"train": TRAINING_VARIABLES} | dict.fromkeys(
    ("postprocess", "tag", "highlight"), ("meaning_encoder",)
)


def resolve_variables(variables: Variables, langs: Sequence[str], *, trains: bool) -> dict[str, dict[str, str]]:
    """Return the value of every variable for each of `langs`. Without `trains`, `TRAINING_VARIABLES` do not matter."""
    recorded = {lang: _read_recorded_values(lang, variables) for lang in find_language_directories()}
    resolved = {lang: variables.values | {"lang": lang} for lang in langs}
    for name in MODEL_VARIABLES:
        if name in variables.overrides or (name in TRAINING_VARIABLES and not trains):
            continue
        values = {lang: lang_values[name] for lang, lang_values in recorded.items() if name in lang_values}
        selected_values = {lang: values[lang] for lang in langs if lang in values}
        if name in SHARED_VARIABLES and len(set(selected_values.values())) > 1:
            conflict = " and ".join(f"'{value}' for {lang}" for lang, value in selected_values.items())
            raise InputError(f"vars.{name} was {conflict}, but a run needs one value. Choose: . --vars.{name} VALUE")
        # A new language follows the others if they agree.
        distinct_values = set((selected_values or values).values())
        fallback = distinct_values.pop() if len(distinct_values) == 1 else variables.defaults[name]
        for lang in langs:
            resolved[lang][name] = values.get(lang, fallback)
        _log_retained_values(name, variables.defaults[name], resolved)
    return resolved


def record_variables(script_name: str, values: Mapping[str, str], defaults: Mapping[str, str]) -> None:
    """Save the `values` and the input directory with which the script `script_name` succeeded for `values["lang"]`.

    `defaults` are project.yml's values, by which a later edit of that file is detected.
    """
    lang = values["lang"]
    record = read_json(Paths(lang).variables) or {"variables": {}, "sources": {}}
    for name in RECORDED_VARIABLES[script_name]:
        record["variables"][name] = {"value": values[name], "default": defaults[name]}
    record["sources"][script_name] = get_language_directory(lang).as_posix()
    write_json(Paths(lang).variables, record)


def _read_recorded_values(lang: str, variables: Variables) -> dict[str, str]:
    """Return the values that `lang` was trained with. An edit of project.yml since then takes precedence."""
    entries = read_json(Paths(lang).variables).get("variables", {})
    return {
        name: entry["value"] if entry["default"] == variables.defaults[name] else variables.defaults[name]
        for name, entry in entries.items()
    }


def _log_retained_values(name: str, default: str, resolved: Mapping[str, Mapping[str, str]]) -> None:
    for value in sorted({values[name] for values in resolved.values()} - {default}):
        langs = ", ".join(lang for lang, values in resolved.items() if values[name] == value)
        logger.info(
            f"vars.{name} stays '{value}' for {langs}, as in an earlier run. "
            f"For project.yml's '{default}', add: . --vars.{name} {default}"
        )
