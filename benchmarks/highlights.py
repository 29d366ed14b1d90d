"""Time and memory of the `highlight` step on synthetic reviews with a realistic vocabulary size.

python benchmarks/highlights.py DIRECTORY [--reviews 1000000] [--products 10000]
"""

import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import typer

from tagscout.inference.provenance import PredictionFiles, write_provenance
from tagscout.model.encoders.pretrained import DEFAULT_ENCODER
from tagscout.paths import Paths
from tagscout.records import Opinion, Text
from tagscout.storage.database import write_query
from tagscout.storage.files import remove_path
from tagscout.storage.parquet import build_schema, write_records
from tagscout.text.frequency import list_common_words

SCRIPT = Path(__file__).resolve().parent.parent / "scripts" / "highlight.py"
OPINIONS_PER_REVIEW = 3
# A million reviews then have about 100,000 distinct aspects, and as many distinct opinions.
ZIPF_EXPONENT = 1.27
UNIGRAM_COUNT = 1000
CATEGORIES = ["food", "drinks", "service", "ambience", "location", "price", "cleanliness", "room", "general"]
FILLER = " We came on a weekday with two friends, stayed a little longer than planned and went back by train."


def generate_phrases(ranks: np.ndarray, words: list[str]) -> pa.Array:
    """Return a phrase for each of the frequency `ranks`: one word for the top ranks, and otherwise two."""
    unique_ranks, indices = np.unique(ranks, return_inverse=True)
    phrases = [
        words[rank] if rank < UNIGRAM_COUNT else f"{words[rank % len(words)]} {words[rank // 7 % UNIGRAM_COUNT]}"
        for rank in unique_ranks.tolist()
    ]
    return pa.array(phrases).take(indices)


def write_inputs(directory: Path, review_count: int, product_count: int) -> None:
    rng, opinion_count = np.random.default_rng(0), review_count * OPINIONS_PER_REVIEW
    words = list_common_words("en", 30_000)[500:]
    aspects, opinions = rng.zipf(ZIPF_EXPONENT, (2, opinion_count))
    samples = {
        "review": np.arange(opinion_count) // OPINIONS_PER_REVIEW,
        "product": np.repeat((rng.random(review_count) ** 2 * product_count).astype(int), OPINIONS_PER_REVIEW),
        "aspect": generate_phrases(aspects, words[::2]),
        "opinion": generate_phrases(opinions, words[1::2]),
        "polarity": pa.array(["positive", "negative"]).take((opinions % 6 == 5).astype(int)),
        "category": pa.array(CATEGORIES).take(aspects % len(CATEGORIES)),
    }
    database, paths = duckdb.connect(config={"threads": 1}), Paths("en")
    database.register("samples", pa.table(samples))
    # Each sentence is padded to one length, so that its offsets are known without a search.
    database.execute(
        f"""CREATE TABLE sentences AS SELECT *, (row_number() OVER () - 1) % {OPINIONS_PER_REVIEW} * 60 AS base,
            rpad(opinion || ' ' || aspect || ' on that day.', 60, ' ') AS sentence FROM samples"""
    )
    reviews_query = f"""SELECT 'r' || review AS doc_id, 'p' || product AS product_id, 'text' AS field,
            string_agg(sentence, '') || review || '{FILLER}' AS text, DATE '2020-01-01' + (review % 1500)::INT AS date
        FROM sentences GROUP BY review, product ORDER BY review"""
    opinions_query = """SELECT 'r' || review AS review_id, 'p' || product AS product_id,
        base + length(opinion) + 1 AS start, start + length(aspect) AS "end", aspect,
        base AS opinion_start, start - 1 AS opinion_end, opinion, polarity,
        category, 0.9 AS score, base AS quote_start, base + length(trim(sentence)) AS quote_end FROM sentences"""
    write_query(database, reviews_query, directory / paths.tables / "reviews.parquet", build_schema(Text))
    write_query(database, opinions_query, directory / paths.opinions, build_schema(Opinion))
    for name in ("products", "texts"):
        write_records(directory / paths.tables / f"{name}.parquet", Text, [])
    write_provenance(
        PredictionFiles(
            directory / paths.opinions, directory / paths.opinions_digest, directory / paths.tables, ("reviews",)
        )
    )


def measure_step(directory: Path, encoder: str) -> str:
    start_time = time.perf_counter()
    process = subprocess.Popen([sys.executable, SCRIPT, "en", encoder], cwd=directory, stdout=sys.stderr)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{SCRIPT.name} failed with exit code {os.waitstatus_to_exitcode(status)}.")
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return f"{time.perf_counter() - start_time:.0f} | {cpu_seconds:.0f} | {usage.ru_maxrss / 1024:,.0f}"


def main(directory: Path, reviews: int = 1_000_000, products: int = 10_000, encoder: str = DEFAULT_ENCODER) -> None:
    directory = directory / f"{reviews}-{products}"
    if not (directory / Paths("en").opinions).exists():
        # Use a subprocess, because the measured process inherits the peak RSS of this one.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_inputs, directory, reviews, products).result()
    remove_path(directory / Paths("en").cache)
    print("| Run | Seconds | CPU seconds | Peak MB |\n| --- | --- | --- | --- |")
    for label in ("Cold cache", "Cached embeddings"):
        print(f"| {label} | {measure_step(directory, encoder)} |")


if __name__ == "__main__":
    typer.run(main)
