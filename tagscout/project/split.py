"""Splits a mixed-language export into the language directories."""

import json
import logging
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path

from tagscout.constants import TEXT_SOURCES
from tagscout.errors import InputError
from tagscout.inputs.columns import TABLES, Header, is_scaffold, normalize_column_name
from tagscout.inputs.directory import InputDirectory
from tagscout.inputs.language_directories import list_user_directories
from tagscout.inputs.rows import Row
from tagscout.inputs.tables import load_column_names
from tagscout.paths import ASSETS
from tagscout.storage.csv_files import write_csv
from tagscout.storage.files import write_text
from tagscout.storage.project_file import require_project
from tagscout.text.language_id import LanguageProbabilities, predict_probable_languages, select_confident_language
from tagscout.text.languages import get_language_name, get_spacy_code, suggest_code
from tagscout.text.markup import strip_markup

logger = logging.getLogger(__name__)

UNASSIGNED_ROWS = Path("output/unplaced.csv")
LANGUAGE_COLUMNS = ("lang", "language", "locale")
# The probability that a row's language needs among all languages.
MIN_PROBABILITY = 0.3
# The probability that it needs after normalization over the project's languages.
MIN_RELATIVE_PROBABILITY = 0.9
# In a project without language directories, one is created for each language with this fraction of the rows.
MIN_ROW_FRACTION = 0.02


def split_export(export: Path, table: str = "auto", langs: str = "all") -> None:
    """Write each row of `export` to its language's directory, or else to `UNASSIGNED_ROWS`. No input is overwritten."""
    require_project()
    table, rows = _read_export(export, table)
    probabilities = [_predict_row_language(row) for row in rows]
    directories = _select_directories(langs, probabilities)
    rows_by_lang: dict[str, list[Row]] = defaultdict(list)
    unassigned_rows = []
    for row, row_probabilities in zip(rows, probabilities, strict=True):
        lang, reason = _assign_directory(row_probabilities, _get_declared_language(row), directories)
        if lang:
            rows_by_lang[lang].append(row)
        else:
            unassigned_rows.append((row, reason))
    targets = {lang: _find_target_path(ASSETS / lang, table, export) for lang in rows_by_lang}
    for lang, path in sorted(targets.items()):
        write_text(path, "".join(json.dumps(row.cells, ensure_ascii=False) + "\n" for row in rows_by_lang[lang]))
        logger.info(f"{len(rows_by_lang[lang]):,} rows were written to {path}")
    # An unread column may hold personal data, and `push` carries output/.
    all_columns = dict.fromkeys(column for row in rows for column in row.cells)
    columns = [
        name for name in all_columns if name in TABLES[table].columns or normalize_column_name(name) in LANGUAGE_COLUMNS
    ]
    lines = ([row.line, reason, *(row[column] for column in columns)] for row, reason in unassigned_rows)
    write_csv(UNASSIGNED_ROWS, ["export_row", "why_unplaced", *columns], lines)
    logger.info(f"{len(unassigned_rows):,} rows have no language directory, and are listed in {UNASSIGNED_ROWS}")
    for reason, count in Counter(reason for _, reason in unassigned_rows).most_common(5):
        logger.info(f"  {count:,}: {reason}")


def _read_export(export: Path, table: str) -> tuple[str, list[Row]]:
    if not export.is_file():
        raise InputError(f"{export}: there is no such file. Give the export's path, as in: tagscout split reviews.csv")
    if table not in ("auto", *TEXT_SOURCES):
        raise InputError(f"'{table}' is not a table that can be split. Choose one of {', '.join(TEXT_SOURCES)}.")
    matching_tables = [
        name for name in TEXT_SOURCES if name == table or (table == "auto" and name[:-1] in export.stem.lower())
    ]
    for name in matching_tables or ("reviews", "products", "texts"):
        directory = InputDirectory(export.parent, "xx", load_column_names())
        rows = list(directory.iter_file_rows(export, TABLES[name]))
        if rows and not Header(TABLES[name], {}).find_missing_columns(list(rows[0].cells)):
            break
    directory.diagnostics.raise_errors()
    return name, rows


def _get_declared_language(row: Row) -> str:
    return next(
        (cell.strip() for column, cell in row.cells.items() if normalize_column_name(column) in LANGUAGE_COLUMNS), ""
    )


def _predict_row_language(row: Row) -> LanguageProbabilities:
    """Return the probable languages of `row`, most probable first. A language column takes precedence."""
    if code := (declared_language := _get_declared_language(row)) and suggest_code(declared_language):
        return {code: 1.0}
    text = " ".join(row[column] for column in ("title", "description", "text"))
    return predict_probable_languages(strip_markup(text).text)


def _select_directories(langs: str, probabilities: list[LanguageProbabilities]) -> dict[str, list[str]]:
    """Return the names of the target language directories, by spaCy code."""
    if langs != "all":
        names = langs.replace(",", " ").split()
    elif not (names := [directory.name for directory in list_user_directories()]):
        row_counts = Counter(filter(None, map(select_confident_language, probabilities)))
        names = [code for code, count in row_counts.items() if count >= MIN_ROW_FRACTION * len(probabilities)]
    directories = defaultdict(list)
    for name in names:
        directories[get_spacy_code(name)].append(name)
    return dict(directories)


def _assign_directory(
    probabilities: LanguageProbabilities, declared_language: str, directories: Mapping[str, list[str]]
) -> tuple[str | None, str]:
    """Return the name of a row's language directory, or None and the reason why it has none."""
    best = next(iter(probabilities), "")
    if select_confident_language(probabilities) and best not in directories:
        return None, f"in {get_language_name(best)}, which has no directory: tagscout add-language {best}"
    total_probability = sum(probabilities.get(code, 0) for code in directories)
    if best not in directories or probabilities[best] < max(
        MIN_PROBABILITY, MIN_RELATIVE_PROBABILITY * total_probability
    ):
        return None, "too short or too mixed to tell its language"
    # A declared region, as in pt_BR, selects among the directories of one language.
    region_key = normalize_column_name(declared_language)
    matches = [name for name in directories[best] if normalize_column_name(name) == region_key] or directories[best]
    return (matches[0], "") if len(matches) == 1 else (None, f"could belong to {' or '.join(matches)}")


def _find_target_path(directory: Path, table: str, export: Path) -> Path:
    table_paths = [path for path in directory.glob("*") if path.stem.casefold() == table]
    user_paths = [path for path in table_paths if not is_scaffold(path)]
    if not user_paths:
        return directory / f"{table}.jsonl"
    path = user_paths[0] / f"{export.stem}.jsonl"
    if user_paths[0].is_file():
        raise InputError(
            f"{user_paths[0]} already exists, so nothing was written. To keep it beside the new rows, "
            f"move it into a directory {directory / table} and run again."
        )
    if path.exists():
        raise InputError(f"{path} already exists, so nothing was written. Remove it, or rename the export.")
    return path
