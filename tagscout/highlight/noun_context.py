"""Distinguishes common nouns from names by their context: "der Ranger war" has a noun, and "Jürgen war" a name."""

from collections import Counter

import regex

from tagscout.highlight.person_names import NON_PERSON_CATEGORIES
from tagscout.resources.schemas import Lexicon
from tagscout.storage.database import Database, iter_rows_with_text
from tagscout.text.lemmas import to_lowercase

MAX_SAMPLES_PER_ASPECT = 6
# In characters, on each side.
CONTEXT_LENGTH = 12
PREVIOUS_WORD = regex.compile(r"(\p{L}+)[\s'’]$")
NEXT_WORD = regex.compile(r" (\p{L}+)")


def classify_capitalized_aspects(database: Database, code: str, lexicon: Lexicon) -> dict[str, bool]:
    """Return whether each capitalized aspect that may denote a person is a common noun.

    The keys are in lowercase. An aspect whose contexts give no evidence is omitted.
    """
    query = f"""SELECT aspect, start, "end", 'reviews' AS source, review_id AS doc_id, 'text' AS field FROM opinions
        WHERE file_row_number IN (
            SELECT unnest(min(file_row_number, {MAX_SAMPLES_PER_ASPECT})) FROM opinions
            WHERE NOT list_contains($categories, coalesce(category, '')) AND regexp_full_match(aspect, $pattern)
            GROUP BY aspect)"""
    parameters = {"categories": NON_PERSON_CATEGORIES, "pattern": r"\p{Lu}\S+"}
    votes = Counter[str]()
    for text, (aspect, start, end, *_) in iter_rows_with_text(database, query, parameters):
        previous = PREVIOUS_WORD.search(to_lowercase(text[max(0, start - CONTEXT_LENGTH) : start], code))
        following = NEXT_WORD.match(to_lowercase(text[end : end + CONTEXT_LENGTH], code))
        if previous and previous[1] in lexicon.articles:
            votes[to_lowercase(aspect, code)] += 1
        elif following and following[1] in lexicon.verbs and (not previous or previous[1] in lexicon.connectives):
            votes[to_lowercase(aspect, code)] -= 1
    return {aspect: margin >= 0 for aspect, margin in votes.items()}
