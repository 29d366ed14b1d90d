"""Creates benchmark projects, loads the reference scorer, and times commands."""

import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any

import psutil
import typer
from spacy.language import Language

from tagscout.project.scaffold import create_project

Row = dict[str, Any]
# By measure and system, and then by language.
Results = dict[tuple[str, str], dict[str, float]]
WORK_DIRECTORY = Path("build/benchmarks")
WorkOption = Annotated[Path, typer.Option(help="Where to train. Existing results are reused.")]
PipelinesOption = Annotated[list[Path] | None, typer.Option(help="A directory with unpacked spaCy pipelines.")]


def load_scorer(data: Path) -> ModuleType:
    """Import score.py from the parent of `data`, or from `data`."""
    path = next((path for path in (data.parent / "score.py", data / "score.py") if path.exists()), None)
    spec = path and importlib.util.spec_from_file_location("score", path)
    if not spec or not spec.loader:
        sys.exit(f"There is no score.py in or beside {data}.")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def prepare_project(directory: Path, files: dict[str, Path]) -> Path:
    """Copy `files` to assets/ of the project in `directory`. An existing project is reused, so its steps can skip."""
    if not directory.exists():
        create_project(directory)
    for name, source in files.items():
        (directory / "assets" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, directory / "assets" / name)
    return directory


def run_spacy(directory: Path, *arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "spacy", *map(str, arguments)], cwd=directory, check=True, stdout=sys.stderr)


def run_step(project: Path, step: str, **variables: object) -> None:
    run_spacy(project, "project", "run", step, ".", *(f"--vars.{name}={value}" for name, value in variables.items()))


@dataclass(frozen=True)
class Timing:
    seconds: float
    # The peak resident memory of the largest process.
    megabytes: float
    output: str

    def __str__(self) -> str:
        steps = re.findall(r"Finished ([\w-]+) in (\d+) s", self.output)
        parts = "".join(f", {step} {seconds} s" for step, seconds in steps)
        return f"{self.seconds:,.1f} s, {self.megabytes:,.0f} MB{parts}"


def start_command(project: Path, arguments: list[str], **environment: str) -> psutil.Popen:
    with (project / "benchmark.log").open("w") as log:
        options = {"stdout": log, "stderr": log, "start_new_session": True, "env": os.environ | environment}
        return psutil.Popen([sys.executable, *arguments], cwd=project, **options)


def time_command(project: Path, arguments: list[str], **environment: str) -> Timing:
    """Run Python with `arguments` in `project`, and exit the benchmark if that fails."""
    start_time, process, peak_bytes = time.monotonic(), start_command(project, arguments, **environment), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak_bytes = max(
                peak_bytes, *(member.memory_info().rss for member in (process, *process.children(recursive=True)))
            )
            process.wait(0.1)
    seconds, output = time.monotonic() - start_time, (project / "benchmark.log").read_text(encoding="utf-8")
    if process.returncode:
        sys.exit(output)
    return Timing(seconds, peak_bytes / 1e6, output)


def run_parts(benchmark: object, parts: str) -> None:
    """Call the method `measure_NAME` of `benchmark` for each of the comma-separated names in `parts`."""
    for part in (getattr(benchmark, f"measure_{name}") for name in parts.split(",")):
        print(f"\n{part.__doc__}\n", flush=True)
        part()


def write_jsonl(path: Path, rows: Iterable[Row]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def predict_span_rows(nlp: Language, gold: Sequence[Row], label: str | None = None) -> list[Row]:
    entities = (
        [ent for ent in doc.ents if label in (None, ent.label_)] for doc in nlp.pipe(row["text"] for row in gold)
    )
    return [{"spans": [{"start": ent.start_char, "end": ent.end_char} for ent in ents]} for ents in entities]


def measure_words_per_second(systems: Mapping[str, Any], texts: Sequence[str], rounds: int = 4) -> dict[str, float]:
    """Time `systems`, which are pipelines or functions of texts. Rounds interleave them, to cancel changes in load."""
    functions = {name: system.pipe if isinstance(system, Language) else system for name, system in systems.items()}
    warm_up_texts, timed_texts = texts[:20], texts[20:]
    seconds = dict.fromkeys(functions, 0.0)
    for run in functions.values():
        list(run(warm_up_texts))
    for part in range(rounds):
        for name, run in functions.items():
            start_time = time.process_time()
            for _ in run(timed_texts[part::rounds]):
                pass
            seconds[name] += time.process_time() - start_time
    word_count = sum(len(text.split()) for text in timed_texts)
    return {name: word_count / elapsed for name, elapsed in seconds.items()}


def print_table(results: Results, langs: Iterable[str]) -> None:
    """Print one Markdown row per measure and system, with a column per language and their mean."""
    langs = list(langs)
    print(f"| Measure | System | {' | '.join(langs)} | Mean |\n|{' --- |' * (len(langs) + 3)}")
    for (measure, system), by_lang in results.items():
        values = [by_lang[lang] for lang in langs]
        format_value: Callable[[float], str] = "{:,.0f}".format if max(values) >= 1000 else "{:.1f}".format
        print(f"| {measure} | {system} | {' | '.join(map(format_value, [*values, sum(values) / len(values)]))} |")
