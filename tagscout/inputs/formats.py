"""Reads the cells of a table file as text, in any supported format. All formats except xlsx are streamed."""

import csv
import datetime
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import batched, chain, islice, pairwise
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineSheet

from tagscout.errors import Diagnostics, InputError
from tagscout.inputs.columns import MAX_HEADER_ROW, Header
from tagscout.inputs.rows import Batch, locate_row
from tagscout.inputs.text_files import iter_json_lines, iter_lines, open_text
from tagscout.inputs.workbook import load_sheets
from tagscout.storage.csv_files import DELIMITERS, DIALECT_SAMPLE_LENGTH, CsvDialect, detect_dialect
from tagscout.storage.parquet import ROW_BATCH_SIZE

TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".parquet", ".xlsx")
# For rows that are Python objects. With ten times as many alive, garbage collection adds a quarter to the time.
PYTHON_ROW_BATCH_SIZE = 1_000

type Cells = list[str]


def format_cell(value: object) -> str:
    """Return the text that a user would have entered for the typed cell `value`."""
    match value:
        case str():
            return value
        case None:
            return ""
        case float() if value != value:
            return ""
        case float() if abs(value) >= 1e15:
            return f"{value:E}"  # Digits after the 15th are lost, and Excel shows that by scientific notation.
        case float() if value.is_integer():
            return str(int(value))
        case datetime.date():
            return value.isoformat()
        case bytes():
            return value.decode("utf-8", "backslashreplace")
        case list():
            return "|".join(map(format_cell, value))
    return str(value)


def _format_column(column: pa.Array) -> Sequence[str]:
    predicates = (pa.types.is_string, pa.types.is_large_string, pa.types.is_integer, pa.types.is_temporal)
    if any(predicate(column.type) for predicate in predicates):
        # Arrow formats these types as `format_cell` does, many times faster.
        return list(column.cast(pa.large_string()).fill_null("").to_pylist())
    return list(map(format_cell, column.to_pylist()))


def _iter_sheet_rows(sheet: CalamineSheet) -> Iterator[Cells]:
    return (list(map(format_cell, row)) for row in sheet.iter_rows())


