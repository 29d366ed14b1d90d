"""Times `update` and `extract` on large backlogs with the efficiency profile, and prints the results.

Run `opinions.py` first: its efficiency part trains the models.
"""

import os
import random
import re
import shutil
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Annotated

import pyarrow as pa
import pyarrow.parquet as pq
import typer
from cluster import start_cluster
from workspace import WORK_DIRECTORY, Timing, load_scorer, prepare_project, run_parts, start_command, time_command

from tagscout.storage.files import remove_path
from tagscout.storage.hashing import format_file_digests, hash_file
from tagscout.text.markup import strip_markup
from tagscout.text.sentences import split_sentences

LANG = "en-rent"
REVIEWS_PER_PRODUCT = 100
UPDATE = ["-m", "spacy", "project", "run", "update"]
EXTRACT = ["scripts/extract.py", LANG]


class Benchmark:
    def __init__(self, data: Path, work: Path, size: int) -> None:
        self.size, self.work = size, work
        self.project = prepare_project(work / "scale", {f"{LANG}/catalog.csv": data / "interests/en/catalog.csv"})
        shutil.copytree(work / "starter/training" / LANG, self.project / "training" / LANG, dirs_exist_ok=True)
        reviews = (
            strip_markup(row["text"]).text for row in load_scorer(data).read_csv(data / "reviews/en/reviews.csv")
        )
        self.sentences = sorted({part.strip() for text in reviews for part in split_sentences(text)} - {""})

    def iter_texts(self) -> Iterator[str]:
        """Yield distinct reviews of two real sentences and a synthetic name, so that the vocabulary keeps growing."""
        rng = random.Random(0)
        for index in range(sys.maxsize):
            name = "".join(chr(ord("a") + int(digit)) for digit in str(index))
            yield f"{' '.join(rng.choices(self.sentences, k=2))} Thanks, L{name}."

    def write_reviews(self, count: int) -> None:
        indices, texts = range(count), list(islice(self.iter_texts(), count))
        dates = [f"{2020 + i % 6}-{1 + i % 12:02}-15" for i in indices]
        table = {"id": indices, "product_id": [i // REVIEWS_PER_PRODUCT for i in indices], "date": dates, "text": texts}
        pq.write_table(pa.table(table), self.project / "assets" / LANG / "reviews.parquet")
        print(f"{count:,} reviews, {sum(len(text.split()) for text in texts):,} words", flush=True)

    def clear_results(self) -> None:
        remove_path(self.project / "corpus" / LANG / "cache")
        remove_path(self.project / "output" / LANG)

    def time_command(self, arguments: list[str], **environment: str) -> Timing:
        return time_command(self.project, arguments, **environment)

    def prepare_tables(self, count: int) -> None:
        self.write_reviews(count)
        self.clear_results()
        for script in ("read", "assemble"):
            self.time_command([f"scripts/{script}.py", LANG])

    def hash_predictions(self) -> list[str]:
        return [hash_file(self.project / "output" / LANG / f"{name}.parquet") for name in ("mentions", "opinions")]

    def measure_cores(self) -> None:
        """`extract` on a tenth of the backlog: on one core, on two, and on Spark with two workers."""
        self.prepare_tables(self.size // 10)
        for cores in ("1", "2"):
            self.clear_results()
            print(f"{cores} cores: {self.time_command(EXTRACT, OMP_NUM_THREADS=cores)}", flush=True)
        local_digests = self.hash_predictions()
        self.clear_results()
        with start_cluster(2, self.work / "spark") as cluster:
            timing = self.time_command([*EXTRACT, "--spark", cluster.url], **cluster.environment)
        print(f"Spark: {timing}, the same bytes: {self.hash_predictions() == local_digests}", flush=True)

    def measure_backlog(self) -> None:
        """The whole backlog, and then `update` with 1% more."""
        self.prepare_tables(self.size)
        print(f"extract: {(extract := self.time_command(EXTRACT))}", flush=True)
        print(f"The other steps: {(other_steps := self.time_command(UPDATE))}", flush=True)
        repeated_seconds = sum(map(int, re.findall(rf"Finished extract-{LANG} in (\d+) s", other_steps.output)))
        self.write_reviews(self.size * 101 // 100)
        update = self.time_command(UPDATE)
        total_seconds = extract.seconds + other_steps.seconds - repeated_seconds
        print(f"update: {update}, {update.seconds / total_seconds:.0%} of the whole")

    def measure_kills(self) -> None:
        """`update` on a small backlog is killed at 20 random moments. After every second kill, it runs to its end."""
        self.prepare_tables(2000)
        seconds = self.time_command(UPDATE).seconds
        expected, rng, match_count = format_file_digests(self.project / "output" / LANG), random.Random(0), 0
        for _ in range(10):
            self.clear_results()
            for max_fraction in (0.9, 0.5):
                process = start_command(self.project, UPDATE)
                time.sleep(rng.uniform(0.1, max_fraction) * seconds)
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
            self.time_command(UPDATE)
            match_count += format_file_digests(self.project / "output" / LANG) == expected
            print(f"The same bytes in every output: {match_count} times", flush=True)


def main(
    data: Annotated[Path, typer.Argument(help="The directory with interests/ and reviews/.")],
    work: Path = WORK_DIRECTORY,
    size: int = 1_000_000,
    parts: str = "cores,backlog,kills",
) -> None:
    run_parts(Benchmark(data.resolve(), work.resolve(), size), parts)


if __name__ == "__main__":
    typer.run(main)
