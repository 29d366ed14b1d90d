"""Parses dates in the common formats. A time of day is dropped, without time zone conversion."""

import datetime
import re
from collections.abc import Iterable
from functools import cache

lazy from dateparser.data.languages_info import language_order
lazy from dateparser.date import DateDataParser

from tagscout.errors import InputError
from tagscout.text.languages import get_spacy_code

AUTO, DAY_FIRST, MONTH_FIRST = DATE_ORDERS = ("auto", "day-first", "month-first")
TIME = re.compile(
    r"[T ]?(?<!\d)\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[AaPp]\.?[Mm]\b\.?)?( ?(Z|UTC|GMT)\b)?( ?[+-]\d\d:?\d\d)?"
)
YEAR_FIRST = re.compile(r"(\d{4})\s*[-/.年년]\s*(\d\d?)\s*[-/.月월]\s*(\d\d?)(?!\d)|(\d{4})(\d\d)(\d\d)(?:$|[T\s])")
# Words may come first, such as the weekday.
YEAR_LAST = re.compile(r"(?:[^\W\d]{1,20}\.?,? ){0,3}(\d\d?)(?: ?[-/.] ?| )(\d\d?)(?: ?[-/.] ?| )(\d{4}|\d\d)(?!\d)")
EXCEL_SERIAL = re.compile(r"(\d{5})([.,]\d+)?")
EXCEL_DAY_ZERO = datetime.date(1899, 12, 30)
# Unix time in seconds, milliseconds, microseconds or nanoseconds.
TIMESTAMP = re.compile(r"(\d{9,10})(\d{3}){0,3}(\.\d+)?")
# As in Excel, 29 is 2029 and 50 is 1950.
MAX_SHORT_YEAR_IN_2000S = 49
# No date is this long, and the parser is slow on prose.
MAX_DATE_LENGTH = 80


def check_date_order(order: str) -> None:
    if order not in DATE_ORDERS:
        raise InputError(f"project.yml: vars.date_order is '{order}'. Write {', '.join(DATE_ORDERS)}.")


def strip_time(value: str) -> str:
    """Return `value` without its time of day, which leaves few distinct values to parse."""
    value = value.strip().removeprefix("'")
    return TIME.sub(" ", value).strip() if ":" in value and len(value) <= MAX_DATE_LENGTH else value


def infer_date_orders(values: Iterable[str]) -> set[str]:
    """Return the orders that unambiguous `values` imply, as 25/04/2025 implies day-first."""
    pairs = [(int(match[1]), int(match[2])) for match in map(YEAR_LAST.match, values) if match]
    return {
        DAY_FIRST if first > 12 else MONTH_FIRST
        for first, second in pairs
        if min(first, second) <= 12 < max(first, second) <= 31
    }


def is_ambiguous(value: str) -> bool:
    match = YEAR_LAST.match(value)
    return bool(match and int(match[1]) != int(match[2]) and all(1 <= int(part) <= 12 for part in match.group(1, 2)))


def parse_date(value: str, lang: str, order: str, *, month_names: bool = True) -> datetime.date | None:
    """Return the date in `value`, or None if it is invalid or relative ("3 days ago").

    With `month_names`, a value in no numeric format goes to dateparser, which is slow.
    """
    try:
        if match := YEAR_FIRST.match(value):
            return datetime.date(*map(int, filter(None, match.groups())))
        if match := YEAR_LAST.match(value):
            day, month, year = map(int, match.groups())
            if month > 12 or (order == MONTH_FIRST and day <= 12):
                day, month = month, day
            century = 0 if year >= 100 else 2000 if year <= MAX_SHORT_YEAR_IN_2000S else 1900
            return datetime.date(century + year, month, day)
        if match := EXCEL_SERIAL.fullmatch(value):
            return EXCEL_DAY_ZERO + datetime.timedelta(int(match[1]))
        if match := TIMESTAMP.fullmatch(value):
            return datetime.datetime.fromtimestamp(int(match[1]), datetime.UTC).date()
    except ValueError:
        return None
    if not (month_names and len(value) <= MAX_DATE_LENGTH and re.search(r"\d\d", value)):
        return None
    parsed = _get_date_parser(lang).get_date_data(value).date_obj
    return parsed.date() if parsed else None


@cache
def _get_date_parser(lang: str) -> DateDataParser:
    """Return a parser of month names in `lang` and in English. A missing day defaults to the 1st."""
    languages = [code for code in dict.fromkeys([get_spacy_code(lang), "en"]) if code in language_order]
    settings = {"PARSERS": ["absolute-time"], "REQUIRE_PARTS": ["month", "year"], "PREFER_DAY_OF_MONTH": "first"}
    return DateDataParser(languages, use_given_order=True, try_previous_locales=False, settings=settings)
