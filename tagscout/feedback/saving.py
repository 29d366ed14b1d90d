"""Saves feedback events to the user's tables, for both the `merge` step and the server."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from filelock import FileLock

from tagscout.feedback.events import (
    DecisionEvent,
    FeedbackBatch,
    FeedbackEvent,
    RefusedDecision,
    SaveResult,
    TagCheckEvent,
)
from tagscout.feedback.saved import DATED_TAG_CHECKS, Cells, describe_decision, group_decisions, normalize_row
from tagscout.feedback.tables import update_table
from tagscout.inputs.catalog import read_catalog
from tagscout.inputs.columns import DECISIONS, Table
from tagscout.inputs.directory import InputDirectory
from tagscout.inputs.rows import Row
from tagscout.inputs.tables import open_language
from tagscout.paths import SAVING_LOCK
from tagscout.text.normalization import get_normalizer

# The path of a row that is not in a file yet.
UNSAVED_PATH = Path("unsaved")
# By (decision, withdrawn), so that an alias is added after its tag and withdrawn before it.
DEPENDENCY_ORDER = [
    ("accept", False),
    ("alias", True),
    ("alias", False),
    ("reject", True),
    ("reject", False),
    ("accept", True),
]


class TableDiff[Event: FeedbackEvent]:
    """The rows that `events` add to and drop from `rows`, the saved rows of `table`."""

    def __init__(self, directory: InputDirectory, table: Table, rows: list[Row], events: Sequence[Event]) -> None:
        self.directory, self.table, self.events = directory, table, events
        saved_keys = [frozenset(normalize_row(row, table).items()) for row in rows]
        withdrawn_keys = {frozenset(event.cells.items()) for event in events if event.withdrawn}
        events_by_key = {frozenset(event.cells.items()): event for event in events}
        excluded_keys = {*saved_keys, *withdrawn_keys}
        self.added = [event for key, event in events_by_key.items() if key not in excluded_keys]
        self.dropped = [row for row, key in zip(rows, saved_keys, strict=True) if key in withdrawn_keys]
        self.retained = [row for row, key in zip(rows, saved_keys, strict=True) if key not in withdrawn_keys]


def save_feedback(batch: FeedbackBatch) -> SaveResult:
    """Save the events in `batch`. The call is idempotent, and safe from concurrent processes."""
    result = SaveResult()
    with FileLock(SAVING_LOCK):
        langs = sorted({event.lang for event in (*batch.decisions, *batch.tag_checks)})
        # Every table is read first, so that an error in one stops the save before anything is written.
        for diff in [diff for lang in langs for diff in _iter_diffs(open_language(lang), batch, result)]:
            update_table(diff.directory, diff.table, [event.cells for event in diff.added], diff.dropped)
            result.added += len(diff.added)
            result.withdrawn += len(diff.dropped)
            result.already_saved += sum(not event.withdrawn for event in diff.events) - len(diff.added)
    return result


def _iter_diffs(directory: InputDirectory, batch: FeedbackBatch, result: SaveResult) -> Iterator[TableDiff]:
    """Yield the diffs of one language's tables, and add their conflicts and refused decisions to `result`."""
    if decisions := [event for event in batch.decisions if event.lang == directory.lang]:
        rows = list(directory.iter_rows(DECISIONS))
        decision_diff = TableDiff(directory, DECISIONS, rows, _select_valid(directory, rows, decisions, result.refused))
        result.conflicts += _describe_decision_conflicts(directory.lang, decision_diff)
        yield decision_diff
    if checks := [event for event in batch.tag_checks if event.lang == directory.lang]:
        check_diff = TableDiff(directory, DATED_TAG_CHECKS, list(directory.iter_rows(DATED_TAG_CHECKS)), checks)
        result.conflicts += _describe_check_conflicts(directory.lang, check_diff)
        yield check_diff
    directory.diagnostics.raise_errors()


def _find_errors(directory: InputDirectory, rows: list[Row], events: list[DecisionEvent]) -> dict[object, str]:
    """Return the errors that `read` would report after `events`, keyed by the event or else by the location."""
    diff = TableDiff(directory, DECISIONS, rows, events)
    added_rows = [Row(UNSAVED_PATH, line, event.cells) for line, event in enumerate(diff.added, 1)]
    read_catalog(trial_directory := directory.copy_without_diagnostics(), diff.retained + added_rows)
    errors: dict[object, str] = {error.location: error.message for error in trial_directory.diagnostics.errors}
    events_by_location: dict[object, object] = dict(zip((row.location for row in added_rows), diff.added, strict=True))
    return {events_by_location.get(location, location): message for location, message in errors.items()}


def _select_valid(
    directory: InputDirectory, rows: list[Row], events: list[DecisionEvent], refused: list[RefusedDecision]
) -> list[DecisionEvent]:
    """Return the `events` that the next run can apply, and append the others to `refused`.

    Those are an alias of a missing tag, and the removal of a tag that has aliases in `rows`.
    """

    def bisect_events(valid: list[DecisionEvent], untested: list[DecisionEvent]) -> list[DecisionEvent]:
        """Return `valid` extended by the `untested` events that cause no new error in a saved row."""
        errors = _find_errors(directory, rows, valid + untested)
        if not (new_errors := [message for key, message in errors.items() if key not in existing_errors]):
            return valid + untested
        if len(untested) == 1:
            refused.append(RefusedDecision(choice=untested[0], reason=new_errors[0]))
            return valid
        return bisect_events(bisect_events(valid, untested[: len(untested) // 2]), untested[len(untested) // 2 :])

    if not (errors := _find_errors(directory, rows, events)):
        return events
    existing_errors = _find_errors(directory, rows, [])
    refused += [RefusedDecision(choice=event, reason=errors[event]) for event in events if event in errors]
    remaining = [event for event in events if event not in errors]
    remaining.sort(key=lambda event: DEPENDENCY_ORDER.index((event.decision, event.withdrawn)))
    valid_events = set(bisect_events([], remaining))
    return [event for event in events if event in valid_events]


def _describe_decision_conflicts(lang: str, diff: TableDiff[DecisionEvent]) -> Iterator[str]:
    decisions_by_key = group_decisions(lang, diff.retained)
    for event in diff.added:
        history = decisions_by_key[get_normalizer(lang).compute_key(event.phrase)]
        if history and describe_decision(history[-1]) not in (describe_decision(event.cells), event.replaces):
            yield (
                f"[{lang}] '{event.phrase}' was {describe_decision(history[-1])}{_format_author(history[-1])}, "
                f"and is now {describe_decision(event.cells)}{_format_author(event.cells)}."
            )
        history.append(event.cells)


def _describe_check_conflicts(lang: str, diff: TableDiff[TagCheckEvent]) -> Iterator[str]:
    compute_key = get_normalizer(lang).compute_key
    saved_checks = defaultdict(list)
    for cells in (normalize_row(row, DATED_TAG_CHECKS) for row in diff.retained):
        saved_checks[cells["product_id"], compute_key(cells["tag"])].append(cells)
    for event in diff.added:
        history = saved_checks[event.product_id, compute_key(event.tag)]
        if other := next((cells for cells in reversed(history) if cells["answer"] not in ("", event.answer)), None):
            yield (
                f"[{lang}] '{event.tag}' on product {event.product_id} has a {other['answer']}{_format_author(other)} "
                f"and now a {event.answer}{_format_author(event.cells)}. The majority wins."
            )


def _format_author(cells: Cells) -> str:
    return f" by {cells['by']}" if cells["by"] else ""
