"""Detects an input table that is gone, empty or far smaller than before, which is usually a failed export."""

from collections.abc import Mapping
from pathlib import Path

import pyarrow.parquet as pq

from tagscout.constants import TASKS, TEXT_SOURCES
from tagscout.errors import InputError

# A table has collapsed if it keeps less than this fraction of its rows and loses at least `MIN_LOST_ROWS`.
MIN_RETAINED_FRACTION = 0.5
MIN_LOST_ROWS = 10
# For these, the loss of all rows is a collapse however few there were.
PRIMARY_TABLES = ("catalog", *TEXT_SOURCES, *(f"gold-{task}" for task in TASKS))
# A curator who undoes a few choices may empty these.
FEEDBACK_TABLES = ("rejected", "tag_examples", "tag_checks", "tag_cutoffs")
UNITS = {"catalog": "tags", "products": "titles and descriptions", "rejected": "phrases"}


def count_table_rows(tables_directory: Path) -> dict[str, int]:
    paths = (tables_directory / f"{name}.parquet" for name in (*PRIMARY_TABLES, *FEEDBACK_TABLES))
    return {path.stem: pq.read_metadata(path).num_rows for path in paths if path.exists()}


def require_no_collapse(previous_counts: Mapping[str, int], counts: Mapping[str, int], location: object) -> None:
    """Raise `InputError` if a table in `previous_counts` has collapsed in `counts`. `location` begins the message."""
    collapses = [
        f"{name} went from {previous_count:,} to {counts.get(name, 0):,} {UNITS.get(name, 'rows')}"
        for name, previous_count in previous_counts.items()
        if _has_collapsed(name, previous_count, counts.get(name, 0))
    ]
    if collapses:
        raise InputError(
            f"{location}: {', and '.join(collapses)}. The last results are unchanged. Restore the files or, if this "
            "is intended, run again with: . --vars.allow_shrink true"
        )


def _has_collapsed(name: str, previous_count: int, count: int) -> bool:
    if previous_count and not count and name in PRIMARY_TABLES:
        return True
    return count < MIN_RETAINED_FRACTION * previous_count and previous_count - count >= MIN_LOST_ROWS
