"""Appends rows to a user's table and deletes rows from it, in any supported file format."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from tagscout.errors import InputError
from tagscout.feedback.editors import FileEdit, rewrite_csv, rewrite_jsonl, rewrite_parquet
from tagscout.feedback.saved import Cells, normalize_row
from tagscout.feedback.workbook import rewrite_workbook
from tagscout.inputs.columns import Table
from tagscout.inputs.directory import InputDirectory
from tagscout.inputs.formats import TABLE_SUFFIXES
from tagscout.inputs.rows import Row
from tagscout.storage.files import create_temporary_path

EDITORS = {".jsonl": rewrite_jsonl, ".parquet": rewrite_parquet, ".xlsx": rewrite_workbook}


def update_table(directory: InputDirectory, table: Table, added: list[Cells], dropped: Sequence[Row]) -> None:
    """Delete the `dropped` rows, and append `added` to the file that is read last, so that they take precedence."""
    last_path = _find_last_file(directory, table)
    for path in sorted({row.path for row in dropped} | ({last_path} if added else set()), reverse=True):
        dropped_lines = {row.line for row in dropped if row.path == path}
        edit = FileEdit(directory.get_header(table), directory.lang, added if path == last_path else [], dropped_lines)
        try:
            _apply_edit(directory, path, edit)
        except OSError as error:
            raise InputError(
                f"{path}: cannot be written ({error.strerror}). Close it in other programs, and check its "
                "permissions. Then save again."
            ) from error


def _find_last_file(directory: InputDirectory, table: Table) -> Path:
    if paths := directory.find_files(table.name, TABLE_SUFFIXES):
        return paths[-1]
    # An entry without files is an empty directory.
    return next(iter(directory.find_entries(table.name)), directory.path) / f"{table.name}.csv"


def _apply_edit(directory: InputDirectory, path: Path, edit: FileEdit) -> None:
    # Replacing the target preserves a symbolic link.
    target_path = path.resolve()
    # Unlike `write_atomically`, this keeps the table's suffix, which selects the reader that verifies the file.
    with create_temporary_path(target_path) as temporary_directory:
        temporary_directory.mkdir()
        temporary_path = temporary_directory / path.name
        content = EDITORS.get(path.suffix.lower(), rewrite_csv)(path, edit)
        with temporary_path.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        _verify_edit(directory.copy_without_diagnostics(), path, temporary_path, edit)
        if target_path.exists():
            shutil.copymode(target_path, temporary_path)
        temporary_path.replace(target_path)


def _verify_edit(directory: InputDirectory, path: Path, edited_path: Path, edit: FileEdit) -> None:
    """Raise `InputError` unless `edited_path` reads as the retained rows of `path` followed by the added rows."""
    table = edit.header.table
    old_rows = directory.iter_file_rows(path, table) if path.exists() else ()
    expected = [_drop_empty_cells(row) for row in old_rows if row.line not in edit.dropped_lines]
    rows = list(directory.iter_file_rows(edited_path, table))
    retained_rows = list(map(_drop_empty_cells, rows[: len(expected)]))
    added_rows = [normalize_row(row, table) for row in rows[len(expected) :]]
    if directory.diagnostics.errors or retained_rows != expected or added_rows != edit.added_rows:
        raise InputError(
            f"{path}: the choices cannot be added without altering its rows, so it is unchanged. "
            f"Save it as UTF-8 CSV with the columns {', '.join(table.columns)}, and save the choices again."
        )


def _drop_empty_cells(row: Row) -> Cells:
    return {name: cell for name, cell in row.cells.items() if cell}
