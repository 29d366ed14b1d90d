"""The catalogue with the curator's decisions applied."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from tagscout.constants import MAX_CATALOG_TAGS, MAX_NAME_LENGTH
from tagscout.inputs.columns import CATALOG, DECISIONS
from tagscout.inputs.directory import InputDirectory
from tagscout.inputs.rows import Row
from tagscout.records import Tag, Term
from tagscout.storage.csv_files import unescape_formula
from tagscout.storage.parquet import read_records, read_terms, write_records
from tagscout.text.normalization import get_normalizer, normalize_text

DECISION_VALUES = ("accept", "alias", "reject")
EMPTY_CELL_MESSAGE = "the {} is empty. Fill it in, or delete the row."


@dataclass(frozen=True, kw_only=True)
class Catalog:
    tags: list[Tag]
    rejected: list[str]

    def save(self, tables: Path) -> None:
        write_records(tables / "catalog.parquet", Tag, self.tags)
        # The names are in a separate file so that editing a group or an id retrains nothing.
        names = sorted({name for tag in self.tags for name in tag.names})
        for table, terms in {"names": names, "rejected": self.rejected}.items():
            write_records(tables / f"{table}.parquet", Term, map(Term, terms))

    @classmethod
    def load(cls, tables: Path) -> Catalog:
        tags = list(read_records(tables / "catalog.parquet", Tag))
        return cls(tags=tags, rejected=read_terms(tables / "rejected.parquet"))


def read_catalog(directory: InputDirectory, decision_rows: Iterable[Row] | None = None) -> Catalog:
    """Return the catalogue with `decision_rows` applied, by default the `decisions` table of `directory`."""
    tags = [tag for tag, _ in read_tags(directory)]
    rows = directory.iter_rows(DECISIONS) if decision_rows is None else decision_rows
    tags, rejected = _apply_decisions(directory, tags, _select_last_decisions(directory, rows))
    return Catalog(tags=tags, rejected=rejected)


def read_cell(row: Row, column: str) -> str:
    """Return the normalized text in `column`, without a formula escape."""
    return normalize_text(unescape_formula(row[column]))


def read_name(directory: InputDirectory, row: Row, column: str) -> str:
    """Return the tag or phrase in `column`. One above `MAX_NAME_LENGTH` is reported and truncated."""
    return _truncate_name(directory, row, read_cell(row, column))


def _truncate_name(directory: InputDirectory, row: Row, name: str) -> str:
    if len(name) > MAX_NAME_LENGTH:
        message = f"'{name[:40]}...' is longer than the limit of {MAX_NAME_LENGTH:,} characters for a name."
        directory.diagnostics.add_error(row.location, f"{message} Check the row's quotes and columns.")
    return name[:MAX_NAME_LENGTH]


def read_tags(directory: InputDirectory) -> list[tuple[Tag, Row]]:
    """Return each tag of the `catalog` table with its row, before decisions are applied."""
    tags = []
    rows = list(islice(directory.iter_rows(CATALOG), MAX_CATALOG_TAGS + 1))
    if len(rows) > MAX_CATALOG_TAGS:
        message = f"the catalogue exceeds the limit of {MAX_CATALOG_TAGS:,} tags. Remove some."
        directory.diagnostics.add_error(rows[-1].location, message)
        return []
    for row in rows:
        if not (name := read_name(directory, row, "tag")):
            directory.diagnostics.add_error(row.location, EMPTY_CELL_MESSAGE.format("tag"))
            continue
        distinct_aliases = dict.fromkeys(map(normalize_text, read_cell(row, "aliases").split("|")))
        aliases = [_truncate_name(directory, row, alias) for alias in distinct_aliases if alias]
        extra_cells = [(key, unescape_formula(cell)) for key, cell in row.cells.items() if key not in CATALOG.columns]
        tags.append((Tag(name, directory.read_id(row, "id"), aliases, read_cell(row, "group"), extra_cells), row))
    _report_name_collisions(directory, tags)
    return tags


def _report_name_collisions(directory: InputDirectory, tags: list[tuple[Tag, Row]]) -> None:
    compute_key = get_normalizer(directory.lang).compute_key
    owners = {compute_key(tag.tag): (tag, row) for tag, row in reversed(tags)}
    for tag, row in tags:
        first_tag, first_row = owners[key := compute_key(tag.tag)]
        if first_tag is not tag and key:
            message = f"'{tag.tag}' duplicates '{first_tag.tag}' ({first_row.location}). Merge them."
            directory.diagnostics.add_warning(row.location, message)
        for alias in filter(compute_key, tag.aliases):
            owner, owner_row = owners.setdefault(compute_key(alias), (tag, row))
            if compute_key(owner.tag) != key:
                message = f"the alias '{alias}' of '{tag.tag}' is also a name of '{owner.tag}' ({owner_row.location})."
                directory.diagnostics.add_error(row.location, f"{message} Keep it under one tag.")


def _select_last_decisions(directory: InputDirectory, rows: Iterable[Row]) -> dict[str, Row]:
    """Return the last valid row for each phrase, by the phrase's key."""
    decisions: dict[str, Row] = {}
    for row in rows:
        if not (decision := read_cell(row, "decision").casefold()):
            continue  # Undecided, as in a partly reviewed copy of candidates.csv.
        if not (key := get_normalizer(directory.lang).compute_key(read_name(directory, row, "phrase"))):
            directory.diagnostics.add_error(row.location, EMPTY_CELL_MESSAGE.format("phrase"))
        elif decision not in DECISION_VALUES:
            message = f"'{row['decision']}' is not a decision. Write accept, alias or reject."
            directory.diagnostics.add_error(row.location, message)
        else:
            decisions[key] = replace(row, cells=row.cells | {"decision": decision})
    return decisions


