import csv
import datetime
import io
import re

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from input_files import read_id_text_pairs, select_columns
from projects import format_jsonl

from tagscout.errors import InputError


def test_typed_parquet_columns_are_formatted_as_text(read_inputs):
    file, timestamps = io.BytesIO(), pa.array([datetime.datetime(2024, 3, 4, 10), None], pa.timestamp("ns", "UTC"))
    pq.write_table(
        pa.table({"product_id": [12.0, 7.0], "id": [2**62, 1], "date": timestamps, "text": ["a", "b"]}), file
    )
    assert select_columns(
        read_inputs({"reviews.parquet": file.getvalue()}).reviews, "doc_id", "product_id", "date"
    ) == [
        ("4611686018427387904", "12", datetime.date(2024, 3, 4)),
        ("1", "7", None),
    ]


@pytest.mark.parametrize(
    ("name", "content", "warning"),
    [
        ("products.csv", "id;title;opis;cena\n1;Cave;Deep;9\n", "no column 'description'.*: opis, cena"),
        (
            "reviews.jsonl",
            format_jsonl({"product_id": 1, "text": "Good", "data": "2024-03-04"}),
            "no column 'date'.*: data",
        ),
    ],
)
def test_missing_recommended_column_warning_lists_unread_columns(read_inputs, name, content, warning):
    assert re.search(warning, read_inputs({name: content}).warnings)


def test_utf16_without_bom_raises_error(read_inputs):
    with pytest.raises(InputError, match=r"products\.csv: this is not a text file"):
        read_inputs({"products.csv": "id,title\n1,Cave\n".encode("utf-16-le")})


def test_encoding_is_detected_after_long_ascii_prefix(read_inputs):
    content = "text\n" + ("a" * 999 + "\n") * 1100 + "Café"
    assert read_inputs({"texts.csv": content.encode("cp1252")}).texts[-1]["text"] == "Café"


def test_csv_may_have_spaces_after_delimiters(read_inputs):
    assert select_columns(read_inputs({"texts.csv": 'id, text\n1, "Wine, cheese"'}).texts, "text") == ["Wine, cheese"]


LARGE_ID = "1234567890123456789"
PLAIN_CSV = f'id,description\n007,"Café, crème"\n{LARGE_ID},"Two\nlines"\n'
EXPECTED_PRODUCTS = [("007", "Café, crème"), (LARGE_ID, "Two\nlines")]


def build_workbook(*sheets):
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = workbook.create_sheet()
        for row in rows:
            sheet.append(row)
    workbook.save(file)
    return file.getvalue()


def build_parquet(**columns):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file)
    return file.getvalue()


PRODUCT_FILES = {
    "plain": {"products.csv": PLAIN_CSV},
    "bom": {"products.csv": PLAIN_CSV.encode("utf-8-sig")},
    "windows": {"products.csv": PLAIN_CSV.encode("cp1252")},
    "utf-16": {"products.csv": PLAIN_CSV.encode("utf-16")},
    "semicolons": {"products.csv": f'sep=;\r\nid;description\r\n007;Café, crème\r\n{LARGE_ID};"Two\nlines"\r\n'},
    "tabs": {"products.tsv": f'id\tdescription\n007\tCafé, crème\n{LARGE_ID}\t"Two\nlines"'},
    "title and empty rows": {"Products.CSV": "Export of May,\n\n" + PLAIN_CSV.replace("id,d", " ID ,D") + ",\n\n"},
    "jsonl": {
        "products.jsonl": format_jsonl(
            {"id": "007", "description": "Café, crème"}, {"id": int(LARGE_ID), "description": "Two\nlines"}
        )
    },
    "parquet": {"products.parquet": build_parquet(id=["007", LARGE_ID], description=["Café, crème", "Two\nlines"])},
    "xlsx": {"products.xlsx": build_workbook([["Notes"]], [["Export"], [], ["Id", "Description"], *EXPECTED_PRODUCTS])},
    "directory": {
        "products/a.csv": 'id,description\n007,"Café, crème"',
        "products/b.jsonl": format_jsonl({"id": LARGE_ID, "description": "Two\nlines"}),
        "products/.DS_Store": b"\0",
    },
}


@pytest.mark.parametrize("variant", PRODUCT_FILES)
def test_table_is_equal_in_every_file_format(write_inputs, variant):
    assert read_id_text_pairs(write_inputs(PRODUCT_FILES[variant])) == EXPECTED_PRODUCTS


CELL = st.text(st.sampled_from('ab é,;|\t"\n\r😀'), min_size=1).filter(str.strip)


@settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(cells=st.lists(CELL, min_size=1, max_size=5), delimiter=st.sampled_from(",;\t|"))
def test_any_text_round_trips_with_any_delimiter(write_inputs, cells, delimiter):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([("id", "description"), *enumerate(cells)])
    assert read_id_text_pairs(write_inputs({"products.csv": file.getvalue()})) == [
        (str(i), cell) for i, cell in enumerate(cells)
    ]


def test_code_page_depends_on_language(write_inputs):
    assert read_id_text_pairs(write_inputs({"products.csv": "id;title\n1;Музей".encode("cp1251")}, "ru")) == [
        ("1", "Музей")
    ]


def test_single_column_csv_may_contain_commas(write_inputs):
    assert [
        text for _, text in read_id_text_pairs(write_inputs({"texts.csv": "text\nWine, then cheese\n"}), "texts")
    ] == ["Wine, then cheese"]


def test_column_names_can_be_mapped(write_inputs):
    directory = write_inputs({"reviews.csv": "id,Listing ID,comments,text\n1,7,Nice,other"})
    assert read_id_text_pairs(directory, "reviews", {"reviews": {"product_id": "listing_id", "text": "comments"}}) == [
        ("1", "Nice")
    ]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"products.csv": "id,name\n1,x"}, r"products.csv: has no column 'title' or 'description'.*found: id, name"),
        ({"products.jsonl": format_jsonl({"title": "x"})}, r"products.jsonl: has no column 'id'"),
        ({"products.csv": "id,title\n1,a\n2,b,c"}, r"products.csv, row 3: has more cells"),
        ({"products.csv": 'id,title\n1,a\n2,"b\n3,c'}, r"products.csv, row 3: a quotation mark"),
        ({"products.csv": "id,title\n1,a\n1,b"}, r"row 3: the id '1' is also that of .*row 2"),
        ({"products.csv": "id,title\n1.23457E+18,a"}, r"row 2: .*rounded by a spreadsheet"),
        (
            {"products.xlsx": build_workbook([["id", "title"], [float(LARGE_ID), "a"]])},
            r"row 2: .*rounded by a spreadsheet",
        ),
        ({"products.jsonl": '{"id": 1, "title": "a"}\n{"id": 2,'}, r"products.jsonl, row 2: not valid JSON"),
        ({"products.xlsx": b"not a workbook"}, r"products.xlsx: cannot be read"),
        ({"products.parquet": b"not parquet"}, r"products.parquet: cannot be read"),
        ({"products.csv": b"PK\3\4\0\0"}, r"products.csv: this is not a text file"),
        ({"products.xls": b"old"}, r"products.xls: .*Save it as .csv"),
        (
            {"products.csv": "id,title\n1,a", "products.tsv": "id\ttitle\n2\tb"},
            r"products.csv and products.tsv are both",
        ),
    ],
)
def test_invalid_table_error_names_location_and_cause(write_inputs, files, message):
    with pytest.raises(InputError, match=message):
        read_id_text_pairs(write_inputs(files))
