"""Parses each distinct aspect and opinion term once, and filters them by the blocklist."""

import re

from tagscout.highlight.aspects import Aspect, AspectParser
from tagscout.highlight.noun_context import classify_capitalized_aspects
from tagscout.highlight.opinion_terms import EMPTY_TERM, OpinionTermParser
from tagscout.highlight.person_names import PersonNameDetector
from tagscout.highlight.surface_forms import WordStatistics, read_surface_forms
from tagscout.highlight.synonyms import EmbeddingFunction, SynonymIndex, list_frequent_words
from tagscout.resources import BLOCKLIST, Resources
from tagscout.resources.schemas import Lexicon
from tagscout.storage.database import Database
from tagscout.text.normalization import PhraseNormalizer
from tagscout.text.phrase_index import PhraseIndex


class Vocabulary:
    """The parsed `aspects` and `terms` of the view `opinions`, and the source text of each at the same index.

    The empty text stands for an implicit aspect or a missing term.
    """

    def __init__(
        self, database: Database, normalizer: PhraseNormalizer, embed: EmbeddingFunction, resources: Resources
    ) -> None:
        self.normalizer, code = normalizer, normalizer.code
        self.blocklist = PhraseIndex(normalizer, resources.load(BLOCKLIST))
        self.lexicon = lexicon = Lexicon.from_resources(resources)
        self.blocklist_prefilter = re.compile("|".join(map(re.escape, self.blocklist.phrases_by_key)) or "(?!)")
        aspect_forms = read_surface_forms(database, "aspect", "start")
        term_forms = read_surface_forms(database, "opinion", "opinion_start")
        self.aspect_statistics = WordStatistics(code, aspect_forms)
        self.term_statistics = WordStatistics(code, term_forms)
        is_common_noun = classify_capitalized_aspects(database, code, lexicon)
        names = PersonNameDetector(
            normalizer, lexicon, self.aspect_statistics, aspect_forms, term_forms, is_common_noun
        )
        aspect_words = list_frequent_words(aspect_forms, self.aspect_statistics)
        synonyms = SynonymIndex(aspect_words + list_frequent_words(term_forms, self.term_statistics), lexicon, embed)
        aspect_parser = AspectParser(normalizer, lexicon, self.aspect_statistics, names, aspect_forms, synonyms)
        term_parser = OpinionTermParser(normalizer, lexicon, self.term_statistics, names, term_forms, synonyms)
        aspects, terms = {"": Aspect()}, {"": EMPTY_TERM}
        for surface_form in aspect_forms:
            if not self.is_blocked(surface_form.text) and (aspect := aspect_parser.parse_aspect(surface_form)):
                aspects[surface_form.text] = aspect
        for surface_form in term_forms:
            if not self.is_blocked(surface_form.text):
                terms[surface_form.text] = term_parser.parse_term(surface_form)
        self.aspect_texts, self.term_texts = list(aspects), list(terms)
        self.aspects, self.terms = list(aspects.values()), list(terms.values())

    def is_blocked(self, phrase: str) -> bool:
        # The prefilter is fast, and rejects nearly every phrase.
        stems = "".join(self.normalizer.stem_words(phrase))
        return bool(self.blocklist_prefilter.search(stems) and self.blocklist.find_contained(phrase))
