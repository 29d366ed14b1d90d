"""Loads the sheets of an xlsx file, after checking that they fit in memory."""

import re
import zipfile
import zlib
from pathlib import Path
from typing import IO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from tagscout.constants import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES
from tagscout.errors import InputError

# A cell that is only formatted is a self-closing element, and takes no memory.
NONEMPTY_CELL = re.compile(rb'<(?:\w+:)?c\s[^<>]*?\br="([A-Z]{1,3})(\d{1,10})"[^<>/]*>')
BLOCK_BYTES = 1 << 20
MAX_XML_TAG_BYTES = 200


def load_sheets(path: Path) -> list[CalamineSheet]:
    try:
        _check_size(path)
        with CalamineWorkbook.from_path(path) as workbook:
            names = [sheet.name for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            return [workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path}: cannot be read ({error}). Save it again as xlsx, with no password.") from error


def _check_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise InputError(f"{path}: unzips to more than the limit of {MAX_WORKBOOK_BYTES:,} bytes. Save it as CSV.")
        cell_count = 0
        for entry in archive.infolist():
            # Reading a part to its end also verifies its declared size.
            with archive.open(entry) as part:
                column, row = _find_last_cell(part)
            cell_count += row * parse_column_letters(column.decode())
            if cell_count > MAX_SHEET_CELLS:
                raise InputError(
                    f"{path}: a sheet extends to {column.decode()}{row}, over the limit of {MAX_SHEET_CELLS:,} cells. "
                    "Delete the cells outside the table, or save it as CSV."
                )


def _find_last_cell(part: IO[bytes]) -> tuple[bytes, int]:
    """Return the last non-empty column and row of `part`. A sheet's declared dimension is often wrong."""
    columns, last_row, block = {b""}, 0, b""
    while chunk := part.read(BLOCK_BYTES):
        block = block[-MAX_XML_TAG_BYTES:] + chunk
        if matches := NONEMPTY_CELL.findall(block):
            letters, rows = zip(*matches, strict=True)
            columns.update(letters)
            last_row = max(last_row, *map(int, set(rows)))
    return max(columns, key=lambda name: (len(name), name)), last_row


def parse_column_letters(letters: str) -> int:
    """Return 1 for A, 27 for AA, and 0 for no letters."""
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))
