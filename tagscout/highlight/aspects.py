"""Maps each aspect to a synonym id, which its synonyms share, and a topic, which its subtypes share: all pizzas."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from tagscout.highlight.person_names import PersonNameDetector
from tagscout.highlight.surface_forms import SurfaceForm, WordStatistics
from tagscout.highlight.synonyms import SynonymIndex
from tagscout.resources.schemas import Lexicon
from tagscout.text.compounds import COMPOUNDING_LANGUAGES, find_head
from tagscout.text.lemmas import load_dictionary
from tagscout.text.normalization import PhraseNormalizer, has_capitalized_nouns

MAX_ASPECT_WORDS = 5
# Higher than for opinion terms, because "toiletries" and "toilets" have a cosine similarity of 0.87.
MIN_SYNONYM_SIMILARITY = 0.92


@dataclass(frozen=True, slots=True)
class Aspect:
    """An aspect without person names. One that was only a name has no `words`, and counts as implicit."""

    words: tuple[str, ...] = ()
    synonym_id: str = ""
    # None for the whole product, whose topic is that of the opinion term.
    topic: str | None = None
    # The surface form of the word that determines `topic`.
    head: str = ""
    is_broad: bool = False
    is_person: bool = False


def get_category_topic(category: str) -> str:
    return f"#{category}"


class AspectParser:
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
        compute_key = normalizer.compute_key
        self.compute_word_key = cache(lambda word: compute_key(statistics.correct_typo(word)))
        # By key: how often a word is a whole aspect, and its most frequent spelling with that spelling's category.
        self.unigram_counts: Counter[str] = Counter()
        unigrams: dict[str, tuple[str, str | None]] = {}
        for surface_form in surface_forms:
            if len(surface_form.words) == 1 and not names.is_name(word := surface_form.words[0]):
                self.unigram_counts[key := self.compute_word_key(word)] += surface_form.count
                unigrams.setdefault(key, (statistics.correct_typo(word), surface_form.category))
        categories, product_aspects = dict(unigrams.values()), lexicon.product_aspects
        if not lexicon.is_complete:
            product_aspects |= synonyms.find_translations(categories, synonyms.english_lexicon.product_aspects)
        self.product_keys = set(map(compute_key, product_aspects))
        self.broad_keys = set(map(compute_key, lexicon.broad_aspects))
        self.staff_keys = set(map(compute_key, lexicon.staff_roles))
        self.synonym_ids = {compute_key(word): compute_key(row[0]) for row in lexicon.aspect_synonyms for word in row}
        lexicon_keys = {*map(compute_key, lexicon.product_aspects), *self.broad_keys, *self.synonym_ids}
        for word, representative in synonyms.cluster_words(categories, MIN_SYNONYM_SIMILARITY).items():
            if compute_key(word) not in lexicon_keys:
                self.synonym_ids[compute_key(word)] = self._get_synonym_id(compute_key(representative))
        self.category_topics = {
            self._get_synonym_id(compute_key(word)): get_category_topic(category)
            for category, words in lexicon.category_aspects.items()
            for word in words
        }
        self.is_head_first = lexicon.is_head_first
        if self.is_head_first is None:
            self.is_head_first = self._infer_head_first(surface_forms)

    def parse_aspect(self, surface_form: SurfaceForm) -> Aspect | None:
        """Return None if `surface_form` is too long, too short or a number."""
        words = self.names.remove_names(surface_form.words)
        if not words:
            return Aspect(is_person=True)
        key = "".join(map(self.compute_word_key, words))
        if len(words) > MAX_ASPECT_WORDS or len(key) < 1 + key.isascii() or key.isdigit():
            return None
        synonym_id, head = self._get_synonym_id(key), self._find_head(words)
        head_key = self.compute_word_key(head)
        topic: str | None = self._get_synonym_id(head_key)
        has_generic_head = head_key in self.broad_keys or head_key in self.product_keys
        if key in self.product_keys:
            topic = None
        elif key in self.synonym_ids or synonym_id in self.category_topics or has_generic_head:
            topic, head = synonym_id, " ".join(words)
        topic = topic and self.category_topics.get(topic, topic)
        return Aspect(tuple(words), synonym_id, topic, head, key in self.broad_keys, head_key in self.staff_keys)

    def _get_synonym_id(self, key: str) -> str:
        return self.synonym_ids.get(key, key)

    def _get_unigram_count(self, word: str) -> int:
        return self.unigram_counts[self.compute_word_key(word)]

    def _find_head(self, words: list[str]) -> str:
        # A prepositional phrase only modifies the noun before it.
        is_function_word = [self.statistics.to_lowercase(word) in self.lexicon.function_words for word in words]
        nouns = words[: next((index for index in range(1, len(words)) if is_function_word[index]), None)]
        head, modifier = (nouns[0], nouns[-1]) if self.is_head_first else (nouns[-1], nouns[0])
        # Menus reverse the order: "pizza margherita".
        is_unknown = self.statistics.to_lowercase(head) not in load_dictionary(self.code)
        if is_unknown or has_capitalized_nouns(self.code):
            head = max(head, modifier, key=self._get_unigram_count)
        return self._find_compound_head(head) if self.code in COMPOUNDING_LANGUAGES else head

    def _find_compound_head(self, word: str) -> str:
        """Return the longest suffix of `word` that is itself an aspect, or else `word`."""
        if self.compute_word_key(word) in self.synonym_ids:
            return word
        compute_key = self.normalizer.compute_key
        return find_head(word, lambda head: head[0].isalpha() and self.unigram_counts[compute_key(head)] > 0) or word

    def _infer_head_first(self, surface_forms: Sequence[SurfaceForm]) -> bool:
        """Return whether noun phrases are head-initial. A head is a whole aspect more often than its modifier is."""
        phrases = (surface_form.words for surface_form in surface_forms if len(surface_form.words) > 1)
        margins = [self._get_unigram_count(words[0]) - self._get_unigram_count(words[-1]) for words in phrases]
        return sum(margin > 0 for margin in margins) > sum(margin < 0 for margin in margins)
