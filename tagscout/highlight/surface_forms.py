"""The distinct surface forms of aspects and opinion terms, and the frequency and casing statistics of their words."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

import regex

from tagscout.storage.database import Database, iter_rows
from tagscout.text.lemmas import to_lowercase
from tagscout.text.spelling import CorpusSpellChecker
from tagscout.text.truecasing import is_all_caps, select_casing

# In characters. Longer spans are prediction errors, and too long to display.
MAX_SURFACE_FORM_LENGTH = 50
# A longer word in uppercase is emphasis.
MAX_ABBREVIATION_LENGTH = 4
EDGE_PUNCTUATION = regex.compile(r"^[^\w$€£]+|[^\w%+$€£]+$")


@dataclass(slots=True)
class SurfaceForm:
    text: str
    count: int
    # Occurrences that do not start a sentence, so that the case of their first letter is informative.
    mid_sentence_count: int
    positive_count: int
    category: str | None
    words: list[str] = field(init=False)

    def __post_init__(self) -> None:
        self.words = [word for word in map(_strip_punctuation, self.text.split()) if word]


@cache
def _strip_punctuation(token: str) -> str:
    return EDGE_PUNCTUATION.sub("", token)


def read_surface_forms(database: Database, column: str, start_column: str) -> list[SurfaceForm]:
    """Return the distinct values of `column` in `opinions` by descending count, each with its most common category."""
    database.execute(
        f"""SELECT text, sum(count)::INT AS total_count, sum(mid_sentence_count)::INT, sum(positive_count)::INT,
            first(category ORDER BY count DESC, category)
        FROM (SELECT {column} AS text, category, count(*) AS count,
                count(*) FILTER ({start_column} > quote_start) AS mid_sentence_count,
                count(*) FILTER (polarity = 'positive') AS positive_count
            FROM opinions WHERE length({column}) <= {MAX_SURFACE_FORM_LENGTH} GROUP BY ALL)
        GROUP BY text ORDER BY total_count DESC, text"""
    )
    return [SurfaceForm(*row) for row in iter_rows(database)]


class WordStatistics:
    """Corrects typos and restores case, from the counts of the words in `surface_forms`."""

    def __init__(self, code: str, surface_forms: Iterable[SurfaceForm]) -> None:
        self.code = code
        self.to_lowercase = cache(lambda word: to_lowercase(word, code))
        self.counts: Counter[str] = Counter()
        # By lowercase word: the counts of its casings, where the case is informative.
        self.casing_counts: dict[str, Counter[str]] = defaultdict(Counter)
        for surface_form in surface_forms:
            for index, word in enumerate(surface_form.words):
                self.counts[lowercase := self.to_lowercase(word)] += surface_form.count
                count = surface_form.count if index or word == lowercase else surface_form.mid_sentence_count
                if word == lowercase or (count and not is_all_caps(word, MAX_ABBREVIATION_LENGTH)):
                    self.casing_counts[lowercase][word] += count
        correct_word = CorpusSpellChecker(code, self.counts).correct_word
        self.correct_typo = cache(lambda word: correct_word(self.to_lowercase(word)) or self.to_lowercase(word))

    def truecase_word(self, word: str) -> str:
        """Return `word` with any typo corrected, in the case that it has inside a sentence."""
        corrected = self.correct_typo(word)
        return select_casing(self.casing_counts.get(corrected), self.code) or corrected
