"""Times every step, Python entry point and HTTP route, on the sample, on real data and on ten times that."""

import http.client
import multiprocessing
import os
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Annotated, Any

import spacy
import typer
from server import send_request, start_server
from timed_inputs import Inputs
from workspace import WORK_DIRECTORY, prepare_project, run_step, time_command, write_jsonl

from tagscout import Curator, ProductTagger, ReviewGuide
from tagscout.paths import ASSETS, RESULT_DIRECTORIES, Paths
from tagscout.project.steps import FULL_WORKFLOW, load_steps
from tagscout.project.variables import load_variables
from tagscout.storage.files import remove_path, write_json
from tagscout.storage.parquet import read_texts
from tagscout.storage.results import iter_csv_rows, iter_json_rows

LANG = "en"
SIZES = {"sample": 0, "real": 1, "tenfold": 10}
CALL_COUNT = 30
# In characters.
MAX_TEXT_LENGTH = 200
RUN = ["-m", "spacy", "project", "run"]
UPDATE = [*RUN, "update"]
# The steps that no workflow of a language has. `tune` runs for vars.tune_minutes, so it is omitted.
OTHER_STEPS = {
    "check": ["scripts/check.py"],
    "plan": [*RUN, "plan"],
    "uncertain": ["scripts/uncertain.py", LANG, "interests"],
    "package": ["scripts/package.py", LANG],
    "merge": ["scripts/merge.py", "choices.json"],
    "split": ["scripts/split.py", "reviews.jsonl", "--langs", "en-GB"],
}
Measurements = Iterator[tuple[str, str]]


def format_duration(seconds: float) -> str:
    return f"{seconds:,.1f} s" if seconds >= 0.5 else f"{1000 * seconds:.{int(seconds < 0.01)}f} ms"


def measure_median_time(function: Callable[[Any], object], arguments: Iterable[Any]) -> str:
    durations = []
    for argument in arguments:
        start_time = time.perf_counter()
        function(argument)
        durations.append(time.perf_counter() - start_time)
    return format_duration(statistics.median(durations))


def measure_command(arguments: list[str]) -> str:
    timing = time_command(Path(), arguments)
    return f"{timing.seconds:,.1f} s, {timing.megabytes / 1000:.1f} GB"


@dataclass(frozen=True)
class RequestData:
    texts: list[str]
    phrases: list[str]
    products: list[str]

    @classmethod
    def from_project(cls) -> RequestData:
        paths = Paths(LANG)
        texts = (cell.text[:MAX_TEXT_LENGTH] for _, cell in read_texts(paths.tables) if cell.field != "title")
        phrases = [row["phrase"] for row in iter_csv_rows(paths.candidates) if row["status"] != "known"]
        products = cycle(row["product_id"] for row in iter_json_rows(paths.highlights))
        return cls(list(islice(texts, CALL_COUNT)), phrases, list(islice(products, CALL_COUNT)))

    def build_rejections(self, phrases: Iterable[str]) -> dict[str, object]:
        return {"decisions": [{"lang": LANG, "phrase": phrase, "decision": "reject"} for phrase in phrases]}


def measure_steps(inputs: Inputs) -> Measurements:
    """Each step runs in a separate process, so its time includes its imports. The bases are trained beforehand."""
    inputs.write_files(ASSETS / LANG)
    for directory in RESULT_DIRECTORIES:
        remove_path(directory / LANG)
    for step in load_steps(FULL_WORKFLOW, load_variables().values | {"lang": LANG}):
        if not step.name.startswith(("base", "starter")):
            yield f"`{step.name.removesuffix(f'-{LANG}')}`", measure_command(step.commands[-1][1:])


def measure_daily(inputs: Inputs) -> Measurements:
    time_command(Path(), UPDATE)
    yield "`update`, nothing changed", measure_command(UPDATE)
    inputs.write_files(ASSETS / LANG, next_day=True)
    yield "`update`, 1% more text", measure_command(UPDATE)
    remove_path(Path("lake"))
    yield "`publish` to a directory", measure_command([*RUN, "publish", ".", "--vars.lake_outputs=lake"])


