"""Extracts the sentence around a mention, for display."""

from tagscout.text.markup import strip_markup
from tagscout.text.normalization import normalize_text
from tagscout.text.personal_data.spans import find_personal_data, find_safe_bounds
from tagscout.text.sentences import SENTENCE_END

# All lengths are in characters, on each side of a mention.
MAX_CONTEXT_LENGTH = 110
# Personal data that overlaps the context lies within this window, with its cue words.
DETECTION_WINDOW = 4 * MAX_CONTEXT_LENGTH
# The window in the raw text, which also has to cover the markup between the words.
RAW_WINDOW = 20 * MAX_CONTEXT_LENGTH


def extract_sentence(raw: str, start: int, end: int, lang: str) -> str:
    """Return the plain-text sentence that contains `raw[start:end]`, truncated at word boundaries if it is long.

    The sentence stops before any personal data, and is empty if `raw[start:end]` overlaps some.
    """
    before = strip_markup(raw[max(0, start - RAW_WINDOW) : start]).text[-DETECTION_WINDOW:]
    mention = strip_markup(raw[start:end]).text
    after = strip_markup(raw[end : end + RAW_WINDOW]).text[:DETECTION_WINDOW]
    text, mention_start, mention_end = before + mention + after, len(before), len(before) + len(mention)
    if not (bounds := find_safe_bounds(find_personal_data(text, lang), mention_start, mention_end, (0, len(text)))):
        return ""
    *earlier_sentences, before = SENTENCE_END.split(text[bounds[0] : mention_start])
    if bounds[0] and not earlier_sentences:
        before = "…" + before
    after = text[mention_end : bounds[1]] + "…" if bounds[1] < len(text) else after
    if sentence_end := SENTENCE_END.search(after):
        after = after[: sentence_end.end()]
    if len(before) > MAX_CONTEXT_LENGTH:
        before = "…" + before[-MAX_CONTEXT_LENGTH:].split(" ", 1)[-1]
    if len(after) > MAX_CONTEXT_LENGTH:
        after = after[:MAX_CONTEXT_LENGTH].rsplit(" ", 1)[0] + "…"
    return normalize_text(before + mention + after)
