"""Sentence boundaries, and the chunks of long texts."""

import re
from collections.abc import Iterator
from itertools import pairwise

PARAGRAPH_BREAK = r"\n\s*\n"
SENTENCE_END = re.compile(rf"[.!?]\s|[。！？]+|{PARAGRAPH_BREAK}")
# A sentence may also continue after an ellipsis, quoted or parenthesized punctuation, or a single line break. Splitting
# there suits reviews, which are informal and seldom hard-wrapped.
POSSIBLE_SENTENCE_END = re.compile(rf"(?:{SENTENCE_END.pattern}|[.!?…][\"”»)]?(?:\s|\Z)|\n)\s*")
# The last paragraph break, sentence end and whitespace, in order of preference.
CHUNK_END_PATTERNS = [re.compile(rf"(?s).*(?:{pattern})") for pattern in (PARAGRAPH_BREAK, SENTENCE_END.pattern, r"\s")]


def find_sentence_offsets(text: str) -> list[int]:
    """Return 0, the offset after each possible sentence end in `text`, and the length of `text`."""
    return [0, *(match.end() for match in POSSIBLE_SENTENCE_END.finditer(text)), len(text)]


def split_sentences(text: str) -> list[str]:
    """Return the sentences of `text`, with their trailing whitespace. The last item is the unterminated rest, or ""."""
    return [text[start:end] for start, end in pairwise(find_sentence_offsets(text))]


def is_sentence_start(text: str, offset: int) -> bool:
    """Return whether any word at `offset` in `text` would be capitalized, which includes after a colon or a bullet."""
    return not re.search(r"[\w,;'’&][ \u00a0]*[(\"“«„]?\Z", text[max(0, offset - 8) : offset])


def find_chunk_end(text: str, start: int, max_length: int) -> int:
    """Return the end offset of the chunk of `text` that begins at `start` and has at most `max_length` characters.

    The chunk ends after a paragraph, or else a sentence or a word, if its second half has such a boundary.
    """
    end = start + max_length
    if end >= len(text):
        return len(text)
    midpoint = start + max_length // 2
    return next((match.end() for pattern in CHUNK_END_PATTERNS if (match := pattern.match(text, midpoint, end))), end)


def iter_chunks(text: str, max_length: int) -> Iterator[tuple[int, str]]:
    """Yield the offset and the text of each chunk of `text`, as `find_chunk_end` delimits it."""
    start = 0
    while start < len(text):
        end = find_chunk_end(text, start, max_length)
        yield start, text[start:end]
        start = end
