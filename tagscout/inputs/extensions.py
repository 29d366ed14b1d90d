"""Reads and validates the files in a language's input directory that extend the bundled resources."""

import difflib
import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from tagscout.errors import Diagnostics, InputError, Location
from tagscout.inputs.directory import InputDirectory
from tagscout.inputs.text_files import read_text
from tagscout.resources import EXTENSIBLE_RESOURCES, SYNONYMS, Resources, parse_resource
from tagscout.resources.schemas import Lexicon, NegationCues, Schema, parse_synset
from tagscout.text.languages import get_spacy_code
from tagscout.text.normalization import normalize_text

SCHEMAS = {schema.resource_name: schema for schema in (Lexicon, NegationCues)}


def read_resources(directory: InputDirectory) -> Resources:
    """Return the resources with the extensions in `directory`. Errors go to `directory.diagnostics`."""
    extensions: dict[str, Any] = {}
    for name in EXTENSIBLE_RESOURCES:
        paths = directory.find_files(Path(name).stem, (Path(name).suffix,))
        if name in SCHEMAS and len(paths) > 1:
            directory.diagnostics.add_error(paths[1], f"{name} must be a single file. Merge it into {paths[0]}.")
        for path in paths:
            with directory.collect_errors():
                lines = list(map(normalize_text, read_text(path, directory.lang).splitlines()))
                if name in SCHEMAS:
                    extensions[name] = _parse_table(path, lines, SCHEMAS[name], directory.diagnostics)
                    continue
                if name == SYNONYMS:
                    _check_synsets(path, lines, directory.diagnostics)
                extensions[name] = sorted({*extensions.get(name, ()), *parse_resource(name, "\n".join(lines))})
    return Resources(get_spacy_code(directory.lang), extensions)


def _check_synsets(path: Path, lines: list[str], diagnostics: Diagnostics) -> None:
    for line_number, line in enumerate(lines, 1):
        try:
            for synset in parse_resource(SYNONYMS, line):
                parse_synset(synset)
        except ValueError as error:
            diagnostics.add_error(Location(path, f"line {line_number}"), f"{error}.")


def _parse_table(path: Path, lines: list[str], schema: type[Schema], diagnostics: Diagnostics) -> dict[str, Any]:
    """Return the TOML table in `lines`, or an empty one if it violates `schema`."""
    try:
        table = parse_resource(schema.resource_name, "\n".join(lines))
        schema.model_validate(table)
    except tomllib.TOMLDecodeError as error:
        hint = "Quote every word, and write a regular expression in single quotes."
        raise InputError(f"{path}, line {error.lineno}: is not valid TOML ({error.msg}). {hint}") from None
    except ValidationError as error:
        for details in error.errors():
            key = ".".join(part for part in details["loc"] if isinstance(part, str))
            message = details["msg"].removeprefix("Value error, ")
            if details["type"] == "extra_forbidden":
                names = difflib.get_close_matches(key, list(schema.model_fields), 1) or schema.model_fields
                message = f"there is no such key. Use {', '.join(names)}"
            elif details["type"] in ("list_type", "frozen_set_type"):
                message = 'the value must be a list of strings, such as ["one", "two"]'
            diagnostics.add_error(Location(path, f"key {key}"), f"{message}.")
        return {}
    return table
