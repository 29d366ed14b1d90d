"""Collects the tags that each product mentions, in its own text or in enough of its reviews."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import pyarrow as pa

from tagscout.storage.database import Database, iter_rows_with_text
from tagscout.tag.tagset import TagSet
from tagscout.text.negation import NegationDetector

# A single review may describe something other than the product, and among thousands, a few mention any tag.
MIN_REVIEWS = 3
MIN_REVIEW_FRACTION = 0.03

MENTION_COLUMNS = 'start, "end", product_id, doc_id, field, phrase, tag, source'
PRODUCT_MENTIONS_QUERY = f"""SELECT {MENTION_COLUMNS} FROM mentions JOIN phrase_tags USING (phrase)
    WHERE source = 'products'"""
MIN_REVIEWS_QUERY = f"""SELECT product_id,
        greatest({MIN_REVIEWS}, {MIN_REVIEW_FRACTION} * count(*))::DOUBLE AS min_reviews
    FROM texts WHERE source = 'reviews' GROUP BY product_id"""
# Negation detection is slow, so this skips the tags that cannot reach `min_reviews`.
REVIEW_MENTIONS_QUERY = f"""SELECT {MENTION_COLUMNS} FROM mentions JOIN phrase_tags USING (phrase)
    JOIN ({MIN_REVIEWS_QUERY}) USING (product_id)
    WHERE source = 'reviews' QUALIFY count(*) OVER (PARTITION BY product_id, tag) >= min_reviews"""


@dataclass(frozen=True, slots=True)
class MentionEvidence:
    phrase: str
    # The product's text has the tag only in negations, such as "no hiking".
    is_negated: bool
    reason: str


# Of one product, by tag index.
type EvidenceByTag = dict[int, MentionEvidence]


class TagMention(NamedTuple):
    product_id: str
    doc_id: str
    field: str
    phrase: str
    tag: int
    is_negated: bool


@dataclass(slots=True)
class ReviewVotes:
    """Counts the reviews of one product that mention one tag."""

    phrase: str
    review_count: int = 0
    affirmative_count: int = 0


def collect_mention_evidence(
    database: Database, negation: NegationDetector, tag_set: TagSet
) -> dict[str, EvidenceByTag]:
    """Return the evidence by product id, from the views `texts` and `mentions`. Product text overrides reviews."""
    phrases = database.execute("SELECT DISTINCT phrase FROM mentions").fetchall()
    rows = [{"phrase": phrase, "tag": tag} for (phrase,) in phrases for tag in tag_set.find_contained_tags(phrase)]
    database.register("phrase_tags", pa.Table.from_pylist(rows, pa.schema({"phrase": pa.string(), "tag": pa.int64()})))
    min_reviews = dict(database.execute(MIN_REVIEWS_QUERY).fetchall())
    evidence: dict[str, EvidenceByTag] = defaultdict(dict)
    for (product_id, tag), votes in _count_votes(_iter_mentions(database, negation, REVIEW_MENTIONS_QUERY)).items():
        if votes.affirmative_count >= min_reviews[product_id] and 2 * votes.affirmative_count > votes.review_count:
            reason = f"{votes.affirmative_count:,} reviews mention '{votes.phrase}'."
            evidence[product_id][tag] = MentionEvidence(votes.phrase, False, reason)
    product_mentions = _iter_mentions(database, negation, PRODUCT_MENTIONS_QUERY)
    for product_id, mentions in groupby(product_mentions, attrgetter("product_id")):
        evidence[product_id] |= summarize_product_mentions(mentions)
    return evidence


def summarize_product_mentions(mentions: Iterable[TagMention]) -> EvidenceByTag:
    """Return each tag's first affirmative mention, or else its first. `mentions` must be in text order."""
    evidence: EvidenceByTag = {}
    for mention in sorted(mentions, key=attrgetter("is_negated")):
        reason = f"Its {mention.field} {'denies' if mention.is_negated else 'mentions'} '{mention.phrase}'."
        evidence.setdefault(mention.tag, MentionEvidence(mention.phrase, mention.is_negated, reason))
    return evidence


def _iter_mentions(database: Database, negation: NegationDetector, query: str) -> Iterator[TagMention]:
    for text, (start, end, product_id, doc_id, field, phrase, tag, _) in iter_rows_with_text(database, query):
        yield TagMention(product_id, doc_id, field, phrase, tag, negation.is_negated(text, start, end))


def _count_votes(mentions: Iterable[TagMention]) -> dict[tuple[str, int], ReviewVotes]:
    """Return the votes by product id and tag. A review is affirmative unless it negates every mention of the tag."""
    votes_by_pair: dict[tuple[str, int], ReviewVotes] = {}
    for _, review_mentions in groupby(mentions, attrgetter("doc_id")):
        affirmations: dict[tuple[str, int], bool] = defaultdict(bool)
        for mention in review_mentions:
            pair = mention.product_id, mention.tag
            votes = votes_by_pair.setdefault(pair, ReviewVotes(mention.phrase))
            votes.phrase = min(votes.phrase, mention.phrase)
            affirmations[pair] |= not mention.is_negated
        for pair, is_affirmative in affirmations.items():
            votes_by_pair[pair].review_count += 1
            votes_by_pair[pair].affirmative_count += is_affirmative
    return votes_by_pair
