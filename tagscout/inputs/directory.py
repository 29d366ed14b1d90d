"""A language's input directory: the files of each table, and their rows under the standard column names."""

import difflib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tagscout.constants import MAX_TEXT_LENGTH
from tagscout.errors import Diagnostic, Diagnostics, InputError
from tagscout.inputs.columns import TABLES, TAG_EXAMPLES, TEXTS, ColumnNames, Header, Table, is_scaffold
from tagscout.inputs.dates import AUTO
from tagscout.inputs.formats import TABLE_SUFFIXES, TableReader, format_cell
from tagscout.inputs.ids import describe_rounded_id
from tagscout.inputs.rows import Batch, Row
from tagscout.inputs.text_files import parse_json_document, read_text
from tagscout.resources import BUNDLED_ONLY_RESOURCES, EXTENSIBLE_RESOURCES
from tagscout.storage.csv_files import unescape_formula
from tagscout.storage.files import list_visible_files
from tagscout.text.languages import get_spacy_code

DOCUMENT_SUFFIXES = (".txt", ".md", ".html", ".htm")
EXTRA_SUFFIXES = {TEXTS: DOCUMENT_SUFFIXES, TAG_EXAMPLES: (".json",)}
DOCUMENTATION_FILES = ("readme", "license")
# Reading a table stops here: that many errors have one cause, and a table may have millions of rows.
MAX_TABLE_ERRORS = 1_000


@dataclass(frozen=True)
class InputDirectory:
    """Reading does not raise on invalid input: the error is added to `diagnostics`, and the row or file is skipped."""

    path: Path
    lang: str
    column_names: ColumnNames = field(default_factory=dict)
    diagnostics: Diagnostics = field(default_factory=Diagnostics)
    date_order: str = AUTO

    @contextmanager
    def collect_errors(self) -> Iterator[None]:
        """Add an `InputError` that ends the block to `diagnostics`, and suppress it."""
        try:
            yield
        except InputError as error:
            self.diagnostics.errors.append(Diagnostic(str(error)))

    def copy_without_diagnostics(self) -> InputDirectory:
        """Return a copy for a second pass over the files, whose errors and warnings must not be reported twice."""
        return replace(self, diagnostics=Diagnostics())

    def list_entries(self) -> list[Path]:
        return sorted(path for path in self.path.iterdir() if not path.name.startswith((".", "~$", "_")))

    def find_entries(self, stem: str) -> list[Path]:
        return [path for path in self.list_entries() if path.stem.casefold() == stem]

    def find_files(self, name: str, suffixes: tuple[str, ...]) -> list[Path]:
        """Return the file `name`, or the files in the directory `name`. A suffix outside `suffixes` is an error."""
        entries = self.find_entries(name)
        if len(entries) > 1:
            entries = [path for path in entries if not is_scaffold(path)]
        if len(entries) > 1:
            message = f"{' and '.join(path.name for path in entries)} are both {name}. Keep one."
            self.diagnostics.add_error(self.path, message)
            return []
        paths = list_input_files(entries[0]) if entries else []
        for path in paths:
            if path.suffix.lower() not in suffixes:
                message = f"{name} cannot be read in this format. Save it as {', '.join(suffixes)}."
                self.diagnostics.add_error(path, message)
        return [path for path in paths if path.suffix.lower() in suffixes]

    def get_header(self, table: Table) -> Header:
        return Header(table, self.column_names.get(table.name, {}))

    def iter_rows(self, table: Table) -> Iterator[Row]:
        """Yield the rows of all files of `table`, including their non-standard columns."""
        for batch in self.iter_batches(table, include_extra=True):
            yield from batch.iter_rows()

    def iter_file_rows(self, path: Path, table: Table) -> Iterator[Row]:
        for batch in self.iter_file_batches(path, table, include_extra=True):
            yield from batch.iter_rows()

    def iter_batches(self, table: Table, *, include_extra: bool = False) -> Iterator[Batch]:
        max_error_count = len(self.diagnostics.errors) + MAX_TABLE_ERRORS
        for path in self.find_files(table.name, TABLE_SUFFIXES + EXTRA_SUFFIXES.get(table, ())):
            for batch in self.iter_file_batches(path, table, include_extra=include_extra):
                yield batch
                if len(self.diagnostics.errors) > max_error_count:
                    del self.diagnostics.errors[max_error_count:]
                    self.diagnostics.add_error(path, f"reading stopped after {MAX_TABLE_ERRORS:,} errors. Fix those.")
                    return

    def iter_file_batches(self, path: Path, table: Table, *, include_extra: bool = False) -> Iterator[Batch]:
        with self.collect_errors():
            if table is TEXTS and path.suffix.lower() in DOCUMENT_SUFFIXES:
                doc_id = Path(*path.relative_to(self.path).parts[1:] or [path.name]).as_posix()
                yield Batch(path, [0], {"id": [doc_id], "text": [read_text(path, self.lang, MAX_TEXT_LENGTH)]})
            elif table is TAG_EXAMPLES and path.suffix.lower() == ".json":
                yield _parse_tag_examples(path, read_text(path, self.lang))
            else:
                reader = TableReader(path, self.lang, self.diagnostics, self.get_header(table), include_extra)
                for batch in reader.iter_batches():
                    yield batch.drop_rows(batch.find_blank_rows(list(batch.columns)))

    def read_id(self, row: Row, column: str) -> str:
        """Return the id in `column` without a formula escape, and report it if a spreadsheet rounded it."""
        value = row[column].strip()
        if message := describe_rounded_id(column, value):
            self.diagnostics.add_error(row.location, message)
        return unescape_formula(value)

    def report_unknown_entries(self) -> None:
        names = [*TABLES, *(Path(name).stem for name in EXTENSIBLE_RESOURCES), "gold", *DOCUMENTATION_FILES]
        for path in self.list_entries():
            if path.name.casefold() in BUNDLED_ONLY_RESOURCES:
                hint = f"Only {', '.join(EXTENSIBLE_RESOURCES)} can be extended."
                self.diagnostics.add_warning(path, f"is not read, because models depend on the bundled file. {hint}")
            elif path.stem.casefold() not in names:
                matches = difflib.get_close_matches(path.stem.casefold(), names, 1)
                default_hint = f"Rename it to one of {', '.join(TABLES)}."
                hint = f"Did you mean {matches[0]}{path.suffix}?" if matches else default_hint
                self.diagnostics.add_warning(path, f"is not read, because no input has this name. {hint}")


