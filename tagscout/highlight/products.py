"""Builds each product's highlights, with their quotes."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

import pyarrow as pa

from tagscout.highlight.labels import TopicLabeler
from tagscout.highlight.results import POLARITY_BY_SIGN, Highlight, Quote
from tagscout.highlight.selection import ScoredTopic, select_highlights
from tagscout.highlight.topics import create_topic_tables, iter_product_topics
from tagscout.storage.database import Database, iter_rows

MAX_SUPPORTING_QUOTES = 3
MAX_DISSENTING_QUOTES = 1
# In characters. A shorter quote only repeats the phrase, so its score is scaled down.
MIN_QUOTE_LENGTH = 25
SHORT_QUOTE_PENALTY = 0.8
# Low, so that confidence outweighs recency in the ranking of quotes.
RECENCY_EXPONENT = 0.1


def iter_product_highlights(database: Database, labeler: TopicLabeler) -> Iterator[tuple[str, list[Highlight]]]:
    """Yield the id and the highlights of every product that has a review, ordered by id."""
    create_topic_tables(database)
    review_counts = dict(database.execute("SELECT product_index, count(*) FROM reviews GROUP BY ALL").fetchall())
    products = database.execute("SELECT product_index, product_id FROM products ORDER BY product_index").fetchall()
    product_topics = iter_product_topics(database)
    selections = {index: select_highlights(topics, labeler, review_counts[index]) for index, topics in product_topics}
    quotes = _iter_quotes(database, selections)
    for index, product_id in products:
        yield product_id, [_build_highlight(item, next(quotes)) for item in selections.get(index, [])]


def _build_highlight(item: ScoredTopic, quotes: list[Quote]) -> Highlight:
    return Highlight(
        phrase=item.label.phrase,
        polarity=POLARITY_BY_SIGN[item.topic.sign],
        category=item.label.category,
        score=float(f"{item.score:.4g}"),
        count=item.topic.review_count,
        positive=item.topic.positive_count,
        negative=item.topic.negative_count,
        aspect=item.label.aspect,
        quotes=quotes,
    )


def _iter_quotes(database: Database, selections: dict[int, list[ScoredTopic]]) -> Iterator[list[Quote]]:
    """Yield the quotes of each topic in `selections`, ranked by match with its label, then confidence and recency."""
    items = [item for selection in selections.values() for item in selection]
    columns = {
        "highlight_index": range(len(items)),
        "product_index": [index for index, selection in selections.items() for _ in selection],
        "topic_id": [item.topic.id for item in items],
        "majority_sign": [item.topic.sign for item in items],
        "label_aspect_id": [item.label.source.aspect_id for item in items],
        "label_term_id": [item.label.source.term_id for item in items],
    }
    database.register("selections", pa.table({name: pa.array(values, pa.int32()) for name, values in columns.items()}))
    database.execute(
        f"""CREATE TABLE quotes AS
        WITH ranked_quotes AS (
            SELECT highlight_index, review_index, sign, sign <> majority_sign AS is_dissenting, quote_start, quote_end,
                row_number() OVER (PARTITION BY highlight_index, sign ORDER BY
                    2 * (term_synonym_id IS NOT DISTINCT FROM t.synonym_id)::INT
                        + (aspect_synonym_id IS NOT DISTINCT FROM a.synonym_id)::INT DESC,
                    confidence * pow(weight, {RECENCY_EXPONENT})
                        * CASE WHEN quote_end - quote_start < {MIN_QUOTE_LENGTH} THEN {SHORT_QUOTE_PENALTY} ELSE 1 END
                    DESC, row_index) AS rank
            FROM stances JOIN selections USING (product_index, topic_id)
                JOIN aspects a ON a.id = label_aspect_id JOIN terms t ON t.id = label_term_id
        )
        SELECT ranked_quotes.*, position FROM ranked_quotes JOIN reviews USING (review_index)
        WHERE rank <= CASE WHEN is_dissenting THEN {MAX_DISSENTING_QUOTES} ELSE {MAX_SUPPORTING_QUOTES} END"""
    )
    database.execute(
        """SELECT highlight_index, doc_id, quote_start, quote_end,
            substring(text, quote_start + 1, quote_end - quote_start), sign
        FROM texts JOIN quotes USING (position) WHERE source = 'reviews'
        ORDER BY highlight_index, is_dissenting, rank"""
    )
    for _, rows in groupby(iter_rows(database), itemgetter(0)):
        yield [Quote(doc_id, start, end, text, POLARITY_BY_SIGN[sign]) for _, doc_id, start, end, text, sign in rows]
