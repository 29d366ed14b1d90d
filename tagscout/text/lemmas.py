"""Case folding, lemma tables and inflectional stemming.

Only the inflectional suffixes of nouns and adjectives should be removed. General stemmers and lemma tables also remove
derivational ones: "parking" becomes "park" and "organic" becomes "organ". The most used languages therefore have
dedicated rules. The others use spaCy's lemma table, with Snowball for out-of-vocabulary words.
"""

import gzip
import json
import re
import unicodedata
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import Stemmer

from tagscout.resources import LANGUAGE, load_by_language
from tagscout.text.compounds import MIN_PART_LENGTH, find_head
from tagscout.text.languages import get_language_name, locate_package

SNOWBALL_NAMES = load_by_language(LANGUAGE, "snowball_stemmer")
DOTLESS_I_LANGUAGES = load_by_language(LANGUAGE, "has_dotless_i")


def to_lowercase(text: str, code: str) -> str:
    """Return `text` in lowercase, keeping the dotted and dotless i distinct if `code` is Turkish or Azerbaijani."""
    return (text.replace("I", "ı") if code in DOTLESS_I_LANGUAGES else text).replace("İ", "i").lower()


def fold_case(text: str, code: str) -> str:
    """Return `text` case-folded and in NFKC, for comparison."""
    return to_lowercase(unicodedata.normalize("NFKC", text), code).casefold()


def strip_accents(word: str) -> str:
    if word.isascii():
        return word
    decomposed = unicodedata.normalize("NFD", word.replace("œ", "oe"))
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", decomposed))


def _get_table_path(code: str, table: str = "lemma_lookup") -> Path:
    return locate_package("spacy_lookups_data") / "data" / f"{code}_{table}.json.gz"


def load_lookup_table(code: str, table: str = "lemma_lookup") -> dict[str, Any]:
    path = _get_table_path(code, table)
    return json.loads(gzip.decompress(path.read_bytes())) if path.exists() else {}


@cache
def load_lemmas(code: str) -> dict[str, str]:
    """Return the lemma of each inflected form, case-folded. The result is empty if spaCy has no table for `code`."""
    casefold = partial(fold_case, code=code) if code == "tr" else str.casefold
    return {
        casefold(form): casefold(lemma if isinstance(lemma, str) else lemma[0])
        for form, lemma in load_lookup_table(code).items()
    }


@cache
def load_headwords(code: str) -> frozenset[str]:
    return frozenset(load_lemmas(code).values())


@cache
def load_dictionary(code: str) -> frozenset[str]:
    """Return all the lemmas and inflected forms in spaCy's tables for `code`."""
    indexed_words = (word.casefold() for words in load_lookup_table(code, "lemma_index").values() for word in words)
    return load_headwords(code).union(load_lemmas(code), indexed_words)


@cache
def _load_english_irregulars() -> dict[str, str]:
    return {form: singulars[0] for form, singulars in load_lookup_table("en", "lemma_exc")["noun"].items()}


def _stem_english(word: str) -> str:
    word = strip_accents(word)
    word = re.sub(r"(?<=..[^s])s$", "", _load_english_irregulars().get(word, word))
    word = re.sub(r"(?<=..)ie$", "y", word)
    word = re.sub(r"(?<=.)(ss|us|x|z|.o|ch|sh)e$", r"\1", word)
    return re.sub(r"(?<=..u)s$", "", word)


@cache
def _load_german_irregulars() -> dict[str, str]:
    # Rules cannot map "Märkte" to "Markt" and also keep "Bär" distinct from "Bar", and "Kurs" from "Kur".
    table = load_lookup_table("de")
    nouns = [(form.casefold(), lemma.casefold()) for form, lemma in table.items() if form[0].isupper()]
    irregulars = {form: lemma for form, lemma in nouns if not form.startswith(lemma)}
    return irregulars | {word: lemma for form, lemma in nouns if lemma.endswith("s") for word in (form, lemma)}


def _stem_german(word: str) -> str:
    irregulars = _load_german_irregulars()
    # A compound inflects like its head, which is its last part.
    head = word if word in irregulars else find_head(word, irregulars.__contains__, MIN_PART_LENGTH)
    word = word.removesuffix(head) + irregulars[head] if head else re.sub(r"(?<=..[^s])s$", "", word)
    word = re.sub(r"(?<=..e[lr])n$|(?<=...i)um$", "", word)
    word = re.sub(r"(?<=...)(e[mnr]?)+$", "", word)
    return strip_accents(word.replace("ä", "ae").replace("ö", "oe").replace("ü", "ue"))


def _stem_spanish(word: str) -> str:
    word = "ñ".join(map(strip_accents, word.split("ñ")))
    word = re.sub(r"(?<=...)(e?s|e)$", "", word)
    return re.sub(r"(?<=...)s$", "", word).replace("z", "c")


def _stem_french(word: str) -> str:
    word = re.sub(r"(?<=...)[sx]$", "", word)
    word = re.sub(r"(?<=..)ai?l$", "au", word)
    # The last accent is the only difference between "marché" and "marche".
    return strip_accents(word[:-1]) + word[-1:]


STEMMING_RULES = {"en": _stem_english, "de": _stem_german, "es": _stem_spanish, "fr": _stem_french}


def _get_snowball_name(code: str) -> str | None:
    name = SNOWBALL_NAMES.get(code, get_language_name(code).lower())
    return name if name in Stemmer.algorithms() else None


def has_stemmer(code: str) -> bool:
    return code in STEMMING_RULES or _get_table_path(code).exists() or _get_snowball_name(code) is not None


def build_stemmer(code: str) -> Callable[[str], str]:
    """Return a function that maps a lowercase word of the language `code` to the stem of all its inflected forms."""
    if code in STEMMING_RULES:
        return STEMMING_RULES[code]
    lemmas, headwords, name = load_lemmas(code), load_headwords(code), _get_snowball_name(code)
    stem_unknown_word = Stemmer.Stemmer(name).stemWord if name else str

    def stem_word(word: str) -> str:
        if word not in lemmas and word not in headwords:
            return stem_unknown_word(word)
        # Two lookups, because a table may map a plural to its singular, and that singular to a homographic verb.
        lemma = lemmas.get(word, word)
        return lemmas.get(lemma, lemma)

    return stem_word
