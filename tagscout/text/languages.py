"""Language codes, and the blank spaCy pipeline of each."""

import importlib.util
import re
import unicodedata
from functools import cache
from pathlib import Path

from babel import Locale, localedata
from babel.core import get_global
lazy import spacy
lazy from spacy.language import Language
lazy from spacy.util import get_lang_class
lazy from spacy.vocab import Vocab, create_vocab

from tagscout.errors import InputError
from tagscout.resources import LANGUAGE, load_by_language
lazy from tagscout.text.japanese import enable_chunked_tokenization

# The modules that spaCy's default tokenizer imports for these languages, and the distribution that provides each.
TOKENIZER_PACKAGES = load_by_language(LANGUAGE, "tokenizer_packages")
TOKENIZER_PROGRAMS = load_by_language(LANGUAGE, "tokenizer_programs")
# The code page in which Excel on Windows saves "CSV", where it is not the Western European one.
CODE_PAGES = load_by_language(LANGUAGE, "code_page")


def locate_package(name: str) -> Path:
    """Return the directory of the package `name` without importing it, which can take seconds."""
    spec = importlib.util.find_spec(name)
    assert spec and spec.origin, f"{name} is a dependency of tagscout"
    return Path(spec.origin).parent


@cache
def list_spacy_codes() -> frozenset[str]:
    return frozenset(path.parent.name for path in (locate_package("spacy") / "lang").glob("*/__init__.py"))


def is_language(name: str) -> bool:
    match = re.fullmatch(r"([a-z]{2,3})(?:[-_][A-Za-z0-9]{2,4})*", name)
    return bool(match and match[1] in list_spacy_codes())


@cache
def get_spacy_code(lang: str) -> str:
    """Return the spaCy code for the language directory name `lang`: `pt` for `pt-BR`."""
    if is_language(lang):
        return re.split("[-_]", lang)[0]
    code = suggest_code(lang)
    advice = f"Use '{code}' for {get_language_name(code)}" if code else "Use a code such as en, de or pt-BR"
    raise InputError(f"'{lang}' is not a language code that spaCy has. {advice} (https://spacy.io/usage/models).")


@cache
def suggest_code(name: str) -> str | None:
    """Return the most likely spaCy code for a `name` such as `english`, `Deutsch`, `EN` or `jp`, if there is one."""
    query = re.split(r"[-_ ]", unicodedata.normalize("NFC", name).casefold())[0]
    if query in list_spacy_codes():
        return query
    for code in sorted(list_spacy_codes()):
        if localedata.exists(code) and query in (get_language_name(code).casefold(), _get_endonym(code)):
            return code
    country = query.upper() if len(query) == 2 else ""
    likely_code = str(get_global("likely_subtags").get(f"und_{country}", "")).partition("_")[0]
    return likely_code if likely_code in list_spacy_codes() else None


def _get_endonym(code: str) -> str:
    return (Locale(code).language_name or "").casefold()


def get_language_name(code: str) -> str:
    return str(Locale("en").languages.get(code, code))


def get_code_page(lang: str) -> str:
    return CODE_PAGES.get(get_spacy_code(lang), "cp1252")


def create_blank_pipeline(lang: str) -> Language:
    code = get_spacy_code(lang)
    try:
        return enable_chunked_tokenization(spacy.blank(code))
    except ImportError as error:
        raise InputError(describe_missing_tokenizer(code)) from error


def describe_missing_tokenizer(code: str) -> str:
    packages = " ".join(TOKENIZER_PACKAGES[code].values())
    programs = " and ".join(TOKENIZER_PROGRAMS.get(code, ()))
    suffix = programs and f", and install the programs {programs}"
    return f"spaCy needs an extra package to tokenize {get_language_name(code)}. Run: pip install {packages}{suffix}"


def create_vocabulary(lang: str) -> Vocab:
    """Return a vocabulary with the stop words of `lang`, without building a tokenizer, which can take seconds."""
    code = get_spacy_code(lang)
    return create_vocab(code, get_lang_class(code).Defaults)
