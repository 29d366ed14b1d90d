"""Classifies phrases as known, alias, misspelled, wrong language, blocked, irrelevant, rejected or new."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from tagscout.constants import MAX_NAME_LENGTH
from tagscout.discover.language_detection import detect_foreign_language, is_native_phrase
from tagscout.discover.nearest import NameIndex
from tagscout.discover.synonyms import SynonymDetector
from tagscout.errors import InputError
from tagscout.inference.phrase_embeddings import PhraseEmbedder
from tagscout.inputs.catalog import Catalog, read_catalog
from tagscout.inputs.columns import ColumnNames
from tagscout.inputs.directory import open_input_directory
from tagscout.inputs.extensions import read_resources
from tagscout.model.encoders.pretrained import DEFAULT_ENCODER, locate_sentence_encoder
from tagscout.records import Tag
from tagscout.resources import BLOCKLIST, IRRELEVANT, SYNONYMS, VAGUE, Resources
from tagscout.text.language_id import detect_sentence_language
from tagscout.text.languages import get_language_name
from tagscout.text.lemmas import fold_case, strip_accents
from tagscout.text.normalization import WORD, get_normalizer, has_capitalized_nouns, normalize_text
from tagscout.text.phrase_index import PhraseIndex
from tagscout.text.spelling import SpellChecker

Status = Literal["new", "known", "alias", "misspelled", "wrong_language", "blocked", "irrelevant", "rejected"]
# The number of nearest catalogue names that are tested as synonyms of a phrase.
MAX_ALIAS_CANDIDATES = 3
# A spelling that occurs in this many sentences is intentional, unless its correction occurs too.
MIN_INTENTIONAL_SPELLING_COUNT = 3


@dataclass(frozen=True, kw_only=True)
class Verdict:
    phrase: str
    status: Status
    reason: str
    # The tag that the phrase refers to, or else the nearest one. None if the catalogue is empty.
    tag: str | None = None
    tag_id: str | None = None
    group: str | None = None
    correction: str | None = None


class Curator:
    def __init__(self, lang: str, catalog: Catalog, resources: Resources, embedder: PhraseEmbedder) -> None:
        self.normalizer = normalizer = get_normalizer(lang)
        # The first tag of a name takes precedence over later ones, and any tag over an alias.
        self.tags_by_name: dict[str, Tag] = {}
        aliases = [(alias, tag) for tag in catalog.tags for alias in tag.aliases]
        for name, tag in [(tag.tag, tag) for tag in catalog.tags] + aliases:
            self.tags_by_name.setdefault(name, tag)
        self.known = PhraseIndex(normalizer, self.tags_by_name)
        self.rejected = PhraseIndex(normalizer, catalog.rejected)
        self.blocked = PhraseIndex(normalizer, resources.load(BLOCKLIST))
        self.irrelevant = PhraseIndex(normalizer, resources.load(IRRELEVANT))
        self.vague = PhraseIndex(normalizer, resources.load(VAGUE))
        self.spell_checker = SpellChecker(normalizer, [*self.tags_by_name, *catalog.rejected])
        self.synonym_detector = SynonymDetector(normalizer, embedder, resources.load(SYNONYMS))
        self.name_index = NameIndex(sorted(self.tags_by_name), normalizer, embedder)

    @classmethod
    def from_assets(
        cls, directory: str | Path, *, encoder: str = DEFAULT_ENCODER, columns: ColumnNames | None = None
    ) -> Curator:
        """Return a curator for the catalogue, decisions and lists in `directory`, whose name is its language code."""
        inputs = open_input_directory(Path(directory), columns or {})
        catalog, resources = read_catalog(inputs), read_resources(inputs)
        inputs.diagnostics.raise_errors()
        return cls(inputs.lang, catalog, resources, PhraseEmbedder(locate_sentence_encoder(encoder)))

    def judge(self, phrases: Iterable[str], examples: Mapping[str, Sequence[str]] | None = None) -> list[Verdict]:
        """Return one verdict for each of `phrases`, in order. `examples` maps a phrase to sentences that contain it."""
        if isinstance(phrases, str):
            raise TypeError("`phrases` must be a list of strings, not a string. Call judge([phrase]).")
        phrases, examples = list(phrases), examples or {}
        if any(len(phrase) > MAX_NAME_LENGTH for phrase in phrases):
            raise InputError(f"A phrase may have at most {MAX_NAME_LENGTH} characters. Pass phrases, not whole texts.")
        stem_counts = Counter(
            stem
            for phrase, sentences in examples.items()
            for stem in self.normalizer.stem_words(phrase) * len(sentences)
        )
        verdicts = {
            phrase: self._check_lists(phrase) or self._check_words(phrase, examples.get(phrase, ()), stem_counts)
            for phrase in dict.fromkeys(phrases)
        }
        untagged = [verdict for verdict in verdicts.values() if verdict.tag is None]
        verdicts |= {verdict.phrase: verdict for verdict in self._assign_nearest_tags(untagged)}
        return [verdicts[phrase] for phrase in phrases]

    def _check_lists(self, phrase: str) -> Verdict | None:
        """Return the verdict that the catalogue, the decisions or a term list gives for `phrase`, if any."""
        if name := self.known.find_exact(phrase):
            tag = self.tags_by_name[name]
            reason = f"The catalogue has it as '{tag.tag}'" if name == tag.tag else f"A listed alias of '{tag.tag}'"
            return _assign_tag(Verdict(phrase=phrase, status="known", reason=f"{reason}."), tag)
        if not any(map(str.isalpha, phrase)):
            return Verdict(phrase=phrase, status="irrelevant", reason="It has no words.")
        if self.rejected.find_exact(phrase):
            return Verdict(phrase=phrase, status="rejected", reason="A curator rejected it.")
        if term := self.blocked.find_contained(phrase):
            return Verdict(phrase=phrase, status="blocked", reason=f"'{term}' is on the blocklist.")
        if term := self.irrelevant.find_contained(phrase):
            return Verdict(phrase=phrase, status="irrelevant", reason=f"'{term}' is listed as irrelevant.")
        if self.vague.find_exact(phrase):
            return Verdict(phrase=phrase, status="irrelevant", reason="On its own it is too vague to be a tag.")
        return None

    def _check_words(self, phrase: str, examples: Sequence[str], stem_counts: Counter[str]) -> Verdict:
        """Return a `wrong_language`, `misspelled` or `new` verdict for `phrase`."""
        code, words, text = self.normalizer.code, self.normalizer.split_words(phrase), normalize_text(phrase)
        example_code = detect_sentence_language(examples, code)
        if example_code and example_code != code and not is_native_phrase(words, code, example_code):
            reason = f"It was found only in texts in {get_language_name(example_code)}."
            return Verdict(phrase=phrase, status="wrong_language", reason=reason)
        correction = WORD.sub(lambda match: self._correct_word(match[0], stem_counts), text)
        is_typo = correction != text
        lacks_accents = is_typo and strip_accents(text) == strip_accents(correction)
        # A foreign word in a sentence of the expected language is a loanword.
        can_be_foreign = example_code is None and not lacks_accents
        if can_be_foreign and (
            foreign := detect_foreign_language(phrase, self.spell_checker, is_possible_typo=is_typo)
        ):
            reason = f"Its words are {get_language_name(foreign)}."
            return Verdict(phrase=phrase, status="wrong_language", reason=reason)
        if is_typo:
            reason = f"Probably a misspelling of '{correction}'."
            verdict = Verdict(phrase=phrase, status="misspelled", correction=correction, reason=reason)
            name = self.known.find_exact(correction)
            return _assign_tag(verdict, self.tags_by_name[name]) if name else verdict
        return Verdict(phrase=phrase, status="new", reason="Not in the catalogue.")

    def _correct_word(self, word: str, stem_counts: Counter[str]) -> str:
        """Return `word` or its correction. `stem_counts` counts the example sentences of the phrases with each stem."""
        lowercase = fold_case(word, self.normalizer.code)
        correction = self.spell_checker.correct_word(lowercase)
        if correction is None:
            return word
        # Real text has many rare words and names, so a correction needs support from the text or the catalogue.
        count, stem = stem_counts[self.normalizer.stem_word(lowercase)], self.normalizer.stem_word(correction)
        if count and not stem_counts[stem] and stem not in self.spell_checker.custom_stems:
            can_be_name = word[0].isupper() and not has_capitalized_nouns(self.normalizer.code)
            is_intentional = can_be_name or count >= MIN_INTENTIONAL_SPELLING_COUNT
            if is_intentional or not self.spell_checker.is_obvious_typo(lowercase, correction):
                return word
        return correction.capitalize() if word[0].isupper() else correction

    def _assign_nearest_tags(self, verdicts: list[Verdict]) -> Iterator[Verdict]:
        """Yield `verdicts` with their nearest tags. A new synonym of a catalogue name becomes an alias."""
        queries = [verdict.correction or normalize_text(verdict.phrase) for verdict in verdicts]
        rows = list(zip(verdicts, queries, self.name_index.find_nearest(queries, MAX_ALIAS_CANDIDATES), strict=True))
        pairs = [(query, name) for verdict, query, names in rows for name in names if verdict.status == "new"]
        reasons = self.synonym_detector.find_synonyms(pairs)
        for verdict, query, names in rows:
            synonym = next((name for name in names if (query, name) in reasons), None)
            if synonym and verdict.status == "new":
                tag = self.tags_by_name[synonym]
                reason = f"Another name for '{tag.tag}': {reasons[query, synonym]}."
                yield _assign_tag(replace(verdict, status="alias", reason=reason), tag)
            elif names:
                yield _assign_tag(verdict, self.tags_by_name[names[0]])


def _assign_tag(verdict: Verdict, tag: Tag) -> Verdict:
    return replace(verdict, tag=tag.tag, tag_id=tag.id or None, group=tag.group or None)
