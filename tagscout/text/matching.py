"""Finds listed phrases in a Doc, regardless of case, inflection, spacing and hyphens."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import compress, filterfalse

lazy from spacy.tokens import Doc

from tagscout.text.normalization import get_normalizer
from tagscout.text.phrase_index import PhraseIndex

# The separators allowed between the words of any phrase. Other punctuation must also occur in the listed phrase.
WORD_SEPARATOR = re.compile(r"[\s\-‐‑'’\u00ad\u200b]*|['’][sS]")
MAX_CACHE_SIZE = 50_000


class PhraseMatcher:
    """Matches in time linear in the length of the text, for any number of phrases."""

    def __init__(self, lang: str, phrases: Iterable[str]) -> None:
        self.normalizer = get_normalizer(lang)
        self.index = PhraseIndex(self.normalizer, phrases)
        self.sorted_keys = sorted(self.index.phrases_by_key)
        self._is_cached_prefix = lru_cache(maxsize=MAX_CACHE_SIZE)(self._is_prefix)
        # Indexed by the token's hash, which avoids creating a Token and a string for each word.
        self._keys_by_orth: dict[int, str] = {}

    def find_matches(self, doc: Doc) -> Iterator[tuple[int, int]]:
        """Yield the start and end token index of each match in `doc`. Matches may overlap."""
        if not self.sorted_keys:
            return
        keys, listed_keys = self._compute_token_keys(doc), self.index.phrases_by_key
        for start in compress(range(len(keys)), map(self._is_cached_prefix, keys)):
            key, end = keys[start], start + 1
            while self._is_cached_prefix(key):
                if keys[end - 1] and key in listed_keys and self._has_valid_separators(doc, start, end, key):
                    yield start, end
                if end == len(keys) or end - start > 4 * len(key):
                    break
                key, end = key + keys[end], end + 1

    def _compute_token_keys(self, doc: Doc) -> list[str]:
        orths, cached_keys = doc.to_array("ORTH").tolist(), self._keys_by_orth
        if len(cached_keys) > MAX_CACHE_SIZE:
            cached_keys.clear()
        for orth in filterfalse(cached_keys.__contains__, orths):
            cached_keys[orth] = self.normalizer.compute_key(doc.vocab.strings[orth])
        return list(map(cached_keys.__getitem__, orths))

    def _is_prefix(self, key: str) -> bool:
        index = bisect_left(self.sorted_keys, key)
        return bool(key) and index < len(self.sorted_keys) and self.sorted_keys[index].startswith(key)

    def _has_valid_separators(self, doc: Doc, start: int, end: int, key: str) -> bool:
        """Return whether the punctuation and word boundaries of `doc[start:end]` fit a phrase listed under `key`."""
        if end - start == 1:
            return True
        span = doc[start:end]
        if re.search(r"\n\s*\n", span.text):
            return False
        compute_key = self.normalizer.compute_key
        marks = [token.text for token in span if not (compute_key(token.text) or WORD_SEPARATOR.fullmatch(token.text))]
        return any(all(mark in phrase for mark in marks) for phrase in self.index.select_phrases(key, span.text))
