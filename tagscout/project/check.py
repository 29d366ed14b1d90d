"""Validates the inputs without training, and reports every error and warning with its file and row."""

import logging
from collections import defaultdict
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from rapidfuzz.distance import OSA

from tagscout.constants import TASKS
from tagscout.errors import Diagnostic, Diagnostics, InputError
from tagscout.inputs.catalog import read_tags
from tagscout.inputs.dates import AUTO, check_date_order
from tagscout.inputs.directory import InputDirectory
from tagscout.inputs.language_directories import find_language_directories
from tagscout.inputs.rows import Row
from tagscout.inputs.tables import open_language, write_tables
from tagscout.paths import Paths
from tagscout.project.scaffold import can_tokenize, list_language_limitations
from tagscout.records import LabelledText, Tag
from tagscout.storage.files import write_text
from tagscout.storage.parquet import count_texts, read_records
from tagscout.text.languages import create_blank_pipeline, describe_missing_tokenizer, get_spacy_code
from tagscout.text.normalization import get_normalizer
from tagscout.text.spelling import SpellChecker
lazy from tagscout.datasets.alignment import AlignmentReport
lazy from tagscout.datasets.gold import build_gold_splits

logger = logging.getLogger(__name__)

CHECK_REPORT = Path("metrics/check.txt")
# Per level and language.
MAX_LOGGED_MESSAGES = 40
# Shorter names at edit distance 1, such as "dive" and "dine", are seldom the same tag.
MIN_NEAR_DUPLICATE_LENGTH = 7


def check_inputs(langs: list[str], date_order: str = AUTO) -> None:
    """Log the errors, warnings and notes for each of `langs`, and raise `InputError` if there is an error."""
    check_date_order(date_order)
    report_lines, error_count, warning_count = [], 0, 0
    for lang in langs:
        try:
            directory = open_language(lang, date_order)
            heading = f"{directory.path}: {check_language(directory)}"
            diagnostics, notes = directory.diagnostics, list_language_limitations(lang)
        except InputError as error:
            heading, notes = str(find_language_directories()[lang]), []
            diagnostics = Diagnostics(errors=[Diagnostic(str(error))])
        messages_by_level = {
            "Error": dict.fromkeys(diagnostics.errors),
            "Warning": dict.fromkeys(diagnostics.warnings),
            "Note": notes,
        }
        sections = [[f"  {level}: {text}" for text in texts] for level, texts in messages_by_level.items()]
        if not any(sections):
            sections = [["  No problems."]]
        report_lines += [heading, *chain.from_iterable(sections)]
        logger.info("\n".join([heading, *chain.from_iterable(map(_truncate_lines, sections))]))
        error_count += len(messages_by_level["Error"])
        warning_count += len(messages_by_level["Warning"])
    write_text(CHECK_REPORT, "\n".join(report_lines) + "\n")
    summary = f"errors: {error_count}, warnings: {warning_count}. The full list is in {CHECK_REPORT}."
    if error_count:
        raise InputError(f"Fix the errors in the inputs. Total {summary}")
    status = "There is no error, but read the warnings" if warning_count else "The inputs are ready"
    logger.info(f"{status}. Total {summary}")


def _truncate_lines(lines: list[str]) -> list[str]:
    if (omitted_count := len(lines) - MAX_LOGGED_MESSAGES) <= 0:
        return lines
    return [*lines[:MAX_LOGGED_MESSAGES], f"  ... and {omitted_count:,} more, in {CHECK_REPORT}."]


def check_language(directory: InputDirectory) -> str:
    """Add to the diagnostics of `directory`, and return a summary of its tables. Uses the `read` step's code."""
    lang, diagnostics = directory.lang, directory.diagnostics
    with TemporaryDirectory() as temporary_directory:
        tables = Path(temporary_directory)
        summary = write_tables(directory, tables)
        gold = {task: list(read_records(tables / Paths(lang, task).gold.name, LabelledText)) for task in TASKS}
        if not count_texts(tables) and not diagnostics.errors:
            diagnostics.add_warning(directory.path, "has no text, so Discover is off. Add products, reviews or texts.")
    if can_tokenize(lang):
        for task in filter(gold.get, TASKS):
            _check_gold(directory, task, gold[task])
    else:
        diagnostics.add_error(directory.path, describe_missing_tokenizer(get_spacy_code(lang)))
    tags = read_tags(directory)
    _check_spelling(directory, tags)
    _check_near_duplicates(directory, tags)
    return summary


def _check_spelling(directory: InputDirectory, tags: list[tuple[Tag, Row]]) -> None:
    normalizer = get_normalizer(directory.lang)
    spell_checker = SpellChecker(normalizer, custom_phrases=[])
    for tag, row in tags:
        for word in (word for name in tag.names for word in normalizer.split_words(name)):
            if correction := spell_checker.correct_word(word):
                directory.diagnostics.add_warning(row.location, f"'{word}' may be a typo for '{correction}'.")


def _check_near_duplicates(directory: InputDirectory, tags: list[tuple[Tag, Row]]) -> None:
    """Warn of reordered words, edit distance 1 and repeated ids. An index of signatures avoids comparing all pairs."""
    normalizer = get_normalizer(directory.lang)
    add_warning = directory.diagnostics.add_warning
    tags_by_signature: dict[object, list[tuple[str, Tag, Row]]] = defaultdict(list)
    for tag, row in tags:
        key, words = normalizer.compute_key(tag.tag), frozenset(normalizer.stem_words(tag.tag))
        allows_typos = len(key) >= MIN_NEAR_DUPLICATE_LENGTH and key.isalpha()
        deletions = [key, *(key[:i] + key[i + 1 :] for i in range(len(key)))] if allows_typos else []
        neighbours = (entry for signature in deletions for entry in tags_by_signature[signature])
        matches = [entry for entry in neighbours if OSA.distance(key, entry[0]) == 1]
        matches += [entry for entry in tags_by_signature[words] if entry[0] != key]
        for _, other, other_row in matches[:1]:
            add_warning(row.location, f"'{tag.tag}' may duplicate '{other.tag}' ({other_row.location}).")
        if tag.id and (same_id := tags_by_signature[tag.id,]):
            add_warning(row.location, f"the id '{tag.id}' is also that of {same_id[0][2].location}.")
        for signature in {words, (tag.id,), *deletions}:
            tags_by_signature[signature].append((key, tag, row))


def _check_gold(directory: InputDirectory, task: str, gold: list[LabelledText]) -> None:
    report = AlignmentReport()
    build_gold_splits(create_blank_pipeline(directory.lang), gold, task, report)
    for finding in report.findings:
        directory.diagnostics.add_warning(finding.location, f"{finding.kind}: {finding.detail}")
