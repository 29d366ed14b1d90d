"""Spelling correction that distinguishes typos from rare words.

Frequency lists contain common typos too. A word that is in no dictionary therefore counts as misspelled only if a much
more frequent word is within a small edit distance. All frequencies and gaps are on the Zipf scale.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import groupby, takewhile

from rapidfuzz import process
from rapidfuzz.distance import OSA

from tagscout.text.compounds import split_compound
from tagscout.text.frequency import MAJOR_LANGUAGES, get_zipf, has_frequencies, load_frequencies
from tagscout.text.lemmas import load_dictionary, strip_accents
from tagscout.text.normalization import PhraseNormalizer

# A gap is the amount by which the frequency of a correction must exceed that of the word.
MIN_ACCENT_GAP = 0.7
MIN_GAP_PER_EDIT = 1.5
# Added for a wrong first letter, and in a short word for any edit but a transposition.
UNLIKELY_EDIT_PENALTY = 0.7
MIN_CORRECTION_ZIPF = 2.3
# No typo is more frequent than the first, and no word that only lacks its accents is more frequent than the second.
MAX_TYPO_ZIPF = 3.0
MAX_UNACCENTED_ZIPF = 5.0
# The frequency floor for the words of the user's phrases, however rare they are in general text.
MIN_CUSTOM_WORD_ZIPF = 4.0
MIN_OBVIOUS_CORRECTION_ZIPF = 3.3
MAX_OBVIOUS_TYPO_ZIPF = 2.0
MIN_LOANWORD_ZIPF = 1.3
# In letters. Below the first, every word is one edit away from another.
MIN_WORD_LENGTH = 4
MAX_SHORT_WORD_LENGTH = 6
MIN_LENGTH_FOR_TWO_EDITS = 8
# A correction from a corpus must occur in it at least this many times as often as the typo.
MIN_CORPUS_COUNT_RATIO = 5
MAX_CORPUS_CORRECTIONS = 2000


class SpellChecker:
    """Corrects lowercase words. The words of `custom_phrases` count as correct, and are preferred as corrections."""

    def __init__(self, normalizer: PhraseNormalizer, custom_phrases: Iterable[str]) -> None:
        self.normalizer, self.code = normalizer, normalizer.code
        self.custom_words = {word for phrase in custom_phrases for word in normalizer.split_words(phrase)}
        self.custom_stems = set(map(normalizer.stem_word, self.custom_words))
        self.correct_word = cache(self._correct_word)

    @cached_property
    def correction_zipfs(self) -> dict[str, float]:
        """The frequency of each possible correction, in descending order."""
        common = takewhile(lambda word: get_zipf(word, self.code) >= MIN_CORRECTION_ZIPF, load_frequencies(self.code))
        zipfs = {
            word: max(get_zipf(word, self.code), MIN_CUSTOM_WORD_ZIPF * (word in self.custom_words))
            for word in filter(str.isalpha, [*sorted(self.custom_words), *common])
        }
        return dict(sorted(zipfs.items(), key=lambda item: -item[1]))

    @cached_property
    def accented_corrections(self) -> dict[str, str]:
        """The most frequent correction that has accents, by its unaccented form."""
        words = reversed(self.correction_zipfs)
        return {unaccented: word for word in words if (unaccented := strip_accents(word)) != word}

    @cached_property
    def corrections_by_length(self) -> dict[int, tuple[list[str], list[str]]]:
        """The corrections of each length, in descending order of frequency, and their unaccented forms."""
        groups = {length: list(words) for length, words in groupby(sorted(self.correction_zipfs, key=len), key=len)}
        return {length: (words, list(map(strip_accents, words))) for length, words in groups.items()}

    def is_known_word(self, word: str) -> bool:
        return word in load_dictionary(self.code) or self.normalizer.stem_word(word) in self.custom_stems

    def is_obvious_typo(self, word: str, correction: str) -> bool:
        """Return whether `word` is very rare, and one edit after its first letter gives the common `correction`."""
        is_common = get_zipf(correction, self.code) >= MIN_OBVIOUS_CORRECTION_ZIPF
        return _is_likely_edit(word, correction) and is_common and get_zipf(word, self.code) < MAX_OBVIOUS_TYPO_ZIPF

    def _correct_word(self, word: str) -> str | None:
        """Return the correction of `word`, or None if it is correct or no correction qualifies."""
        if not _can_be_typo(word, self.code, MIN_WORD_LENGTH):
            return None
        zipf = get_zipf(word, self.code)
        if self.is_known_word(word) or zipf >= MAX_UNACCENTED_ZIPF:
            return None
        accented = self.accented_corrections.get(strip_accents(word), word)
        if accented != word and self.correction_zipfs[accented] - zipf >= MIN_ACCENT_GAP:
            return accented
        if zipf >= MAX_TYPO_ZIPF or self._is_loanword(word):
            return None
        max_distance = 2 if len(word) >= MIN_LENGTH_FOR_TWO_EDITS and not self._is_compound(word) else 1
        margins = {
            candidate: self.correction_zipfs[candidate] - zipf - _compute_min_gap(word, candidate, distance)
            for distance in range(1, max_distance + 1)
            for candidate in self._iter_candidates(word, distance, zipf + MIN_GAP_PER_EDIT * distance)
            if self.normalizer.stem_word(word) != self.normalizer.stem_word(candidate)
        }
        best = max(margins, key=margins.__getitem__, default=None)
        return best if best and margins[best] >= 0 else None

    def _iter_candidates(self, word: str, distance: int, min_zipf: float) -> Iterator[str]:
        """Yield the corrections of at least `min_zipf` at exactly `distance` edits from `word`, ignoring accents."""
        query = strip_accents(word)
        for length in range(len(word) - distance, len(word) + distance + 1):
            words, unaccented_words = self.corrections_by_length.get(length, ([], []))
            end = bisect_right(words, -min_zipf, key=lambda candidate: -self.correction_zipfs[candidate])
            matches = process.extract(
                query, unaccented_words[:end], scorer=OSA.distance, score_cutoff=distance, limit=None
            )
            yield from (words[index] for _, match_distance, index in matches if match_distance == distance)

    def _is_loanword(self, word: str) -> bool:
        """Return whether `word` occurs in several other languages, as "padel" and "fado" do and typos do not."""
        return sum(get_zipf(word, code) >= MIN_LOANWORD_ZIPF for code in MAJOR_LANGUAGES if code != self.code) >= 2

    def _is_compound(self, word: str) -> bool:
        return any(all(map(self.is_known_word, parts)) for parts in split_compound(word))


class CorpusSpellChecker:
    """Corrects lowercase words to the frequent words in `counts`, for speed and precision in a large corpus."""

    def __init__(self, code: str, counts: Counter[str]) -> None:
        self.code, self.counts = code, counts
        top_counts = counts.most_common(MAX_CORPUS_CORRECTIONS)
        self.corrections = [word for word, count in top_counts if count >= MIN_CORPUS_COUNT_RATIO]

    def correct_word(self, word: str) -> str | None:
        """Return the correction of `word`, or None if it is correct or no correction qualifies."""
        code, min_count = self.code, MIN_CORPUS_COUNT_RATIO * self.counts[word]
        if not _can_be_typo(word, code, MAX_SHORT_WORD_LENGTH) or (zipf := get_zipf(word, code)) >= MAX_TYPO_ZIPF:
            return None
        for candidate, _, _ in process.extract(word, self.corrections, scorer=OSA.distance, score_cutoff=1):
            is_more_frequent = get_zipf(candidate, code) > zipf and self.counts[candidate] >= min_count
            if is_more_frequent and _is_likely_edit(word, candidate):
                return candidate
        return None


def _can_be_typo(word: str, code: str, min_length: int) -> bool:
    return len(word) >= min_length and word.isalpha() and has_frequencies(code) and word not in load_dictionary(code)


def _is_likely_edit(word: str, correction: str) -> bool:
    """Return whether `correction` is one edit from `word`, and has the same first letter."""
    return word[0] == correction[0] and OSA.distance(word, correction) == 1


def _compute_min_gap(word: str, correction: str, distance: int) -> float:
    """Return how much more frequent `correction` must be for `word` to count as its misspelling."""
    is_unlikely_in_short_word = len(word) <= MAX_SHORT_WORD_LENGTH and sorted(word) != sorted(correction)
    penalty_count = (word[0] != correction[0]) + is_unlikely_in_short_word
    return MIN_GAP_PER_EDIT * distance + UNLIKELY_EDIT_PENALTY * penalty_count
