"""Builders and readers that the tests of the inputs share."""

import io

import openpyxl

from tagscout.inputs.directory import open_input_directory
from tagscout.inputs.tables import write_tables
from tagscout.records import Text
from tagscout.storage.parquet import read_records

PRODUCTS_CSV = "id,title\n007,Cave\n12,Kayak\n"


def select_columns(rows, *names):
    return [row[names[0]] if len(names) == 1 else tuple(row[name] for name in names) for row in rows]


def build_sheet_workbook(cells):
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    for reference, value in cells.items():
        workbook.active[reference] = value
    workbook.save(file)
    return file.getvalue()


def read_id_text_pairs(directory, source="products", columns=None):
    inputs = open_input_directory(directory, columns or {})
    write_tables(inputs, directory.parent / "tables")
    texts = list(read_records(directory.parent / "tables" / f"{source}.parquet", Text))
    inputs.diagnostics.raise_errors()
    return [(text.doc_id, text.text) for text in texts]
