"""Computes the content of a CSV, JSONL or Parquet table after an edit, preserving the rest of the file."""

import codecs
import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from tagscout.feedback.saved import Cells
from tagscout.inputs.columns import Header
from tagscout.inputs.formats import format_cell
from tagscout.inputs.text_files import open_text
from tagscout.storage.csv_files import CsvDialect, detect_dialect, escape_formula, unescape_formula

LINE_END = re.compile(r"(?:\r\n|\n|\r)\Z")
# By byte order mark: the codec of that byte order. UTF-32 is first because its mark starts with that of UTF-16.
BOM_ENCODINGS = {"\ufeff".encode(name): name for name in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")}


@dataclass(frozen=True)
class FileEdit:
    header: Header
    lang: str
    added_rows: list[Cells]
    # Values of `Row.line`.
    dropped_lines: set[int]

    def map_columns(self, names: Sequence[str]) -> dict[str, str]:
        """Return the name in the header row `names` of each standard column that it has."""
        return {column: names[i] for column, i in self.header.index_columns(names).items()}

    def list_new_columns(self, names: Sequence[str]) -> list[str]:
        """Return the columns that `added_rows` need and `names` lacks, or all columns if `names` is empty."""
        missing = (column for column in self.header.table.columns if column not in self.map_columns(names))
        needed = (column for column in missing if not names or any(row[column] for row in self.added_rows))
        return [str(self.header.user_names.get(column, column)) for column in needed]

    def build_records(self, names: Sequence[str]) -> list[dict[str, str]]:
        """Return `added_rows` keyed by `names`, for a format that has no formulas."""
        columns = self.map_columns(names).items()
        return [{name: _escape_apostrophe(row[column]) for column, name in columns} for row in self.added_rows]


def _escape_apostrophe(cell: str) -> str:
    """Return `cell` with another leading apostrophe if `read` would strip its first as a formula escape."""
    return cell if unescape_formula(cell) == cell else f"'{cell}"


def _decode_file(path: Path, lang: str) -> tuple[str, bytes, str]:
    """Return the text, byte order mark and encoding of `path`. A new file gets the mark that Excel needs for UTF-8."""
    if not path.exists():
        return "", codecs.BOM_UTF8, "utf-8"
    bom = next(filter(path.read_bytes().startswith, BOM_ENCODINGS), b"")
    with open_text(path, lang) as file:
        return file.read(), bom, BOM_ENCODINGS.get(bom) or file.encoding.removesuffix("-sig")


def _encode_text(text: str, bom: bytes, encoding: str, fallback_encoding: str) -> bytes:
    try:
        return bom + text.encode(encoding)
    except UnicodeEncodeError:
        # The file's code page lacks a character of the added rows.
        return text.encode(fallback_encoding)


def _iter_csv_records(text: str, dialect: CsvDialect) -> Iterator[tuple[list[str], str]]:
    """Yield the cells and the source text of each record."""
    lines = io.StringIO(text, newline="").readlines()
    reader, start = dialect.create_reader(lines), 0
    for cells in reader:
        yield cells, "".join(lines[start : reader.line_num])
        start = reader.line_num


def rewrite_csv(path: Path, edit: FileEdit) -> bytes:
    text, bom, encoding = _decode_file(path, edit.lang)
    if not (dialect := detect_dialect(text, edit.header.find_row)):
        dialect = CsvDialect("\t" if path.suffix.lower() == ".tsv" else ",")
        text = dialect.delimiter.join(edit.list_new_columns([])) + "\r\n"
    records = list(_iter_csv_records(text, dialect))
    rows = [cells for cells, _ in records]
    header_index = rows.index(names := edit.header.find_row(rows))
    new_names = edit.list_new_columns(names)
    newline = match[0] if (match := LINE_END.search(records[header_index][1])) else "\r\n"
    output = io.StringIO(newline="")
    writer = csv.writer(output, delimiter=dialect.delimiter, lineterminator=newline)
    for line, (cells, source) in enumerate(records, 1):
        if line in edit.dropped_lines:
            continue
        if new_names and cells and line > header_index:
            output.write(LINE_END.sub("", source) + dialect.delimiter)
            if cells == names:
                # Without the space, the extended header would be detected as another dialect.
                writer.writerow(" " * dialect.skip_initial_space + name for name in new_names)
            else:
                output.write(dialect.delimiter * (len(names) + len(new_names) - len(cells) - 1) + newline)
        else:
            output.write(source if LINE_END.search(source) else source + newline)
    columns = edit.map_columns(names + new_names)
    for row in edit.added_rows:
        escaped_cells = {name: escape_formula(row[column]) for column, name in columns.items()}
        writer.writerow(escaped_cells.get(name, "") for name in names + new_names)
    return _encode_text(output.getvalue(), bom, encoding, "utf-8-sig")


def rewrite_jsonl(path: Path, edit: FileEdit) -> bytes:
    text, bom, encoding = _decode_file(path, edit.lang)
    lines = [line if LINE_END.search(line) else f"{line}\n" for line in io.StringIO(text, newline="")]
    names = list(dict.fromkeys(name for line in lines if line.strip() for name in json.loads(line)))
    lines = [line for number, line in enumerate(lines, 1) if number not in edit.dropped_lines]
    records = edit.build_records(names + edit.list_new_columns(names))
    lines += [json.dumps(record, ensure_ascii=False) + "\n" for record in records]
    return _encode_text("".join(lines), bom, encoding, "utf-8")


def rewrite_parquet(path: Path, edit: FileEdit) -> bytes:
    with pq.ParquetFile(path) as file:
        table = file.read()
    table = table.filter(pa.array([line not in edit.dropped_lines for line in range(1, len(table) + 1)], pa.bool_()))
    for name in edit.list_new_columns(table.column_names):
        table = table.append_column(name, pa.nulls(len(table), pa.string()))
    records = edit.build_records(names := table.column_names)
    columns = {name: _extend_column(table[name], [record.get(name) or None for record in records]) for name in names}
    sink = pa.BufferOutputStream()
    # pandas' metadata records the row count and the types, which may both have changed.
    metadata = {key: value for key, value in (table.schema.metadata or {}).items() if key != b"pandas"}
    pq.write_table(pa.table(columns, metadata=metadata), sink)
    return bytes(sink.getvalue())


def _extend_column(column: pa.ChunkedArray, cells: list[str | None]) -> pa.ChunkedArray:
    """Return `column` followed by `cells`, as strings if its type would alter one, as an integer alters `007`."""
    strings = pa.array(cells, pa.string())
    with suppress(pa.ArrowException):
        typed = strings.cast(column.type) if any(cells) else pa.nulls(len(cells), column.type)
        if [format_cell(value) or None for value in typed.to_pylist()] == cells:
            return pa.chunked_array([*column.chunks, typed], column.type)
    return pa.chunked_array([[format_cell(value) or None for value in column.to_pylist()], strings], pa.string())
