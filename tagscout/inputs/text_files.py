"""Reads text and JSON files in their detected encoding."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import takewhile, zip_longest
from pathlib import Path
from typing import Any, TextIO

from tagscout.constants import MAX_FILE_BYTES, MAX_LINE_LENGTH, MAX_TEXT_LENGTH
from tagscout.errors import Diagnostics, InputError, Location
from tagscout.inputs.encoding import detect_encoding

NOT_TEXT_MESSAGE = (
    "this is not a text file, or is UTF-16 with no byte order mark. "
    "Save it as UTF-8, or give it its format's extension."
)
TOO_LONG_MESSAGE = f"a text is longer than the limit of {MAX_TEXT_LENGTH:,} characters. Split it."
SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


@contextmanager
def open_text(path: Path, lang: str) -> Iterator[TextIO]:
    """Open `path`, a text file in the language `lang`, without translating its line ends."""
    try:
        encoding = detect_encoding(path, lang)
        with path.open(encoding=encoding, newline="") as file:
            if "\0" in file.readline(1000):
                raise InputError(f"{path}: {NOT_TEXT_MESSAGE}")
            file.seek(0)
            yield file
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check that it exists and is readable.") from error
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path}, line {_find_undecodable_line(path, encoding)}: the byte 0x{error.object[error.start]:02X} is not "
            f"valid {error.encoding.upper()}, so the file is corrupt or mixes two encodings. "
            "Retype that line, and save the file as UTF-8."
        ) from error


def _find_undecodable_line(path: Path, encoding: str) -> int:
    """Return the number of the first line that two error handlers decode differently."""
    with (
        path.open(encoding=encoding, errors="replace") as replacing_file,
        path.open(encoding=encoding, errors="ignore") as ignoring_file,
    ):
        line_pairs = zip_longest(iter_lines(path, replacing_file), iter_lines(path, ignoring_file))
        return 1 + sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], line_pairs))


def read_text(path: Path, lang: str, max_length: int = MAX_FILE_BYTES) -> str:
    """Return the text of `path`, truncated to `max_length` + 1 characters so that the caller can detect an excess."""
    with open_text(path, lang) as file:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path}: is larger than the limit of {MAX_FILE_BYTES:,} bytes. Split it.")
        return file.read(min(max_length, path.stat().st_size) + 1)


def iter_lines(path: Path, file: TextIO) -> Iterator[str]:
    for line in iter(partial(file.readline, MAX_LINE_LENGTH), ""):
        if len(line) == MAX_LINE_LENGTH:
            raise InputError(f"{path}: {TOO_LONG_MESSAGE}")
        yield line


def iter_json_lines(
    path: Path, lines: Iterable[str], diagnostics: Diagnostics, unit: str = "line"
) -> Iterator[tuple[int, Any]]:
    """Yield the number and value of each non-blank line. `unit` is what an error's location calls a line."""
    for number, line in enumerate(lines, 1):
        if line and not line.isspace():
            try:
                yield number, _parse_json(line)
            except ValueError as error:
                message = f"{_describe_json_error(error)} Keep one whole object on each line."
                diagnostics.add_error(Location(path, f"{unit} {number}"), message)


def parse_json_document(path: Path, text: str) -> Any:
    try:
        return _parse_json(text)
    except ValueError as error:
        line = f", line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"{path}{line}: {_describe_json_error(error)}") from error


def _parse_json(text: str) -> Any:
    try:
        value = json.loads(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if SURROGATE_ESCAPE.search(text):
        json.dumps(value, ensure_ascii=False).encode("utf-8")  # Raises on an unpaired surrogate.
    return value


def _describe_json_error(error: ValueError) -> str:
    if isinstance(error, UnicodeEncodeError):
        return "a string has an unpaired surrogate escape, such as \\ud800 from a truncated emoji. Remove it."
    cause = f"{error.msg}, at column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
    return f"not valid JSON ({cause})."
