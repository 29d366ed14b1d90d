"""A table's cells as text: by row for small tables, and by column for those that can have millions of rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tagscout.errors import Location


@dataclass(frozen=True, slots=True)
class Row:
    path: Path
    line: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    @property
    def location(self) -> Location:
        return locate_row(self.path, self.line)


@dataclass(frozen=True, slots=True)
class Batch:
    """Rows of one file, stored by column."""

    path: Path
    # Each row's number, as the user's editor shows it.
    lines: Sequence[int]
    columns: dict[str, Sequence[str]]

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, column: str) -> Sequence[str]:
        return self.columns.get(column) or [""] * len(self)

    def get_location(self, index: int) -> Location:
        return locate_row(self.path, self.lines[index])

    def drop_rows(self, indices: Sequence[int]) -> Batch:
        if not indices:
            return self
        retained = sorted(set(range(len(self))).difference(indices))
        columns: dict[str, Sequence[str]] = {name: [cells[i] for i in retained] for name, cells in self.columns.items()}
        return Batch(self.path, [self.lines[i] for i in retained], columns)

    def find_blank_rows(self, columns: Sequence[str]) -> list[int]:
        """Return the indices of the rows that are empty or whitespace in all of `columns`."""
        indices: Sequence[int] = range(len(self))
        for cells in map(self.__getitem__, columns):
            indices = [i for i in indices if not cells[i] or cells[i].isspace()]
        return list(indices)

    def iter_rows(self) -> Iterator[Row]:
        for line, *cells in zip(self.lines, *self.columns.values(), strict=True):
            yield Row(self.path, line, dict(zip(self.columns, cells, strict=True)))


def locate_row(path: Path, line: int) -> Location:
    """Return the location of row number `line`. It is 0 for a file without rows, such as a document."""
    return Location(path, f"row {line}" if line else "")
