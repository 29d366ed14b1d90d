"""Invalid inputs, and inputs at and above the size limits."""

import io
import zipfile

import pytest
from input_files import build_sheet_workbook

from tagscout.constants import MAX_NAME_LENGTH, MAX_TEXT_LENGTH
from tagscout.errors import InputError


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"tag_checks.csv": "product_id,tag,answer\n1,a,maybe"}, r"row 2: 'maybe' is not an answer"),
        ({"tag_cutoffs.csv": "tag,cutoff\na,60"}, r"row 2: '60' is not a cutoff"),
        ({"tag_cutoffs.csv": "tag,cutoff\na,nan"}, r"row 2: 'nan' is not a cutoff"),
        ({"tag_examples.json": '{"Food": 12}'}, r"tag_examples.json: is not a list of product ids"),
        ({"tag_examples.json": '{"Food": [12,]}'}, r"tag_examples.json, line 1: not valid JSON"),
        ({"tag_examples.json": "{}", "tag_examples.csv": "tag,product_id"}, r"are both tag_examples"),
        ({"texts.jsonl": "[" * 100_000}, r"row 1: .*nested too deeply"),
        ({"texts.csv": "text\né\n".encode() + b"a" * 2_000_000 + b"\n\xe9 b"}, r"mixes two encodings"),
        ({"texts.xlsx": build_sheet_workbook({"C3": "id", "D3": "text", "C5": 1e18, "D5": "a"})}, r"row 5: .*rounded"),
        (
            {"texts.xlsx": build_sheet_workbook({"A1": "text", "XFD1048576": "a"})},
            r"extends to XFD1048576, over the limit",
        ),
        ({"catalog.csv": "tag\n" + "a" * (MAX_NAME_LENGTH + 1)}, r"row 2: .*longer than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else next(iter(value)),
)
def test_invalid_input_error_names_location_and_cause(read_inputs, files, message):
    with pytest.raises(InputError, match=message):
        read_inputs(files)


@pytest.mark.parametrize("name", ["texts.csv", "texts/book.txt"])
def test_text_is_read_up_to_max_length(read_inputs, name):
    header = "text\n" if name.endswith(".csv") else ""
    assert len(read_inputs({name: header + "a" * MAX_TEXT_LENGTH}).texts[0]["text"]) == MAX_TEXT_LENGTH
    with pytest.raises(InputError, match="longer than the limit of 10,000,000 characters"):
        read_inputs({name: header + "a" * (MAX_TEXT_LENGTH + 1)})


def test_catalog_above_max_tags_raises_error(read_inputs, monkeypatch):
    monkeypatch.setattr("tagscout.inputs.catalog.MAX_CATALOG_TAGS", 2)
    assert len(read_inputs({"catalog.csv": "tag\na\nb"}).catalog) == 2
    with pytest.raises(InputError, match=r"row 4: .*limit of 2 tags"):
        read_inputs({"catalog.csv": "tag\na\nb\nc"})


def test_workbook_above_max_uncompressed_size_raises_error(read_inputs, monkeypatch):
    monkeypatch.setattr("tagscout.inputs.workbook.MAX_WORKBOOK_BYTES", 100_000)
    file = io.BytesIO(build_sheet_workbook({"A1": "text"}))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 100_000)
    with pytest.raises(InputError, match="unzips to more than the limit"):
        read_inputs({"texts.xlsx": file.getvalue()})
