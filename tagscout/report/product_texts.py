"""Product titles and descriptions as plain text for the page."""

import textwrap
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass

from tagscout.records import Text
from tagscout.report.results import ResultPaths
from tagscout.storage.parquet import read_records
from tagscout.text.markup import strip_markup
from tagscout.text.normalization import normalize_text
from tagscout.text.personal_data.spans import redact_personal_data

# In characters: enough of a description to check a tag, and to identify a product that has no title.
MAX_EXCERPT_LENGTH, MAX_NAME_LENGTH = 240, 90
# In characters: enough of a cell to hold an excerpt besides its markup.
MAX_RAW_LENGTH = 10_000


@dataclass
class ProductText:
    title: str = ""
    description: str = ""


def extract_plain_text(raw_text: str) -> str:
    return normalize_text(strip_markup(raw_text[:MAX_RAW_LENGTH]).text)


def truncate_text(text: str, max_length: int) -> str:
    return text if len(text) <= max_length else textwrap.wrap(text[: 2 * max_length], max_length)[0] + "…"


def read_product_texts(paths: ResultPaths, product_ids: Container[str]) -> dict[str, ProductText]:
    """Return the texts of `product_ids`, without personal data. Any other id maps to empty texts."""
    texts: dict[str, ProductText] = defaultdict(ProductText)
    for cell in read_records(paths.products, Text) if paths.products.exists() else ():
        if cell.doc_id in product_ids:
            setattr(texts[cell.doc_id], cell.field, redact_personal_data(extract_plain_text(cell.text), paths.lang))
    return texts
