"""Creates the table `encoded_opinions`: one row per retained opinion, with integer ids in place of its words."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count

import pyarrow as pa

from tagscout.highlight.aspects import Aspect, get_category_topic
from tagscout.highlight.opinion_terms import OpinionTerm
from tagscout.highlight.vocabulary import Vocabulary
from tagscout.storage.database import Database

# Each of these categories is one topic, so that "expensive", "a bargain" and "fair prices" are counted together.
SINGLE_TOPIC_CATEGORIES = ("price", "cleanliness", "location")
# Less confident opinions are wrong too often to display. The threshold is capped at the given quantile of the scores,
# so that an underconfident model still gives results.
MIN_CONFIDENCE = 0.5
THRESHOLD_QUANTILE = 0.25
# In characters. An opinion term further from its aspect often refers to another one, so its confidence is scaled down.
MAX_GAP = 35
GAP_PENALTY = 0.6


def create_encoded_opinions(database: Database, vocabulary: Vocabulary) -> None:
    """Create the table, and the views `aspects` and `terms`, whose `id` indexes the lists of `vocabulary`.

    Opinions are dropped if they are neutral, are in a duplicate review, or have words that `vocabulary` lacks.
    """
    ids: dict[str, int] = defaultdict(count().__next__)

    def encode_keys(keys: Iterable[str | None]) -> pa.Array:
        return pa.array([ids[key] if key else None for key in keys], pa.int32())

    def register_view(name: str, texts: list[str], entries: Sequence[Aspect | OpinionTerm], *fields: str) -> None:
        columns = {"text": texts, "id": pa.array(range(len(entries)), pa.int32())}
        columns["synonym_id"] = encode_keys(entry.synonym_id for entry in entries)
        columns["topic_id"] = encode_keys(entry.topic for entry in entries)
        columns |= {field: [getattr(entry, field) for entry in entries] for field in fields}
        database.register(name, pa.table(columns))

    register_view("aspects", vocabulary.aspect_texts, vocabulary.aspects, "is_broad", "is_person")
    register_view("terms", vocabulary.term_texts, vocabulary.terms, "is_descriptive", "prior_sign")
    topic_ids = encode_keys(map(get_category_topic, SINGLE_TOPIC_CATEGORIES))
    database.register("category_topics", pa.table({"category": SINGLE_TOPIC_CATEGORIES, "topic_id": topic_ids}))
    database.execute(
        f"""CREATE TABLE encoded_opinions AS
        SELECT file_row_number::INT AS row_index, review_index, product_index, weight, category,
            -- The number of characters between aspect and term, plus 1. Negative if the term is first.
            CASE WHEN o.aspect IS NULL THEN NULL WHEN opinion_end <= start THEN opinion_end - start - 1
                ELSE opinion_start - "end" + 1 END::INT AS gap,
            (score * CASE WHEN abs(gap) > {MAX_GAP} THEN {GAP_PENALTY} ELSE 1 END)::FLOAT AS confidence,
            (CASE polarity WHEN 'positive' THEN 1 ELSE -1 END)::TINYINT AS sign,
            a.id AS aspect_id, a.synonym_id AS aspect_synonym_id, is_broad, is_person, a.topic_id IS NULL AS is_generic,
            t.id AS term_id, t.synonym_id AS term_synonym_id, is_descriptive,
            -- An opinion with a generic aspect has the topic of its term, unless it is only a verdict.
            coalesce(a.topic_id, c.topic_id,
                CASE WHEN a.synonym_id IS NOT NULL OR category IS DISTINCT FROM 'general' THEN t.topic_id END
            ) AS topic_id,
            -- The fraction of products that have this key determines the specificity of the opinion.
            CASE WHEN a.topic_id IS NULL THEN coalesce(c.topic_id, t.topic_id) ELSE a.synonym_id END AS specificity_key,
            quote_start::INT AS quote_start, quote_end::INT AS quote_end
        FROM opinions o JOIN reviews USING (review_id) LEFT JOIN category_topics c USING (category)
            JOIN aspects a ON a.text = coalesce(o.aspect, '') JOIN terms t ON t.text = coalesce(o.opinion, '')
        WHERE polarity IN ('positive', 'negative') AND prior_sign <> -sign AND confidence >= (
            SELECT least({MIN_CONFIDENCE}, quantile_disc(score::FLOAT, {THRESHOLD_QUANTILE})) FROM opinions)"""
    )
    # Assign "Maria was so helpful" to the product's most frequent staff role: its host, guide or staff.
    database.execute(
        """WITH staff_topics AS (
            SELECT product_index, first(topic_id ORDER BY count DESC, topic_id) AS topic_id
            FROM (SELECT product_index, topic_id, count(*) AS count FROM encoded_opinions
                WHERE is_person AND aspect_synonym_id IS NOT NULL GROUP BY ALL)
            GROUP BY product_index
        ), person_terms AS (
            SELECT term_synonym_id FROM encoded_opinions WHERE NOT is_generic
            GROUP BY ALL HAVING avg(is_person::INT) > 0.5
        )
        UPDATE encoded_opinions SET topic_id = s.topic_id, specificity_key = s.topic_id, aspect_synonym_id = NULL
        FROM staff_topics s WHERE is_generic AND encoded_opinions.product_index = s.product_index
            AND (is_person OR is_descriptive AND term_synonym_id IN (FROM person_terms))"""
    )
