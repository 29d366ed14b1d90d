"""Loads the language resources in `<code>/`, and merges a user's extensions into them.

A `.txt` resource is a list of terms, and a `.toml` resource is a table. Wheels import this module.
"""

import json
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

RESOURCE_DIRECTORY = Path(__file__).parent

BLOCKLIST, IRRELEVANT, VAGUE, SYNONYMS = "blocklist.txt", "irrelevant.txt", "vague.txt", "synonyms.txt"
LEXICON, NEGATION = "lexicon.toml", "negation.toml"
EXTENSIBLE_RESOURCES = (BLOCKLIST, IRRELEVANT, VAGUE, SYNONYMS, LEXICON, NEGATION)
# These determine the text on which models are trained or fitted.
LANGUAGE, PERSONAL_DATA = BUNDLED_ONLY_RESOURCES = ("language.toml", "personal_data.toml")


@dataclass(frozen=True)
class Resources:
    """The resources of the spaCy language `code`. `extensions` has the parsed user files, by resource name."""

    code: str
    extensions: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def from_tables(cls, code: str, tables: Path) -> Resources:
        """Return the resources with the extensions that `save_extensions` wrote to the directory `tables`, if any."""
        paths = {name: get_extension_path(tables, name) for name in EXTENSIBLE_RESOURCES}
        return cls(code, {name: json.loads(path.read_bytes()) for name, path in paths.items() if path.exists()})

    def save_extensions(self, tables: Path) -> None:
        """Write one file per extensible resource, even if it is empty, so that steps can depend on each."""
        for name in EXTENSIBLE_RESOURCES:
            content = json.dumps(self.extensions.get(name) or parse_resource(name, ""), sort_keys=True)
            get_extension_path(tables, name).write_text(content, encoding="utf-8")

    def load(self, name: str) -> Any:
        """Return the bundled resource `name`, merged with its extension."""
        bundled = _load_bundled(self.code, name)
        return _merge_values(Path(name).stem, bundled, self.extensions.get(name) or type(bundled)())


def get_extension_path(tables: Path, name: str) -> Path:
    return (tables / name).with_suffix(".json")


def parse_resource(name: str, text: str) -> Any:
    """Return the table in `text`, or its terms: one per line, except for comment lines, which start with #."""
    if name.endswith(".toml"):
        return tomllib.loads(text)
    return [term for term in map(str.strip, text.splitlines()) if term and not term.startswith("#")]


@cache
def load_by_language(name: str, key: str) -> dict[str, Any]:
    """Return the value of `key` in the bundled table `name`, by language code, where it is set and not false."""
    return {code: value for code in list_bundled_languages(name) if (value := _load_bundled(code, name).get(key))}


@cache
def list_bundled_languages(name: str) -> list[str]:
    return sorted(path.parent.name for path in RESOURCE_DIRECTORY.glob(f"*/{name}"))


@cache
def _load_bundled(code: str, name: str) -> Any:
    path = RESOURCE_DIRECTORY / code / name
    return parse_resource(name, path.read_text(encoding="utf-8") if path.exists() else "")


def _merge_values(key: str, bundled: Any, extension: Any) -> Any:
    """Return a new value in which tables are merged, lists are concatenated, and a scalar is that of `extension`."""
    if isinstance(bundled, dict):
        return bundled | {name: _merge_values(name, bundled.get(name), value) for name, value in extension.items()}
    if key.endswith("synonyms"):
        return _merge_synsets(bundled or [], extension)
    return bundled + extension if isinstance(bundled, list) else extension


def _merge_synsets(synsets: list[str], added_synsets: list[str]) -> list[str]:
    """Append `added_synsets`. Each absorbs those with which it shares a word, so that it cannot split one."""
    for added in added_synsets:
        words = set(split_words(added))
        overlapping = [synset for synset in synsets if not words.isdisjoint(split_words(synset))]
        synsets = [*(synset for synset in synsets if synset not in overlapping), "|".join([*overlapping, added])]
    return list(synsets)


def split_words(group: str) -> list[str]:
    """Return the case-folded words of a `group` such as "tour|trip"."""
    return [word.strip() for word in group.casefold().split("|")]
