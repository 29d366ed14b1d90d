"""doccano's tasks, which are span JSON with offsets in UTF-16 code units."""

from typing import Any

from tagscout.inputs.gold.offsets import to_utf16_offset
from tagscout.inputs.gold.suggestions import list_suggestions
from tagscout.records import LabelledText


def is_export(key: str, spans: list[Any]) -> bool:
    """Return whether a record that has `spans` under `key` was exported by doccano."""
    return key in ("label", "labels") or any("start_offset" in span for span in spans)


def build_task(text: LabelledText) -> dict[str, object]:
    spans = [
        [to_utf16_offset(text.text, start), to_utf16_offset(text.text, end), label]
        for start, end, label in list_suggestions(text)
    ]
    return {"text": text.text, "label": spans, "source": text.location}