@dataclass(frozen=True)
class TableReader:
    path: Path
    lang: str
    diagnostics: Diagnostics
    header: Header
    # Whether non-standard columns are read too.
    include_extra: bool

    def iter_batches(self) -> Iterator[Batch]:
        readers = {".jsonl": self._read_jsonl, ".parquet": self._read_parquet, ".xlsx": self._read_xlsx}
        try:
            if not self.path.stat().st_size:
                self.diagnostics.add_warning(self.path, "is empty. If an export failed, run it again.")
            yield from readers.get(self.path.suffix.lower(), self._read_csv)()
        except (OSError, pa.ArrowException, UnicodeDecodeError) as error:
            raise InputError(f"{self.path}: cannot be read ({error}). Export it again.") from error

    def _index_columns(self, names: Sequence[str]) -> dict[str, int]:
        return self.header.index_columns(names, include_extra=self.include_extra)

    def _read_jsonl(self) -> Iterator[Batch]:
        keys: dict[str, None] = {}
        index_columns = lru_cache(maxsize=100)(self._index_columns)
        with open_text(self.path, self.lang) as file:
            records = iter_json_lines(self.path, iter_lines(self.path, file), self.diagnostics, "row")
            for chunk in batched(records, PYTHON_ROW_BATCH_SIZE, strict=False):
                rows = {}
                for line, record in chunk:
                    if isinstance(record, dict):
                        keys |= dict.fromkeys(record)
                        values = list(record.values())
                        rows[line] = {name: format_cell(values[i]) for name, i in index_columns(tuple(record)).items()}
                    else:
                        message = "not a JSON object. Put one {...} on each line."
                        self.diagnostics.add_error(locate_row(self.path, line), message)
                names = dict.fromkeys(chain.from_iterable(rows.values()))
                yield Batch(
                    self.path, list(rows), {name: [row.get(name, "") for row in rows.values()] for name in names}
                )
        if keys and self.header.find_missing_columns(list(keys)):
            raise self._create_header_error([list(keys)])
        self._report_unread_columns(list(keys))

    def _read_parquet(self) -> Iterator[Batch]:
        # With a buffer, a large row group is not loaded whole.
        with pq.ParquetFile(self.path, buffer_size=1 << 20, pre_buffer=False) as file:
            names, line = file.schema_arrow.names, 1
            if self.header.find_missing_columns(names):
                raise self._create_header_error([names])
            self._validate_names(names)
            selected = {column: names[i] for column, i in self._index_columns(names).items()}
            for batch in file.iter_batches(ROW_BATCH_SIZE, columns=list(selected.values()), use_threads=False):
                columns = {column: _format_column(batch[name]) for column, name in selected.items()}
                yield Batch(self.path, range(line, line + len(batch)), columns)
                line += len(batch)

    def _read_xlsx(self) -> Iterator[Batch]:
        sheets = [sheet for sheet in load_sheets(self.path) if sheet.end]
        table_sheets = [sheet for sheet in sheets if self.header.find_row(_iter_sheet_rows(sheet))]
        if len(table_sheets) > 1:
            names = " and ".join(sheet.name for sheet in table_sheets)
            raise InputError(f"{self.path}: the sheets {names} each have the table's header. Keep one.")
        for sheet in table_sheets or sheets[:1]:
            yield from self._read_below_header(_iter_sheet_rows(sheet))

    def _read_csv(self) -> Iterator[Batch]:
        with open_text(self.path, self.lang) as file:
            sample = file.read(DIALECT_SAMPLE_LENGTH)
            dialect = detect_dialect(sample, self.header.find_row)
            if not dialect and re.search(r"[^\s,;|]", sample):
                readers = (CsvDialect(delimiter).parse_text(sample) for delimiter in DELIMITERS)
                raise self._create_header_error(row for reader in readers for row in islice(reader, 3))
            file.seek(0)
            rows = (dialect or CsvDialect(DELIMITERS[0])).create_reader(iter_lines(self.path, file), strict=True)
            yield from self._read_below_header(rows)

    def _read_below_header(self, rows: Iterable[Cells]) -> Iterator[Batch]:
        numbered_rows = self._iter_nonempty_rows(rows)
        skipped_rows = []
        for _, cells in islice(numbered_rows, MAX_HEADER_ROW):
            if not self.header.find_missing_columns(cells):
                self._validate_names(cells)
                yield from self._batch_rows(numbered_rows, cells)
                return
            skipped_rows.append(cells)
        if skipped_rows:
            raise self._create_header_error(skipped_rows[:3])

    def _iter_nonempty_rows(self, rows: Iterable[Cells]) -> Iterator[tuple[int, Cells]]:
        line = 0
        try:
            for line, cells in enumerate(rows, 1):
                if any(cells):
                    yield line, cells
        except csv.Error as error:
            raise InputError(
                f"{locate_row(self.path, line + 1)}: a quotation mark is not closed where the cell ends ({error}). "
                'Put the whole cell in quotes, and double any quote ("") inside it.'
            ) from error

    def _batch_rows(self, numbered_rows: Iterator[tuple[int, Cells]], names: Cells) -> Iterator[Batch]:
        indices, width = self._index_columns(names), len(names)
        for chunk in batched(numbered_rows, PYTHON_ROW_BATCH_SIZE, strict=False):
            # Concatenated files repeat their header.
            rows = {line: cells for line, cells in chunk if cells != names}
            for line in [line for line, cells in rows.items() if len(cells) != width]:
                if any(cell.strip() for cell in rows[line][width:]):
                    message = "has more cells than the header. Put quotes around any cell that contains the delimiter."
                    self.diagnostics.add_error(locate_row(self.path, line), message)
                    del rows[line]
                else:
                    rows[line] += [""] * (width - len(rows[line]))
            yield Batch(self.path, list(rows), {name: [row[i] for row in rows.values()] for name, i in indices.items()})

    def _validate_names(self, names: Cells) -> None:
        keys = sorted(name.strip().casefold() for name in names if name.strip())
        if duplicate := next((key for key, next_key in pairwise(keys) if key == next_key), None):
            raise InputError(f"{self.path}: two columns are named '{duplicate}'. Rename or remove one.")
        self._report_unread_columns(names)

    def _report_unread_columns(self, names: Cells) -> None:
        if message := self.header.describe_unread_columns(names):
            self.diagnostics.add_warning(self.path, message)

    def _create_header_error(self, rows: Iterable[Cells]) -> InputError:
        """Return the error that lists the columns missing from the widest of `rows`."""
        return InputError(f"{self.path}: {self.header.describe_missing_columns(max(rows, key=len))}")
