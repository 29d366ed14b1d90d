"""Times the report page and the server, in a project on which `all` has run.

python benchmarks/server.py PROJECT --lang en
"""

import argparse
import http.client
import itertools
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import Browser, sync_playwright

from tagscout.model.pipeline import load_pipeline
from tagscout.paths import REPORT, Paths
from tagscout.report.document import load_language_data, render_page
from tagscout.report.results import find_reported_languages
from tagscout.storage.parquet import read_texts
from tagscout.storage.results import Json

CANDIDATE_COUNT, CLIENT_COUNT, ROUND_COUNT = 20_000, 16, 5
MAX_TEXT_LENGTH, TIMED_TEXT_COUNT = 100, 200
# From the start of the navigation to the frame that shows the first rows.
FIRST_ROWS_SCRIPT = """() => document.querySelector('.row') &&
    new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"""
# From the event to the end of the layout.
FILTER_SCRIPT = """([label, event, value]) => {
    const control = document.querySelector(`[aria-label="${label}"]`), start = performance.now();
    control.value = value;
    control.dispatchEvent(new Event(event));
    document.body.getBoundingClientRect();
    return performance.now() - start;
}"""
SEARCHES = [("Search phrases", "input", text) for text in ("t", "to", "tour", "e 1", "")]
CHANGES = [("Show", "change", "all"), *(("Sort", "change", order) for order in ("count", "phrase", "tag", "best"))]


def print_row(measure: str, value: str) -> None:
    print(f"| {measure} | {value} |", flush=True)


def measure_loading(browser: Browser, lang: str) -> None:
    durations = []
    for _ in range(ROUND_COUNT):
        with browser.new_page() as page:
            page.goto(f"{REPORT.absolute().as_uri()}#{lang}/candidates")
            durations.append(page.wait_for_function(FIRST_ROWS_SCRIPT).json_value())
    print_row(f"The page for {', '.join(find_reported_languages())}: size", f"{REPORT.stat().st_size / 1e6:.1f} MB")
    print_row(f"Usable after, median of {ROUND_COUNT}", f"{statistics.median(durations) / 1000:.2f} s")


def build_large_page_data(lang: str) -> Json:
    """Return the page data of `lang`, with its candidates numbered and repeated to `CANDIDATE_COUNT` rows."""
    data = load_language_data(lang, find_reported_languages()[lang])
    table = data["candidates"]
    rows = itertools.islice(itertools.cycle(table["rows"]), CANDIDATE_COUNT)
    table["rows"] = [[f"{key}{n}", f"{phrase} {n}", "new", *rest] for n, (key, phrase, _, *rest) in enumerate(rows)]
    return data


def measure_filtering(browser: Browser, lang: str) -> None:
    with tempfile.TemporaryDirectory() as directory, browser.new_page() as page:
        path = Path(directory, "report.html")
        path.write_text(render_page({lang: build_large_page_data(lang)}), encoding="utf-8")
        page.goto(path.as_uri())
        page.wait_for_function(FIRST_ROWS_SCRIPT)
        for name, actions in {"Searching": SEARCHES * ROUND_COUNT, "Filtering or first sorting": CHANGES}.items():
            durations = [page.evaluate(FILTER_SCRIPT, list(action)) for action in actions]
            print_row(
                f"{name} {CANDIDATE_COUNT:,} candidates: median, slowest",
                f"{statistics.median(durations):.0f} ms, {max(durations):.0f} ms",
            )


@contextmanager
def start_server(lang: str) -> Iterator[tuple[psutil.Process, int]]:
    command = [sys.executable, "scripts/serve.py", "--port", "0", "--langs", lang]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | {"TAGSCOUT_TOKEN": ""}
    ) as server:
        try:
            port = next(int(match[1]) for line in server.stdout or () if (match := re.search(r":(\d+)/docs", line)))
            yield psutil.Process(server.pid), port
        finally:
            server.terminate()


def send_request(connection: http.client.HTTPConnection, path: str, body: Json | None) -> int:
    """POST `body` to `path`, or GET it if `body` is None, and return the status code."""
    method, content = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
    connection.request(method, path, content, {"Content-Type": "application/json"})
    response = connection.getresponse()
    response.read()
    return response.status


