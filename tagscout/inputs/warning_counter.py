"""Aggregates the rows that have the same warning into one message, because a table can have thousands."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from tagscout.errors import Diagnostics, Location
from tagscout.inputs.rows import Batch

MAX_EXAMPLES = 10


@dataclass
class WarningGroup:
    first_location: Location
    count: int = 0
    examples: dict[str, None] = field(default_factory=dict)


@dataclass
class WarningCounter:
    groups: dict[str, WarningGroup] = field(default_factory=dict)

    def add_occurrences(self, message: str, location: Location, count: int = 1, examples: Iterable[str] = ()) -> None:
        group = self.groups.setdefault(message, WarningGroup(location))
        group.count += count
        group.examples = dict.fromkeys(islice(group.examples | dict.fromkeys(examples), MAX_EXAMPLES + 1))

    def add_rows(self, message: str, batch: Batch, indices: Sequence[int], example_column: str = "") -> None:
        if indices:
            examples = (cells[i][:40] for i in indices) if (cells := batch.columns.get(example_column)) else ()
            self.add_occurrences(message, batch.get_location(indices[0]), len(indices), examples)

    def report_warnings(self, diagnostics: Diagnostics) -> None:
        for message, group in self.groups.items():
            quoted = [f"'{example}'" for example in group.examples]
            examples = ", ".join(quoted[:MAX_EXAMPLES] + ["..."] * (len(quoted) > MAX_EXAMPLES))
            count = "only this one" if group.count == 1 else f"{group.count:,}, of which this is the first"
            diagnostics.add_warning(group.first_location, f"{message}: {count}{f' ({examples})' if examples else ''}.")
