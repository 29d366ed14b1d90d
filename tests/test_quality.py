"""Quality floors for the three jobs, with the real encoder and a small part of the English starter set."""

import shutil
from contextlib import chdir

import pytest
import spacy
import srsly
from projects import ROOT, Project, format_jsonl

from tagscout.project.scaffold import create_project
from tagscout.tag.tagger import ProductTagger

HELD_OUT_COUNT = 60
# Measured: 0.51, 0.33 and 12 of 12. Untrained heads score 0.14 and 0, and an encoder with random weights 7 of 12.
MIN_NOVEL_F1, MIN_SENTIMENT_F1, MIN_CORRECT_TAGS = 0.35, 0.2, 10
# New products for the sample's tag examples. None has its tag's name in its text.
HELD_OUT_PRODUCTS = {
    "Food and drink": [
        "Tapas crawl through four family taverns, with sherry and cured ham.",
        "Sushi and sake dinner at a chef's counter.",
        "Sample oysters, cider and pancakes at the covered market.",
    ],
    "Nature": [
        "Trek across a glacier to a mountain lake.",
        "Spot eagles, otters and seals in a wetland reserve.",
        "Canoe through a wild river gorge and ancient forest.",
    ],
    "Culture": [
        "Opera performance in a baroque palace.",
        "Renaissance paintings and sculptures with an art historian.",
        "Medieval abbey and royal tombs, and their history.",
    ],
    "Hands-on": [
        "Learn to forge and polish your own silver ring in a goldsmith's studio.",
        "Make a ceramic vase at the wheel with a teacher.",
        "Beginners' lesson in weaving: create a basket to take home.",
    ],
}


def read_starter_rows(task):
    return list(srsly.read_jsonl(ROOT / "assets/starter/en" / task / "mixed.jsonl"))


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A project trained on the English sample, and on starter texts that exclude the held-out ones."""
    project = Project(tmp_path_factory.mktemp("quality") / "project")
    create_project(project.root)
    shutil.rmtree(project / "assets/starter")
    for task in ("interests", "opinions"):
        project.write(f"assets/starter/en/{task}/train.jsonl", format_jsonl(*read_starter_rows(task)[HELD_OUT_COUNT:]))
        project.edit(f"configs/base-{task}.cfg", "max_steps = 0", "max_steps = 120")
    shutil.copytree(project / "assets/sample/en", project / "assets/en")
    project.run("all", "--vars.layers", "2")
    return project


def compute_f1(predicted, expected):
    return 2 * len(predicted & expected) / (len(predicted) + len(expected))


def test_discover_finds_held_out_interests_that_catalog_lacks(project):
    nlp, rows = (
        spacy.load(project / "training/en/interests/model-best"),
        read_starter_rows("interests")[:HELD_OUT_COUNT],
    )
    expected = {(row["text"], span["start"], span["end"]) for row in rows for span in row["spans"]}
    predicted = {(row["text"], ent.start_char, ent.end_char) for row in rows for ent in nlp(row["text"]).ents}
    with nlp.select_pipes(enable="catalog"):
        catalog_matches = {(row["text"], ent.start_char, ent.end_char) for row in rows for ent in nlp(row["text"]).ents}
    assert compute_f1(predicted - catalog_matches, expected - catalog_matches) >= MIN_NOVEL_F1


def test_highlight_finds_held_out_aspects_with_their_polarity(project):
    nlp, rows = spacy.load(project / "training/en/opinions/model-best"), read_starter_rows("opinions")[:HELD_OUT_COUNT]
    expected = {(row["text"], span["start"], span["end"], span["polarity"]) for row in rows for span in row["spans"]}
    docs = list(nlp.pipe(row["text"] for row in rows))
    predicted = {
        (doc.text, span.start_char, span.end_char, span._.polarity) for doc in docs for span in doc.spans["opinions"]
    }
    assert compute_f1(predicted, expected) >= MIN_SENTIMENT_F1
    assert any(row["highlights"] for row in srsly.read_jsonl(project / "output/en/highlights.jsonl"))


def test_tag_ranks_expected_tag_first_for_held_out_products(project):
    with chdir(project.root):
        tagger = ProductTagger.load("en")
    correct_count = 0
    for expected, descriptions in HELD_OUT_PRODUCTS.items():
        for description in descriptions:
            ranked = [tag.tag for tag in tagger.tag(description=description) if tag.tag in HELD_OUT_PRODUCTS]
            correct_count += ranked[:1] == [expected]
    assert correct_count >= MIN_CORRECT_TAGS
