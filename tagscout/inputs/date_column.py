"""The `date` column of reviews: each file's day/month order, and warnings about invalid dates."""

import datetime
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from tagscout.errors import Location
from tagscout.inputs.columns import REVIEWS
from tagscout.inputs.dates import AUTO, infer_date_orders, is_ambiguous, parse_date, strip_time
from tagscout.inputs.directory import InputDirectory
from tagscout.inputs.formats import TABLE_SUFFIXES
from tagscout.inputs.rows import Batch
from tagscout.inputs.warning_counter import WarningCounter

# Time zones and advance bookings do not explain a date more than this many days after today.
MAX_FUTURE_DAYS = 30
# A column with this many distinct unparsable values is not a date column, and parsing prose is slow.
MAX_UNPARSABLE_VALUES = 1_000
# More than the number of days in two centuries.
DATE_CACHE_SIZE = 100_000


@dataclass
class DateOrderState:
    """What is known about the day/month order of one file."""

    # Implied by the rows read so far, including those scanned ahead.
    observed_orders: set[str] = field(default_factory=set)
    is_scanned: bool = False
    # The location and value of the first date that is valid in both orders.
    first_ambiguous: tuple[Location, str] | None = None
    order: str = AUTO
    is_error_reported: bool = False


class DateColumnParser:
    def __init__(self, directory: InputDirectory, warnings: WarningCounter) -> None:
        self.directory, self.warnings = directory, warnings
        self.parse_cached = lru_cache(DATE_CACHE_SIZE)(self._parse_day)
        self.unparsable_count = 0
        self.states: dict[Path, DateOrderState] = defaultdict(DateOrderState)

    def parse_batch(self, batch: Batch) -> list[datetime.date | None]:
        cells = batch["date"]
        days = {cell: strip_time(cell) for cell in dict.fromkeys(cells)}
        order = self._resolve_order(batch, days)
        dates = {cell: self.parse_cached(day, order) for cell, day in days.items()}
        max_date = datetime.date.today() + datetime.timedelta(MAX_FUTURE_DAYS)
        values_by_warning = {
            "reviews without a date still count": {cell for cell in dates if not cell.strip()},
            "reviews whose date cannot be read count as undated": {
                cell for cell, date in dates.items() if not date and cell.strip()
            },
            "reviews are dated far in the future": {cell for cell, date in dates.items() if date and date > max_date},
        }
        for message, values in values_by_warning.items():
            indices = [i for i, cell in enumerate(cells) if cell in values] if values else []
            self.warnings.add_rows(message, batch, indices, "date" if any(map(str.strip, values)) else "")
        return list(map(dates.__getitem__, cells))

    def _parse_day(self, day: str, order: str) -> datetime.date | None:
        date = parse_date(day, self.directory.lang, order, month_names=self.unparsable_count < MAX_UNPARSABLE_VALUES)
        self.unparsable_count += date is None
        return date

    def _resolve_order(self, batch: Batch, days: dict[str, str]) -> str:
        """Return the order of the file of `batch`, and report once if it is ambiguous. `days` is by date cell."""
        state, distinct_days = self.states[batch.path], set(days.values())
        state.observed_orders |= infer_date_orders(distinct_days)
        if not state.first_ambiguous and any(map(is_ambiguous, distinct_days)):
            index = next(i for i, cell in enumerate(batch["date"]) if is_ambiguous(days[cell]))
            state.first_ambiguous = batch.get_location(index), batch["date"][index]
            state.order = self._select_order(batch.path)
        is_mixed = len(state.observed_orders) > 1 and self.directory.date_order == AUTO
        if state.first_ambiguous and not state.is_error_reported and (state.order == AUTO or is_mixed):
            state.is_error_reported = True
            cause = "the column has dates in both orders" if is_mixed else "no other date in the file shows the order"
            self.directory.diagnostics.add_error(
                state.first_ambiguous[0],
                f"the order of day and month is ambiguous in '{state.first_ambiguous[1]}', and {cause}. "
                "Set vars.date_order to day-first or month-first in project.yml.",
            )
        return state.order

    def _select_order(self, path: Path) -> str:
        """Return the order that `path` implies, else the configured one, else that of the table's other files."""
        orders = self._scan_orders(path)
        if not orders and self.directory.date_order == AUTO:
            paths = self.directory.copy_without_diagnostics().find_files(REVIEWS.name, TABLE_SUFFIXES)
            orders = {order for other_path in paths for order in self._scan_orders(other_path)}
        return min(orders) if len(orders) == 1 else self.directory.date_order

    def _scan_orders(self, path: Path) -> set[str]:
        """Return the orders that `path` implies, reading ahead only until one can be selected."""
        state, configured_order = self.states[path], self.directory.date_order
        if not state.is_scanned:
            state.is_scanned = True
            for batch in self.directory.copy_without_diagnostics().iter_file_batches(path, REVIEWS):
                state.observed_orders |= infer_date_orders(map(strip_time, set(batch["date"])))
                if configured_order in state.observed_orders or (state.observed_orders and configured_order == AUTO):
                    break
        return state.observed_orders
