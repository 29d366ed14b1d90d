from input_files import PRODUCTS_CSV, select_columns

from tagscout.storage.csv_files import write_csv


def test_blank_product_and_unknown_example_product_warn(read_inputs):
    result = read_inputs(
        {"products.csv": PRODUCTS_CSV + "13,\n", "tag_examples.csv": "product_id,tag\n13,Sport\n14,Sport"}
    )
    assert "products.csv, row 4: the product '13' has no title" in result.warnings
    assert "row 3: the product '14', given for 'Sport', is not in products" in result.warnings
    assert "'13', given" not in result.warnings


def test_numeric_json_ids_match_csv_ids(read_inputs):
    result = read_inputs({"products.csv": PRODUCTS_CSV, "tag_examples.json": '{"Food": [12, 7, "12", 12.0]}'})
    assert select_columns(result.tag_examples, "product_id", "tag") == [("12", "Food"), ("007", "Food")]


def test_ambiguous_numeric_id_is_not_resolved(read_inputs):
    result = read_inputs({"products.csv": PRODUCTS_CSV + "07,Boat", "tag_examples.json": '{"Food": [7]}'})
    assert select_columns(result.tag_examples, "product_id") == ["7"]


def test_checks_use_majority_of_each_persons_last_answer(read_inputs):
    rows = ["12,Food,yes,Al", "12,Food,yes,Al", "12,food,no,Bo", "12,Food,No,Cy"]
    rows += ["12,Art,no,Al", "12,Art,YES,al", "12,Art,,Al", "12,Sport,yes,", "12,Sport,no,"]
    result = read_inputs(
        {"products.csv": PRODUCTS_CSV, "tag_checks.csv": "\n".join(["product_id,tag,answer,by", *rows])}
    )
    assert select_columns(result.tag_checks, "tag", "is_right") == [("Food", False), ("Art", True)]


def test_output_csv_round_trips_through_excel(read_inputs, tmp_path):
    write_csv(tmp_path / "output.csv", ["product_id", "tag", "score", "answer"], [["007", "=Café", 0.5, ""]])
    lines = (tmp_path / "output.csv").read_text("utf-8-sig").splitlines()
    # A German Excel: semicolons, a decimal comma, the Windows code page, and no zeros before a number.
    saved = "\r\n".join(lines).replace(",", ";").replace("0.5;", "0,5;yes").replace("007", "7").encode("cp1252")
    result = read_inputs(
        {"products.csv": PRODUCTS_CSV, "tag_checks.csv": saved, "tag_cutoffs.csv": "tag;cutoff\n'=Café;0,4"}, "de"
    )
    assert result.tag_checks == [{"product_id": "007", "tag": "=Café", "is_right": True}]
    assert result.tag_cutoffs == [{"tag": "=Café", "cutoff": 0.4}]
