"""An index of listed phrases by normalized key, with the rule by which a sequence of words matches one."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from tagscout.text.compounds import can_form_compound
from tagscout.text.normalization import PhraseNormalizer, normalize_text


class PhraseIndex:
    """Looks up phrases regardless of case, inflection, spacing and hyphens. Earlier phrases take precedence."""

    def __init__(self, normalizer: PhraseNormalizer, phrases: Iterable[str]) -> None:
        self.normalizer = normalizer
        self.phrases_by_key: dict[str, list[str]] = {}
        self._phrases_by_casefold: dict[str, str] = {}
        for phrase in phrases:
            self.add_phrase(phrase)

    def add_phrase(self, phrase: str) -> None:
        self._phrases_by_casefold.setdefault(phrase.casefold(), phrase)
        for key in self.normalizer.compute_keys(phrase):
            self.phrases_by_key.setdefault(key, []).append(phrase)

    def find_exact(self, text: str) -> str | None:
        """Return the phrase that differs from `text` only in case, or else the first with the same key."""
        phrases = self.phrases_by_key.get(self.normalizer.compute_key(text), ())
        return self._phrases_by_casefold.get(normalize_text(text).casefold()) or next(iter(phrases), None)

    def find_contained(self, text: str) -> str | None:
        """Return the first phrase that matches whole words of `text`: "sex" is in "sex shop", but not in "Sussex"."""
        return next((phrase for _, _, phrase in self.iter_matches(self.normalizer.split_words(text))), None)

    def iter_matches(self, words: Sequence[str]) -> Iterator[tuple[int, int, str]]:
        """Yield `(start, end, phrase)` for each phrase that matches `words[start:end]`, by ascending start and end."""
        word_keys = list(map(self.normalizer.compute_key, words))
        for start, end in combinations(range(len(words) + 1), 2):
            if (key := "".join(word_keys[start:end])) in self.phrases_by_key:
                yield from ((start, end, phrase) for phrase in self.select_phrases(key, " ".join(words[start:end])))

    def select_phrases(self, key: str, text: str) -> list[str]:
        """Return the phrases under `key` that fit the word boundaries of `text`: "are a" does not fit "area"."""
        phrases, stem_words = self.phrases_by_key[key], self.normalizer.stem_words
        if can_form_compound(map(self.normalizer.compute_key, text.split())):
            return phrases
        return [phrase for phrase in phrases if stem_words(phrase) == stem_words(text)]
