"""Restores the case of words from their observed casings, and selects the canonical name of a phrase."""

from collections import Counter, defaultdict
from functools import partial

from tagscout.text.lemmas import STEMMING_RULES, load_dictionary, load_headwords, to_lowercase
from tagscout.text.normalization import PhraseNormalizer, has_capitalized_nouns

# Proper names capitalize common words, so lowercase is the true case if it has even this fraction of the occurrences.
MIN_LOWERCASE_FRACTION = 0.2
# With fewer occurrences, a phrase in Title Case is probably from a heading.
MIN_TITLE_CASE_COUNT = 3
MAX_ACRONYM_LENGTH = 3


def is_all_caps(text: str, max_acronym_length: int = MAX_ACRONYM_LENGTH) -> bool:
    """Return whether `text` is uppercase and too long to be an acronym such as BMX."""
    return text.isupper() and len(text) > max_acronym_length


def select_casing(casings: Counter[str] | None, code: str) -> str | None:
    """Return the true case of a word or phrase from the counts of its mid-sentence `casings`, if there are any."""
    if not casings:
        return None
    top_casing = max(sorted(casings), key=casings.__getitem__)
    lowercase = to_lowercase(top_casing, code)
    is_frequent = casings[lowercase] >= MIN_LOWERCASE_FRACTION * casings.total()
    return lowercase if is_frequent and not has_capitalized_nouns(code) else top_casing


class Truecaser:
    """Names each phrase by its least inflected surface form, truecased."""

    def __init__(self, normalizer: PhraseNormalizer) -> None:
        self.normalizer = normalizer
        self.to_lowercase = partial(to_lowercase, code=normalizer.code)
        self.counts: Counter[str] = Counter()
        # The casings at positions that do not force a capital, by lowercase phrase and by word key.
        self.phrase_casings: dict[str, Counter[str]] = defaultdict(Counter)
        self.word_casings: dict[str, Counter[str]] = defaultdict(Counter)

    def add_surface_form(self, surface_form: str, *, is_capital_forced: bool, count: int = 1) -> None:
        """Record `count` occurrences. With `is_capital_forced`, as at a sentence start, their casing is ignored."""
        self.counts[surface_form] += count
        if not is_capital_forced and not is_all_caps(surface_form):
            self.phrase_casings[self.to_lowercase(surface_form)][surface_form] += count
            for word in surface_form.split():
                self.word_casings[self.normalizer.compute_key(word)][word] += count

    def select_names(self) -> dict[str, str]:
        """Return the canonical phrase name for each surface form that was added."""
        variants_by_key: dict[str, list[str]] = defaultdict(list)
        for surface_form in sorted(self.counts):
            variants_by_key[self.normalizer.compute_key(surface_form) or surface_form].append(surface_form)
        names: dict[str, str] = {}
        for variants in variants_by_key.values():
            best = min(variants, key=lambda variant: (*self._measure_inflection(variant), -self.counts[variant]))
            names |= dict.fromkeys(variants, self._truecase_phrase(best))
        return names

    def _measure_inflection(self, surface_form: str) -> tuple[int, int]:
        """Return a sort key that is lowest for the dictionary form. Unknown words rank last, so a short typo loses."""
        code, words = self.normalizer.code, self.normalizer.split_words(surface_form)
        dictionary = load_dictionary(code) if code in STEMMING_RULES else load_headwords(code)
        unknown_count = sum(word not in dictionary for word in words)
        # Length, not edit distance, so that missing accents are no advantage. German plurals add an umlaut.
        return unknown_count, sum(len(word) + (code == "de") * sum(map(word.count, "äöü")) for word in words)

    def _truecase_phrase(self, phrase: str) -> str:
        casings = self.phrase_casings.get(self.to_lowercase(phrase), Counter())
        casing = select_casing(casings, self.normalizer.code)
        if casing and (not casing.istitle() or casings.total() >= MIN_TITLE_CASE_COUNT):
            return casing
        return " ".join(self._truecase_word(word, is_uppercase=is_all_caps(phrase)) for word in phrase.split())

    def _truecase_word(self, word: str, *, is_uppercase: bool) -> str:
        lowercase, capitalized = self.to_lowercase(word), word.title() if is_uppercase else word
        if casing := select_casing(self.word_casings.get(self.normalizer.compute_key(word)), self.normalizer.code):
            if self.to_lowercase(casing) == lowercase:
                return casing
            return lowercase if casing.islower() else capitalized
        if has_capitalized_nouns(self.normalizer.code):
            return capitalized
        return lowercase if is_uppercase or not word[1:2].isupper() else word
