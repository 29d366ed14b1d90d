"""Reads products, reviews and texts as Arrow tables of `Text`, with one row per text cell.

The daily run rereads millions of rows, so each batch is processed by column.
"""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import replace

import pyarrow as pa

from tagscout.constants import MAX_TEXT_LENGTH
from tagscout.inputs.columns import PRODUCT_FIELDS, PRODUCTS, REVIEWS, TEXTS, Table
from tagscout.inputs.date_column import DateColumnParser
from tagscout.inputs.directory import InputDirectory
from tagscout.inputs.ids import IdRegistry, ProductIds, read_id_column
from tagscout.inputs.rows import Batch
from tagscout.inputs.text_files import TOO_LONG_MESSAGE
from tagscout.inputs.warning_counter import WarningCounter
from tagscout.records import Text
from tagscout.storage.parquet import build_schema


def read_products(directory: InputDirectory, products: ProductIds) -> Iterator[pa.Table]:
    """Yield titles and descriptions, and add their ids to `products`, against which the other tables are checked."""
    warnings = WarningCounter()
    registry = IdRegistry(directory.diagnostics, warnings)
    for batch in directory.iter_batches(PRODUCTS):
        _check_lengths(directory, batch, PRODUCT_FIELDS)
        ids, duplicate_indices = registry.register_batch(batch, [batch[field] for field in PRODUCT_FIELDS])
        products.known.update(ids)
        batch = replace(batch, columns=batch.columns | {"id": ids}).drop_rows(duplicate_indices)
        for index in batch.find_blank_rows(PRODUCT_FIELDS):
            message = f"the product '{batch['id'][index]}' has no title or description, so it cannot be tagged."
            directory.diagnostics.add_warning(batch.get_location(index), message)
        cells = [
            (doc_id, field, text)
            for doc_id, *texts in zip(batch["id"], *(batch[field] for field in PRODUCT_FIELDS), strict=True)
            for field, text in zip(PRODUCT_FIELDS, texts, strict=True)
            if text and not text.isspace()
        ]
        if cells:
            doc_ids, fields, texts = zip(*cells, strict=True)
            yield _build_table([], doc_id=doc_ids, product_id=doc_ids, field=fields, text=texts)
    warnings.report_warnings(directory.diagnostics)


def read_reviews(directory: InputDirectory, products: ProductIds) -> Iterator[pa.Table]:
    warnings = WarningCounter()
    registry, date_parser = IdRegistry(directory.diagnostics, warnings), DateColumnParser(directory, warnings)
    for batch in _iter_text_batches(directory, REVIEWS, warnings):
        product_ids, dates = _read_product_ids(directory, batch, products, warnings), date_parser.parse_batch(batch)
        # The parsed date is hashed, so that a generated id does not depend on the file's date format.
        iso_dates = {date: str(date) for date in set(dates)}
        content_columns = [product_ids, list(map(iso_dates.__getitem__, dates)), batch["text"]]
        ids, duplicate_indices = registry.register_batch(batch, content_columns)
        nullable_ids = [product_id or None for product_id in product_ids]
        yield _build_table(duplicate_indices, doc_id=ids, product_id=nullable_ids, text=batch["text"], date=dates)
    warnings.report_warnings(directory.diagnostics)


def read_other_texts(directory: InputDirectory) -> Iterator[pa.Table]:
    warnings = WarningCounter()
    registry = IdRegistry(directory.diagnostics, warnings)
    for batch in _iter_text_batches(directory, TEXTS, warnings):
        ids, duplicate_indices = registry.register_batch(batch, [batch["source"], batch["text"]])
        yield _build_table(duplicate_indices, doc_id=ids, text=batch["text"])
    warnings.report_warnings(directory.diagnostics)


def _iter_text_batches(directory: InputDirectory, table: Table, warnings: WarningCounter) -> Iterator[Batch]:
    """Yield the batches of `table` without the rows whose `text` is blank."""
    for batch in directory.iter_batches(table):
        _check_lengths(directory, batch, ["text"])
        blank_indices = batch.find_blank_rows(["text"])
        warnings.add_rows(f"{table.name} without text are skipped", batch, blank_indices)
        if len(blank_indices) < len(batch):
            yield batch.drop_rows(blank_indices)


def _check_lengths(directory: InputDirectory, batch: Batch, columns: Sequence[str]) -> None:
    for column in columns:
        if max(map(len, batch[column]), default=0) > MAX_TEXT_LENGTH:
            for index in (i for i, text in enumerate(batch[column]) if len(text) > MAX_TEXT_LENGTH):
                directory.diagnostics.add_error(batch.get_location(index), TOO_LONG_MESSAGE)


def _read_product_ids(
    directory: InputDirectory, batch: Batch, products: ProductIds, warnings: WarningCounter
) -> list[str]:
    ids = read_id_column(batch, "product_id", directory.diagnostics)
    blank_indices = batch.find_blank_rows(["product_id"])
    warnings.add_rows("reviews without a product_id are read, but belong to no product", batch, blank_indices)
    if resolved := {product_id: products.resolve_id(product_id) for product_id in products.find_unknown(ids)}:
        unknown = [i for i, product_id in enumerate(ids) if resolved.get(product_id) == product_id]
        warnings.add_rows("reviews of a product that is not in products still count", batch, unknown, "product_id")
        renamed = [i for i, product_id in enumerate(ids) if resolved.get(product_id, product_id) != product_id]
        warnings.add_rows("product_ids are matched by their number, as 7 is to 007", batch, renamed, "product_id")
        return list(map(resolved.get, ids, ids, strict=True))
    return ids


def _build_table(dropped_indices: list[int], **columns: Sequence[str | datetime.date | None]) -> pa.Table:
    """Return `columns` in the schema of `Text`, without the rows at `dropped_indices`."""
    row_count = len(columns["text"])
    defaults = {"product_id": pa.nulls(row_count), "field": pa.repeat("text", row_count), "date": pa.nulls(row_count)}
    table = pa.table(defaults | columns, build_schema(Text))
    if not dropped_indices:
        return table
    return table.take(pa.array(sorted(set(range(row_count)).difference(dropped_indices)), pa.int64()))
