"""Declines German adjectives. A noun's gender is inferred from the word before it at the start of a sentence."""

import re
from collections import Counter, defaultdict

from tagscout.resources.schemas import Lexicon
from tagscout.storage.database import Database, iter_rows_with_text
from tagscout.text.compounds import MIN_PART_LENGTH, STRICT_MIN_PART_LENGTH, split_compound
from tagscout.text.frequency import get_zipf
from tagscout.text.lemmas import load_dictionary, load_lemmas

DECLENSION_SUFFIX = re.compile(r"e[mnrs]?$")


def _is_german_word(word: str) -> bool:
    return word.casefold() in load_dictionary("de") or get_zipf(word.casefold(), "de") > 0


class GermanInflector:
    def __init__(self, database: Database, lexicon: Lexicon, prenominal_opinions: set[str]) -> None:
        """`prenominal_opinions` are the opinion terms that occurred directly before a noun, and so are inflected."""
        self.lexicon, self.prenominal_opinions = lexicon, prenominal_opinions
        query = """SELECT aspect, quote_start, start, 'reviews' AS source, review_id AS doc_id, 'text' AS field
            FROM opinions WHERE aspect IS NOT NULL
                AND (start - quote_start = 4 OR opinion_start = quote_start AND opinion_end + 1 = start)"""
        rows = iter_rows_with_text(database, query)
        pair_counts = Counter((noun, text[start:end].strip().lower()) for text, (noun, start, end, *_) in rows)
        self.suffix_counts: dict[str, Counter[str]] = defaultdict(Counter)
        for (noun, word), count in sorted(pair_counts.items()):
            suffix = lexicon.adjective_suffixes.get(word) or next(iter(re.findall(r"(?<=...)e[rs]?$", word)), None)
            if suffix and word not in self.lexicon.indeclinable_adjectives:
                self.suffix_counts[noun.lower()][suffix] += count

    def join_phrase(self, noun: str, opinion: str) -> str | None:
        """Return `noun` modified by `opinion`, or None if `opinion` is not a single adjective."""
        if opinion in self.lexicon.indeclinable_adjectives:
            return f"{opinion} {noun}"
        if " " in opinion or not opinion.islower():
            return None
        lemma = self.lemmatize_adjective(opinion)
        stem = self.lexicon.irregular_adjective_stems.get(lemma) or re.sub(r"(?<=[bk])el$", "l", lemma).removesuffix(
            "e"
        )
        is_declinable = _is_german_word(f"{stem}es") or _is_german_word(f"{stem}em")
        if (suffix := self._find_suffix(noun.lower())) and (is_declinable or lemma != opinion):
            return f"{stem}{suffix} {noun}"
        # The predicative order needs no suffix, and is common in terse reviews: "Zimmer sauber".
        return f"{noun} {lemma}"

    def lemmatize_adjective(self, opinion: str) -> str:
        """Return `opinion` without its declension suffix: "sauber" for both "sauberes" and "sauber"."""
        stem, lemma = DECLENSION_SUFFIX.sub("", opinion), load_lemmas("de").get(opinion, opinion)
        if lemma in self.lexicon.irregular_adjective_stems or lemma in (stem, f"{stem}e"):
            return lemma
        is_inflected = opinion in self.prenominal_opinions or stem.endswith(("t", "ig", "ich"))
        return stem if is_inflected and not _is_german_word(f"{opinion}es") else opinion

    def _find_suffix(self, noun: str) -> str | None:
        """Return the adjective suffix for `noun`, if known. A compound has the gender of its last part."""
        splits = split_compound(noun, MIN_PART_LENGTH) if " " not in noun else []
        heads = [noun, *(head for _, head in splits if len(head) >= STRICT_MIN_PART_LENGTH)]
        return next(
            (self.suffix_counts[head].most_common(1)[0][0] for head in heads if head in self.suffix_counts), None
        )
