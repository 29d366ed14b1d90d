"""Writes texts with suggested spans for import into a labelling tool. `read_gold` reads the tool's export."""

import json
from pathlib import Path

from tagscout.constants import LABEL, POLARITIES
from tagscout.errors import InputError
from tagscout.inputs.gold import doccano, label_studio, prodigy
from tagscout.inputs.gold.spans import IMPLICIT_PREFIX
from tagscout.inputs.gold.suggestions import format_label
from tagscout.records import LabelledText
from tagscout.storage.files import write_json, write_text

TASK_BUILDERS = {"prodigy": prodigy.build_task, "label-studio": label_studio.build_task, "doccano": doccano.build_task}


def write_for_tool(directory: Path, tool: str, texts: list[LabelledText]) -> Path:
    """Write the file that `tool` imports to `directory`, and return its path."""
    check_tool(tool)
    tasks = list(map(TASK_BUILDERS[tool], texts))
    if tool == "label-studio":
        write_text(directory / "label-studio-config.xml", label_studio.format_config(list_tool_labels(texts)))
        write_json(path := directory / "label-studio.json", tasks)
    else:
        lines = (json.dumps(task, ensure_ascii=False) + "\n" for task in tasks)
        write_text(path := directory / f"{tool}.jsonl", "".join(lines))
    return path


def check_tool(tool: str) -> None:
    if tool not in TASK_BUILDERS:
        raise InputError(f"'{tool}' is not a labelling tool. Set vars.tool to {', '.join(TASK_BUILDERS)}.")


def list_tool_labels(texts: list[LabelledText]) -> list[str]:
    """Return the labels to offer: those in `texts` and, if they have opinions, every polarity."""
    spans = [span for text in texts for span in text.spans]
    has_opinions = any(span["polarity"] for span in spans)
    polarities = [prefix + polarity for prefix in ("", IMPLICIT_PREFIX) for polarity in POLARITIES if has_opinions]
    return list(dict.fromkeys([*polarities, *sorted(set(map(format_label, spans)))])) or [LABEL]
