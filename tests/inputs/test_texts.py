import pytest
from input_files import PRODUCTS_CSV, read_id_text_pairs, select_columns
from projects import format_jsonl

from tagscout.errors import InputError


def test_invalid_reviews_warn_and_only_blank_texts_are_skipped(read_inputs):
    reviews = "product_id,date,text\n12,,a\n12,3 days ago,b\n99,2024-03-04,c\n12,2999-01-01,d\n12,, \n12,,\n"
    result = read_inputs({"products.csv": PRODUCTS_CSV, "reviews.csv": reviews})
    assert select_columns(result.reviews, "text") == ["a", "b", "c", "d"]
    expected = [
        "row 2: reviews without a date still count: only this one",
        "row 3: reviews whose date cannot be read count as undated: only this one ('3 days ago')",
        "row 4: reviews of a product that is not in products still count: only this one ('99')",
        "row 5: reviews are dated far in the future",
        "row 6: reviews without text are skipped: 2,",
    ]
    assert [line for line in expected if line not in result.warnings] == []


def test_valid_inputs_produce_no_warning(read_inputs):
    assert not read_inputs(
        {"products.csv": PRODUCTS_CSV, "reviews.csv": "product_id,date,text\n007,2024-03-04,Good"}
    ).warnings


def test_repeated_row_is_deduplicated_and_conflicting_row_raises_error(read_inputs):
    first_file = "id,product_id,date,text\n" + "".join(f"{i},1,2024-03-04,Good\n" for i in range(1500))
    repeated_row = {"id": 1200, "product_id": 1, "date": "4 March 2024", "text": "Good"}
    assert (
        len(read_inputs({"reviews/a.csv": first_file, "reviews/b.jsonl": format_jsonl(repeated_row)}).reviews) == 1500
    )
    with pytest.raises(InputError, match=r"b.jsonl, row 1: the id '1200' is also that of .*a.csv, row 1202"):
        read_inputs({"reviews/b.jsonl": format_jsonl(repeated_row | {"text": "Bad"})})


def test_underscore_and_dot_names_are_ignored_at_any_depth(read_inputs):
    ignored_names = ["_old.csv", "_temporary/0/part.csv", "2024/_SUCCESS", "2024/.cache/part.csv"]
    files = {f"texts/{name}": "text\nIgnored" for name in ignored_names} | {"gold/_drafts/train.jsonl": "{"}
    assert select_columns(read_inputs(files | {"texts/2024/part.csv": "text\nRead"}).texts, "text") == ["Read"]


def test_each_document_in_texts_directory_is_one_text(write_inputs):
    directory = write_inputs({"texts/a.md": "# One\n\nTwo", "texts/blog/b.html": "<p>Three</p>"})
    assert read_id_text_pairs(directory, "texts") == [("a.md", "# One\n\nTwo"), ("blog/b.html", "<p>Three</p>")]


def test_generated_id_is_independent_of_row_number(write_inputs):
    single_row = read_id_text_pairs(write_inputs({"texts.csv": "text\nB"}), "texts")
    several_rows = read_id_text_pairs(write_inputs({"texts.csv": "text\nA\nB\nB"}), "texts")
    assert several_rows[1] == single_row[0]
    assert len({doc_id for doc_id, _ in several_rows}) == 3
