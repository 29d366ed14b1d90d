"""Normalizes the words of each opinion: "very comfy" and "comfortable" get the same synonym id."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import Stemmer

from tagscout.highlight.adjectives import AdjectiveDetector
from tagscout.highlight.person_names import PersonNameDetector
from tagscout.highlight.surface_forms import SurfaceForm, WordStatistics
from tagscout.highlight.synonyms import SynonymIndex
from tagscout.resources import LANGUAGE, load_by_language
from tagscout.resources.schemas import Lexicon
from tagscout.text.lemmas import strip_accents
from tagscout.text.normalization import PhraseNormalizer

# The synonym ids of terms that evaluate without describing.
POSITIVE_VERDICT, NEGATIVE_VERDICT = VERDICTS = ("+", "-")
MAX_TERM_WORDS = 4
MIN_SYNONYM_SIMILARITY = 0.86
# The normalizer of these languages preserves an adjective's gender.
GENDERED_LANGUAGES = load_by_language(LANGUAGE, "has_gendered_adjective_keys")
# A term that nearly always has one polarity is misleading with the other: the model missed a negation or a wish.
MIN_POLARITY_FRACTION = 0.85
MIN_POLARITY_COUNT = 5


@dataclass(frozen=True, slots=True)
class OpinionTerm:
    """`words` is empty if the opinion has no words that can be displayed."""

    words: tuple[str, ...] = ()
    key: str = ""
    synonym_id: str = ""
    # Whether it is more informative than "good" or "bad".
    is_descriptive: bool = False
    # Shared with its antonym. None if the term is uninformative without an aspect.
    topic: str | None = None
    # 1 if the term is nearly always positive, -1 if nearly always negative, and otherwise 0.
    prior_sign: int = 0


EMPTY_TERM = OpinionTerm()


class OpinionTermParser:
    def __init__(
        self,
        normalizer: PhraseNormalizer,
        lexicon: Lexicon,
        statistics: WordStatistics,
        names: PersonNameDetector,
        surface_forms: Sequence[SurfaceForm],
        synonyms: SynonymIndex,
    ):
        self.normalizer, self.statistics, self.names, self.code = normalizer, statistics, names, normalizer.code
        self.lexicon = lexicon
        self.adjectives = AdjectiveDetector(self.code, lexicon)
        self.stemmer = Stemmer.Stemmer(self.code) if self.code in GENDERED_LANGUAGES else None
        self.compute_word_key = cache(self._compute_word_key)
        self.counts, self.positive_counts = Counter[str](), Counter[str]()
        unigrams: dict[str, str] = {}
        for surface_form in surface_forms:
            if len(words := self._strip_intensifiers(surface_form.words)) == 1:
                self.counts[key := self.compute_word_key(words[0])] += surface_form.count
                self.positive_counts[key] += surface_form.positive_count
                unigrams.setdefault(key, statistics.correct_typo(words[0]))
        self.synonym_ids = self._build_synonym_ids(unigrams, synonyms)
        self.relative_ids = {
            self.synonym_ids.get(key, key) for key in map(self._compute_key, lexicon.relative_opinions)
        }
        # A term that ends in one of these words was truncated.
        self.non_final_words = (lexicon.function_words | lexicon.intensifiers) - lexicon.positive_verdicts
        self.antonyms = {self._compute_key(second): self._compute_key(first) for first, second in lexicon.antonyms}

    def parse_term(self, surface_form: SurfaceForm) -> OpinionTerm:
        """Return EMPTY_TERM if `surface_form` is too long, is truncated or contains a person name."""
        words = self._strip_intensifiers(surface_form.words)
        if not words or len(words) > MAX_TERM_WORDS or any(map(self.names.is_name, words)):
            return EMPTY_TERM
        if self.statistics.to_lowercase(words[-1]) in self.non_final_words:
            return EMPTY_TERM
        word_keys = list(map(self.compute_word_key, words))
        key = "".join(word_keys)
        synonym_id = self.synonym_ids.get(key, key)
        if synonym_id in VERDICTS:
            return OpinionTerm(tuple(words), key, synonym_id, prior_sign=1 if synonym_id == POSITIVE_VERDICT else -1)
        # "not clean" has the same topic as "clean".
        base_key = "".join(word_keys[1:]) if self.statistics.to_lowercase(words[0]) in self.lexicon.negations else key
        base_id = self.synonym_ids.get(base_key, base_key)
        if base_id in (*VERDICTS, ""):
            return OpinionTerm(tuple(words), key, synonym_id) if base_id else EMPTY_TERM
        is_standalone = base_id not in self.relative_ids and (len(words) > 1 or self._is_predicate(words[0]))
        topic = f"~{self.antonyms.get(base_id, base_id)}" if is_standalone else None
        return OpinionTerm(tuple(words), key, synonym_id, True, topic, self._compute_prior_sign(key))

    def _is_predicate(self, word: str) -> bool:
        """Return whether `word` alone is a valid highlight: "quiet" is, and "worked" and "exactly" are not."""
        if not self.lexicon.adjective_patterns:
            return True
        word = self.statistics.correct_typo(word)
        return self.adjectives.is_adjective(word) and not self.adjectives.is_non_modifier(word)

    def _strip_intensifiers(self, words: list[str]) -> list[str]:
        while len(words) > 1 and self.statistics.to_lowercase(words[0]) in self.lexicon.intensifiers:
            words = words[1:]
        return words

    def _compute_word_key(self, word: str) -> str:
        word = self.statistics.correct_typo(word)
        return strip_accents(self.stemmer.stemWord(word)) if self.stemmer else self.normalizer.compute_key(word)

    def _compute_key(self, phrase: str) -> str:
        return "".join(map(self.compute_word_key, phrase.split()))

    def _compute_prior_sign(self, key: str) -> int:
        if self.counts[key] < MIN_POLARITY_COUNT:
            return 0
        positive_fraction = self.positive_counts[key] / self.counts[key]
        return (positive_fraction >= MIN_POLARITY_FRACTION) - (1 - positive_fraction >= MIN_POLARITY_FRACTION)

    def _build_synonym_ids(self, unigrams: dict[str, str], synonyms: SynonymIndex) -> dict[str, str]:
        """Return the synonym id by key. `unigrams` maps the key of each one-word term to its most frequent spelling."""
        compute_key, lexicon = self._compute_key, self.lexicon
        synonym_ids = {compute_key(word): compute_key(row[0]) for row in lexicon.opinion_synonyms for word in row}
        # Antonyms have similar embeddings, so only words of the same polarity are compared.
        is_positive = {word: 2 * self.positive_counts[key] > self.counts[key] for key, word in unigrams.items()}
        for source in [lexicon] if lexicon.is_complete else [synonyms.english_lexicon, lexicon]:
            for verdict, words in zip(VERDICTS, (source.positive_verdicts, source.negative_verdicts), strict=True):
                if source is not lexicon:
                    similar = synonyms.find_translations(is_positive, words)
                    words = frozenset(word for word in similar if is_positive[word] == (verdict == POSITIVE_VERDICT))
                synonym_ids |= dict.fromkeys(map(compute_key, words), verdict)
        for word, representative in synonyms.cluster_words(is_positive, MIN_SYNONYM_SIMILARITY).items():
            representative_key = compute_key(representative)
            synonym_ids.setdefault(compute_key(word), synonym_ids.get(representative_key, representative_key))
        return synonym_ids
