"""The keys of the extensible TOML resources. The same schemas parse the bundled files and validate a user's."""

from functools import cached_property
from typing import Annotated, ClassVar, Self

import regex
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, StringConstraints

from tagscout.resources import LEXICON, NEGATION, Resources, split_words

NO_MATCH = "(?!)"


def parse_synset(value: object) -> list[str]:
    if not isinstance(value, str) or len(words := split_words(value)) < 2 or not all(words):
        raise ValueError(f'{value!r} must be one string of two or more words separated by |, such as "tour|trip"')
    return words


def _parse_pair(value: object) -> list[str]:
    if len(words := parse_synset(value)) > 2:
        raise ValueError(f'{value!r} must have exactly two words, such as "clean|dirty"')
    return words


def _parse_word(word: str) -> str:
    if "|" in word:
        raise ValueError(f"{word!r} contains |. Write each word as a separate string")
    return word.casefold()


def _check_syntax(pattern: str) -> str:
    try:
        regex.compile(pattern)
    except regex.error as error:
        raise ValueError(f"{pattern!r} is not a valid regular expression: {error}") from None
    return pattern


def _reject_empty_match(pattern: str) -> str:
    if regex.fullmatch(pattern, ""):
        raise ValueError(f"{pattern!r} matches the empty string. It must match at least one character")
    return pattern


def join_patterns(patterns: list[str]) -> str:
    """Return a regular expression that matches any of `patterns`, or nothing if there is none."""
    return "|".join(patterns) or NO_MATCH


type Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1), AfterValidator(_parse_word)]
type WordSet = frozenset[Word]
type Synset = Annotated[list[str], BeforeValidator(parse_synset)]
type OptionalPattern = Annotated[str, AfterValidator(_check_syntax)]
type Pattern = Annotated[OptionalPattern, AfterValidator(_reject_empty_match)]


class Schema(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)
    resource_name: ClassVar[str]

    @classmethod
    def from_resources(cls, resources: Resources) -> Self:
        return cls.model_validate(resources.load(cls.resource_name))


class NegationCues(Schema):
    """Case-insensitive regular expressions for whole words."""

    resource_name = NEGATION

    # Negates the following mention: "no", "without".
    before: list[Pattern] = []
    # The words allowed between `before` and the mention. Allowing any word would negate "no better museum".
    fillers: list[Pattern] = []
    # Extends the negation scope over a list: "no hiking, climbing or swimming".
    conjunctions: list[Pattern] = []
    # Negates the preceding mention: "is not included".
    after: list[Pattern] = []
    # Contains a negation cue, but negates nothing.
    idioms: list[Pattern] = []


class Lexicon(Schema):
    """The vocabulary of reviews. Word order that is not set is inferred from the reviews."""

    resource_name = LEXICON

    # Unless this is set, verdicts and `product_aspects` are also found by their similarity to the English ones.
    is_complete: bool = False
    # Whether an adjective precedes its noun, and the adjectives that have the opposite order.
    is_opinion_first: bool | None = None
    order_exceptions: WordSet = frozenset()
    # Whether the head of a noun phrase is its first noun, as in "pizza de jamón", or its last, as in "ham pizza".
    is_head_first: bool | None = None
    # Aspects that denote the whole product. The opinion term determines their topic.
    product_aspects: WordSet = frozenset()
    # Uninformative aspects whose subtypes are unrelated: a living room is not a laundry room.
    broad_aspects: WordSet = frozenset()
    # Nouns for staff, and other service terms that could be misclassified as person names.
    staff_roles: WordSet = frozenset()
    service_terms: WordSet = frozenset()
    # A word that contains a match is not a person name.
    common_noun_patterns: list[Pattern] = []
    titles: WordSet = frozenset()
    articles: WordSet = frozenset()
    # Verbs whose subject has an article unless it is a name. Empty for English, whose reviews often omit articles.
    verbs: WordSet = frozenset()
    # Prepositions and conjunctions.
    connectives: WordSet = frozenset()
    intensifiers: WordSet = frozenset()
    negations: WordSet = frozenset()
    # Opinion terms that evaluate without describing: "great", "bad".
    positive_verdicts: WordSet = frozenset()
    negative_verdicts: WordSet = frozenset()
    # Opinion terms that are uninformative without an aspect: "easy".
    relative_opinions: WordSet = frozenset()
    # The first word of each synset is its representative.
    aspect_synonyms: list[Synset] = []
    opinion_synonyms: list[Synset] = []
    antonyms: list[Annotated[list[str], BeforeValidator(_parse_pair)]] = []
    # By category: the aspects that denote the category itself.
    category_aspects: dict[str, WordSet] = {}
    # Adjectives that spaCy's lookup tables omit: mostly participles. Without any, adjectives are not detected.
    adjective_patterns: list[Pattern] = []
    # By suffix pattern: the replacement that maps an inflected adjective to its lemma in the lookup tables.
    adjective_lemma_rules: dict[OptionalPattern, Annotated[str, StringConstraints(pattern=r"^\w*$")]] = {}
    # Words that may precede an adjective in a noun phrase.
    adverbs: WordSet = frozenset()
    # Words that resemble adjectives, or occur next to a noun, but do not modify it: "loved [the] coffee".
    non_modifier_patterns: list[Pattern] = []
    # For German declension: adjectives without a suffix, stems by lemma, and the suffix by a noun's article.
    indeclinable_adjectives: WordSet = frozenset()
    irregular_adjective_stems: dict[Word, Word] = {}
    adjective_suffixes: dict[Word, Word] = {}

    @cached_property
    def function_words(self) -> frozenset[str]:
        return self.articles | self.connectives
