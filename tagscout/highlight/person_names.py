"""Detects the names of hosts, guides and staff, from their usage in the reviews."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from statistics import median

import regex

from tagscout.highlight.surface_forms import SurfaceForm, WordStatistics
from tagscout.resources.schemas import Lexicon, join_patterns
from tagscout.text.compounds import COMPOUNDING_LANGUAGES, find_head
from tagscout.text.frequency import MAJOR_LANGUAGES, get_zipf, has_frequencies
from tagscout.text.lemmas import load_dictionary
from tagscout.text.normalization import PhraseNormalizer, has_capitalized_nouns

# A proper noun in these categories is a dish, a sight or a brand, and so a valid highlight.
ENTITY_CATEGORIES = ("food", "drinks", "location", "facilities", "activity")
# No aspect in these categories is a person. A user-defined category may contain any aspect.
NON_PERSON_CATEGORIES = (*ENTITY_CATEGORIES, "ambience", "price", "cleanliness", "room")
# A common word's Zipf frequency exceeds its median in other languages by this margin. A name's does not.
MIN_ZIPF_MARGIN = 1.1
# Names are sometimes written in lowercase, but at least this fraction of their occurrences is capitalized.
MIN_CAPITALIZED_FRACTION = 0.3
POSSESSIVE = re.compile(r"['’]s?$")
ELISION = re.compile(r"^[dlDL]['’]")


@dataclass(slots=True)
class NameEvidence:
    """Counts over the capitalized occurrences of one word."""

    count: int = 0
    person_count: int = 0
    entity_count: int = 0
    has_title: bool = False


class PersonNameDetector:
    """`statistics` describes `aspects`, and `is_common_noun` is the result of `classify_capitalized_aspects`."""

    def __init__(
        self,
        normalizer: PhraseNormalizer,
        lexicon: Lexicon,
        statistics: WordStatistics,
        aspects: Sequence[SurfaceForm],
        opinions: Sequence[SurfaceForm],
        is_common_noun: Mapping[str, bool],
    ) -> None:
        self.normalizer, self.statistics, self.code = normalizer, statistics, normalizer.code
        self.lexicon = lexicon
        lexicon_words = lexicon.staff_roles | lexicon.service_terms | lexicon.titles | lexicon.function_words
        lexicon_words |= lexicon.product_aspects | lexicon.broad_aspects | lexicon.positive_verdicts
        lexicon_words = lexicon_words.union(*lexicon.aspect_synonyms, *lexicon.opinion_synonyms)
        self.lexicon_keys = set(map(normalizer.compute_key, lexicon_words))
        self.common_noun_pattern = regex.compile(join_patterns(lexicon.common_noun_patterns))
        self.get_root = cache(lambda word: statistics.to_lowercase(POSSESSIVE.sub("", ELISION.sub("", word))))
        self.is_name = cache(self._is_name)
        self.is_common_noun = is_common_noun
        evidence = self._collect_evidence(aspects, opinions)
        self.names = {word for word in evidence if self._has_name_evidence(word, evidence[word])}

    def remove_names(self, words: list[str]) -> list[str]:
        """Return `words` without person names: "host" for "host Maria", and no word for "Mr Smith"."""
        remaining = [word for word in words if not self.is_name(word)]
        if len(remaining) < len(words):
            remaining = [word for word in remaining if self.get_root(word) not in self.lexicon.titles]
        for index in (0, -1):
            while remaining and self.statistics.to_lowercase(remaining[index]) in self.lexicon.function_words:
                del remaining[index]
        return remaining

    def _is_name(self, word: str) -> bool:
        root = self.get_root(word)
        if word[0].islower() and not ELISION.match(word) and root in load_dictionary(self.code):
            return False  # A host may be called Rose, and have a rose garden.
        return root in self.names or root.removesuffix("s") in self.names

    def _collect_evidence(
        self, aspects: Sequence[SurfaceForm], opinions: Sequence[SurfaceForm]
    ) -> dict[str, NameEvidence]:
        evidence_by_root: dict[str, NameEvidence] = defaultdict(NameEvidence)
        # Skip the first word of an opinion term, which is its adjective.
        for start, surface_forms in enumerate([aspects] if has_capitalized_nouns(self.code) else [aspects, opinions]):
            for surface_form in surface_forms:
                count, category = surface_form.count, surface_form.category
                for previous_root, word in self._iter_capitalized_words(surface_form, start):
                    is_person = bool(POSSESSIVE.search(word)) or previous_root in self.lexicon.staff_roles
                    evidence = evidence_by_root[self.get_root(word)]
                    evidence.count += count
                    evidence.has_title |= previous_root in self.lexicon.titles
                    evidence.person_count += count * (is_person or category not in NON_PERSON_CATEGORIES)
                    evidence.entity_count += count * (not is_person and category in ENTITY_CATEGORIES)
        return evidence_by_root

    def _iter_capitalized_words(self, surface_form: SurfaceForm, start: int) -> Iterator[tuple[str, str]]:
        """Yield (previous word's root, word) for each capitalized word from index `start` that the lexicon lacks."""
        if not surface_form.text.islower():
            for previous_word, word in list(pairwise(["", *surface_form.words]))[start:]:
                is_capitalized = ELISION.sub("", word)[:1].isupper()
                if is_capitalized and self.normalizer.compute_key(self.get_root(word)) not in self.lexicon_keys:
                    yield self.get_root(previous_word), word

    def _has_name_evidence(self, word: str, evidence: NameEvidence) -> bool:
        if evidence.has_title:
            return True
        if len(word) < 2 or not word.replace("-", "").isalpha() or 2 * evidence.entity_count > evidence.count:
            return False
        is_person, is_common = 2 * evidence.person_count >= evidence.count, self._is_common_word(word)
        if is_person and not self.is_common_noun.get(word, is_common):
            return evidence.count >= MIN_CAPITALIZED_FRACTION * self.statistics.counts[word]
        if has_capitalized_nouns(self.code) or not self.statistics.truecase_word(word).istitle():
            return False
        # It is capitalized mid-sentence. Some writers capitalize any noun, so a common word needs more evidence.
        return not is_common or (is_person and evidence.count > 1)

    def _is_common_word(self, word: str) -> bool:
        """Return whether `word` is in the language's general vocabulary, by its dictionary and word frequencies."""
        word, dictionary = word.rpartition("-")[2].casefold(), load_dictionary(self.code)
        if self.common_noun_pattern.search(word):
            return True
        if has_frequencies(self.code):
            foreign_zipf = median(get_zipf(word, code, "small") for code in MAJOR_LANGUAGES if code != self.code)
            if foreign_zipf and get_zipf(word, self.code) - foreign_zipf < MIN_ZIPF_MARGIN:
                return False
        is_compound = self.code in COMPOUNDING_LANGUAGES and find_head(word, dictionary.__contains__) is not None
        return not dictionary or word in dictionary or is_compound
