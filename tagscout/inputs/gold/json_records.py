"""Reads a JSON or JSONL gold file. Several formats share these extensions, so each record's keys select its parser."""

import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tagscout.errors import Location
from tagscout.inputs.directory import InputDirectory
from tagscout.inputs.gold import doccano, label_studio, prodigy, span_json
from tagscout.inputs.gold.spans import GoldRecord
from tagscout.inputs.text_files import iter_json_lines, parse_json_document, read_text

UNKNOWN_FORMAT_MESSAGE = (
    "is in no known gold format, or lacks a text or an offset. Write each line like "
    '{"text": "A cave tour", "spans": [{"start": 2, "end": 11, "label": "INTEREST"}]}'
)
# The start of an array of records, as opposed to a first line that is one tuple.
ARRAY_START = re.compile(r"\s*\[\s*[\[{\]]")
ITEM_SEPARATOR = re.compile(r"[\s,]*")


def read_json(directory: InputDirectory, path: Path) -> Iterator[GoldRecord]:
    records: dict[object, GoldRecord] = {}
    for location, value in _iter_values(directory, path):
        # Label Studio's JSON-MIN repeats a task for each of its annotations, and the last one is used.
        is_repeatable = isinstance(value, dict) and "annotation_id" in value and "id" in value
        try:
            records[str(value["id"]) if is_repeatable else location] = _parse_record(location, value)
        except AttributeError, KeyError, TypeError, ValueError:
            directory.diagnostics.add_error(location, UNKNOWN_FORMAT_MESSAGE)
    yield from records.values()


def _iter_values(directory: InputDirectory, path: Path) -> Iterator[tuple[Location, Any]]:
    text = read_text(path, directory.lang)
    if not (array_start := ARRAY_START.match(text)):
        for line, value in iter_json_lines(path, io.StringIO(text, newline=None), directory.diagnostics):
            yield Location(path, f"line {line}"), value
        return
    # Each item is decoded a second time, to find the line on which the next one starts.
    decoder, previous_offset, offset, line = json.JSONDecoder(), 0, array_start.end() - 1, 1
    for item_number, value in enumerate(parse_json_document(path, text), 1):
        line += text.count("\n", previous_offset, offset)
        yield Location(path, f"line {line} (item {item_number})"), value
        separator = ITEM_SEPARATOR.match(text, decoder.raw_decode(text, offset)[1])
        previous_offset, offset = offset, separator.end() if separator else offset


def _parse_record(location: Location, record: Any) -> GoldRecord:
    if isinstance(record, list):
        text, annotations = record
        return span_json.parse_spans(location, text, annotations["entities"])
    if parsed := label_studio.parse_task(location, record) or prodigy.check_answer(location, record):
        return parsed
    key = next((key for key in span_json.SPAN_KEYS if record.get(key)), "spans")
    text, spans = record.get("text", record.get("data")), record.get(key) or []
    return span_json.parse_spans(location, text, spans, prefer_utf16=doccano.is_export(key, spans))
