"""Row ids: generated where missing, checked for uniqueness, and matched to products after a spreadsheet alters them."""

import re
from array import array
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count
from pathlib import Path

from tagscout.errors import Diagnostics
from tagscout.inputs.rows import Batch, locate_row
from tagscout.inputs.warning_counter import WarningCounter
from tagscout.storage.hashing import hash_text

ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?(E\+\d\d|e\+\d\d)")
# 007, 7 and 7.0 are equal in a spreadsheet or a data frame.
INTEGER = re.compile(r"(\d+)(?:[.,]0{1,2})?")


def describe_rounded_id(column: str, value: str) -> str | None:
    """Return an error message if `value` is in scientific notation."""
    if "+" in value and ROUNDED_NUMBER.fullmatch(value):
        return f"the {column} {value} was rounded by a spreadsheet. Export again with that column as text."
    return None


def read_id_column(batch: Batch, column: str, diagnostics: Diagnostics) -> list[str]:
    ids = list(map(str.strip, batch[column]))
    if "+" in "".join(ids):
        for index, value in enumerate(ids):
            if message := describe_rounded_id(column, value):
                diagnostics.add_error(batch.get_location(index), message)
    return ids


class IdRegistry:
    """The ids of one table. For each row it stores a hash and a row number, never the text."""

    def __init__(self, diagnostics: Diagnostics, warnings: WarningCounter) -> None:
        self.diagnostics, self.warnings = diagnostics, warnings
        self.first_indices: dict[str, int] = {}
        self.copy_counts: Counter[str] = Counter()
        self.content_hashes, self.lines = array("q"), array("q")
        self.batch_starts: list[int] = []
        self.batch_paths: list[Path] = []

    def register_batch(self, batch: Batch, content_columns: Sequence[Sequence[str]]) -> tuple[list[str], list[int]]:
        """Return each row's id, and the indices of the rows whose id is a duplicate.

        `content_columns` are hashed to generate a missing id, and to tell a repeated row from a conflicting one.
        """
        explicit_ids, start = read_id_column(batch, "id", self.diagnostics), len(self.lines)
        rows = list(zip(*content_columns, strict=True))
        ids = [doc_id or hash_text("\x1f".join(row)) for doc_id, row in zip(explicit_ids, rows, strict=True)]
        self.content_hashes.extend(map(hash, rows))
        self.lines.extend(batch.lines)
        self.batch_starts.append(start)
        self.batch_paths.append(batch.path)
        first_indices = map(self.first_indices.setdefault, ids, count(start))
        duplicate_indices = []
        for index, first_index in [(i, first) for i, first in enumerate(first_indices) if first != start + i]:
            doc_id = ids[index]
            if not explicit_ids[index]:
                # Two people can write the same review, so equal rows without an id are both retained.
                self.copy_counts[doc_id] += 1
                ids[index] = f"{doc_id}-{self.copy_counts[doc_id] + 1}"
                continue
            duplicate_indices.append(index)
            location = batch.get_location(index)
            if self.content_hashes[first_index] == self.content_hashes[start + index]:
                self.warnings.add_occurrences("rows that repeat an earlier one are read once", location, 1, [doc_id])
            elif not describe_rounded_id("id", doc_id):
                first_path = self.batch_paths[bisect_right(self.batch_starts, first_index) - 1]
                first_location = locate_row(first_path, self.lines[first_index])
                self.diagnostics.add_error(location, f"the id '{doc_id}' is also that of {first_location}. Change one.")
        return ids, duplicate_indices


class ProductIds:
    """The ids in `products`, including those of products without text."""

    def __init__(self) -> None:
        self.known: set[str] = set()

    def find_unknown(self, ids: Iterable[str]) -> set[str]:
        """Return the non-empty `ids` that are not in `known`, or none if there are no products."""
        return set(ids) - self.known - {""} if self.known else set()

    def resolve_id(self, product_id: str) -> str:
        """Return the only known id that is the same integer as `product_id`, as 007 is for 7, or else `product_id`."""
        if product_id in self.known:
            return product_id
        matches = self._ids_by_integer.get(_normalize_integer(product_id), [])
        return matches[0] if len(matches) == 1 else product_id

    @cached_property
    def _ids_by_integer(self) -> dict[str | None, list[str]]:
        groups: dict[str | None, list[str]] = defaultdict(list)
        for product_id in self.known:
            if (digits := _normalize_integer(product_id)) is not None:
                groups[digits].append(product_id)
        return groups


def _normalize_integer(product_id: str) -> str | None:
    match = INTEGER.fullmatch(product_id)
    return match[1].lstrip("0") if match else None
