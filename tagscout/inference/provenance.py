"""Records which texts predictions were made from, since their offsets are invalid for any other text."""

from pathlib import Path
from typing import NamedTuple

from tagscout.constants import INTERESTS, TEXT_SOURCES
from tagscout.errors import InputError
from tagscout.paths import Paths
from tagscout.storage.files import write_text
from tagscout.storage.hashing import format_file_digests, hash_file


class PredictionFiles(NamedTuple):
    """A task's predictions, their provenance file, and the names of their `sources` in the directory `tables`."""

    predictions: Path
    provenance: Path
    tables: Path
    sources: tuple[str, ...]


def get_prediction_files(lang: str, task: str) -> PredictionFiles:
    paths = Paths(lang)
    if task == INTERESTS:
        return PredictionFiles(paths.mentions, paths.mentions_digest, paths.tables, TEXT_SOURCES)
    return PredictionFiles(paths.opinions, paths.opinions_digest, paths.tables, ("reviews",))


def write_provenance(files: PredictionFiles) -> None:
    """Write the digests of the predictions, which do not exist while the job is off, and of their source tables."""
    write_text(files.provenance, _format_provenance(files))


def has_current_predictions(lang: str, task: str) -> bool:
    """Return False if the texts of `lang` were read again since `extract` last finished `task`."""
    files = get_prediction_files(lang, task)
    if not files.provenance.exists():
        return not files.predictions.exists()
    return files.provenance.read_text(encoding="utf-8") == _format_provenance(files)


def require_current_predictions(lang: str, task: str) -> None:
    if not has_current_predictions(lang, task):
        raise InputError(
            f"The predictions in {Paths(lang).output} were made from other texts than those in {Paths(lang).tables}. "
            f"Run: spacy project run update . --vars.langs {lang}"
        )


def _format_provenance(files: PredictionFiles) -> str:
    table_digests = format_file_digests(files.tables, [files.tables / f"{source}.parquet" for source in files.sources])
    return f"{hash_file(files.predictions) if files.predictions.exists() else 'off'}\n{table_digests}"
