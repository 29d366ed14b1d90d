"""CSV dialects, and CSV output that Excel opens correctly and in which no user text is evaluated as a formula."""

import csv
import io
import re
from _csv import Reader
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tagscout.constants import MAX_LINE_LENGTH
from tagscout.storage.files import write_atomically

FORMULA = re.compile(r"(?!-?\d+(\.\d+)?$)'*\s*[=+\-@]")
# The tab is first because it is the safest choice for a one-column table, whose cells may contain commas.
DELIMITERS = "\t,;|"
# In characters. The header must end within them.
DIALECT_SAMPLE_LENGTH = 200_000

csv.field_size_limit(MAX_LINE_LENGTH)


@dataclass(frozen=True)
class CsvDialect:
    delimiter: str
    # True for a hand-typed header such as "id, text".
    skip_initial_space: bool = False

    def create_reader(self, lines: Iterable[str], *, strict: bool = False) -> Reader:
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=self.skip_initial_space, strict=strict)

    def parse_text(self, text: str) -> Iterator[list[str]]:
        return self.create_reader(io.StringIO(text, newline=""))


def detect_dialect(text: str, find_header: Callable[[Iterable[list[str]]], list[str]]) -> CsvDialect | None:
    """Return the dialect in which `find_header` finds the widest header row in `text`, or None if it finds none."""
    sample = text[:DIALECT_SAMPLE_LENGTH]
    headers = {delimiter: find_header(CsvDialect(delimiter).parse_text(sample)) for delimiter in DELIMITERS}
    delimiter, header = max(headers.items(), key=lambda item: len(item[1]))
    has_spaces = len(header) > 1 and all(name.startswith(" ") for name in header[1:])
    return CsvDialect(delimiter, has_spaces) if header else None


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with write_atomically(path) as temporary_path, temporary_path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(escape_formula, header))
        writer.writerows(map(escape_formula, row) for row in rows)


def read_csv(path: Path) -> Iterator[list[str]]:
    """Yield the header and then the rows, as they were passed to `write_csv`."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        yield from (list(map(unescape_formula, row)) for row in csv.reader(file))


def escape_formula(cell: object) -> object:
    """Return `cell` with a leading apostrophe if a spreadsheet would evaluate it as a formula."""
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def unescape_formula(cell: str) -> str:
    """Return `cell` as it was before `escape_formula`, for input tables that users derive from the outputs."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell[1:]) else cell
