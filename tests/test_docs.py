"""The manual's examples run, and what it names exists."""

import ast
import re
from collections import Counter

import pytest
import srsly
import torch
from opinion_training import make_labelled_text, train_pipeline
from projects import ROOT, format_jsonl
from spacy.training import Example

from tagscout.datasets.alignment import AlignmentReport
from tagscout.datasets.gold import build_labelled_docs
from tagscout.model.corpus import copy_without_labels

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def extract_code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture
def run_examples(encoder, monkeypatch, capsys):
    """Return a function that runs a page's Python blocks in a project directory, and returns the printed lines."""

    def run_page_examples(page_name, project_directory):
        monkeypatch.chdir(project_directory)
        # The tiny encoder replaces the default one, in the directory where an offline user would put that.
        (project_directory / "encoders").mkdir()
        (project_directory / "encoders/paraphrase-multilingual-MiniLM-L12-v2").symlink_to(encoder)
        capsys.readouterr()
        namespace = {}
        for block in extract_code_blocks(ROOT / "docs" / page_name, "python"):
            exec(compile(block, page_name, "exec"), namespace)
        return capsys.readouterr().out.splitlines()

    return run_page_examples


def test_every_page_with_python_examples_has_a_test():
    page_names = {page.stem.replace("-", "_") for page in PAGES if extract_code_blocks(page, "python")}
    assert [name for name in page_names if not any(key.startswith(f"test_{name}_example") for key in globals())] == []


def test_training_example_prints_each_opinion(run_examples, tagger_pipeline, tmp_path):
    torch.manual_seed(0)
    nlp = tagger_pipeline("transformer", "tagscout_opinions", "opinions")
    text = "The chicken whopper was amazing but the service was slow."
    opinions = [("chicken whopper", "amazing", "positive", "food"), ("service", "slow", "negative", "service")]
    docs = build_labelled_docs(nlp, [make_labelled_text(text, opinions)], "opinions", AlignmentReport())
    examples = [Example(copy_without_labels(doc), doc) for doc in docs]
    nlp.initialize(lambda: examples)
    train_pipeline(nlp, examples, 80)
    (tmp_path / "training/en/opinions").mkdir(parents=True)
    nlp.to_disk(tmp_path / "training/en/opinions/model-best")
    assert run_examples("training.md", tmp_path) == [
        "chicken whopper amazing positive food False",
        "service slow negative service False",
    ]


def test_discover_examples_print_catalogue_match_and_verdicts(run_examples, trained_project):
    entities, first_verdict, second_verdict = run_examples("discover.md", trained_project.root)
    assert re.fullmatch(r"\(walking tour,.*\) \[1\.0\b.*\]", entities)
    assert re.match(r"cavern tour \w+ cave tour None", first_verdict)
    assert second_verdict.startswith("musuem misspelled museum museum")


def test_tag_example_prints_mentioned_tag_but_not_negated_one(run_examples, trained_project):
    output = "\n".join(run_examples("tag.md", trained_project.root))
    assert re.search(r"^wine tasting [01]\.\d+ .*mentions 'Wine tasting'", output, re.MULTILINE)
    assert "mentions 'hiking'" not in output


def test_highlight_example_prints_stored_highlights_and_suggestions(run_examples, trained_project):
    # The tiny model may find no highlight for p001, so the product with the most highlights takes that id.
    highlights_path = trained_project / "output/en/highlights.jsonl"
    product = max(srsly.read_jsonl(highlights_path), key=lambda record: len(record["highlights"]))
    highlights_path.write_text(format_jsonl(product | {"product_id": "p001"}), encoding="utf-8")
    *highlight_lines, suggestions, completions = run_examples("highlight.md", trained_project.root)
    expected = [
        f"{highlight['phrase']} {highlight['positive']} {highlight['negative']} {highlight['quotes'][0]['text']}"
        for highlight in product["highlights"]
    ]
    assert sorted(highlight_lines) == sorted(expected) != []
    assert product["highlights"][0]["phrase"] in ast.literal_eval(suggestions)
    assert 1 <= len(ast.literal_eval(completions)) <= 4


def test_scaling_example_prints_product_counts_of_most_assigned_tags(run_examples, trained_project):
    expected_counts = Counter(row["tag"] for row in trained_project.read_table("output/en/product_tags.csv"))
    rows = re.findall(r"│ en +│ (.+?) +│ +(\d+) │", "\n".join(run_examples("scaling.md", trained_project.root)))
    assert [int(count) for _, count in rows] == [count for _, count in expected_counts.most_common(5)] != []
    assert all(expected_counts[tag] == int(count) for tag, count in rows)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page_names_only_existing_steps_variables_and_files(page):
    project, text = srsly.read_yaml(ROOT / "project.yml"), page.read_text(encoding="utf-8")
    steps = {command["name"] for command in project["commands"]} | set(project["workflows"])
    assert set(re.findall(r"project run ([a-z][a-z-]*)", text)) <= steps
    assert set(re.findall(r"vars\.([a-z_]+)", text)) <= set(project["vars"])
    links = re.findall(r"\]\((?!https?:)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
