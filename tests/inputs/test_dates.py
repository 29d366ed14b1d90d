import datetime

import pytest
from input_files import select_columns

from tagscout.errors import InputError
from tagscout.inputs.tables import read_language

MARCH_4, APRIL_3 = datetime.date(2024, 3, 4), datetime.date(2024, 4, 3)
DATE_STRINGS = {
    "en": [
        *("2024-03-04", "2024/3/4", "20240304", "2024-03-04T23:30:00-08:00", "2024-03-04 09:00:00.123 UTC"),
        *("45355", "45355.75", "1709553600", "1709553600000", "4 March 2024", "March 4th, 2024 at 3:15 PM"),
        *("04-Mar-24", "Mon, 04 Mar 2024 10:00:00 +0000", "Mon Mar 04 10:00:00 +0000 2024"),
    ],
    "de": ["4. März 2024", "Montag, 4. März 2024 um 14:30 Uhr", "45355,5", "4 March 2024"],
    "fr": ["4 mars 2024", "lundi 4 mars 2024"],
    "es": ["4 de marzo de 2024"],
    "ru": ["4 марта 2024 г."],
    "zh": ["2024年3月4日"],
}


def format_dated_reviews(*dates):
    return "product_id;date;text\n" + "".join(f"1;{date};Good\n" for date in dates)


@pytest.mark.parametrize("lang", DATE_STRINGS)
def test_date_formats_parse_to_same_date(read_inputs, lang):
    dates = select_columns(
        read_inputs({"reviews.csv": format_dated_reviews(*DATE_STRINGS[lang])}, lang).reviews, "date"
    )
    assert dict(zip(DATE_STRINGS[lang], dates, strict=True)) == dict.fromkeys(DATE_STRINGS[lang], MARCH_4)


@pytest.mark.parametrize(
    ("last_date", "order", "expected"),
    [
        ("25/04/2024", "auto", APRIL_3),
        ("4/25/24 9:00 PM", "auto", MARCH_4),
        ("25.04.2024", "month-first", APRIL_3),
        ("01/02/2024", "month-first", MARCH_4),
        ("01/02/2024", "day-first", APRIL_3),
    ],
)
def test_date_order_is_inferred_from_column_before_setting(read_inputs, last_date, order, expected):
    assert (
        read_inputs({"reviews.csv": format_dated_reviews(*["03/04/2024"] * 1500, last_date)}, date_order=order).reviews[
            0
        ]["date"]
        == expected
    )


def test_date_order_falls_back_to_other_files(read_inputs):
    files = {"reviews/a.csv": format_dated_reviews("03/04/2024"), "reviews/b.csv": format_dated_reviews("25/04/2024")}
    assert read_inputs(files).reviews[0]["date"] == APRIL_3


@pytest.mark.parametrize(
    ("dates", "cause"),
    [
        (["05/05/2024", "03/04/2024"], "no other date"),
        (["25/04/2024", "03/04/2024", "04/25/2024"], "both orders"),
        (["25/04/2024", "03/04/2024", *["25/04/2024"] * 1500, "04/25/2024"], "both orders"),
    ],
)
def test_ambiguous_date_order_error_names_setting(read_inputs, dates, cause):
    with pytest.raises(InputError, match=rf"reviews.csv, row 3: .*'03/04/2024'.*{cause}.*vars.date_order"):
        read_inputs({"reviews.csv": format_dated_reviews(*dates)})


def test_unknown_date_order_raises_error():
    with pytest.raises(InputError, match=r"vars.date_order is 'dmy'"):
        read_language("en", "dmy")
