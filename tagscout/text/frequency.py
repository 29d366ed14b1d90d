"""Word frequencies on the Zipf scale: 3 is once per million words, and 4 is ten times that."""

import math
from functools import cache
from itertools import islice

import wordfreq

from tagscout.resources import LANGUAGE, load_by_language

# These are consulted for every language, so their full word lists are loaded.
MAJOR_LANGUAGES = ("en", "de", "es", "fr", "it")
# A lookup in these word lists requires the word segmenter with which the list was built.
SEGMENTED_LANGUAGES = load_by_language(LANGUAGE, "wordfreq_needs_segmenter")


@cache
def has_frequencies(code: str) -> bool:
    return code in wordfreq.available_languages() and code not in SEGMENTED_LANGUAGES


@cache
def load_frequencies(code: str, wordlist: str = "best") -> dict[str, float]:
    """Return the relative frequency of each word of the language `code`, in descending order."""
    return wordfreq.get_frequency_dict(code, wordlist)


def get_zipf(word: str, code: str, wordlist: str = "best") -> float:
    """Return the Zipf frequency of `word`, or 0 if it is not in `wordlist`."""
    frequency = load_frequencies(code, wordlist).get(word)
    return math.log10(frequency) + 9 if frequency else 0.0


def list_common_words(code: str, max_rank: int) -> list[str]:
    """Return the alphabetic words among the `max_rank` most frequent. A language without a word list has none."""
    return list(filter(str.isalpha, islice(load_frequencies(code), max_rank))) if has_frequencies(code) else []


def sample_ordinary_words(code: str) -> list[str]:
    """Return about 250 words, evenly spaced by frequency rank. They are English if `code` has no word list."""
    frequencies = load_frequencies(code if has_frequencies(code) else "en")
    words = list(filter(str.isalpha, islice(frequencies, 1000, 100_000)))
    return words[:: len(words) // 250]
