"""Aggregates each product's opinions by topic, and keeps the highest-scoring topics as candidates."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from tagscout.storage.database import Database, iter_rows

# Per product and polarity, so that positive topics do not displace negative ones.
MAX_CANDIDATES = 14
# Below 1, so that the hundredth mention of the food adds less than the third mention of a dish.
WEIGHT_EXPONENT = 0.6
# Specificity is log(1 + 1 / fraction of products), with the fraction clipped to this minimum.
MIN_PRODUCT_FRACTION = 0.02
BROAD_ASPECT_PENALTY = 0.5
# Prediction errors are rare too, so specificity is capped in proportion to the supporting reviews.
MAX_SPECIFICITY_PER_REVIEW = 1.5
# A low count may be noise or a prediction error, so a score is multiplied by count / (count + SHRINKAGE).
SHRINKAGE = 2
# Reviewers write far fewer negative opinions than positive ones.
NEGATIVE_BOOST = 1.5
# A topic needs one opinion with this confidence, or with the median confidence if that is lower.
MIN_BEST_CONFIDENCE = 0.7


class AspectOpinionCount(NamedTuple):
    """One combination of aspect, opinion term and category, and the number of reviews that have it."""

    aspect_id: int
    term_id: int
    category: str | None
    review_count: int


@dataclass(frozen=True, slots=True)
class Topic:
    id: int
    # Of the majority: 1 for positive and -1 for negative.
    sign: int
    score: float
    positive_count: int
    negative_count: int

    @property
    def review_count(self) -> int:
        return self.positive_count + self.negative_count

    @property
    def is_corroborated(self) -> bool:
        return max(self.positive_count, self.negative_count) > 1


type TopicOpinions = dict[Topic, list[AspectOpinionCount]]


def create_topic_tables(database: Database) -> None:
    """Create the tables `stances`, with one representative opinion per review and topic, and `candidates`."""
    # `row_index` is packed into the low 32 bits of the priority, so that one maximum also gives the argmax.
    priority = "((is_descriptive::INT * 1000 + (confidence * 999)::INT)::BIGINT << 32) - row_index"
    database.execute(
        f"""CREATE TABLE stances AS FROM encoded_opinions WHERE row_index IN (
            SELECT -CASE WHEN sum(sign) > 0 THEN max({priority}) FILTER (sign > 0)
                ELSE max({priority}) FILTER (sign < 0) END & ((1::BIGINT << 32) - 1)
            FROM encoded_opinions WHERE topic_id IS NOT NULL AND product_index IS NOT NULL
            GROUP BY review_index, topic_id)"""
    )
    [(product_count,)] = database.execute("SELECT count(*) FROM products").fetchall()
    database.execute(
        f"""CREATE TABLE candidates AS
        WITH specificities AS (
            SELECT specificity_key, count(DISTINCT product_index) / {product_count} AS product_fraction,
                ln(1 + 1 / greatest({MIN_PRODUCT_FRACTION}, product_fraction)) AS specificity
            FROM stances GROUP BY specificity_key
        ), topic_scores AS (
            SELECT product_index, topic_id, count(*) FILTER (sign > 0) AS positive_count,
                count(*) FILTER (sign < 0) AS negative_count, greatest(positive_count, negative_count) AS support,
                CASE WHEN sum(sign) > 0 OR sum(sign) = 0 AND sum(sign * weight) > 1e-9 * sum(weight)
                    THEN 1 ELSE -1 END AS majority_sign,
                avg(specificity * CASE WHEN is_broad THEN {BROAD_ASPECT_PENALTY} ELSE 1 END) AS mean_specificity,
                pow(sum(weight), {WEIGHT_EXPONENT}) * least(mean_specificity, support * {MAX_SPECIFICITY_PER_REVIEW})
                    * support / (support + {SHRINKAGE}) * avg(confidence) AS base_score
            FROM stances JOIN specificities USING (specificity_key) GROUP BY product_index, topic_id
            HAVING max(confidence) >= (SELECT least({MIN_BEST_CONFIDENCE}, quantile_disc(confidence, 0.5)) FROM stances)
        )
        -- The score is rounded, so that the summation order of the weights cannot break a tie.
        SELECT product_index, topic_id, majority_sign, positive_count, negative_count, exp(round(ln(base_score
            * CASE WHEN majority_sign < 0 AND negative_count > 1 THEN {NEGATIVE_BOOST} ELSE 1 END), 6)) AS score
        FROM topic_scores
        QUALIFY {MAX_CANDIDATES} >= row_number() OVER (
            PARTITION BY product_index, majority_sign ORDER BY support > 1 DESC, score DESC, topic_id)"""
    )


def iter_product_topics(database: Database) -> Iterator[tuple[int, TopicOpinions]]:
    """Yield each product's index and candidates, with their opinions of the majority polarity by descending count."""
    database.execute(
        """SELECT product_index, topic_id, majority_sign, score, positive_count, negative_count,
            aspect_id, term_id, category, count(*) AS review_count
        FROM stances JOIN candidates USING (product_index, topic_id) WHERE sign = majority_sign
        GROUP BY ALL ORDER BY product_index, topic_id, review_count DESC, aspect_id, term_id, category"""
    )
    for product_index, product_rows in groupby(iter_rows(database), itemgetter(0)):
        groups = groupby(product_rows, itemgetter(slice(1, 6)))
        yield product_index, {Topic(*key): [AspectOpinionCount(*row[6:]) for row in rows] for key, rows in groups}
