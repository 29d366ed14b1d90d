"""Measures Tag beside the Doc2Vec recipe, in one run, and prints a table.

No model is trained: the mentions are those that the matcher finds for the tags' names.
"""

import csv
import json
import multiprocessing
import random
import resource
import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from pathlib import Path
from typing import Annotated
from unittest.mock import patch

import numpy as np
import pyarrow.parquet as pq
import typer
from peer_runner import run_peer
from workspace import Row, load_scorer, prepare_project, print_table

from tagscout.arrays import FloatArray, l2_normalize
from tagscout.commands.examples import main as collect_examples
from tagscout.commands.tag import main as tag_language
from tagscout.constants import INTERESTS
from tagscout.inference.provenance import get_prediction_files, write_provenance
from tagscout.inputs.tables import read_language
from tagscout.model.encoders.pretrained import DEFAULT_ENCODER
from tagscout.paths import ASSETS, Paths
from tagscout.records import Mention, Text
from tagscout.storage.csv_files import write_csv
from tagscout.storage.files import remove_path
from tagscout.storage.parquet import read_records, write_records
from tagscout.tag.embed import Embedder
from tagscout.tag.tagger import match_tags
from tagscout.text.languages import create_blank_pipeline
from tagscout.text.matching import PhraseMatcher

TAGSCOUT, PEER = "Tagscout", "Doc2Vec"
LANGS = ("en", "fr")
SCALE_PRODUCTS, SCALE_TAGS, SCALE_TAGS_WITH_EXAMPLES = 100_000, 2000, 100
Pairs = Sequence[tuple[str, str]]


def predict_with_doc2vec(products: list[Row], examples: Pairs) -> tuple[list[Row], float]:
    """Return a row per product and tag, and the CPU seconds of training.

    A tag's vector is the mean of its examples' vectors, and the tag is assigned above a cosine of 0.6.
    """
    result = run_peer(
        "doc2vec", [(product["id"], f"{product['title']} {product['description']}") for product in products]
    )
    vectors, rows = np.array(result["vectors"], np.float32), []
    vector_by_id = {product["id"]: vector for product, vector in zip(products, vectors, strict=True)}
    for tag in dict.fromkeys(tag for _, tag in examples):
        centroid = l2_normalize(
            np.mean([vector_by_id[product_id] for product_id, other in examples if other == tag], axis=0)
        )
        for product, score in zip(products, l2_normalize(vectors) @ centroid, strict=True):
            rows.append({"product_id": product["id"], "tag": tag, "score": score, "assigned": str(score > 0.6)})
    return rows, result["cpu_seconds"]


def prepare_language(lang: str, products: Path, examples: Pairs = (), catalog: Sequence[str] = ()) -> None:
    """Write the inputs of `lang`, and the outputs of the steps before `tag`."""
    remove_path(ASSETS / lang)
    write_csv(ASSETS / lang / "tag_examples.csv", ["product_id", "tag"], examples)
    write_csv(ASSETS / lang / "catalog.csv", ["tag"], ([tag] for tag in catalog))
    shutil.copyfile(products, ASSETS / lang / "products.jsonl")
    read_language(lang)
    nlp, matcher = create_blank_pipeline(lang), PhraseMatcher(lang, {*catalog, *(tag for _, tag in examples)})
    cells = read_records(Paths(lang).tables / "products.parquet", Text)
    write_records(
        Paths(lang).mentions, Mention, (mention for cell in cells for mention in match_tags(nlp, matcher, cell))
    )
    write_provenance(get_prediction_files(lang, INTERESTS))
    collect_examples()


def predict_tag_rows(lang: str) -> list[Row]:
    tag_language(lang, DEFAULT_ENCODER)
    return [row | {"assigned": str(row["assigned"])} for row in pq.read_table(Paths(lang).tag_scores).to_pylist()]


