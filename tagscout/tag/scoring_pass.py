"""Scores every product against every tag, in batches, and writes the scores and the assigned tags."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tagscout.paths import Paths
from tagscout.storage.csv_files import write_csv
from tagscout.storage.files import write_atomically
from tagscout.tag.check_sample import Assignment, CheckSample
from tagscout.tag.inputs import TagInputs
from tagscout.tag.metrics import TagStatistics
from tagscout.tag.products import Product
from tagscout.tag.scorer import SCORE_DECIMALS, ProductBatch, TagScorer
from tagscout.tag.suggestions import ProductClusters

SCHEMA = pa.schema(
    {
        "product_id": pa.string(),
        "tag": pa.string(),
        "tag_id": pa.string(),
        "score": pa.float64(),
        "assigned": pa.bool_(),
    }
)
MAX_PRODUCTS_PER_BATCH, MAX_SCORES_PER_BATCH = 5000, 8_000_000


class ScoringPass:
    """One pass over the products, which also accumulates `statistics`, `check_sample` and `clusters`."""

    def __init__(self, inputs: TagInputs, scorer: TagScorer) -> None:
        self.statistics, self.check_sample = TagStatistics(len(scorer.tags)), CheckSample()
        self.clusters = ProductClusters(inputs.sample_features)
        self._inputs, self._scorer = inputs, scorer
        self._tag_names = pa.array([tag.tag for tag in scorer.tags], pa.string())
        self._tag_ids = pa.array([tag.tag_id for tag in scorer.tags], pa.string())

    def write_tables(self, paths: Paths) -> None:
        """Run the pass, and write `paths.tag_scores` and `paths.product_tags`."""
        with write_atomically(paths.tag_scores) as path, pq.ParquetWriter(path, SCHEMA, compression="zstd") as writer:
            rows = (row for batch in self._iter_batches() for row in self._process_batch(*batch, writer))
            write_csv(paths.product_tags, Assignment._fields, rows)

    def _iter_batches(self) -> Iterator[tuple[list[Product], ProductBatch]]:
        inputs, product_count = self._inputs, len(self._inputs.products)
        batch_size = min(MAX_PRODUCTS_PER_BATCH, 1 + MAX_SCORES_PER_BATCH // max(1, len(inputs.tags)))
        labels_by_batch: dict[int, dict[tuple[int, int], str]] = defaultdict(dict)
        for label in inputs.labels:
            if label.row < product_count:
                labels_by_batch[label.row // batch_size][label.row % batch_size, label.tag] = label.kind
        for start in range(0, product_count, batch_size):
            rows = range(start, min(start + batch_size, product_count))
            batch = ProductBatch(
                embeddings=inputs.embeddings[rows],
                features=inputs.compute_features(rows),
                evidence=[inputs.get_evidence(row) for row in rows],
                labels=labels_by_batch[start // batch_size],
            )
            yield inputs.products[start : rows.stop], batch

    def _process_batch(
        self, products: list[Product], batch: ProductBatch, writer: pq.ParquetWriter
    ) -> Iterator[Assignment]:
        """Write the scores of `batch` to `writer`, and yield its assignments."""
        result = self._scorer.score_batch(batch)
        self.statistics.update(result)
        self.clusters.count_members(batch.features)
        rows, tags = result.select_pairs()
        scores = result.scores[rows, tags].astype(np.float64).round(SCORE_DECIMALS)
        assigned = result.assigned[rows, tags]
        product_ids = pa.array([product.id for product in products], pa.string()).take(rows)
        columns = [product_ids, self._tag_names.take(tags), self._tag_ids.take(tags), scores, assigned]
        writer.write(pa.table(columns, schema=SCHEMA))

        rows, tags, scores = rows[assigned], tags[assigned], scores[assigned]
        reasons = self._scorer.iter_reasons(batch, rows, tags)
        for row, index, score, reason in zip(rows.tolist(), tags.tolist(), scores.tolist(), reasons, strict=True):
            product, tag = products[row], self._scorer.tags[index]
            assignment = Assignment(product.id, tag.tag, tag.tag_id, product.title, score, reason)
            if (row, index) not in batch.labels:
                evidence = batch.evidence[row].get(index)
                self.check_sample.add_assignment(index, assignment, evidence.phrase if evidence else "")
            yield assignment
