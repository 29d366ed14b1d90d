"""The feedback that is already saved in a language's `decisions` and `tag_checks` tables."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from tagscout.inputs.catalog import DECISION_VALUES, read_cell
from tagscout.inputs.columns import DECISIONS, TAG_CHECKS, Table
from tagscout.inputs.directory import InputDirectory
from tagscout.inputs.rows import Row
from tagscout.inputs.tagging import ANSWERS
from tagscout.storage.csv_files import unescape_formula
from tagscout.storage.results import Json
from tagscout.text.normalization import get_normalizer

# The date distinguishes equal answers from two anonymous curators.
DATED_TAG_CHECKS = replace(TAG_CHECKS, columns=(*TAG_CHECKS.columns, "date"))

type Cells = Mapping[str, str]


def normalize_row(row: Row, table: Table) -> dict[str, str]:
    """Return the standard cells of `row`, comparable with `FeedbackEvent.cells`."""
    cells = {column: read_cell(row, column) for column in table.columns}
    if table is DECISIONS:
        return cells | {"decision": cells["decision"].casefold()}
    answer = {True: "yes", False: "no", None: ""}[ANSWERS.get(cells["answer"].casefold())]
    return cells | {"product_id": unescape_formula(row["product_id"].strip()), "answer": answer}


def describe_decision(decision: Cells) -> str:
    """Return the effect of `decision` as a phrase, such as "made an alias of 'spa'"."""
    if decision["decision"] == "alias":
        return f"made an alias of '{decision['tag']}'"
    if decision["decision"] == "reject":
        return "rejected"
    rename_clause = f" as '{decision['tag']}'" if decision["tag"] not in ("", decision["phrase"]) else ""
    return f"accepted{rename_clause}" + (f" in the group '{decision['group']}'" if decision["group"] else "")


def group_decisions(lang: str, rows: Iterable[Row]) -> dict[str, list[Cells]]:
    """Return the valid decisions in `rows` by their phrase's key. The last of each list is in effect."""
    groups: dict[str, list[Cells]] = defaultdict(list)
    for cells in (normalize_row(row, DECISIONS) for row in rows):
        if cells["decision"] in DECISION_VALUES:
            groups[get_normalizer(lang).compute_key(cells["phrase"])].append(cells)
    return groups


def load_saved_feedback(directory: InputDirectory) -> Json:
    """Return the saved feedback for the report page, which recognizes its events by date. Invalid rows are skipped."""
    decisions = {
        key: {**rows[-1], "summary": describe_decision(rows[-1]), "dates": [row["date"] for row in rows if row["date"]]}
        for key, rows in group_decisions(directory.lang, directory.iter_rows(DECISIONS)).items()
    }
    checks = (normalize_row(row, DATED_TAG_CHECKS) for row in directory.iter_rows(DATED_TAG_CHECKS))
    return {"decisions": decisions, "tag_checks": [cells for cells in checks if cells["answer"]]}