class Benchmark:
    def __init__(self, data: Path, work: Path) -> None:
        self.data, self.work, self.scorer = data, work, load_scorer(data)
        self.results: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)

    def get_data_path(self, lang: str, name: str) -> Path:
        return self.data / "tagging" / lang / name

    def read_pairs(self, lang: str, name: str) -> Pairs:
        return [(row["product_id"], row["tag"]) for row in self.scorer.read_csv(self.get_data_path(lang, name))]

    def reset_project(self, lang: str, examples: Pairs = (), catalog: Sequence[str] = ()) -> None:
        remove_path(ASSETS)
        prepare_language(lang, self.get_data_path(lang, "products.jsonl"), examples, catalog)

    def time_run(self, lang: str, system: str, run: Callable[[], list[Row]]) -> list[Row]:
        start_time = time.process_time()
        rows = run()
        self.results["CPU seconds", system][lang] = time.process_time() - start_time
        return rows

    def record_scores(self, lang: str, case: str, system: str, scores: Sequence[dict[str, float]]) -> None:
        for measure in ("map", "macro_f"):
            self.results[f"`{measure}`, {case}", system][lang] = float(np.mean([score[measure] for score in scores]))

    def score_rows(self, lang: str, rows: list[Row], examples: Pairs | None = None) -> dict[str, float]:
        """The scorer takes the tags, and the products to exclude, from a directory's examples."""
        directory = self.work / "scored"
        shutil.copytree(self.get_data_path(lang, ""), directory, dirs_exist_ok=True, copy_function=shutil.copyfile)
        directory.chmod(0o755)
        if examples:
            with (directory / "tag_examples.csv").open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([("product_id", "tag"), *examples])
        return self.scorer.score_tagging(directory, rows)

    def measure_given_examples(self, lang: str, *, keep_vectors: bool) -> None:
        examples = self.read_pairs(lang, "tag_examples.csv")
        self.reset_project(lang, examples)
        if not keep_vectors:
            remove_path(Paths(lang).cache)
            self.time_run(lang, f"{TAGSCOUT}, first run", lambda: predict_tag_rows(lang))
        predicted_rows = self.time_run(lang, f"{TAGSCOUT}, already embedded", lambda: predict_tag_rows(lang))
        self.record_scores(lang, "10 examples", TAGSCOUT, [self.score_rows(lang, predicted_rows)])
        self.measure_estimates(lang, predicted_rows, examples)
        if not keep_vectors:
            products = self.scorer.read_jsonl(self.get_data_path(lang, "products.jsonl"))
            peer, self.results["CPU seconds", PEER][lang] = predict_with_doc2vec(products, examples)
            self.record_scores(lang, "10 examples", PEER, [self.score_rows(lang, peer)])

    def measure_estimates(self, lang: str, rows: list[Row], examples: Pairs) -> None:
        answers = set(self.read_pairs(lang, "answers.csv")) - set(examples)
        assigned = {(row["product_id"], row["tag"]) for row in rows if row["assigned"] == "True"} - set(examples)
        tags = json.loads(Paths(lang).tag_metrics.read_bytes())["tags"]
        for measure, pairs in (("precision", assigned), ("recall", answers)):
            truth = [
                np.mean([pair in answers and pair in assigned for pair in pairs if pair[1] == tag["tag"]])
                for tag in tags
            ]
            errors = 100 * (np.array([tag[f"estimated_{measure}"] for tag in tags]) - truth)
            self.results[f"estimated {measure}, mean error", TAGSCOUT][lang] = errors.mean()
            self.results[f"estimated {measure}, mean absolute error", TAGSCOUT][lang] = np.abs(errors).mean()

    def measure_sampled_examples(self, lang: str, per_tag: int, draws: int) -> None:
        by_tag, scores = defaultdict(list), []
        for pair in self.read_pairs(lang, "answers.csv"):
            by_tag[pair[1]].append(pair)
        for rng in map(random.Random, range(draws)):
            examples = [pair for pairs in by_tag.values() for pair in rng.sample(pairs, per_tag)]
            self.reset_project(lang, examples)
            scores.append(self.score_rows(lang, predict_tag_rows(lang), examples))
        self.record_scores(lang, f"{per_tag} drawn at random", TAGSCOUT, scores)

    def measure_names(self, lang: str) -> None:
        self.reset_project(lang, catalog=sorted({tag for _, tag in self.read_pairs(lang, "tag_examples.csv")}))
        self.record_scores(lang, "names only", TAGSCOUT, [self.score_rows(lang, predict_tag_rows(lang))])

    def measure_cross_language(self, lang: str, other: str) -> None:
        """Three tags are in both sets."""
        local_examples, foreign_examples = (
            self.read_pairs(lang, "tag_examples.csv"),
            self.read_pairs(other, "tag_examples.csv"),
        )
        shared = [pair for pair in local_examples if pair[1] in {tag for _, tag in foreign_examples}]
        self.reset_project(lang, catalog=sorted({tag for _, tag in shared}))
        self.record_scores(lang, "3 shared tags", "names only", [self.score_rows(lang, predict_tag_rows(lang), shared)])
        prepare_language(other, self.get_data_path(other, "products.jsonl"), foreign_examples)
        self.record_scores(
            lang, "3 shared tags", "other language's examples", [self.score_rows(lang, predict_tag_rows(lang), shared)]
        )
        self.reset_project(lang, local_examples)
        self.record_scores(
            lang, "3 shared tags", "own examples", [self.score_rows(lang, predict_tag_rows(lang), shared)]
        )
        prepare_language(other, self.get_data_path(other, "products.jsonl"), foreign_examples)
        self.record_scores(
            lang,
            "10 examples",
            f"{TAGSCOUT}, both sets in one project",
            [self.score_rows(lang, predict_tag_rows(lang))],
        )

    def measure_scale(self) -> str:
        """The English products, each 40 times with its number added, against the names in aliases/."""
        products = self.scorer.read_jsonl(self.get_data_path("en", "products.jsonl"))
        tables = sorted(self.data.glob("aliases/*/*.csv"), key=lambda path: (path.parent.name != "en", path))
        names = [row.get("phrase", row["tag"]) for table in tables for row in self.scorer.read_csv(table)]
        names = list({name.casefold(): name for name in names}.values())[:SCALE_TAGS]
        copies = (products[n % len(products)] for n in range(SCALE_PRODUCTS))
        lines = (
            json.dumps(product | {"id": str(n), "title": f"{product['title']} {n}"}) + "\n"
            for n, product in enumerate(copies)
        )
        Path("products.jsonl").write_text("".join(lines), encoding="utf-8")
        example_tags = names[:SCALE_TAGS_WITH_EXAMPLES]
        # Ten copies of one product, the least diverse examples possible.
        examples = [(str(n + len(products) * copy), tag) for n, tag in enumerate(example_tags) for copy in range(10)]
        prepare_language("en", Path("products.jsonl"), examples, names)
        # One process each, so that the peak memory is that of the step alone.
        for _ in ("fills the cache", "is measured"):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                seconds, peak = pool.submit(tag_with_random_vectors).result()
        return f"{SCALE_PRODUCTS:,} products, {len(names):,} tags: {seconds:.0f} CPU seconds, {peak:.2f} GB at most."


