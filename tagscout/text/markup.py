"""Converts HTML and Markdown to plain text, with a mapping back to the offsets of the raw text."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

MARKUP = re.compile(
    # The lookahead rejects letters and spaces, which are most of any text, before the alternatives are tried.
    r"(?=[^\w\s]|_|http)(?:"
    r"(?P<hidden><(?P<element>script|style)\b[^<>]*>.*?(?:</(?P=element)\s*>|\Z)|<!--.*?(?:-->|\Z))"
    r"|(?P<inline></?(?:a|b|i|u|em|strong|span|font|mark|small|sub|sup|wbr)(?:\s[^<>]*)?/?>|\*\*)"
    r"|(?P<line><br\b[^<>]*>)"
    r"|(?P<block></?[a-z][a-z0-9:]*(?:\s[^<>]*)?/?>|<[!?][a-z][^<>]*>)"
    r"|(?P<entity>&(?:[a-z][a-z0-9]{1,30}|#[0-9]{1,7}|#x[0-9a-f]{1,6});)"
    r"|(?P<address>(?<=\])\([^()\s]{1,2000}\)|https?://[^\s<>]+)"
    # spaCy's tokenizer splits off affix symbols one at a time, which is quadratic in their number.
    r"|(?P<symbols>(?:[^\w\s<&]|_){40,}))",
    re.IGNORECASE | re.DOTALL,
)
REPLACEMENTS = {"hidden": "\n\n", "inline": "", "line": "\n", "block": "\n\n", "address": " | ", "symbols": " | "}


@dataclass(frozen=True)
class PlainText:
    text: str
    # The end offset in `text` of each replacement.
    offsets: list[int]
    # The raw offset minus the offset in `text`: before the first replacement, and after each.
    shifts: list[int]
    # By the offset in `text` of markup that has an empty replacement: the shift before that markup.
    shifts_before_deletion: dict[int, int]

    def to_raw_span(self, start: int, end: int) -> tuple[int, int]:
        """Return the bounds of `text[start:end]` in the raw text, excluding the tags that only surround it."""
        return start + self._get_shift(start), end + self.shifts_before_deletion.get(end, self._get_shift(end))

    def _get_shift(self, offset: int) -> int:
        return self.shifts[bisect_right(self.offsets, offset)]


def strip_markup(raw: str) -> PlainText:
    offsets: list[int] = []
    shifts = [0]
    shifts_before_deletion: dict[int, int] = {}

    def replace_markup(match: re.Match[str]) -> str:
        replacement = _get_replacement(match)
        offsets.append(match.start() - shifts[-1] + len(replacement))
        if not replacement:
            shifts_before_deletion.setdefault(offsets[-1], shifts[-1])
        shifts.append(match.end() - offsets[-1])
        return replacement

    return PlainText(MARKUP.sub(replace_markup, raw), offsets, shifts, shifts_before_deletion)


def iter_markup(raw: str) -> Iterator[tuple[str, int, int]]:
    """Yield each markup match in `raw`, with the bounds of its replacement in `strip_markup(raw).text`."""
    shift = 0
    for match in MARKUP.finditer(raw):
        start = match.start() - shift
        end = start + len(_get_replacement(match))
        shift = match.end() - end
        yield match[0], start, end


def _get_replacement(match: re.Match[str]) -> str:
    return html.unescape(match[0]) if match["entity"] else REPLACEMENTS[str(match.lastgroup)]
