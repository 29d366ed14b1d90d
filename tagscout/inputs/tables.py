"""Converts a language's input directory into validated Parquet tables."""

import logging
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

import pyarrow as pa

from tagscout.constants import TASKS
from tagscout.errors import Diagnostic, InputError, truncate_messages
from tagscout.inputs.catalog import read_catalog
from tagscout.inputs.columns import TABLES, ColumnNames
from tagscout.inputs.dates import AUTO, check_date_order
from tagscout.inputs.directory import InputDirectory, open_input_directory
from tagscout.inputs.extensions import read_resources
from tagscout.inputs.gold.reader import read_gold, report_unread_gold
from tagscout.inputs.ids import ProductIds
from tagscout.inputs.language_directories import get_language_directory, has_tables_from
from tagscout.inputs.shrinkage import count_table_rows, require_no_collapse
from tagscout.inputs.tagging import read_checks, read_cutoffs, read_examples
from tagscout.inputs.texts import read_other_texts, read_products, read_reviews
from tagscout.paths import Paths
from tagscout.records import LabelledText, TagCheck, TagCutoff, TagExample, Text
from tagscout.storage.files import write_atomically, write_text
from tagscout.storage.parquet import ROW_BATCH_SIZE, build_schema, write_parquet, write_records
from tagscout.storage.project_file import read_column_names

logger = logging.getLogger(__name__)

MAX_WARNINGS_PER_FILE = 10


def open_language(lang: str, date_order: str = AUTO) -> InputDirectory:
    check_date_order(date_order)
    return open_input_directory(get_language_directory(lang), load_column_names(), date_order)


def load_column_names() -> ColumnNames:
    names = read_column_names()
    for table, columns in names.items():
        if table not in TABLES:
            raise InputError(f"project.yml: vars.columns has '{table}'. The tables are {', '.join(TABLES)}.")
        if not isinstance(columns, dict) or not set(columns) <= set(TABLES[table].columns):
            raise InputError(
                f"project.yml: write vars.columns.{table} as {{standard name: your name}}. "
                f"The standard names are {', '.join(TABLES[table].columns)}."
            )
    return names


def read_language(lang: str, date_order: str = AUTO, *, allow_shrink: bool = False) -> None:
    """Write every table, empty where the user has none. On any error, the previous tables are unchanged."""
    directory = open_language(lang, date_order)
    with write_atomically(Paths(lang).tables) as tables:
        summary = write_tables(directory, tables)
        _log_warnings(directory.diagnostics.warnings)
        directory.diagnostics.raise_errors()
        if has_tables_from(directory.path) and not allow_shrink:
            require_no_collapse(count_table_rows(Paths(lang).tables), count_table_rows(tables), directory.path)
    logger.info(f"Read {directory.path}: {summary}.")


def _log_warnings(warnings: list[Diagnostic]) -> None:
    # The limit is per file, so that thousands of warnings about one file do not hide the others.
    for _, file_warnings in groupby(warnings, key=lambda warning: warning.location and warning.location.path):
        for line in truncate_messages(list(map(str, file_warnings)), MAX_WARNINGS_PER_FILE).splitlines():
            logger.warning(line)


def write_tables(directory: InputDirectory, tables: Path) -> str:
    """Write the Parquet files to `tables`, and return a summary. Errors go to `directory.diagnostics`."""
    directory.report_unknown_entries()
    report_unread_gold(directory)
    write_text(tables / Paths(directory.lang).source.name, directory.path.as_posix())
    catalog, products = read_catalog(directory), ProductIds()
    catalog.save(tables)
    read_resources(directory).save_extensions(tables)
    text_counts = {
        "products": _write_texts(tables / "products.parquet", read_products(directory, products)),
        "reviews": _write_texts(tables / "reviews.parquet", read_reviews(directory, products)),
        "texts": _write_texts(tables / "texts.parquet", read_other_texts(directory)),
    }
    tagging_counts = {
        "tag examples": write_records(tables / "tag_examples.parquet", TagExample, read_examples(directory, products)),
        "tag checks": write_records(tables / "tag_checks.parquet", TagCheck, read_checks(directory, products)),
        "cutoffs": write_records(tables / "tag_cutoffs.parquet", TagCutoff, read_cutoffs(directory)),
    }
    gold_count = sum(
        write_records(tables / Paths(directory.lang, task).gold.name, LabelledText, read_gold(directory, task))
        for task in TASKS
    )
    text_summary = ", ".join(f"{count:,} in {source}" for source, count in text_counts.items())
    tagging_summary = "".join(f"; {count:,} {name}" for name, count in tagging_counts.items() if count)
    return f"{len(catalog.tags):,} tags, {gold_count:,} gold texts, and cells of text: {text_summary}{tagging_summary}"


def _write_texts(path: Path, parts: Iterable[pa.Table]) -> int:
    # Texts and ids seldom repeat, so dictionary encoding and statistics would cost time and save nothing.
    options = {"use_dictionary": ["product_id", "field", "date"], "write_statistics": False}
    return write_parquet(path, build_schema(Text), _merge_small_tables(parts), **options)


def _merge_small_tables(parts: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Yield `parts` with small ones, such as single documents, concatenated so that row groups are large."""
    pending, row_count = [], 0
    for part in parts:
        pending.append(part)
        if (row_count := row_count + len(part)) >= ROW_BATCH_SIZE // 2:
            yield pa.concat_tables(pending)
            pending, row_count = [], 0
    if row_count:
        yield pa.concat_tables(pending)
