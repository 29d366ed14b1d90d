"""Joins the cells of a product into one plain text."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from tagscout.records import Text
from tagscout.text.markup import strip_markup
from tagscout.text.normalization import normalize_text
from tagscout.text.personal_data.spans import redact_personal_data

MAX_TITLE_LENGTH = 80


@dataclass(frozen=True, slots=True)
class Product:
    id: str
    # For display. A product without a title has the start of its description here.
    title: str
    # The title and the description, without markup and personal data.
    text: str


def iter_products(cells: Iterable[Text], lang: str) -> Iterator[Product]:
    """Yield one product per `doc_id`. A product's `cells` must be consecutive, as they are in products.parquet."""
    for product_id, group in groupby(cells, key=lambda cell: cell.doc_id):
        plain_texts = (normalize_text(strip_markup(cell.text).text) for cell in group)
        parts = [redact_personal_data(part, lang) for part in plain_texts if part] or [""]
        title = parts[0] if len(parts[0]) <= MAX_TITLE_LENGTH else parts[0][: MAX_TITLE_LENGTH - 1] + "…"
        # The subword tokenizer splits uppercase words into single letters.
        yield Product(product_id, title, ". ".join(part.capitalize() if part.isupper() else part for part in parts))