def list_input_files(path: Path) -> list[Path]:
    """Return `path` if it is a file, or else the files below it, except under a name that starts with `_` or `.`."""
    if not path.is_dir():
        return [path]
    return [
        file for file in list_visible_files(path) if not any(part[0] == "_" for part in file.relative_to(path).parts)
    ]


def _parse_tag_examples(path: Path, text: str) -> Batch:
    ids_by_tag = parse_json_document(path, text.strip() or "{}")
    id_lists: list[Any] = list(ids_by_tag.values()) if isinstance(ids_by_tag, dict) else [None]
    if not all(isinstance(ids, list) and set(map(type, ids)) <= {str, int, float} for ids in id_lists):
        raise InputError(f'{path}: is not a list of product ids for each tag. Write it like {{"Food": [12, "A7"]}}.')
    tags = [tag for tag, ids in ids_by_tag.items() for _ in ids]
    product_ids = [format_cell(product_id) for ids in id_lists for product_id in ids]
    return Batch(path, [0] * len(tags), {"tag": tags, "product_id": product_ids})


def open_input_directory(path: Path, column_names: ColumnNames, date_order: str = AUTO) -> InputDirectory:
    if not path.is_dir():
        raise InputError(f"{path}: there is no such directory. Give one named for its language, such as assets/en.")
    lang = path.absolute().name
    try:
        get_spacy_code(lang)
    except InputError as error:
        raise InputError(f"{path}: {error} Rename the directory, or move it out of {path.parent}.") from None
    return InputDirectory(path, lang, column_names, date_order=date_order)