def measure_other_steps(_: Inputs) -> Measurements:
    request_data = RequestData.from_project()
    write_json(
        Path("choices.json"), request_data.build_rejections(request_data.phrases[: len(request_data.phrases) // 5])
    )
    reviews = (cell for source, cell in read_texts(Paths(LANG).tables) if source == "reviews")
    write_jsonl(Path("reviews.jsonl"), ({"product_id": cell.product_id, "text": cell.text} for cell in reviews))
    for name, arguments in OTHER_STEPS.items():
        yield f"`{name}`", measure_command(arguments)
    remove_path(ASSETS / "en-GB")
    slowest = max(time_command(Path(), [str(script), "--help"]).seconds for script in Path("scripts").glob("*.py"))
    yield "`--help`, the slowest script's", format_duration(slowest)


def _time_python_calls() -> list[tuple[str, str]]:
    request_data, durations = RequestData.from_project(), []

    def time_single_call(name: str, load: Callable[[], Any]) -> Any:
        start_time, loaded = time.perf_counter(), load()
        durations.append((name, format_duration(time.perf_counter() - start_time)))
        return loaded

    def time_repeated_calls(name: str, function: Callable[[Any], object], arguments: Iterable[Any]) -> None:
        durations.append((name, measure_median_time(function, arguments)))

    for task in ("interests", "opinions"):
        nlp = time_single_call(f"`spacy.load`, {task}", partial(spacy.load, Paths(LANG, task).model))
        time_repeated_calls(f"`nlp(text)`, {task}", nlp, request_data.texts)
    curator = time_single_call("`Curator.from_assets`", partial(Curator.from_assets, ASSETS / LANG))
    time_single_call("`Curator.judge`, all the new phrases", partial(curator.judge, request_data.phrases))
    time_repeated_calls(
        "`Curator.judge`, one more",
        curator.judge,
        ([f"small {phrase}"] for phrase in request_data.phrases[:CALL_COUNT]),
    )
    tagger = time_single_call("`ProductTagger.load`", partial(ProductTagger.load, LANG))
    time_repeated_calls("`ProductTagger.tag`", partial(tagger.tag, "A visit to the museum"), request_data.texts)
    guide = time_single_call("`ReviewGuide.load`", partial(ReviewGuide.load, LANG))
    time_repeated_calls("`ReviewGuide.highlights`", guide.highlights, request_data.products)
    time_repeated_calls(
        "`ReviewGuide.suggest`", partial(guide.suggest, text="The bed was very "), request_data.products
    )
    return durations


def measure_python(_: Inputs) -> Measurements:
    """In a new process, in which nothing is loaded yet. Imports are not counted."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield from pool.submit(_time_python_calls).result()


def measure_routes(_: Inputs) -> Measurements:
    request_data, start_time, api = RequestData.from_project(), time.perf_counter(), f"/api/{LANG}"
    with start_server(LANG) as (_server, port):
        yield "`serve`, until it answers", format_duration(time.perf_counter() - start_time)
        connection = http.client.HTTPConnection("127.0.0.1", port)

        def call_route(call: tuple[str, Any]) -> None:
            if (status := send_request(connection, *call)) != 200:
                sys.exit(f"{call[0]} answered {status}.")

        static_paths = ("/", "/health", "/api/languages", f"{api}/choices")
        calls_by_route: list[list[tuple[str, Any]]] = [
            [(f"{api}/interests", {"texts": [text]}) for text in request_data.texts],
            [(f"{api}/opinions", {"texts": [text]}) for text in request_data.texts],
            [(f"{api}/tags", {"title": "A visit to the museum", "description": text}) for text in request_data.texts],
            [(f"{api}/highlights?product_id={product}", None) for product in request_data.products],
            [
                (f"{api}/review-tags", {"product_id": product, "text": "The bed was very "})
                for product in request_data.products
            ],
            [
                ("/api/choices", request_data.build_rejections([phrase]))
                for phrase in request_data.phrases[-CALL_COUNT:]
            ],
            *([(path, None)] * CALL_COUNT for path in static_paths),
        ]
        for calls in calls_by_route:
            path, body = calls[0]
            yield f"`{'POST' if body else 'GET'} {path.partition('?')[0]}`", measure_median_time(call_route, calls)


def main(
    data: Annotated[Path, typer.Argument(help="The directory with tagging/, interests/, aliases/ and reviews/.")],
    work: Path = WORK_DIRECTORY,
    sizes: str = ",".join(SIZES),
    parts: str = "steps,daily,other_steps,python,routes",
) -> None:
    """Print one table. Without the part `steps`, the others are timed on the previous run's outputs."""
    data, rows = data.resolve(), defaultdict[str, list[str]](list)
    selected_parts = [
        part
        for part in (measure_steps, measure_daily, measure_other_steps, measure_python, measure_routes)
        if part.__name__.removeprefix("measure_") in parts.split(",")
    ]
    with chdir(prepare_project(work / "timings", {})):
        if not Path("training/base").exists():
            run_step(Path(), "all", langs=LANG)
        for size in sizes.split(","):
            for name, value in (row for part in selected_parts for row in part(Inputs(data, SIZES[size]))):
                print(f"{size}: {name}: {value}", file=sys.stderr, flush=True)
                rows[name].append(value)
    print(f"| On {os.cpu_count()} cores | {sizes.replace(',', ' | ')} |\n|{' --- |' * (2 + sizes.count(','))}")
    for name, values in rows.items():
        print(f"| {name} | {' | '.join(values)} |")


if __name__ == "__main__":
    typer.run(main)
