"""The contents of metrics/<lang>/tags.json: score histograms, quality figures, a 2D projection and overlaps."""

import heapq
from collections import Counter
from pathlib import Path

import numpy as np
from scipy import sparse

from tagscout.arrays import FloatArray, l2_normalize
from tagscout.storage.files import write_json
from tagscout.tag.cutoffs import QualityEstimate
from tagscout.tag.labels import Label
from tagscout.tag.scorer import BatchScores, TagScorer

BIN_COUNT = 20
# The Jaccard index of two tags' products. A narrow tag inside a broad one stays below it.
MIN_OVERLAP = 0.6
MIN_SHARED_PRODUCTS = 3
MAX_OVERLAPS = 500


class TagStatistics:
    """Accumulates score histograms and tag co-occurrence counts over batches of products."""

    def __init__(self, tag_count: int) -> None:
        self.histograms = np.zeros((tag_count, BIN_COUNT), np.int64)
        self.cooccurrences = sparse.csr_array((tag_count, tag_count), dtype=np.int64)
        self.tagged_product_count = 0

    def update(self, result: BatchScores) -> None:
        bins = np.minimum((result.scores * BIN_COUNT).astype(np.int32), BIN_COUNT - 1)
        bins += BIN_COUNT * np.arange(len(self.histograms), dtype=np.int32)
        self.histograms += np.bincount(bins.ravel(), minlength=self.histograms.size).reshape(-1, BIN_COUNT)
        assigned = sparse.csr_array(result.assigned, dtype=np.int64)
        self.cooccurrences += assigned.T @ assigned
        self.tagged_product_count += int(result.assigned.any(axis=1).sum())

    def find_overlaps(self) -> list[tuple[int, int, int, float]]:
        """Return the two tag indices, shared product count and Jaccard index of the most overlapping pairs."""
        pairs, sizes = sparse.triu(self.cooccurrences, 1, format="coo"), self.cooccurrences.diagonal()
        jaccard = pairs.data / (sizes[pairs.row] + sizes[pairs.col] - pairs.data)
        overlaps = (
            (int(pairs.row[i]), int(pairs.col[i]), int(pairs.data[i]), round(float(jaccard[i]), 3))
            for i in np.flatnonzero((jaccard >= MIN_OVERLAP) & (pairs.data >= MIN_SHARED_PRODUCTS))
        )
        return heapq.nsmallest(MAX_OVERLAPS, overlaps, key=lambda pair: (-pair[3], -pair[2], pair[:2]))


def write_metrics(
    path: Path, scorer: TagScorer, estimates: list[QualityEstimate], statistics: TagStatistics, checks: list[Label]
) -> None:
    coordinates, assigned_counts = _project_to_plane(scorer.weights), statistics.cooccurrences.diagonal()
    check_counts = Counter(check.tag for check in checks)
    confirmed_counts = Counter(check.tag for check in checks if check.is_positive)
    edges = [edge / BIN_COUNT for edge in range(BIN_COUNT + 1)]
    tags = [
        {
            "tag": tag.tag,
            "tag_id": tag.tag_id,
            "cutoff": tag.cutoff,
            "chosen_cutoff": tag.chosen_cutoff,
            "method": tag.method,
            "mentions_decide": tag.mentions_decide,
            "examples": len(tag.examples),
            "assigned": int(assigned_counts[i]),
            "histogram": {"edges": edges, "counts": statistics.histograms[i].tolist()},
            "estimated_precision": _round_metric(estimates[i].precision),
            "estimated_recall": _round_metric(estimates[i].recall),
            "measured_precision": _round_metric(confirmed_counts[i] / check_counts[i] if check_counts[i] else None),
            "checked": check_counts[i],
            "x": _round_metric(coordinates[i, 0]),
            "y": _round_metric(coordinates[i, 1]),
        }
        for i, tag in enumerate(scorer.tags)
    ]
    overlaps = [
        {"first": scorer.tags[first].tag, "second": scorer.tags[second].tag, "shared": shared, "overlap": overlap}
        for first, second, shared, overlap in statistics.find_overlaps()
    ]
    write_json(path, {"tags": tags, "overlaps": overlaps})


def _project_to_plane(weights: FloatArray) -> FloatArray:
    """Return the first two principal components of the normalized rows of `weights`."""
    coordinates = np.zeros((len(weights), 2), np.float32)
    if len(weights) > 1:
        centred = l2_normalize(weights) - l2_normalize(weights).mean(axis=0)
        coordinates[:] = centred @ np.linalg.svd(centred, full_matrices=False)[2][:2].T
    return coordinates


def _round_metric(value: float | None) -> float | None:
    return None if value is None else round(float(value), 3)
