"""Reads the steps' outputs back. A file that is missing reads as empty, since any job may be off."""

import csv
import json
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

from tagscout.errors import InputError
from tagscout.storage.csv_files import read_csv

Json = dict[str, Any]


def iter_csv_rows(path: Path, *required_columns: str) -> Iterator[dict[str, str]]:
    if not path.exists():
        return
    try:
        rows = read_csv(path)
        header = next(rows, [])
        if missing_columns := set(required_columns) - set(header):
            raise _build_corruption_error(path, f"it has no column {', '.join(sorted(missing_columns))}")
        yield from (dict(zip_longest(header, row[: len(header)], fillvalue="")) for row in rows if row)
    except (csv.Error, UnicodeDecodeError) as error:
        raise _build_corruption_error(path, error) from error


def read_json(path: Path) -> Json:
    return _parse_json(path, path.read_bytes()) if path.exists() else {}


def iter_json_rows(path: Path) -> Iterator[Json]:
    if path.exists():
        with path.open("rb") as file:
            yield from (_parse_json(path, line) for line in file if line.strip())


def _parse_json(path: Path, source: bytes) -> Json:
    try:
        # A loss that diverged is written as NaN, which a browser does not accept as JSON.
        return dict(json.loads(source, parse_constant=lambda _: None))
    except ValueError as error:
        raise _build_corruption_error(path, error) from error


def _build_corruption_error(path: Path, cause: object) -> InputError:
    return InputError(
        f"{path}: this output was modified after it was written ({cause}). Delete it, and run `all` again."
    )
