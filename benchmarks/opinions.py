"""Measures the opinions models beside dependency rules with VADER, in one run, and prints the tables."""

import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import recipe
import spacy
import torch
import typer
import vader
from spacy.language import Language
from workspace import (
    WORK_DIRECTORY,
    PipelinesOption,
    Results,
    Row,
    WorkOption,
    load_scorer,
    measure_words_per_second,
    prepare_project,
    print_table,
    run_parts,
    run_step,
    write_jsonl,
)

from tagscout.inference.opinions import predict_opinions

RULES = "rules and VADER"
ASPECT_LANGS = ["es", "fr", "nl", "ru"]
HOTEL_LANGS = ["en", "de", "es", "fr"]


def predict_opinion_rows(nlp: Language, gold: Sequence[Row]) -> list[Row]:
    """Return the predictions as span rows, without implicit aspects, which the public sets do not label."""
    return [
        {
            "spans": [
                row | {"opinion": row["opinion"] and [row["opinion_start"], row["opinion_end"]]}
                for row in rows
                if row["aspect"]
            ]
        }
        for rows in predict_opinions(nlp, [row["text"] for row in gold])
    ]


class Benchmark:
    def __init__(self, data: Path, work: Path, pipelines: list[Path]) -> None:
        self.data, self.scorer = data, load_scorer(data)
        self.project = prepare_project(work / "starter", {})
        self.parser = spacy.load(recipe.find_pipeline("en", pipelines), exclude=["ner"])

    def load_model(self, name: str) -> Language:
        return spacy.load(self.project / "training" / name / "opinions/model-best")

    def compute_f1(self, nlp: Language | None, directory: str, measure: str) -> float:
        """Return the test F1 of `nlp` on `directory`, or that of the rules if `nlp` is None."""
        gold = self.scorer.read_jsonl(self.data / directory / "test.jsonl")
        predicted = (
            predict_opinion_rows(nlp, gold) if nlp else vader.find_opinions(self.parser, [row["text"] for row in gold])
        )
        return float(self.scorer.score_spans(gold, predicted)[measure]["f"])

    def measure_starter_only(self) -> None:
        """The starter set alone, without user labels."""
        for lang in HOTEL_LANGS:
            reviews = self.scorer.read_jsonl(self.data / "hotels" / lang / "train.jsonl")[:5]
            write_jsonl(
                self.project / f"assets/{lang}-none/reviews.jsonl",
                [{"product_id": 1, "text": row["text"]} for row in reviews],
            )
        run_step(self.project, "all", langs=",".join(f"{lang}-none" for lang in HOTEL_LANGS))
        hotels = {
            lang: self.compute_f1(self.load_model(f"{lang}-none"), f"hotels/{lang}", "loose_sentiment")
            for lang in HOTEL_LANGS
        }
        print_table({("hotels loose sentiment F1", "accuracy"): hotels}, HOTEL_LANGS)
        results: Results = {}
        for directory, measure in (
            ("hotels/en", "loose_sentiment"),
            ("aspects/en", "sentiment"),
            ("triplets/en", "triplet"),
        ):
            for system, nlp in (("accuracy", self.load_model("en-none")), (RULES, None)):
                results[f"{directory} {measure} F1", system] = {"en": self.compute_f1(nlp, directory, measure)}
        print_table(results, ["en"])

    def measure_gold(self) -> None:
        """Trained on each set's train split, and stopped on its dev split."""
        datasets = {f"{lang}-asp": f"aspects/{lang}" for lang in ["en", *ASPECT_LANGS]} | {"en-tri": "triplets/en"}
        for name, directory in datasets.items():
            files = {
                f"{name}/gold/opinions/{split}.jsonl": self.data / directory / f"{split}.jsonl"
                for split in ("train", "dev")
            }
            prepare_project(self.project, files)
        run_step(self.project, "all", langs=",".join(datasets))
        results: Results = defaultdict(dict)
        for lang in ["en", *ASPECT_LANGS]:
            nlp = self.load_model(f"{lang}-asp")
            for measure in ("span", "sentiment"):
                results[f"aspects {measure} F1", "accuracy"][lang] = self.compute_f1(nlp, f"aspects/{lang}", measure)
        print_table(results, ASPECT_LANGS)
        results["triplets triplet F1", "accuracy"]["en"] = self.compute_f1(
            self.load_model("en-tri"), "triplets/en", "triplet"
        )
        print_table(results, ["en"])

    def measure_efficiency(self) -> None:
        """The efficiency model, distilled on unlabelled reviews of holiday rentals, and timed on held-out ones."""
        reviews = self.scorer.read_csv(self.data / "reviews/en/reviews.csv")
        random.Random(0).shuffle(reviews)
        write_jsonl(self.project / "assets/en-rent/reviews.jsonl", reviews[4000:14000])
        run_step(self.project, "all", langs="en-rent", profile="efficiency")
        student, teacher = (
            self.load_model("en-rent"),
            spacy.load(self.project / "training/en-rent/opinions/model-trained"),
        )
        results: Results = {
            (f"{directory} {measure} F1", system): {"en": self.compute_f1(nlp, directory, measure)}
            for directory, measure in (("hotels/en", "loose_sentiment"), ("aspects/en", "sentiment"))
            for system, nlp in (("accuracy", teacher), ("efficiency", student))
        }
        systems = {
            "accuracy": teacher,
            "efficiency": student,
            RULES: lambda texts: vader.find_opinions(self.parser, texts),
        }
        for system, speed in measure_words_per_second(systems, [row["text"] for row in reviews[:2500]]).items():
            results["words a second, one core", system] = {"en": speed}
        print_table(results, ["en"])


def main(
    data: Annotated[Path, typer.Argument(help="The directory with aspects/, triplets/, hotels/ and reviews/.")],
    work: WorkOption = WORK_DIRECTORY,
    pipelines: PipelinesOption = None,
    parts: str = "starter_only,gold,efficiency",
) -> None:
    torch.set_num_threads(1)
    run_parts(Benchmark(data.resolve(), work.resolve(), pipelines or []), parts)


if __name__ == "__main__":
    typer.run(main)
