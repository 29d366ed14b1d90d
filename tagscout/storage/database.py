"""SQL over Parquet files, for the joins and counts that must not need all rows in memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pyarrow as pa

from tagscout.constants import TEXT_SOURCES
from tagscout.storage.files import create_temporary_path
from tagscout.storage.parquet import ROW_BATCH_SIZE, write_parquet

Database = duckdb.DuckDBPyConnection
# Beyond this, a query spills to disk.
MEMORY_LIMIT = "400MB"


@contextmanager
def open_language_database(tables: Path) -> Iterator[Database]:
    """Yield a connection with the view `texts` over the Parquet files in `tables`.

    The view has the columns of `Text`, `source`, `position` (the input order) and `key` (the text's digest).
    """
    config: dict[str, str | bool | int | float | list[str]] = {"memory_limit": MEMORY_LIMIT, "threads": 1}
    with create_temporary_path(tables.with_name("spill")) as spill_directory, duckdb.connect(config=config) as database:
        database.execute("SET enable_progress_bar = false")
        database.execute(f"SET temp_directory = {quote_path(spill_directory)}")
        source_queries = (
            f"""SELECT '{source}' AS source, ({rank}::BIGINT << 40) + file_row_number AS position,
                unhex(md5(text)) AS key, doc_id, product_id, field, text, date
                FROM read_parquet({quote_path(tables / f"{source}.parquet")}, file_row_number = true)"""
            for rank, source in enumerate(TEXT_SOURCES)
        )
        database.execute(f"CREATE VIEW texts AS {' UNION ALL '.join(source_queries)}")
        yield database


def quote_path(path: Path) -> str:
    """Return `path` as an SQL string literal, for statements that take no parameters."""
    return "'" + path.as_posix().replace("'", "''") + "'"


def write_query(database: Database, query: str, path: Path, schema: pa.Schema | None = None) -> int:
    """Stream the rows of `query` to the Parquet file `path` atomically, and return the row count."""
    batches = database.sql(query).to_arrow_reader(ROW_BATCH_SIZE)
    return write_parquet(path, schema or batches.schema, batches)


def iter_rows(database: Database) -> Iterator[tuple]:
    """Yield the rows of the last executed query, fetching them in batches."""
    while rows := database.fetchmany(ROW_BATCH_SIZE):
        yield from rows


def iter_rows_with_text(database: Database, query: str, parameters: object = None) -> Iterator[tuple[str, tuple]]:
    """Yield `(text, row)` for each row of `query`, whose columns `source`, `doc_id` and `field` identify the text.

    Rows are ordered by text, then by their columns. Each text is fetched once: a substring in SQL takes time linear in
    the text's length for every row, and a text can have millions of characters.
    """
    database.execute(
        f"""WITH positioned AS MATERIALIZED (
            SELECT position, selected.* FROM ({query}) selected JOIN texts USING (source, doc_id, field)
        )
        FROM (
            SELECT position, text AS full_text FROM texts SEMI JOIN positioned USING (position)
            UNION ALL BY NAME FROM positioned
        )
        ORDER BY ALL NULLS LAST""",
        parameters,
    )
    text = ""
    for row in iter_rows(database):
        if row[1] is None:
            yield text, row[2:]
        else:
            text = row[1]
