"""Measures every profile beside spaCy's own NER on the same labels, in one run, and prints the tables."""

import filecmp
import json
import random
import shutil
from collections import defaultdict
from pathlib import Path
from typing import Annotated

import recipe
import spacy
import torch
import typer
from spacy.scorer import PRFScore
from workspace import (
    WORK_DIRECTORY,
    PipelinesOption,
    Results,
    Row,
    WorkOption,
    load_scorer,
    measure_words_per_second,
    predict_span_rows,
    prepare_project,
    print_table,
    run_parts,
    run_step,
    write_jsonl,
)

from tagscout.training.profiles import PROFILES

LANGS = ["en", "de", "es", "fr"]
FOLD_COUNT = 3
# No dropout, no early stopping, and far too many steps.
OVERFITTING_CONFIG = "[training]\ndropout = 0.0\npatience = 0\nmax_steps = 400\neval_frequency = 400\n"


class Benchmark:
    def __init__(self, data: Path, work: Path, pipelines: list[Path]) -> None:
        self.data, self.work, self.pipelines, self.scorer = data, work, pipelines, load_scorer(data)
        self.aspects = data / "aspects" / "en"
        self.train, self.dev, self.test = (
            self.scorer.read_jsonl(self.aspects / f"{split}.jsonl") for split in ("train", "dev", "test")
        )

    def compute_test_f1(self, nlp: spacy.Language, measure: str = "span") -> float:
        predicted = predict_span_rows(nlp, self.test)
        return float(self.scorer.score_spans(self.test, predicted, "en", self.aspects / "catalog.csv")[measure]["f"])

    def measure_profiles(self) -> None:
        """aspects/en as gold, with no starter set."""
        files = {f"en/gold/interests/{split}.jsonl": self.aspects / f"{split}.jsonl" for split in ("train", "dev")}
        project, vectors = prepare_project(self.work / "aspects", files), recipe.find_pipeline("en", self.pipelines)
        systems = {}
        for profile in PROFILES:
            run_step(
                project, "all", starter="none", profile=profile, vectors=vectors if profile == "classic" else "none"
            )
            systems[profile] = spacy.load(project / "training/en/interests/model-best")
        train, dev = (recipe.label_with_gold("en", rows) for rows in (self.train, self.dev))
        for optimize in ("accuracy", "efficiency"):
            peer_vectors = vectors if optimize == "accuracy" else None
            directory = self.work / f"ner-aspects-{optimize}"
            systems[f"spaCy {optimize}"] = recipe.train_ner(
                directory, "en", train, dev, optimize=optimize, vectors=peer_vectors, steps=1000
            )
        results: Results = {("span F1", name): {"en": self.compute_test_f1(nlp)} for name, nlp in systems.items()}
        reviews = [row["text"] for row in self.scorer.read_csv(self.data / "reviews/en/reviews.csv")]
        for name, speed in measure_words_per_second(systems, random.Random(0).sample(reviews, 1200)).items():
            results["words a second, one core", name] = {"en": speed}
        print_table(results, ["en"])

    def measure_catalog_alone(self) -> None:
        """aspects/en with no label: the training sentences as raw text, and the catalogue."""
        project = prepare_project(self.work / "catalog", {"en/catalog.csv": self.aspects / "catalog.csv"})
        write_jsonl(project / "assets/en/texts.jsonl", [{"text": row["text"]} for row in self.train])
        run_step(project, "all", starter="none")
        nlp = spacy.load(project / "training/en/interests/model-best")
        print_table(
            {(f"{name} F1", "accuracy"): {"en": self.compute_test_f1(nlp, name)} for name in ("novel", "span")}, ["en"]
        )

    def measure_own_gold(self) -> None:
        """The interests dev texts as a user's gold. Each is predicted by the model of the fold that held it out."""
        gold = {lang: self.scorer.read_jsonl(self.data / "interests" / lang / "dev.jsonl") for lang in LANGS}
        folds = [(lang, fold, f"{lang}-cv{fold}") for lang in LANGS for fold in range(FOLD_COUNT)]
        catalogs = {f"{name}/catalog.csv": self.data / "interests" / lang / "catalog.csv" for lang, _, name in folds}
        project = prepare_project(self.work / "starter", catalogs)
        for lang, fold, name in folds:
            rows = [row for i, row in enumerate(gold[lang]) if i % FOLD_COUNT != fold]
            write_jsonl(project / "assets" / name / "gold/interests/train.jsonl", rows)
        run_step(project, "all", langs=",".join(name for *_, name in folds))
        predicted: dict[str, list[Row]] = {lang: [{}] * len(rows) for lang, rows in gold.items()}
        for lang, fold, name in folds:
            nlp = spacy.load(project / "training" / name / "interests/model-best")
            predicted[lang][fold::FOLD_COUNT] = predict_span_rows(nlp, gold[lang][fold::FOLD_COUNT])
        results: Results = defaultdict(dict)
        for lang in LANGS:
            scores = self.scorer.score_spans(
                gold[lang], predicted[lang], lang, self.data / "interests" / lang / "catalog.csv"
            )
            for measure in ("novel", "span"):
                results[f"{measure} F1", "accuracy"][lang] = scores[measure]["f"]
        print_table(results, LANGS)

    def measure_update(self) -> None:
        """An existing pipeline learns interests. Its old labels are compared on held-out products."""
        directory, source = self.data / "interests" / "en", recipe.find_pipeline("en", self.pipelines)
        rows = list({row["description"]: row for row in self.scorer.read_jsonl(directory / "products.jsonl")}.values())
        random.Random(0).shuffle(rows)
        project = prepare_project(self.work / "update", {"en/catalog.csv": directory / "catalog.csv"})
        write_jsonl(project / "assets/en/products.jsonl", rows[400:])
        for step in ("annotate", "train"):
            run_step(project, step, profile="classic", pipeline=source)
        model = project / "training/en/interests/model-best"
        original_nlp, updated_nlp, score = spacy.load(source), spacy.load(model), PRFScore()
        labels, texts = original_nlp.pipe_labels["ner"], [row["description"] for row in rows[:400]]
        for pair in zip(updated_nlp.pipe(texts), original_nlp.pipe(texts), strict=True):
            score.score_set(
                *({(ent.start, ent.end, ent.label_) for ent in doc.ents if ent.label_ in labels} for doc in pair)
            )
        frozen_files = [
            file
            for name in original_nlp.component_names
            if name != "ner"
            for file in (original_nlp.path / name).rglob("*")
        ]
        is_unchanged = [
            filecmp.cmp(file, model / file.relative_to(original_nlp.path), False)
            for file in frozen_files
            if file.is_file()
        ]
        gold = self.scorer.read_jsonl(directory / "dev.jsonl")
        interest_scores = self.scorer.score_spans(
            gold, predict_span_rows(updated_nlp, gold, "INTEREST"), "en", directory / "catalog.csv"
        )
        print(f"Old labels against their earlier predictions: F1 {100 * score.fscore:.1f}")
        print(f"Interests: span F1 {interest_scores['span']['f']}, novel F1 {interest_scores['novel']['f']}")
        print(f"Files of the frozen components that are unchanged: {sum(is_unchanged)} of {len(is_unchanged)}")

    def measure_tune(self) -> None:
        """200 training sentences, from a config that overfits."""
        project = prepare_project(self.work / "tune", {"en/gold/interests/dev.jsonl": self.aspects / "dev.jsonl"})
        write_jsonl(project / "assets/en/gold/interests/train.jsonl", self.train[:200])
        shutil.rmtree(project / "configs/en", ignore_errors=True)
        (project / "configs/en").mkdir()
        (project / "configs/en/accuracy-interests.cfg").write_text(OVERFITTING_CONFIG, encoding="utf-8")
        results: Results = {}
        for stage in ("before", "after"):
            if stage == "after":
                run_step(project, "tune", starter="none", tune_minutes=3)
            run_step(project, "all", starter="none")
            metrics = json.loads((project / "metrics/en/interests.json").read_bytes())
            results["train/dev gap", stage] = {"en": 100 * metrics["train_dev_gap"]}
            results["test F1", stage] = {
                "en": self.compute_test_f1(spacy.load(project / "training/en/interests/model-best"))
            }
        print_table(results, ["en"])


def main(
    data: Annotated[Path, typer.Argument(help="The directory with interests/, aspects/ and reviews/.")],
    work: WorkOption = WORK_DIRECTORY,
    pipelines: PipelinesOption = None,
    parts: str = "profiles,catalog_alone,own_gold,update,tune",
) -> None:
    torch.set_num_threads(1)
    run_parts(Benchmark(data.resolve(), work.resolve(), pipelines or []), parts)


if __name__ == "__main__":
    typer.run(main)
