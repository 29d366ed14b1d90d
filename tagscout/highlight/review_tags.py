"""Builds the review tags: the pairs of opinion term and aspect that occur in several reviews."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

from tagscout.highlight.labels import find_most_common_category
from tagscout.highlight.phrases import Phrase, PhraseBuilder
from tagscout.highlight.results import POLARITY_BY_SIGN, ReviewTag
from tagscout.highlight.topics import AspectOpinionCount
from tagscout.highlight.vocabulary import Vocabulary
from tagscout.storage.database import Database, iter_rows

# The minimum rises by 1 for each order of magnitude by which the total number of reviews exceeds 1,000.
MIN_REVIEW_COUNT = 2
# Per polarity, so that positive tags do not displace negative ones.
MAX_TAGS = 1000
MAX_VARIANTS = 8


def build_review_tags(database: Database, vocabulary: Vocabulary, phrase_builder: PhraseBuilder) -> list[ReviewTag]:
    """Return the review tags by descending review count."""
    order = "review_count DESC, aspect_synonym_id, term_synonym_id"
    database.execute(
        f"""WITH frequent_pairs AS (
            SELECT aspect_synonym_id, term_synonym_id, sign, count(DISTINCT review_index) AS review_count
            FROM encoded_opinions WHERE aspect_synonym_id IS NOT NULL AND term_synonym_id IS NOT NULL GROUP BY ALL
            HAVING review_count >= (
                SELECT {MIN_REVIEW_COUNT} + greatest(0, floor(log10(count(*) + 1)) - 3) FROM reviews)
        ), top_pairs AS (
            SELECT *, row_number() OVER (ORDER BY {order}, sign) AS rank FROM frequent_pairs
            QUALIFY row_number() OVER (PARTITION BY sign ORDER BY {order}) <= {MAX_TAGS}
        )
        SELECT rank, sign, review_count, aspect_id, term_id, category, count(*) AS count
        FROM encoded_opinions JOIN top_pairs USING (aspect_synonym_id, term_synonym_id, sign)
        GROUP BY ALL ORDER BY rank, count DESC, aspect_id, term_id, category"""
    )
    tags: dict[str, ReviewTag] = {}
    for (_, sign, review_count), rows in groupby(iter_rows(database), itemgetter(0, 1, 2)):
        opinions = [AspectOpinionCount(*row[3:]) for row in rows]
        phrases = _rank_phrases(opinions, vocabulary, phrase_builder)
        if phrases and phrases[0].text not in tags:
            tags[phrases[0].text] = ReviewTag(
                phrase=phrases[0].text,
                polarity=POLARITY_BY_SIGN[sign],
                category=find_most_common_category(opinions),
                count=review_count,
                aspect=phrases[0].aspect,
                variants=tuple(phrase.text for phrase in phrases[1:]),
            )
    return list(tags.values())


def _rank_phrases(
    opinions: Sequence[AspectOpinionCount], vocabulary: Vocabulary, builder: PhraseBuilder
) -> list[Phrase]:
    """Return the unblocked phrases of one tag's `opinions`: fluent ones first, then by descending count."""
    counts, phrases = Counter[str](), dict[str, Phrase]()
    for opinion in opinions:
        aspect, term = vocabulary.aspects[opinion.aspect_id], vocabulary.terms[opinion.term_id]
        phrase = builder.build_phrase(aspect.words, term.words)
        # Neither "coffee: loved" nor "easy house" is a tag.
        if (aspect.topic or (phrase.is_fluent and term.topic)) if term.is_descriptive else phrase.is_fluent:
            counts[phrase.text] += opinion.review_count
            phrases[phrase.text] = phrase
    ranking = sorted(phrases.values(), key=lambda phrase: (not phrase.is_fluent, -counts[phrase.text]))
    return [phrase for phrase in ranking[: 1 + MAX_VARIANTS] if not vocabulary.is_blocked(phrase.text)]
