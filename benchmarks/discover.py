"""Measures Discover beside the published recipe, in one run, and prints a table."""

import random
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import recipe
import spacy
import torch
import typer
from spacy.language import Language
from workspace import (
    WORK_DIRECTORY,
    PipelinesOption,
    Results,
    WorkOption,
    load_scorer,
    measure_words_per_second,
    predict_span_rows,
    prepare_project,
    print_table,
    run_step,
)

from tagscout import Curator

TAGSCOUT, PEER = "Tagscout", "recipe"
# For the transformer and the peer. The efficiency model is timed on all the texts.
TIMED_TEXT_COUNT = 400


def compute_percentage(flags: Iterable[bool]) -> float:
    flags = list(flags)
    return 100 * sum(flags) / len(flags)


class Benchmark:
    def __init__(self, data: Path, work: Path) -> None:
        self.data, self.work, self.scorer = data, work, load_scorer(data)
        self.results: Results = defaultdict(dict)

    def read_texts(self, lang: str) -> list[str]:
        """Return the products' distinct descriptions, shuffled."""
        rows = self.scorer.read_jsonl(self.data / "interests" / lang / "products.jsonl")
        texts = sorted({row["description"] for row in rows})
        return random.Random(0).sample(texts, len(texts))

    def read_tags(self, directory: Path) -> list[str]:
        return [row["tag"] for row in self.scorer.read_csv(directory / "catalog.csv")]

    def run_project(self, langs: list[str]) -> Path:
        """Run `all` on the products and the catalogue, without gold, and return the project's directory."""
        names = [f"{lang}/{file}" for lang in langs for file in ("products.jsonl", "catalog.csv")]
        project = prepare_project(self.work / "starter", {name: self.data / "interests" / name for name in names})
        run_step(project, "all", langs=",".join(langs), profile="efficiency")
        return project

    def train_peer(self, lang: str, vectors: str, steps: int) -> Language:
        docs = recipe.label_with_catalog(lang, self.read_tags(self.data / "interests" / lang), self.read_texts(lang))
        directory = self.work / f"recipe-{lang}-accuracy-{steps}"
        return recipe.train_ner(
            directory, lang, docs[150:], docs[:150], optimize="accuracy", vectors=vectors, steps=steps
        )

    def measure_interests(self, lang: str, pipelines: dict[str, Language]) -> None:
        directory = self.data / "interests" / lang
        gold = self.scorer.read_jsonl(directory / "dev.jsonl")
        scores = {
            system: self.scorer.score_spans(gold, predict_span_rows(nlp, gold), lang, directory / "catalog.csv")
            for system, nlp in pipelines.items()
        }
        for measure in ("novel", "span"):
            for system in pipelines:
                self.results[f"{measure} F1", system][lang] = scores[system][measure]["f"]
        for is_efficiency, max_texts in ((False, TIMED_TEXT_COUNT), (True, None)):
            comparable_pipelines = {
                system: nlp for system, nlp in pipelines.items() if ("efficiency" in system) == is_efficiency
            }
            for system, speed in measure_words_per_second(
                comparable_pipelines, self.read_texts(lang)[:max_texts]
            ).items():
                self.results["words a second, one core", system][lang] = speed

    def measure_aliases(self, lang: str, peer: Language) -> None:
        directory = self.data / "aliases" / lang
        answers = self.scorer.read_csv(directory / "answers.csv")
        phrases = [row["phrase"] for row in answers]
        predicted_tags = [verdict.tag for verdict in Curator.from_assets(directory).judge(phrases)]
        for system, tags in (
            (TAGSCOUT, predicted_tags),
            (PEER, recipe.find_nearest_tags(peer, phrases, self.read_tags(directory))),
        ):
            is_correct = (tag == row["tag"] for tag, row in zip(tags, answers, strict=True))
            self.results["alias top-1", system][lang] = compute_percentage(is_correct)

    def measure_spelling(self, lang: str, peer: Language) -> None:
        rows = self.scorer.read_csv(self.data / "spelling" / f"{lang}.csv")
        empty_directory = self.work / "no-catalog" / lang
        empty_directory.mkdir(parents=True, exist_ok=True)
        curator = Curator.from_assets(empty_directory)
        for measure, column in (("misspellings flagged", "wrong"), ("false alarms", "right")):
            words = [row[column] for row in rows]
            self.results[measure, TAGSCOUT][lang] = compute_percentage(
                verdict.status == "misspelled" for verdict in curator.judge(words)
            )
            self.results[measure, PEER][lang] = compute_percentage(
                recipe.is_out_of_vocabulary(peer, word) for word in words
            )
        verdicts = curator.judge(row["wrong"] for row in rows)
        is_corrected = (verdict.correction == row["right"] for verdict, row in zip(verdicts, rows, strict=True))
        self.results["misspellings fixed", TAGSCOUT][lang] = compute_percentage(is_corrected)


def main(
    data: Annotated[Path, typer.Argument(help="The directory with interests/, aliases/ and spelling/.")],
    work: WorkOption = WORK_DIRECTORY,
    pipelines: PipelinesOption = None,
    langs: str = "en,de,es,fr",
    peer_steps: int = 1000,
) -> None:
    benchmark, codes = Benchmark(data.resolve(), work.resolve()), langs.split(",")
    vectors = {lang: recipe.find_pipeline(lang, pipelines or []) for lang in codes}
    project = benchmark.run_project(codes)
    torch.set_num_threads(1)
    for lang in codes:
        peer = benchmark.train_peer(lang, vectors[lang], peer_steps)
        # The efficiency profile's teacher is the accuracy profile's model, which lacks only the matcher.
        student, teacher = (
            spacy.load(project / "training" / lang / "interests" / name) for name in ("model-best", "model-trained")
        )
        teacher.add_pipe("catalog", source=student)
        benchmark.measure_interests(lang, {"accuracy": teacher, "efficiency": student, PEER: peer})
        benchmark.measure_aliases(lang, peer)
        benchmark.measure_spelling(lang, peer)
    print_table(benchmark.results, codes)
    print(f"\nThe recipe's vectors: {', '.join(Path(name).name for name in vectors.values())}")


if __name__ == "__main__":
    typer.run(main)
