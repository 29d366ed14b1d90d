"""The example products that a language shares with the other languages."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow.parquet as pq

from tagscout.paths import Paths
from tagscout.records import Tag, TagExample, Text
from tagscout.storage.parquet import read_records
from tagscout.tag.products import iter_products
from tagscout.tag.tagset import TagSet

SHARED_EXAMPLES_PATH = Path("corpus/examples.parquet")


@dataclass(frozen=True, slots=True)
class SharedExample:
    lang: str
    product_id: str
    title: str
    text: str
    tag: str
    tag_id: str


def iter_shared_examples(lang: str) -> Iterator[SharedExample]:
    tables = Paths(lang).tables
    if not (examples := list(read_records(tables / "tag_examples.parquet", TagExample))):
        return
    example_ids = {example.product_id for example in examples}
    with pq.ParquetFile(tables / "products.parquet") as file:
        cells = [
            Text(**batch.slice(row, 1).to_pylist()[0])
            for batch in file.iter_batches()
            for row, product_id in enumerate(batch["doc_id"].to_pylist())
            if product_id in example_ids
        ]
    products = {product.id: product for product in iter_products(cells, lang) if product.text}
    tag_set = TagSet(lang, read_records(tables / "catalog.parquet", Tag))
    for example in examples:
        if product := products.get(example.product_id):
            tag = tag_set.tags[tag_set.add_tag(example.tag)]
            yield SharedExample(lang, product.id, product.title, product.text, tag.tag, tag.id)