def _apply_decisions(
    directory: InputDirectory, tags: list[Tag], decisions: dict[str, Row]
) -> tuple[list[Tag], list[str]]:
    """Return `tags` extended by the accepted phrases and the aliases in `decisions`, and the rejected phrases."""
    compute_key = get_normalizer(directory.lang).compute_key
    # A decision on an alias overrides the catalogue.
    tags = [replace(tag, aliases=[name for name in tag.aliases if compute_key(name) not in decisions]) for tag in tags]
    catalog_tags = {compute_key(tag.tag): tag for tag in reversed(tags)}
    tags_by_key = {compute_key(alias): tag for tag in tags for alias in tag.aliases} | catalog_tags
    accepted_keys = {
        key if row["status"] else compute_key(read_cell(row, "tag")) or key
        for key, row in decisions.items()
        if row["decision"] == "accept"
    }
    rejected = []
    # Accepted phrases first, because an alias may refer to one.
    for key, row in sorted(decisions.items(), key=lambda item: item[1]["decision"] != "accept"):
        phrase, name, is_accepted = read_cell(row, "phrase"), read_cell(row, "tag"), row["decision"] == "accept"
        if key in catalog_tags:
            if not is_accepted:
                message = f"'{phrase}' is a catalogue tag, so this decision is ignored. Edit the catalogue."
                directory.diagnostics.add_warning(row.location, message)
            continue
        if row["decision"] == "reject":
            rejected.append(phrase)
            continue
        # A row with a status is from a copy of candidates.csv, whose `tag` is the nearest tag unless it was edited.
        name_key = compute_key(name)
        if is_accepted and row["status"] and name_key != key and (name_key in tags_by_key or name_key in accepted_keys):
            name = ""
        target_key = compute_key(name or phrase)
        if is_accepted and target_key not in tags_by_key:
            tags_by_key[target_key] = Tag(name or phrase, group=read_cell(row, "group"))
            tags.append(tags_by_key[target_key])
        if target_key not in tags_by_key:
            message = f"'{phrase}' is made an alias of '{name}', which is not a tag. Put its tag in the tag column."
            directory.diagnostics.add_error(row.location, message)
        elif target_key != key:
            tags_by_key[target_key].aliases.append(phrase)
    return tags, sorted(rejected)
