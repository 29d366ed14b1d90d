"""Label Studio's tasks, in its JSON and JSON-MIN formats, and its labelling configuration."""

from typing import Any
from xml.etree import ElementTree

from tagscout.errors import Location
from tagscout.inputs.gold.offsets import RawSpan
from tagscout.inputs.gold.span_json import parse_spans
from tagscout.inputs.gold.spans import GoldRecord, RawText, SkippedText
from tagscout.inputs.gold.suggestions import list_suggestions
from tagscout.records import LabelledText

# The text fields that JSON-MIN adds to a task's data.
METADATA_FIELDS = ("annotator", "created_at", "updated_at")
UNANNOTATED_REASON = "have no annotation in Label Studio"


def parse_task(location: Location, task: dict[str, Any]) -> GoldRecord | None:
    """Return the annotation of `task`, or None if it is in neither of Label Studio's formats."""
    if isinstance(task.get("data"), dict):
        return _parse_full_task(location, task)
    regions = [region for value in task.values() if _is_region_list(value) for region in value]
    if not regions and not task.get("annotation_id"):
        return SkippedText(location, UNANNOTATED_REASON) if "annotation_id" in task else None
    return _parse_regions(location, {key: value for key, value in task.items() if key not in METADATA_FIELDS}, regions)


def _parse_full_task(location: Location, task: dict[str, Any]) -> GoldRecord:
    annotations = task.get("annotations") or task.get("completions") or []
    if not (completed := [annotation for annotation in annotations if not annotation.get("was_cancelled")]):
        return SkippedText(location, UNANNOTATED_REASON)
    selected = max(reversed(completed), key=lambda annotation: bool(annotation.get("ground_truth")))
    return _parse_regions(location, task["data"], [result.get("value", {}) for result in selected["result"]])


def _is_region_list(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(region, dict) and "labels" in region for region in value)


def _parse_regions(location: Location, fields: dict[str, Any], regions: list[RawSpan]) -> RawText:
    # A project may give its text field any name, so the longest field is the fallback.
    text = fields.get("text") or max((value for value in fields.values() if isinstance(value, str)), key=len)
    choices = {
        (region["start"], region["end"]): region["choices"] for region in regions if {"start", "choices"} <= {*region}
    }
    spans = [
        region | {"label": label, "choices": choices.get((region["start"], region["end"]), [])}
        for region in regions
        for label in region.get("labels", [])
    ]
    return parse_spans(location, text, spans)


def build_task(text: LabelledText) -> dict[str, object]:
    results = [
        {
            "id": f"span{index}",
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {"start": start, "end": end, "text": text.text[start:end], "labels": [label]},
        }
        for index, (start, end, label) in enumerate(list_suggestions(text))
    ]
    prediction = {"model_version": "tagscout", "result": results}
    return {"data": {"text": text.text, "source": text.location}, "predictions": [prediction]}


def format_config(labels: list[str]) -> str:
    """Return the XML of a labelling interface that offers `labels`."""
    view = ElementTree.Element("View")
    labels_element = ElementTree.SubElement(view, "Labels", name="label", toName="text")
    for label in labels:
        ElementTree.SubElement(labels_element, "Label", value=label)
    ElementTree.SubElement(view, "Text", name="text", value="$text")
    ElementTree.indent(view)
    return ElementTree.tostring(view, encoding="unicode") + "\n"
