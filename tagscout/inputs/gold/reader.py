"""Reads labelled texts: the user's gold in any supported format, and the starter set."""

from collections.abc import Callable, Iterator
from pathlib import Path

from tagscout.constants import MAX_TEXT_LENGTH, TASKS
from tagscout.errors import InputError
from tagscout.inputs.directory import DOCUMENTATION_FILES, InputDirectory, list_input_files, open_input_directory
from tagscout.inputs.gold.conll import read_conll_or_iob
from tagscout.inputs.gold.docbin import read_docbin
from tagscout.inputs.gold.json_records import read_json
from tagscout.inputs.gold.semeval import read_semeval
from tagscout.inputs.gold.spans import GoldRecord, SkippedText, normalize_spans
from tagscout.inputs.text_files import TOO_LONG_MESSAGE
from tagscout.inputs.warning_counter import WarningCounter
from tagscout.paths import SPLITS
from tagscout.records import LabelledText

READERS: dict[str, Callable[[InputDirectory, Path], Iterator[GoldRecord]]] = {
    **dict.fromkeys((".jsonl", ".json"), read_json),
    ".spacy": read_docbin,
    **dict.fromkeys((".conll", ".iob", ".bio", ".ner", ".tsv", ".txt"), read_conll_or_iob),
    ".xml": read_semeval,
}


def read_gold(directory: InputDirectory, task: str) -> Iterator[LabelledText]:
    """Yield the texts of gold/<task>/<split>.* and of the files in gold/<task>/<split>/."""
    for path in _list_gold_files(directory):
        if (task_and_split := _parse_gold_path(directory, path)) and task_and_split[0] == task:
            yield from _read_file(directory, path, *task_and_split)


def report_unread_gold(directory: InputDirectory) -> None:
    for path in _list_gold_files(directory):
        if not _parse_gold_path(directory, path):
            task_directories = " or ".join(str(directory.path / "gold" / task) for task in TASKS)
            names = f"named train, dev or test, or in a directory so named, and ending in {', '.join(READERS)}"
            directory.diagnostics.add_error(path, f"is not read. Gold goes in {task_directories}, {names}.")


def read_starter(path: Path, task: str) -> list[LabelledText]:
    """Return the texts of all JSONL files for `task` in `path`, one language's starter directory."""
    directory = open_input_directory(path, {})
    files = [file for file in list_input_files(path / task) if file.suffix.lower() == ".jsonl"]
    texts = [text for file in files for text in _read_file(directory, file, task, "train")]
    directory.diagnostics.raise_errors()
    return texts


def _list_gold_files(directory: InputDirectory) -> list[Path]:
    paths = [path for entry in directory.find_entries("gold") for path in list_input_files(entry)]
    return [path for path in paths if path.stem.casefold() not in DOCUMENTATION_FILES]


def _parse_gold_path(directory: InputDirectory, path: Path) -> tuple[str, str] | None:
    """Return the task and split of `path`, or None if its name or extension is not that of a gold file."""
    match [part.casefold() for part in path.relative_to(directory.path).parts]:
        case [_, task, name, *_] if task in TASKS and Path(name).stem in SPLITS and path.suffix.lower() in READERS:
            return task, Path(name).stem
    return None


def _read_file(directory: InputDirectory, path: Path, task: str, split: str) -> list[LabelledText]:
    texts: list[LabelledText] = []
    warnings = WarningCounter()
    with directory.collect_errors():
        for record in READERS[path.suffix.lower()](directory, path):
            if isinstance(record, SkippedText):
                warnings.add_occurrences(f"texts that {record.reason} are skipped", record.location)
            elif len(record.text) > MAX_TEXT_LENGTH:
                directory.diagnostics.add_error(record.location, TOO_LONG_MESSAGE)
            elif record.text.strip():
                try:
                    texts.append(LabelledText(record.text, normalize_spans(record, task), split, str(record.location)))
                except InputError as error:
                    directory.diagnostics.add_error(record.location, str(error))
    warnings.report_warnings(directory.diagnostics)
    if texts and not any(text.spans for text in texts):
        message = "no text has a span, so the model would learn to predict none. Check the export."
        directory.diagnostics.add_warning(path, message)
    return texts