def tag_with_random_vectors() -> tuple[float, float]:
    """Return the process's CPU seconds and peak GB. Random vectors replace the encoder, to exclude its time."""
    rng = np.random.default_rng(0)

    def embed_randomly(_: Embedder, texts: Sequence[str]) -> FloatArray:
        return l2_normalize(rng.standard_normal((len(texts), 384), np.float32)).astype(np.float16)

    with (
        patch.object(Embedder, "embed_texts", embed_randomly),
        patch("tagscout.inference.backends.selection.count_allotted_cores", return_value=1),
    ):
        tag_language("en", DEFAULT_ENCODER)
    return time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def main(
    data: Annotated[Path, typer.Argument(help="The directory with tagging/ and aliases/.")],
    work: Path = Path("build/benchmarks"),
    keep_vectors: Annotated[bool, typer.Option(help="Reuse cached vectors, and skip the timed comparison.")] = False,
    draws: Annotated[int, typer.Option(help="How often to draw other examples.")] = 2,
    scale: bool = True,
) -> None:
    """Run with OMP_NUM_THREADS=1, so that all the CPU time is this process's."""
    benchmark = Benchmark(data.resolve(), work.resolve() / "tagging")
    for lang, other in (LANGS, LANGS[::-1]):
        with chdir(prepare_project(benchmark.work / "quality", {})):
            benchmark.measure_given_examples(lang, keep_vectors=keep_vectors)
            benchmark.measure_names(lang)
            for per_tag in (1, 3, 10, 25) if draws else ():
                benchmark.measure_sampled_examples(lang, per_tag, draws)
            benchmark.measure_cross_language(lang, other)
    print_table(dict(sorted(benchmark.results.items(), key=lambda item: item[0][0].partition(",")[0])), LANGS)
    if scale:
        with chdir(prepare_project(benchmark.work / "scale", {})):
            summary = benchmark.measure_scale()
        print(f"\n{summary}")


if __name__ == "__main__":
    typer.run(main)
