"""Passwords, door and network codes, API tokens, and URLs with user information."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice

lazy from spacy.util import get_lang_class

from tagscout.resources import PERSONAL_DATA, list_bundled_languages
from tagscout.text.frequency import get_zipf, has_frequencies
from tagscout.text.personal_data.patterns import Span, build_cue_pattern, load_cues
from tagscout.text.sentences import SENTENCE_END

URL_WITH_USER_INFO = re.compile(r"(?<![a-z])[a-z]{2,12}://[^\s/@]{1,200}@\S+", re.IGNORECASE)
MIN_TOKEN_LENGTH = 20
LONG_TOKEN = re.compile(rf"(?<![\w-])[\w-]{{{MIN_TOKEN_LENGTH},}}(?:\.[\w-]{{6,}})*", re.ASCII)
# In a long token: a provider's prefix, or a run with several groups of digits, which no word or model number has.
API_TOKEN = re.compile(
    r"\A(?:[spr]k[-_](?:live|test|proj|ant)[-_]|sk-\w{16}|gh[opsu]_|github_pat_|glpat-|hf_|xox[abps]-|AKIA|AIza|eyJ)"
    r"|(?<![^\W_])(?=[^\W_]{20})[A-Za-z]*+(?:\d++[A-Za-z]++){2}"
)
VALUE_TOKEN = re.compile(r"[:=]|\"[^\"\n]{1,60}\"|[“„«][^“”»\n]{1,60}[“”»]|(?<!\w)['‘][^'’\n]{1,60}['’]|[^\s:=]+")
NUMERIC_CODE = re.compile(r"[#*]?(?:\d{3,8}|\d(?:-\d){2,7}|\d{2,4}(?:-\d{2,4}){1,3})[#*]?[A-Z]?")
# Times, ordinals and measures, which are the usual numbers near "door code".
MEASURE = re.compile(r"(?i:\d+(?:[.,]\d+)?-?(?:[ap]m|h\d*|st|nd|rd|th|mins?|hrs?|x|ghz|mbps|g|v|w|[cm]?m|digits?|bit))")
EDGE_PUNCTUATION = ".,;!?()[]'\"“”„«»‘’-–— \xa0"
OPENING_QUOTES = "\"“„«'‘"
MAX_NAME_LENGTH = 40
# The maximum distance of a value from its name, in characters and in tokens.
VALUE_WINDOW, MAX_VALUE_DISTANCE = 120, 8
MAX_WEAK_VALUE_DISTANCE = 6
# "3 pin 220 volt" and "the code 100 times" have a short number in the same position.
MIN_UNLINKED_CODE_LENGTH = 4


@dataclass(frozen=True, kw_only=True)
class CredentialPatterns:
    name: re.Pattern[str]
    copula: re.Pattern[str]
    predicate: re.Pattern[str]
    public_code_modifier: re.Pattern[str]
    leading_value: re.Pattern[str]


@cache
def _compile_patterns() -> CredentialPatterns:
    copula = build_cue_pattern("copulas")
    names = "|".join(f"(?P<{kind}>{build_cue_pattern(kind)})" for kind in ("passwords", "codes", "weak_codes"))
    return CredentialPatterns(
        # The lookbehind rules out most positions before the alternatives are tried.
        name=re.compile(rf"(?<![^\W\d_])(?:{names})"),
        copula=re.compile(rf"[:=]|{copula}"),
        predicate=re.compile(build_cue_pattern("predicates")),
        public_code_modifier=re.compile(rf"(?:{build_cue_pattern('public_code_modifiers')}|\b\d\d?)[ -]?\Z"),
        leading_value=re.compile(rf"(?<!\S)(\S+) {copula} (?:[^\W\d]+[ -]){{0,3}}\Z"),
    )


@cache
def _load_stop_words() -> frozenset[str]:
    codes = list_bundled_languages(PERSONAL_DATA)
    return frozenset().union(*(get_lang_class(code).Defaults.stop_words for code in codes))


def find_credentials(text: str, language_code: str) -> Iterator[Span]:
    """Yield the bounds of each credential in `text`, including the words that name it."""
    if "://" in text:
        yield from (match.span() for match in URL_WITH_USER_INFO.finditer(text))
    if max(map(len, text.split()), default=0) >= MIN_TOKEN_LENGTH:
        yield from (match.span() for match in LONG_TOKEN.finditer(text) if API_TOKEN.search(match[0]))
    patterns = _compile_patterns()
    for name in _find_names(text):
        window_start = max(0, name.start() - VALUE_WINDOW)
        if name["weak_codes"] and patterns.public_code_modifier.search(text, window_start, name.start()):
            continue
        if value_end := _find_value_end(text, name, language_code):
            yield name.start(), value_end
        # As in "4821 is the door code".
        if (value := patterns.leading_value.search(text, window_start, name.start())) and _is_secret(value[1], name):
            yield value.start(), name.end()


def _find_names(text: str) -> Iterator[re.Match[str]]:
    """Yield the names of credentials. The slow pattern starts just before the first stem, and few texts have one."""
    # "İ" is the one letter whose lower case is longer, which would shift the offsets.
    lowercase_text = text.replace("İ", "I").lower()
    if stems := list(filter(lowercase_text.__contains__, load_cues("stems"))):
        start, end = min(map(lowercase_text.find, stems)), max(map(lowercase_text.rfind, stems))
        yield from _compile_patterns().name.finditer(text, max(0, start - MAX_NAME_LENGTH), end + MAX_NAME_LENGTH)


def _find_value_end(text: str, name: re.Match[str], language_code: str) -> int | None:
    """Return the end offset of the last value that follows `name` in its sentence."""
    patterns, window_end = _compile_patterns(), name.end() + VALUE_WINDOW
    # A value may contain any punctuation, so a sentence end without whitespace is ignored.
    sentence_ends = SENTENCE_END.finditer(text, name.end(), window_end)
    window_end = next((match.start() + 1 for match in sentence_ends if match[0][-1].isspace()), window_end)
    max_distance = MAX_WEAK_VALUE_DISTANCE if name["weak_codes"] else MAX_VALUE_DISTANCE
    value_end, previous, copula_count = None, "", 0
    for token in islice(VALUE_TOKEN.finditer(text, name.end(), window_end), max_distance):
        if not (word := token[0].strip(EDGE_PUNCTUATION)):
            continue
        is_linked = bool(patterns.copula.fullmatch(previous))
        copula_count += is_linked and previous not in ":="
        if name["weak_codes"]:
            is_value = _is_secret(word, name) and (is_linked or len(word) >= MIN_UNLINKED_CODE_LENGTH)
        else:
            is_value = _is_secret(word, name) or (is_linked and word.isdigit())
        # A second verb belongs to another subject.
        if name["passwords"] and not value_end and copula_count <= 1:
            is_value |= token[0][0] in OPENING_QUOTES or (is_linked and _is_content_word(word))
            is_value |= not previous and _is_unlisted_word(word, language_code)
        # The groups of "12 34 56" are one value.
        if is_value or previous == "=" or (word.isdigit() and previous.isdigit()):
            value_end = token.start() + len(token[0].rstrip(".,;)"))
        previous = word
    return value_end


def _is_unlisted_word(word: str, language_code: str) -> bool:
    return word.isalpha() and has_frequencies(language_code) and not get_zipf(word.casefold(), language_code)


def _is_secret(token: str, name: re.Match[str]) -> bool:
    """Return whether `token` has the shape of a value of the credential `name`."""
    word = token.strip(EDGE_PUNCTUATION)
    if NUMERIC_CODE.fullmatch(word):
        return True
    if name["weak_codes"] or len(word) < MIN_UNLINKED_CODE_LENGTH or MEASURE.fullmatch(word):
        return False
    return any(map(str.isdigit, word)) or bool(re.search(r"[a-z]{3}[A-Z_@$*]\w{2}", word))


def _is_content_word(word: str) -> bool:
    patterns = _compile_patterns()
    is_function_word = word.casefold() in _load_stop_words() or patterns.copula.fullmatch(word)
    return not (is_function_word or patterns.predicate.fullmatch(word))
