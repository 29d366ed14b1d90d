"""Prodigy's tasks, which are span JSON with an `answer`."""

from typing import Any

from tagscout.errors import Location
from tagscout.inputs.gold.spans import SkippedText
from tagscout.inputs.gold.suggestions import list_suggestions
from tagscout.records import LabelledText


def check_answer(location: Location, task: dict[str, Any]) -> SkippedText | None:
    """Return why `task` is not a complete annotation of its text, or None if it is one."""
    if task.get("answer", "accept") != "accept":
        return SkippedText(location, "were rejected or ignored in Prodigy")
    if task.get("_view_id") == "ner":
        return SkippedText(location, "have only a binary annotation of one span")
    return None


def build_task(text: LabelledText) -> dict[str, object]:
    spans = [{"start": start, "end": end, "label": label} for start, end, label in list_suggestions(text)]
    return {"text": text.text, "spans": spans, "meta": {"source": text.location}}
