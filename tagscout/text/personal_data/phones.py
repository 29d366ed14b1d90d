"""Phone numbers, in international format or in that of a region where the language is spoken."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import accumulate

from babel.core import get_global
lazy import phonenumbers

from tagscout.text.personal_data.patterns import Span, build_cue_pattern

# The prefilter: 7 or more digits with the punctuation of phone numbers. phonenumbers sees nothing else.
DIGIT_RUN = re.compile(r"[+＋(\d](?:[-+.()/\s‐-―]{0,3}\d){6,40}(?![A-Za-z\d])")
DATE = re.compile(r"(?<![\d./-])(?:\d\d?([./-])\d\d?\1(?:\d\d){1,2}|(?:19|20)\d\d([./-])\d\d?\2\d\d?)(?![./-]?\d)")
# A range of round numbers or years, a decimal number, or a round amount with thousands separators.
QUANTITY = re.compile(
    r"(?:[1-9]\d*0|(?:19|20)\d\d)(?:\s?[-–/]\s?(?:[1-9]\d*0|(?:19|20)\d\d))+|\d+\.\d+|[1-9]\d{0,2}(?:[.\s]\d{3})*[.\s]000"
)
PREFIX_OF_OTHER_NUMBER = re.compile(r"(?:[A-Z]-?|[$€£₹¥]\s?)\Z")
SUFFIX_OF_OTHER_NUMBER = re.compile(r"-[A-Z]|\s?(?:[$€£₹¥%]|(?i:euros?|eur|usd|[ckm]?m|kg|mah|[km]?hz|[kmg]b)\b)")
# In characters before the number.
CUE_WINDOW = 40
# Shorter national numbers are valid somewhere by chance, so they need a cue word.
MIN_DIGITS_WITHOUT_CUE = 9
# In "800/1200/1600" no part is as long as a subscriber number.
MIN_DIGITS_BETWEEN_SLASHES = 6
# A list of sizes has more groups. A number with a trunk prefix may have too.
MAX_GROUPS_WITHOUT_CUE = 4
MIN_REGION_SPEAKERS_PERCENT = 10


def find_phone_numbers(text: str, language_code: str) -> Iterator[Span]:
    """Yield the bounds of each run of digits in `text` that contains a phone number."""
    for run in DIGIT_RUN.finditer(text):
        prefix = text[max(0, run.start() - CUE_WINDOW) : run.start()]
        if _contains_phone_number(DATE.sub(";", run[0]), prefix, text[run.end() : run.end() + 8], language_code):
            yield run.span()


def _contains_phone_number(digits: str, prefix: str, suffix: str, language_code: str) -> bool:
    if _match_number(digits, None, phonenumbers.Leniency.POSSIBLE):
        return True
    phone_cue, identifier_cue = _compile_cues()
    groups = re.findall(r"\d+", digits)
    regions = [region for region in list_regions(language_code) if _has_possible_length(groups, region)]
    is_slashed_list = "/" in digits and max(map(len, groups), default=0) < MIN_DIGITS_BETWEEN_SLASHES
    is_quantity = is_slashed_list or QUANTITY.fullmatch(digits)
    if is_quantity and not digits.startswith("0") and not _has_hyphenated_area_code(digits):
        return False
    if identifier_cue.search(prefix) or PREFIX_OF_OTHER_NUMBER.search(prefix) or SUFFIX_OF_OTHER_NUMBER.match(suffix):
        return False
    if phone_cue.search(prefix):
        return any(_match_number(digits.lstrip("+"), region, phonenumbers.Leniency.POSSIBLE) for region in regions)
    if sum(map(len, groups)) < MIN_DIGITS_WITHOUT_CUE:
        return False
    # These layouts are a phone number's even if its range is unassigned.
    if (groups[0].startswith("0") and len(groups) > 1) or _has_hyphenated_area_code(digits):
        return any(_match_number(digits, region, phonenumbers.Leniency.POSSIBLE) for region in regions)
    is_list = len(groups) > MAX_GROUPS_WITHOUT_CUE and len(set(re.findall(r"\D+", digits))) == 1
    return not is_list and any(_match_number(digits, region, phonenumbers.Leniency.VALID) for region in regions)


def _has_possible_length(groups: list[str], region: str) -> bool:
    """Return whether consecutive `groups` could be a number of `region`. This is much faster than parsing them."""
    return any(
        not _list_lengths(region).isdisjoint(accumulate(map(len, groups[start:]))) for start in range(len(groups))
    ) or "".join(groups).lstrip("0").startswith(str(phonenumbers.country_code_for_region(region)))


@cache
def _list_lengths(region: str) -> frozenset[int]:
    """Return the possible digit counts of a national number of `region`, with or without its trunk prefix."""
    metadata = phonenumbers.PhoneMetadata.metadata_for_region(region)
    assert metadata and metadata.general_desc, f"{region} is a supported region"
    lengths = (*metadata.general_desc.possible_length, *metadata.general_desc.possible_length_local_only)
    return frozenset(length + extra for length in lengths for extra in (0, len(metadata.national_prefix or "")))


def _has_hyphenated_area_code(digits: str) -> bool:
    return bool(re.search(r"(?<!\d)\d{3}(?:\) ?|[-.])\d{3}[-. ]\d{4}(?!\d)", digits))


def _match_number(digits: str, region: str | None, leniency: int) -> bool:
    return phonenumbers.PhoneNumberMatcher(digits, region, leniency).has_next()


@cache
def _compile_cues() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Return the patterns for text that ends with a phone cue, and with the cue of another identifier."""
    return (
        re.compile(rf"{build_cue_pattern('phones')}(?:\W+[^\W\d]+){{0,4}}\W*\Z"),
        re.compile(rf"{build_cue_pattern('identifiers')}(?:\W+(?i:number|no|nr|id|is|was|n°))*\W*\Z"),
    )


@cache
def list_regions(language_code: str) -> list[str]:
    """Return one region per calling code where the language is official and widely spoken, according to CLDR."""
    regions = sorted(
        region
        for region, languages in get_global("territory_languages").items()
        for locale, usage in languages.items()
        if locale.partition("_")[0] == language_code
        and region in phonenumbers.SUPPORTED_REGIONS
        and usage["official_status"]
        and usage["population_percent"] >= MIN_REGION_SPEAKERS_PERCENT
    )
    # Regions that share a calling code parse alike, and each region costs a parse.
    calling_codes = set(map(phonenumbers.country_code_for_region, regions))
    return sorted(map(phonenumbers.region_code_for_country_code, calling_codes))
