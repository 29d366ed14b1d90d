"""A random sample of the assigned pairs, for a curator to check."""

import hashlib
import heapq
from collections import defaultdict
from typing import NamedTuple

from tagscout.paths import Paths
from tagscout.storage.csv_files import write_csv

MAX_CHECKS_PER_TAG = 10


class Assignment(NamedTuple):
    """A row of product_tags.csv."""

    product_id: str
    tag: str
    tag_id: str
    title: str
    score: float
    reason: str


class CheckSample:
    """Keeps each tag's assignments with the highest hashes of product id and tag, so a rerun samples the same ones."""

    def __init__(self) -> None:
        self._heaps: dict[int, list[tuple[bytes, Assignment, str]]] = defaultdict(list)

    def add_assignment(self, tag_index: int, assignment: Assignment, phrase: str) -> None:
        """`phrase` is the mention that the assignment's reason quotes, or empty if it quotes none."""
        heap = self._heaps[tag_index]
        priority = hashlib.blake2b(f"{assignment.product_id}\n{assignment.tag}".encode(), digest_size=8).digest()
        (heapq.heappush if len(heap) < MAX_CHECKS_PER_TAG else heapq.heappushpop)(heap, (priority, assignment, phrase))

    def write_tables(self, paths: Paths) -> None:
        entries = [entry for _, heap in sorted(self._heaps.items()) for entry in sorted(heap, reverse=True)]
        write_csv(paths.tag_sample, [*Assignment._fields, "answer"], ([*row, ""] for _, row, _ in entries))
        mentions = ((row.product_id, row.tag, phrase) for _, row, phrase in entries if phrase)
        write_csv(paths.tag_sample_mentions, ("product_id", "tag", "phrase"), mentions)
