"""The schemas of the input tables, and the matching of their columns to a file's header."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path

# By table and standard column: the user's name for that column.
type ColumnNames = Mapping[str, Mapping[str, str]]

# An export may have a title or notes above its header.
MAX_HEADER_ROW = 50


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[str, ...]
    # The header needs one column from each group.
    required: tuple[tuple[str, ...], ...]
    # Optional, but results are much worse without them, so a warning lists the unread columns if one is missing.
    recommended: tuple[str, ...] = ()


CATALOG = Table("catalog", ("id", "tag", "aliases", "group"), (("tag",),))
PRODUCT_FIELDS = ("title", "description")
PRODUCTS = Table("products", ("id", *PRODUCT_FIELDS), (("id",), PRODUCT_FIELDS), PRODUCT_FIELDS)
REVIEWS = Table("reviews", ("id", "product_id", "date", "text"), (("product_id",), ("text",)), ("date",))
TEXTS = Table("texts", ("id", "source", "text"), (("text",),))
DECISIONS = Table("decisions", ("phrase", "decision", "tag", "group", "by", "date"), (("phrase",), ("decision",)))
TAG_EXAMPLES = Table("tag_examples", ("product_id", "tag"), (("product_id",), ("tag",)))
TAG_CHECKS = Table("tag_checks", ("product_id", "tag", "answer", "by"), (("product_id",), ("tag",), ("answer",)))
TAG_CUTOFFS = Table("tag_cutoffs", ("tag", "cutoff"), (("tag",), ("cutoff",)))
TABLES = {
    table.name: table for table in (CATALOG, PRODUCTS, REVIEWS, TEXTS, DECISIONS, TAG_EXAMPLES, TAG_CHECKS, TAG_CUTOFFS)
}


@lru_cache(maxsize=1000)
def normalize_column_name(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


@dataclass(frozen=True)
class Header:
    """Matches the columns of `table` to the `names` in a file's header, ignoring case and punctuation."""

    table: Table
    # By standard column, from vars.columns.
    user_names: Mapping[str, str]

    def index_columns(self, names: Sequence[str], *, include_extra: bool = False) -> dict[str, int]:
        """Return the index in `names` of each standard column and, with `include_extra`, of every other column."""
        mapped = {normalize_column_name(str(name)): column for column, name in self.user_names.items()}
        standard = {normalize_column_name(name): name for name in self.table.columns}
        keys = list(enumerate(map(normalize_column_name, names)))
        indices = {standard.get(key, names[i].strip()): i for i, key in keys if key not in mapped and names[i].strip()}
        indices |= {mapped[key]: i for i, key in keys if key in mapped}
        return {name: i for name, i in indices.items() if include_extra or name in self.table.columns}

    def find_missing_columns(self, names: Sequence[str]) -> list[tuple[str, ...]]:
        """Return the groups of `table.required` that have no column in `names`."""
        indices = self.index_columns(names)
        return [group for group in self.table.required if indices.keys().isdisjoint(group)]

    def find_row(self, rows: Iterable[list[str]]) -> list[str]:
        """Return the first of the leading `rows` that has all required columns, or an empty list."""
        return next((cells for cells in islice(rows, MAX_HEADER_ROW) if not self.find_missing_columns(cells)), [])

    def describe_missing_columns(self, names: Sequence[str]) -> str:
        missing = self.find_missing_columns(names)
        groups = (" or ".join(f"'{self.user_names.get(name, name)}'" for name in group) for group in missing)
        return (
            f"has no column {' and no '.join(groups)} (found: {', '.join(names)[:200]}). "
            f"Rename the column, or map it under vars.columns.{self.table.name} in project.yml."
        )

    def describe_unread_columns(self, names: Sequence[str]) -> str | None:
        """Return a warning if `names` lacks a recommended column and has columns that are not read."""
        indices = self.index_columns(names)
        missing = [name for name in self.table.recommended if name not in indices]
        unread = [name.strip() for i, name in enumerate(names) if name.strip() and i not in indices.values()]
        if not (missing and unread):
            return None
        return (
            f"has no column '{missing[0]}', and these are not read: {', '.join(unread)[:200]}. "
            f"If one of them is the {missing[0]}, map it under vars.columns.{self.table.name} in project.yml."
        )


def is_scaffold(path: Path) -> bool:
    """Return whether `path` is a header-only table from `tagscout add-language`. Any other format overrides it."""
    table = TABLES.get(path.stem)
    return bool(
        table and path.is_file() and path.stat().st_size < 100 and path.read_bytes() == format_header_line(table)
    )


def format_header_line(table: Table) -> bytes:
    return f"{','.join(table.columns)}\n".encode("utf-8-sig")


def list_input_names(directory: Path) -> set[str]:
    """Return the names of the tables, lists and gold tasks in a language's `directory`, without empty scaffolds."""
    paths = (*directory.glob("[!._]*"), *directory.glob("gold/[!._]*"))
    return {path.stem.casefold() for path in paths if not is_scaffold(path)}
