"""Stops a run before it starts if a language's directory is gone, or if the sample would be replaced by nothing."""

from tagscout.constants import TASKS, TEXT_SOURCES
from tagscout.errors import InputError
from tagscout.inputs.columns import list_input_names
from tagscout.inputs.language_directories import (
    get_language_directory,
    list_recorded_sources,
    list_user_directories,
    read_sources,
)
from tagscout.paths import SAMPLE, Paths
from tagscout.project.lock import get_record_path

# The inputs that a run can work on. The others only refer to these.
PRIMARY_INPUTS = {"catalog", *TEXT_SOURCES, *TASKS}


def require_input_directories(*, allow_shrink: bool) -> None:
    """Raise `InputError` if a language that was read is gone. With `allow_shrink`, stop expecting that language."""
    missing_directories = [source for source in list_recorded_sources() if not source.is_dir()]
    for directory in missing_directories:
        record_path = get_record_path(f"read-{directory.name}")
        if allow_shrink:
            record_path.unlink(missing_ok=True)
        elif record_path.exists() or not list_user_directories():
            raise InputError(
                f"{directory} is gone, although an earlier run read it. Nothing was changed. Restore it or, if it was "
                "removed on purpose, run again with: . --vars.allow_shrink true"
            )


def require_primary_inputs() -> None:
    """Raise `InputError` if the user's first files would replace the sample, but hold no catalogue, text or gold."""
    names = {directory: list_input_names(directory) for directory in list_user_directories()}
    if not names or list_recorded_sources() or any(PRIMARY_INPUTS & input_names for input_names in names.values()):
        return
    directory = max(names, key=lambda directory: len(names[directory]))
    sample_directory = SAMPLE / directory.name
    advice = "Add your products, reviews or texts there."
    if names[directory] and sample_directory.is_dir():
        listed_names = ", ".join(sorted(names[directory]))
        advice += f" To use {listed_names} with the sample, move it to {sample_directory}/ and delete {directory}."
    raise InputError(f"{directory} replaces the sample, but has no catalogue, text or gold. {advice}")


def require_trained_models(lang: str) -> None:
    """Raise `InputError` unless `lang` was trained, and not on the sample that the user's data has since replaced."""
    directory = get_language_directory(lang)
    if not Paths(lang).selection_digest.exists() or read_sources(lang).get("train", directory) != directory:
        raise InputError(f"{lang} has no model that was trained on its inputs. Run `spacy project run all` first.")
