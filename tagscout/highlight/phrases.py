"""Joins an aspect and an opinion term into a phrase, in the word order that the lexicon and the reviews indicate."""

from functools import cache, lru_cache
from typing import NamedTuple

from tagscout.highlight.adjacency import AdjacencyStatistics
from tagscout.highlight.adjectives import AdjectiveDetector, can_agree
from tagscout.highlight.german import GermanInflector
from tagscout.highlight.vocabulary import Vocabulary
from tagscout.storage.database import Database
from tagscout.text.normalization import UNSPACED_LANGUAGES, has_capitalized_nouns

MAX_CACHED_PHRASES = 50_000


class Phrase(NamedTuple):
    text: str
    # The aspect, truecased. Empty if it is implicit.
    aspect: str
    # False if the aspect and the term are joined by a colon: "wifi: kept dropping", as opposed to "slow wifi".
    is_fluent: bool = True


class PhraseBuilder:
    def __init__(self, database: Database, code: str, vocabulary: Vocabulary) -> None:
        self.code, self.vocabulary, self.lexicon = code, vocabulary, vocabulary.lexicon
        self.separator = "" if code in UNSPACED_LANGUAGES else " "
        self.format_aspect = cache(self._format_aspect)
        self.format_term = cache(lambda words: " ".join(map(vocabulary.term_statistics.truecase_word, words)))
        self.build_phrase = lru_cache(MAX_CACHED_PHRASES)(self._build_phrase)
        self.adjectives = AdjectiveDetector(code, self.lexicon)
        self.is_adjective = cache(self.adjectives.is_adjective)
        self.adjacency = AdjacencyStatistics(database, vocabulary, 1 + len(self.separator))
        self.inflector = (
            GermanInflector(database, self.lexicon, self.adjacency.find_prenominal_terms()) if code == "de" else None
        )
        self.default_order = self.adjacency.is_term_usually_first
        if self.lexicon.is_opinion_first is not None:
            self.default_order = self.lexicon.is_opinion_first

    def _format_aspect(self, words: tuple[str, ...]) -> str:
        truecased = list(map(self.vocabulary.aspect_statistics.truecase_word, words))
        if has_capitalized_nouns(self.code) and truecased and truecased[-1].islower():
            truecased[-1] = truecased[-1].title()
        return " ".join(truecased)

    def _build_phrase(self, aspect_words: tuple[str, ...], term_words: tuple[str, ...]) -> Phrase:
        noun, term = self.format_aspect(aspect_words), self.format_term(term_words)
        if not noun or not term:
            return Phrase(self.inflector.lemmatize_adjective(term) if self.inflector and term else noun or term, noun)
        text = None
        if self.inflector:
            text = self.inflector.join_phrase(noun, term)
        elif (order := self._choose_order(noun, term, self.adjacency.get_orders(aspect_words, term_words))) is not None:
            text = self.separator.join((term, noun) if order else (noun, term))
        return Phrase(text, noun) if text else Phrase(f"{noun}: {term}", noun, is_fluent=False)

    def _choose_order(self, noun: str, term: str, observed_orders: set[bool]) -> bool | None:
        """Return whether `term` precedes `noun`, or None if the two are not known to form a noun phrase."""
        before_count, after_count = self.adjacency.get_counts(term)
        if self.adjectives.is_non_modifier(term):
            return None
        if self.code == "en":
            is_prenominal = True in observed_orders or (before_count > after_count and " " not in term)
            return True if is_prenominal or self.is_adjective(term) else None
        # "beau" becomes "bel" before a vowel.
        if term in self.lexicon.order_exceptions and not (term == "beau" and noun[0] in "aeéhiou"):
            return not self.default_order
        if observed_orders:
            return self.default_order if self.default_order in observed_orders else not self.default_order
        # A postnominal adjective has its predicative form. A prenominal one may need another suffix.
        is_postnominal = not self.default_order and (after_count or self.is_adjective(term))
        return False if is_postnominal and can_agree(noun, term, self.code) else None
