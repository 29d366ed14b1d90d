"""Which languages a project has, and whether their inputs are the user's or the sample."""

from pathlib import Path

from tagscout.errors import InputError
from tagscout.paths import ASSETS, RESULT_DIRECTORIES, SAMPLE, STARTER, Paths, list_subdirectories
from tagscout.storage.results import read_json
from tagscout.text.languages import is_language


def list_user_directories() -> list[Path]:
    return [directory for directory in list_subdirectories(ASSETS) if directory not in (SAMPLE, STARTER)]


def list_result_languages() -> list[str]:
    """Return the languages that have a directory in any of `RESULT_DIRECTORIES`."""
    names = {path.name for directory in RESULT_DIRECTORIES for path in list_subdirectories(directory)}
    return sorted(filter(is_language, names))


def read_sources(lang: str) -> dict[str, Path]:
    """Return, by script name, the input directory from which each step last made the tables or results of `lang`."""
    paths = Paths(lang)
    sources = read_json(paths.variables).get("sources", {})
    if paths.source.exists():
        sources["read"] = paths.source.read_text(encoding="utf-8")
    return {script_name: Path(source) for script_name, source in sources.items()}


def list_recorded_sources() -> list[Path]:
    """Return the user's input directories from which existing tables or models were made."""
    sources = {source for lang in list_result_languages() for source in read_sources(lang).values()}
    return sorted(source for source in sources if source.parent == ASSETS)


def is_sample_in_use() -> bool:
    """Return whether the user has neither inputs nor results made from inputs that were since deleted."""
    return not list_user_directories() and not list_recorded_sources()


def find_language_directories() -> dict[str, Path]:
    """Return the input directory of each language."""
    directories = list_subdirectories(SAMPLE) if is_sample_in_use() else list_user_directories()
    return {directory.name: directory for directory in directories}


def list_unused_languages() -> list[str]:
    """Return the languages that have results but no input directory, such as the sample's once it is replaced."""
    directories = find_language_directories()
    return [lang for lang in list_result_languages() if lang not in directories]


def has_tables_from(directory: Path) -> bool:
    """Return whether the tables of `directory`'s language were read from it, and not from the sample it replaced."""
    return read_sources(directory.name).get("read") == directory


def get_language_directory(lang: str) -> Path:
    directories = find_language_directories()
    if lang not in directories:
        hint = f" For a single step, end the command with: . --vars.lang {min(directories)}" if directories else ""
        available = ", ".join(directories) or "none"
        raise InputError(f"There is no directory {ASSETS / lang}. The languages are {available}.{hint}")
    return directories[lang]


def parse_languages(langs: str) -> list[str]:
    """Return the languages that `langs`, a value of vars.langs, selects."""
    requested = find_language_directories() if langs == "all" else dict.fromkeys(langs.replace(",", " ").split())
    if not requested:
        hint = " To return to the sample, first delete your results: spacy project run clean . --vars.allow_shrink true"
        raise InputError(
            "There is no language to run. Add one: tagscout add-language en." + hint * bool(list_recorded_sources())
        )
    return [get_language_directory(lang).name for lang in requested]
