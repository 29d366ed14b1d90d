"""The data of the page's Products view: each product's tags and highlights."""

import json
from collections import Counter, defaultdict
from collections.abc import Container
from itertools import islice

from tagscout.records import Text
from tagscout.report.product_texts import (
    MAX_EXCERPT_LENGTH,
    MAX_NAME_LENGTH,
    extract_plain_text,
    read_product_texts,
    truncate_text,
)
from tagscout.report.results import ResultPaths
from tagscout.storage.parquet import read_records
from tagscout.storage.results import Json, iter_csv_rows, iter_json_rows

# These bound the size of the page. The files in output/ have the remaining rows.
MAX_PRODUCTS = 10_000
MAX_JSON_LENGTH = 4_000_000
MAX_REVIEW_TAGS = 60
MAX_QUOTES = 3
# In characters. The `highlight` step already truncates long sentences, so this rarely applies.
MAX_QUOTE_LENGTH = 400
HIGHLIGHT_FIELDS = ("phrase", "polarity", "category", "count", "positive", "negative")


def build_product_view(paths: ResultPaths) -> Json | None:
    """Return the view's data, products with highlights first, or None while both Tag and Highlight are off."""
    if not (paths.product_tags.exists() or paths.highlights.exists()):
        return None
    product_ids: dict[str, None] = {}
    highlights: dict[str, list[Json]] = {}
    for row in iter_json_rows(paths.highlights):
        product_ids[row["product_id"]] = None
        if len(highlights) < MAX_PRODUCTS:
            highlights[row["product_id"]] = list(map(_summarize_highlight, row["highlights"]))
    if paths.products.exists():
        product_ids |= dict.fromkeys(cell.doc_id for cell in read_records(paths.products, Text))
    selected_ids = dict.fromkeys(islice(product_ids, MAX_PRODUCTS))
    tags, texts = _read_product_tags(paths, selected_ids), read_product_texts(paths, selected_ids)
    rows, json_length = [], 0
    for product_id in selected_ids:
        text = texts[product_id]
        name = truncate_text(text.title, MAX_EXCERPT_LENGTH) or truncate_text(text.description, MAX_NAME_LENGTH)
        rows.append([product_id, name, tags[product_id], highlights.get(product_id, [])])
        json_length += len(json.dumps(rows[-1], ensure_ascii=False))
        if json_length > MAX_JSON_LENGTH:
            break
    return {
        "columns": ("id", "name", "tags", "highlights"),
        "rows": rows,
        "total": len(product_ids),
        "tagged": paths.product_tags.exists(),
        "highlighted": paths.highlights.exists(),
        "review_tags": list(islice(iter_csv_rows(paths.review_tags, "phrase"), MAX_REVIEW_TAGS)),
    }


def _read_product_tags(paths: ResultPaths, product_ids: Container[str]) -> dict[str, list[list[str]]]:
    tags = defaultdict(list)
    for row in iter_csv_rows(paths.product_tags, "product_id", "tag"):
        if row["product_id"] in product_ids:
            tags[row["product_id"]].append([row["tag"], row.get("reason", "")])
    return tags


def _summarize_highlight(highlight: Json) -> Json:
    """Return the displayed fields of `highlight`. Its quotes alternate in polarity where reviews disagree."""
    polarity_counts: Counter[str | None] = Counter()
    ranked_quotes: list[tuple[int, int, Json]] = []
    for index, quote in enumerate(highlight["quotes"]):
        polarity_counts[quote.get("polarity")] += 1
        ranked_quotes.append((polarity_counts[quote.get("polarity")], index, quote))
    quotes = [
        [truncate_text(extract_plain_text(quote["text"]), MAX_QUOTE_LENGTH), quote.get("polarity")]
        for *_, quote in sorted(ranked_quotes)[:MAX_QUOTES]
    ]
    return {name: highlight.get(name) for name in HIGHLIGHT_FIELDS} | {"quotes": quotes}
