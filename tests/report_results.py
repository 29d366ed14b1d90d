"""A project directory with fake results, for testing the report without running any model."""

import json
import re
import shutil
from pathlib import Path

from projects import ROOT, format_jsonl

from tagscout.errors import InputError
from tagscout.paths import Paths
from tagscout.records import Mention, Text
from tagscout.server.models import Models
from tagscout.storage.csv_files import write_csv
from tagscout.storage.parquet import write_records

MARKUP = "</script><img src=x onerror=window.hacked=1><!--"
FORMULA = '=HYPERLINK("x") tour'
CANDIDATE_COLUMNS = (
    "phrase",
    "status",
    "tag",
    "group",
    "score",
    "count",
    "variants",
    "example",
    "reason",
    "correction",
    "same_as",
)
CANDIDATES = [
    (
        "cavern tour",
        "new",
        "museum",
        "culture",
        3.1,
        9,
        "Cavern Tours",
        "Two Cavern Tours a day.",
        "Not listed.",
        "",
        "",
    ),
    ("cave tour", "new", "museum", "culture", 3.1, 2, "", "A wet cave tour.", "Not listed.", "", "cavern tour"),
    ("crêpe class", "new", "wine tasting", "food", 2.0, 30, "", "A crêpe class.", "Not listed.", "", ""),
    (FORMULA, "new", "museum", "culture", 1.0, 1, "", f"{MARKUP} and {FORMULA}", "Not listed.", "", ""),
    ("wine sampling", "alias", "wine tasting", "food", 1.5, 4, "", "Some wine sampling.", "Another name.", "", ""),
    ("kayakking", "misspelled", "museum", "culture", 1.0, 1, "", "We went kayakking.", "A slip.", "kayaking", ""),
    ("museum", "known", "museum", "culture", 4.0, 50, "", "The museum.", "Listed.", "", ""),
]
DESCRIPTION = "<p>Bring boots.</p><p>The <b>cavern tour</b> lasts an hour.</p>"


def create_empty_project(*langs):
    """Create a project in the working directory, with a catalogue for each of `langs` and no results."""
    shutil.copy(ROOT / "project.yml", "project.yml")
    for lang in langs:
        write_csv(
            Path("assets", lang, "catalog.csv"), ("tag", "group"), [("museum", "culture"), ("wine tasting", "food")]
        )


def write_candidates(rows, lang="en"):
    write_csv(Paths(lang).candidates, CANDIDATE_COLUMNS, rows)
    shutil.copy(Path("assets", lang, "catalog.csv"), Paths(lang).catalog)


def write_results(lang="en"):
    """Write fake results of Discover, Tag and Highlight for `lang`."""
    paths = Paths(lang)
    write_candidates(CANDIDATES, lang)
    products = [Text("007", "007", "title", "Deep Caves"), Text("007", "007", "description", DESCRIPTION)]
    write_records(paths.tables / "products.parquet", Text, [*products, Text("8", "8", "title", "City Museum")])
    write_records(paths.tables / "reviews.parquet", Text, [])
    write_records(paths.tables / "texts.parquet", Text, [])
    start = DESCRIPTION.index("cavern")
    mention = Mention("products", "007", "007", "description", start, start + 11, "cavern tour", "cavern tour", 0.9)
    write_records(paths.mentions, Mention, [mention])

    pairs = [("007", "museum", "Like City Museum."), ("8", "museum", "The title says so.")]
    write_csv(paths.output / "product_tags.csv", ("product_id", "tag", "reason"), pairs)
    write_csv(paths.output / "tag_sample.csv", ("product_id", "tag", "reason"), pairs)
    quotes = [{"text": text, "polarity": "positive"} for text in ("Great guide.", "Fine guide.", "Best guide.")]
    quotes.append({"text": "The guide said 1 < 2 & &lt;b&gt;left&lt;/b&gt;.", "polarity": "negative"})
    highlight = {
        "phrase": "guide",
        "polarity": "positive",
        "category": "staff",
        "count": 4,
        "positive": 3,
        "negative": 1,
    }
    paths.highlights.write_text(format_jsonl({"product_id": "007", "highlights": [highlight | {"quotes": quotes}]}))

    paths.metrics.parent.mkdir(parents=True)
    histogram = {"edges": [0, 0.25, 0.5, 0.75, 1], "counts": [30, 4, 1, 1]}
    tags = [
        {"tag": "museum", "cutoff": 0.5, "assigned": 2, "histogram": histogram, "x": 0, "y": 1},
        {"tag": "wine tasting", "cutoff": None, "assigned": 0, "histogram": None, "x": None, "y": None},
    ]
    overlaps = [{"first": "museum", "second": "wine tasting", "shared": 2, "overlap": 0.8}]
    paths.metrics.with_name("tags.json").write_text(json.dumps({"tags": tags, "overlaps": overlaps}))
    errors = [{"kind": "missed", "text": "zip line", "count": 3}]
    metrics = {"measured_on": "your dev gold", "measured_on_gold": True, "novel_f": 0.5714, "errors": errors}
    paths.metrics.write_text(json.dumps(metrics))
    paths.curve.write_text(
        format_jsonl({"step": 0, "loss": float("nan"), "dev_f": 0.1}, {"step": 9, "loss": 1, "dev_f": 0.6})
    )


def find_saunas(texts):
    mention = {"text": "sauna", "spelling": "sauna", "label": "INTEREST", "score": 0.9}
    return [
        [mention | {"start": match.start(), "end": match.end()} for match in re.finditer("sauna", text)]
        for text in texts
    ]


def make_fake_models(interests=find_saunas):
    """Return models in which only Discover is enabled, with `interests` as its predictor."""
    disabled_error = InputError("Add reviews.csv to turn this on.")
    return Models(interests=interests, opinions=disabled_error, tags=disabled_error, highlights=disabled_error)
