"""Phrase normalization, shared by the matcher, the mentions and the curator."""

import re
import unicodedata
from functools import cache, lru_cache

import regex

from tagscout.resources import LANGUAGE, load_by_language
from tagscout.text.compounds import COMPOUNDING_LANGUAGES
from tagscout.text.languages import get_spacy_code
from tagscout.text.lemmas import build_stemmer, fold_case

INVISIBLE_CHARACTER = re.compile("[\0\u00ad\u200b\u2060\ufeff]")
HYPHEN = re.compile("[-‐‑]")
# These put no space between words.
UNSPACED_LANGUAGES = load_by_language(LANGUAGE, "is_unspaced")
POSSESSIVE = re.compile(r"['’]s\b")
# In scripts without spaces each character is a word, so that a term matches inside a longer phrase.
WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]|[\w--[\p{Han}\p{Hiragana}\p{Katakana}]]+[+#]*", regex.V1)


def normalize_text(text: str) -> str:
    """Return `text` for display: in NFC, with single spaces and without invisible characters."""
    return " ".join(unicodedata.normalize("NFC", INVISIBLE_CHARACTER.sub("", text)).split())


class PhraseNormalizer:
    """Maps phrases to the same key if they differ only in case, inflection, spacing or punctuation."""

    def __init__(self, code: str) -> None:
        self.code = code
        self.stem_word = lru_cache(maxsize=50_000)(build_stemmer(code))
        self.compute_key = lru_cache(maxsize=100_000)(self._compute_key)

    def split_words(self, phrase: str) -> list[str]:
        """Return the case-folded, unstemmed words of `phrase`."""
        return WORD.findall(POSSESSIVE.sub("", fold_case(INVISIBLE_CHARACTER.sub("", phrase), self.code)))

    def stem_words(self, phrase: str) -> tuple[str, ...]:
        return tuple(map(self.stem_word, self.split_words(phrase)))

    def _compute_key(self, phrase: str) -> str:
        """Return the concatenated stems of `phrase`, so that "zip line", "zip-line" and "zipline" have one key."""
        # The inner parts of a compound are not stemmed: "Höhlen-Tour" is "Höhlentour".
        return "".join(self.stem_words(HYPHEN.sub("", phrase) if self.code in COMPOUNDING_LANGUAGES else phrase))

    def compute_keys(self, phrase: str) -> set[str]:
        """Return the keys under which to index `phrase`, so that spaces and hyphens are interchangeable in it."""
        return {
            self.compute_key(phrase),
            "".join(self.stem_words(phrase)),
            self.compute_key("-".join(phrase.split())),
        } - {""}


def get_normalizer(lang: str) -> PhraseNormalizer:
    return _get_cached_normalizer(get_spacy_code(lang))


_get_cached_normalizer = cache(PhraseNormalizer)


def has_capitalized_nouns(code: str) -> bool:
    return code in load_by_language(LANGUAGE, "capitalizes_nouns")
