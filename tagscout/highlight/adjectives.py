"""Detects the opinion terms that are adjectives, and so can modify a noun."""

from functools import cache

import regex

from tagscout.resources import LEXICON, load_by_language
from tagscout.resources.schemas import Lexicon, join_patterns
from tagscout.text.lemmas import load_lookup_table


@cache
def _load_adjectives(code: str) -> frozenset[str]:
    return frozenset(load_lookup_table(code, "lemma_index").get("adj", ()))


class AdjectiveDetector:
    def __init__(self, code: str, lexicon: Lexicon) -> None:
        self.code, self.lexicon = code, lexicon
        self.adjective_pattern = regex.compile(join_patterns(lexicon.adjective_patterns))
        self.lemma_rules = [(regex.compile(suffix), text) for suffix, text in lexicon.adjective_lemma_rules.items()]
        # Reviews mix languages, so the non-modifiers of every bundled language apply.
        pattern_lists = [lexicon.non_modifier_patterns, *load_by_language(LEXICON, "non_modifier_patterns").values()]
        self.non_modifier_pattern = regex.compile("|".join(map(join_patterns, pattern_lists)))

    def is_adjective(self, opinion: str) -> bool:
        """Return whether `opinion` is an adjective, optionally after an adverb. False without `adjective_patterns`."""
        if not self.lexicon.adjective_patterns:
            return False
        adverb, _, remainder = opinion.partition(" ")
        word = remainder if adverb in self.lexicon.adverbs else opinion
        lemmas = (word, *(suffix.sub(replacement, word, count=1) for suffix, replacement in self.lemma_rules))
        return bool(self.adjective_pattern.fullmatch(word)) or not _load_adjectives(self.code).isdisjoint(lemmas)

    def is_non_modifier(self, opinion: str) -> bool:
        return bool(self.non_modifier_pattern.fullmatch(opinion))


def can_agree(noun: str, adjective: str, code: str) -> bool:
    """Return False if the suffixes disagree in number or gender, as when `adjective` described several nouns."""
    if code not in ("es", "fr"):
        return True
    noun, adjective = noun.split()[0], adjective.split()[-1]
    if code == "fr":
        return noun.endswith(("s", "x")) or not adjective.endswith(("es", "és", "ts"))
    has_gender_mismatch = noun.endswith(("a", "as")) and adjective.endswith(("o", "os"))
    return noun.endswith("s") == adjective.endswith("s") and not has_gender_mismatch