def measure_overhead(server: psutil.Process, port: int, lang: str, texts: list[str]) -> None:
    """Compare `nlp(text)` with the API, interleaved on each text to cancel changes in the machine's load."""
    nlp, connection = load_pipeline(Paths(lang).model), http.client.HTTPConnection("127.0.0.1", port)
    for text in texts[-20:]:
        nlp(text)
        send_request(connection, f"/api/{lang}/interests", {"texts": [text]})
    direct, served, direct_cpu, server_cpu = [], [], 0.0, -sum(server.cpu_times()[:2])
    for text in texts[:TIMED_TEXT_COUNT]:
        start, start_cpu = time.perf_counter(), time.process_time()
        nlp(text)
        direct.append(time.perf_counter() - start)
        direct_cpu += time.process_time() - start_cpu
        if (status := send_request(connection, f"/api/{lang}/interests", {"texts": [text]})) != 200:
            sys.exit(f"The server answered {status}.")
        served.append(time.perf_counter() - start - direct[-1])
    server_cpu += sum(server.cpu_times()[:2])
    medians = (1000 * statistics.median(durations) for durations in (direct, served))
    print_row("One short text, median: `nlp(text)`, the API", ", ".join(f"{median:.1f} ms" for median in medians))
    print_row(
        "The same in CPU time, mean",
        ", ".join(f"{1000 * cpu / len(direct):.1f} ms" for cpu in (direct_cpu, server_cpu)),
    )


def measure_load(server: psutil.Process, port: int, lang: str, texts: list[str], seconds: int) -> None:
    """Every text has a word that the server has not seen, as a real stream's would."""
    languages_connection = http.client.HTTPConnection("127.0.0.1", port)
    languages_connection.request("GET", "/api/languages")
    jobs, deadline, numbers = (
        json.load(languages_connection.getresponse())[lang],
        time.monotonic() + seconds,
        itertools.count(),
    )

    def run_client() -> Counter[int]:
        connection, statuses = http.client.HTTPConnection("127.0.0.1", port), Counter[int]()
        while time.monotonic() < deadline:
            text = f"{texts[(n := next(numbers)) % len(texts)]} x{n}"
            path, body = {
                "tags": ("tags", {"description": text}),
                "highlights": ("review-tags", {"text": text}),
            }.get(job := jobs[n % len(jobs)], (job, {"texts": [text]}))
            statuses[send_request(connection, f"/api/{lang}/{path}", body)] += 1
        return statuses

    with ThreadPoolExecutor(CLIENT_COUNT) as pool:
        clients, memory = [pool.submit(run_client) for _ in range(CLIENT_COUNT)], []
        for _ in range(4):
            time.sleep(seconds / 4)
            memory.append(server.memory_full_info().uss / 1e6)
    statuses = sum((future.result() for future in clients), Counter[int]())
    errors = statuses.total() - statuses[200]
    print_row(
        f"{CLIENT_COUNT} clients for {seconds} s ({', '.join(jobs)})", f"{statuses.total():,} requests, {errors} errors"
    )
    print_row("The server's memory after each quarter", ", ".join(f"{size:,.0f}" for size in memory) + " MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("--lang", default="en")
    parser.add_argument("--seconds", type=int, default=60, help="how long the clients run")
    parser.add_argument("--only", choices=("page", "server"))
    options = parser.parse_args()
    os.chdir(options.project)
    print("| Measure | Result |\n| --- | --- |")
    if options.only != "server":
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            measure_loading(browser, options.lang)
            measure_filtering(browser, options.lang)
    if options.only != "page":
        cells = itertools.islice(read_texts(Paths(options.lang).tables), 5000)
        texts = list(dict.fromkeys(cell.text[:MAX_TEXT_LENGTH] for _, cell in cells))
        with start_server(options.lang) as (server, port):
            measure_overhead(server, port, options.lang, texts)
            measure_load(server, port, options.lang, texts, options.seconds)


if __name__ == "__main__":
    main()
