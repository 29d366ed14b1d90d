"""Loads the products, labels, mentions and embeddings to which one language's tags are fitted."""

import logging
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagscout.arrays import FloatArray, IndexArray
from tagscout.model.encoders.pretrained import PretrainedEncoder
from tagscout.paths import Paths
from tagscout.records import Tag, TagCutoff, Text
from tagscout.resources import Resources
from tagscout.storage.database import Database
from tagscout.storage.parquet import read_records
from tagscout.tag.embedding_cache import embed_with_cache
from tagscout.tag.examples import SHARED_EXAMPLES_PATH, SharedExample
from tagscout.tag.featurizer import ProductFeaturizer
from tagscout.tag.labels import Label, read_labels
from tagscout.tag.mentions import EvidenceByTag, collect_mention_evidence
from tagscout.tag.products import Product, iter_products
from tagscout.tag.tagset import TagSet
from tagscout.text.languages import get_spacy_code
from tagscout.text.negation import NegationDetector

logger = logging.getLogger(__name__)

# Bounds the unlabelled products that fitting uses, so that its cost does not grow with the marketplace.
MAX_SAMPLE_SIZE = 5000


@dataclass(frozen=True, kw_only=True)
class TagInputs:
    lang: str
    encoder: PretrainedEncoder
    products: list[Product]
    foreign_examples: list[SharedExample]
    tags: list[Tag]
    # One per pair of product and tag.
    labels: list[Label]
    checks: list[Label]
    # By tag index.
    user_cutoffs: dict[int, float]
    # By product id.
    evidence: dict[str, EvidenceByTag]
    # Of `products`, followed by `foreign_examples`.
    embeddings: FloatArray
    name_embeddings: FloatArray

    @cached_property
    def sample_rows(self) -> IndexArray:
        """Sampled by a hash of the id, so that neither new products nor their order change much of the sample."""
        sort_keys = [(zlib.crc32(product.id.encode()), product.id) for product in self.products]
        return np.array(sorted(range(len(sort_keys)), key=sort_keys.__getitem__)[:MAX_SAMPLE_SIZE])

    @cached_property
    def featurizer(self) -> ProductFeaturizer:
        texts = [self.products[row].text for row in self.sample_rows]
        return ProductFeaturizer.fit(self.lang, texts, self.embeddings[self.sample_rows])

    @cached_property
    def sample_features(self) -> FloatArray:
        return self.compute_features(self.sample_rows.tolist())

    def compute_features(self, rows: Sequence[int]) -> FloatArray:
        return self.featurizer.transform([self.products[row].text for row in rows], self.embeddings[list(rows)])

    def get_evidence(self, row: int) -> EvidenceByTag:
        return self.evidence.get(self.products[row].id, {}) if row < len(self.products) else {}


def read_products(lang: str) -> list[Product]:
    """Return the products of `lang` that have text, and warn about the others."""
    products = list(iter_products(read_records(Paths(lang).tables / "products.parquet", Text), lang))
    if empty_ids := [product.id for product in products if not product.text]:
        logger.warning(
            f"{len(empty_ids):,} products have markup but no text, and get no tags: {', '.join(empty_ids[:20])}"
        )
    return [product for product in products if product.text]


def read_tag_inputs(
    lang: str, products: list[Product], database: Database, encoder: PretrainedEncoder, gpu: int, spark: str
) -> TagInputs:
    """Return the inputs for `products`. `database` must have the views `texts` and `mentions`."""
    tables = Paths(lang).tables
    shared_examples = read_records(SHARED_EXAMPLES_PATH, SharedExample) if SHARED_EXAMPLES_PATH.exists() else ()
    foreign_examples = [example for example in shared_examples if example.lang != lang]
    tag_set = TagSet(lang, read_records(tables / "catalog.parquet", Tag))
    rows_by_id = {product.id: row for row, product in enumerate(products)}
    labels, checks = read_labels(tables, rows_by_id, foreign_examples, tag_set)
    user_cutoffs = {}
    for record in read_records(tables / "tag_cutoffs.parquet", TagCutoff):
        if (index := tag_set.find_index(record.tag)) is None:
            logger.warning(f"tag_cutoffs has '{record.tag}', which is in neither the catalogue nor the examples.")
        else:
            user_cutoffs[index] = record.cutoff
    texts = [product.text for product in products] + [example.text for example in foreign_examples]
    embeddings = embed_with_cache(texts + [tag.tag for tag in tag_set.tags], database, lang, encoder, gpu, spark)
    negation = NegationDetector(Resources.from_tables(get_spacy_code(lang), tables))
    return TagInputs(
        lang=lang,
        encoder=encoder,
        products=products,
        foreign_examples=foreign_examples,
        tags=tag_set.tags,
        labels=labels,
        checks=checks,
        user_cutoffs=user_cutoffs,
        evidence=collect_mention_evidence(database, negation, tag_set),
        embeddings=embeddings[: len(texts)],
        name_embeddings=embeddings[len(texts) :].astype(np.float32),
    )
