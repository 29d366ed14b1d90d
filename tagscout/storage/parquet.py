"""Records as Parquet files, written and read in batches."""

import datetime
from collections.abc import Iterable, Iterator
from dataclasses import fields
from itertools import batched
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq

from tagscout.constants import TEXT_SOURCES
from tagscout.records import LabelledSpan, Term, Text
from tagscout.storage.files import write_atomically

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

ROW_BATCH_SIZE = 10_000


ARROW_TYPES: dict[Any, pa.DataType] = {
    str: pa.string(),
    str | None: pa.string(),
    int: pa.int64(),
    int | None: pa.int64(),
    float: pa.float64(),
    bool: pa.bool_(),
    datetime.date | None: pa.date32(),
    list[str]: pa.list_(pa.string()),
    list[int] | None: pa.list_(pa.int64()),
    list[tuple[str, str]]: pa.map_(pa.string(), pa.string()),
}
ARROW_TYPES[list[LabelledSpan]] = pa.list_(
    pa.struct({name: ARROW_TYPES[field_type] for name, field_type in LabelledSpan.__annotations__.items()})
)


def build_schema[Record: DataclassInstance](record_type: type[Record]) -> pa.Schema:
    return pa.schema([(column.name, ARROW_TYPES[column.type]) for column in fields(record_type)])


def write_parquet(path: Path, schema: pa.Schema, batches: Iterable[pa.Table | pa.RecordBatch], **options: Any) -> int:
    """Stream `batches` to `path` atomically, and return the row count. `options` go to `ParquetWriter`."""
    row_count = 0
    with (
        write_atomically(path) as temporary_path,
        pq.ParquetWriter(temporary_path, schema, compression="zstd", **options) as writer,
    ):
        for batch in batches:
            writer.write(batch.cast(schema))
            row_count += len(batch)
    return row_count


def write_records[Record: DataclassInstance](path: Path, record_type: type[Record], records: Iterable[Record]) -> int:
    """Write `records` to `path`, and return their count. Equal records give identical bytes."""
    schema = build_schema(record_type)
    batches = batched(records, ROW_BATCH_SIZE, strict=False)
    columns = ({name: [getattr(row, name) for row in rows] for name in schema.names} for rows in batches)
    return write_parquet(path, schema, (pa.table(batch, schema) for batch in columns))


def read_records[Record: DataclassInstance](path: Path, record_type: type[Record]) -> Iterator[Record]:
    with pq.ParquetFile(path) as file:
        for group in range(file.num_row_groups):
            columns = file.read_row_group(group, use_threads=False).columns
            yield from map(record_type, *(column.to_pylist() for column in columns), strict=True)


def read_terms(path: Path) -> list[str]:
    return [record.term for record in read_records(path, Term)]


def read_texts(tables: Path) -> Iterator[tuple[str, Text]]:
    """Yield `(source, text)` for every text in the directory `tables`."""
    for source in TEXT_SOURCES:
        yield from ((source, text) for text in read_records(tables / f"{source}.parquet", Text))


def count_texts(tables: Path, sources: Iterable[str] = TEXT_SOURCES) -> int:
    return sum(pq.read_metadata(tables / f"{source}.parquet").num_rows for source in sources)
