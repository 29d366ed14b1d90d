"""Deduplicates the reviews, and weights them by recency."""

import datetime
import logging

from tagscout.storage.database import Database

logger = logging.getLogger(__name__)

# Covers differences between clocks and time zones. A date further in the future is invalid.
MAX_CLOCK_SKEW = datetime.timedelta(days=2)
# Beyond this many half-lives a weight would underflow to 0, and an old product's highlights would all tie.
MAX_HALF_LIVES = 900


def create_review_tables(database: Database, half_life_days: float) -> None:
    """Create the tables `products` and `reviews`. A review's `weight` halves with every `half_life_days` of its age."""
    database.execute(
        """CREATE TABLE raw_reviews AS
        SELECT position, doc_id AS review_id, product_id,
            hash(replace(replace(lower(text), ' ', ''), chr(10), '')) AS text_hash,
            CASE WHEN date <= $max_date THEN date - DATE '1970-01-01' END::INT AS day, date > $max_date AS is_future
        FROM texts WHERE source = 'reviews'""",
        {"max_date": datetime.date.today() + MAX_CLOCK_SKEW},
    )
    database.execute(
        """CREATE TABLE products AS
        SELECT product_id, row_number() OVER (ORDER BY product_id)::INT AS product_index, median(day) AS median_day
        FROM raw_reviews WHERE product_id IS NOT NULL GROUP BY product_id"""
    )
    # The earliest duplicate is kept, so that reposting a review does not raise its weight.
    database.execute(
        f"""CREATE TABLE reviews AS
        SELECT row_number() OVER ()::INT AS review_index, position, review_id, product_index,
            pow(0.5, least({MAX_HALF_LIVES}, coalesce((SELECT max(day) FROM raw_reviews)
                - coalesce(day, median_day, (SELECT median(day) FROM raw_reviews)), 0) / $half_life_days)) AS weight
        FROM raw_reviews LEFT JOIN products USING (product_id)
        WHERE position IN (SELECT arg_min(position, (coalesce(day, 999999), position))
            FROM raw_reviews GROUP BY product_id, text_hash)""",
        {"half_life_days": half_life_days},
    )
    _log_irregular_reviews(database)
    database.execute("DROP TABLE raw_reviews")


def _log_irregular_reviews(database: Database) -> None:
    product_ids = "SELECT product_id FROM texts WHERE source = 'products'"
    is_unknown = f"EXISTS ({product_ids}) AND product_id NOT IN ({product_ids})"
    expressions = {
        "Duplicate reviews of a product, counted once": "count(*) - (SELECT count(*) FROM reviews)",
        "Reviews without a valid date, given their product's median date": "count_if(is_future IS NULL)",
        "Reviews with a future date, treated as undated": "count_if(is_future)",
        "Reviews without a product_id, used only for review tags": "count_if(product_id IS NULL)",
        "Reviews whose product_id is not in `products`, still counted": f"count_if({is_unknown})",
    }
    [counts] = database.execute(f"SELECT {', '.join(expressions.values())} FROM raw_reviews").fetchall()
    for description, count in zip(expressions, counts, strict=True):
        if count:
            logger.info(f"{description}: {count:,}.")
