"""Distinguishes a phrase in a foreign language from a loanword."""

from collections.abc import Sequence

from tagscout.text.frequency import MAJOR_LANGUAGES, get_zipf, has_frequencies
from tagscout.text.lemmas import strip_accents
from tagscout.text.spelling import SpellChecker

# The most common foreign languages in marketplace text, and the wordfreq list to load for each.
FOREIGN_WORDLISTS = dict.fromkeys(MAJOR_LANGUAGES, "best") | dict.fromkeys(("pt", "nl", "ru", "zh", "ja"), "small")
# On the Zipf scale. A loanword is nearly as frequent as in its source language: "tapas" is 2.9 and 3.6.
MIN_FOREIGN_MARGIN = 1.3
MIN_FOREIGN_MARGIN_PER_WORD = 0.5
# A word of this frequency is native, even if it is more frequent in another language.
MIN_NATIVE_ZIPF = 3.0
# A word must have this frequency in another language to count as a word of that language.
MIN_FOREIGN_ZIPF = 2.0
MIN_FOREIGN_ZIPF_IF_TYPO = 4.0


def detect_foreign_language(phrase: str, spell_checker: SpellChecker, *, is_possible_typo: bool) -> str | None:
    """Return the code of a language in which the words of `phrase` are much more frequent, if there is one."""
    code = spell_checker.code
    if not has_frequencies(code):
        return None
    words = [word for word in spell_checker.normalizer.split_words(phrase) if word.isalpha()]
    unknown_words = [
        word
        for word in words
        if get_zipf(word, code) < MIN_NATIVE_ZIPF
        and not any(map(spell_checker.is_known_word, (word, strip_accents(word))))
    ]
    if not unknown_words:
        return None
    min_zipf = MIN_FOREIGN_ZIPF_IF_TYPO if is_possible_typo else MIN_FOREIGN_ZIPF
    # Summed over all the words, so that "flamenco show" is not Spanish.
    margins = {
        foreign_code: sum(get_zipf(word, foreign_code, wordlist) - get_zipf(word, code) for word in words)
        for foreign_code, wordlist in FOREIGN_WORDLISTS.items()
        if foreign_code != code and all(get_zipf(word, foreign_code, wordlist) >= min_zipf for word in unknown_words)
    }
    best = max(margins, key=margins.__getitem__, default=None)
    return best if best and margins[best] >= MIN_FOREIGN_MARGIN + MIN_FOREIGN_MARGIN_PER_WORD * len(words) else None


def is_native_phrase(words: Sequence[str], code: str, foreign_code: str) -> bool:
    """Return whether all `words` are frequent in the language `code`, and about as frequent as in `foreign_code`."""
    if not has_frequencies(code) or not has_frequencies(foreign_code):
        return False
    return all(
        get_zipf(word, code) >= max(MIN_NATIVE_ZIPF, get_zipf(word, foreign_code) - MIN_FOREIGN_MARGIN_PER_WORD)
        for word in words
    )
