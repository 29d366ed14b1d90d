"""Locates and redacts the personal data in a text."""

import html
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from urllib.parse import unquote

from tagscout.text.languages import get_spacy_code
from tagscout.text.markup import iter_markup, strip_markup
from tagscout.text.personal_data.credentials import find_credentials
from tagscout.text.personal_data.patterns import Span
from tagscout.text.personal_data.phones import find_phone_numbers

# The prefilter for `EMAIL_ADDRESS`.
AT_SIGN = re.compile(r"[@＠]|[(\[](?i:at)[)\]]")
EMAIL_ADDRESS = re.compile(
    r"(?<![\w.+%'-])[\w.+%'-]{1,100}(?:[@＠]| [@＠] (?=[a-z-]+\.[a-z]{2,3}\b)| ?[(\[](?i:at)[)\]] ?)"
    r"[\w-]{1,63}(?:(?:\.| ?[(\[](?i:dot)[)\]] ?)[\w-]{1,63}){0,8}(?:\.| ?[(\[](?i:dot)[)\]] ?)[^\W\d_]{2,}"
)
ELLIPSIS = "…"
# Entities and bare tags such as <br /> are shorter.
MIN_MARKUP_LENGTH = 8


def find_personal_data(text: str, lang: str) -> list[Span]:
    """Return the sorted bounds of the e-mail addresses, phone numbers and credentials in `text`. They may overlap."""
    addresses = (match.span() for match in EMAIL_ADDRESS.finditer(text)) if AT_SIGN.search(text) else ()
    language_code = get_spacy_code(lang)
    return sorted([*addresses, *find_phone_numbers(text, language_code), *find_credentials(text, language_code)])


# One entry, because the chunks of a long text are processed consecutively.
@lru_cache(maxsize=1)
def find_personal_data_in_markup(raw: str, lang: str) -> tuple[Span, ...]:
    """Return the personal data of `raw` as bounds in `strip_markup(raw).text`.

    A link or comment that contains any has the bounds of its replacement, which may be empty.
    """
    return (*find_personal_data(strip_markup(raw).text, lang), *_find_in_removed_markup(raw, lang))


def _find_in_removed_markup(raw: str, lang: str) -> Iterator[Span]:
    for markup, start, end in iter_markup(raw):
        if len(markup) >= MIN_MARKUP_LENGTH and find_personal_data(unquote(html.unescape(markup)), lang):
            yield start, end


def find_safe_bounds(spans: Iterable[Span], start: int, end: int, limits: Span) -> Span | None:
    """Return the widest bounds within `limits` that contain `start:end` and none of `spans`, or None."""
    first, last = limits
    for span_start, span_end in spans:
        if span_end <= start:
            first = max(first, span_end)
        elif span_start >= end:
            last = min(last, span_start)
        else:
            return None
    return first, last


def redact_personal_data(text: str, lang: str) -> str:
    """Return `text`, which has no markup, with an ellipsis in place of its personal data."""
    parts: list[str] = []
    offset = 0
    for start, end in find_personal_data(text, lang):
        if start >= offset:
            parts += (text[offset:start], ELLIPSIS)
        offset = max(offset, end)
    return "".join(parts) + text[offset:]
