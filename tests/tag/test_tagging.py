"""The Tag job, on the tiny encoder. Its embeddings depend only on a text's subwords, so the themes share no words."""

import csv
import json
import random
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

from tagscout.commands import examples as examples_command
from tagscout.commands import tag as tag_command
from tagscout.constants import INTERESTS
from tagscout.errors import InputError
from tagscout.inference.provenance import get_prediction_files, write_provenance
from tagscout.inputs.tables import read_language
from tagscout.paths import Paths
from tagscout.records import Mention, Tag, Text
from tagscout.storage.csv_files import write_csv
from tagscout.storage.files import remove_path
from tagscout.storage.hashing import format_file_digests
from tagscout.storage.parquet import read_terms, read_texts, write_records
from tagscout.storage.results import iter_csv_rows
from tagscout.tag.embed import Embedder
from tagscout.tag.examples import SHARED_EXAMPLES_PATH
from tagscout.tag.tagger import ProductTagger, match_tags
from tagscout.tag.tagset import TagSet
from tagscout.text.languages import create_blank_pipeline
from tagscout.text.matching import PhraseMatcher

THEMES = {
    "food": "lunch cheese kitchen pasta dinner recipes spices breakfast chef truffles",
    "sea": "boat waves island harbour paddle cliffs whales sailing lighthouse coast",
    "art": "painter gallery sculpture canvas portrait studio frescoes drawing collection easel",
    "car": "driver airport luggage transfer passengers minibus parking arrivals terminal pickup",
}
PRODUCTS_PER_THEME = 15
COLUMNS = {
    "products": ["id", "title", "description"],
    "reviews": ["product_id", "text"],
    "catalog": ["id", "tag", "aliases"],
    "tag_examples": ["product_id", "tag"],
    "tag_checks": ["product_id", "tag", "answer"],
    "tag_cutoffs": ["tag", "cutoff"],
}


def make_products(seed=0):
    rng = random.Random(seed)
    return [
        (f"{theme}{n}", "", " ".join(rng.sample(words.split(), 8)))
        for theme, words in THEMES.items()
        for n in range(PRODUCTS_PER_THEME)
    ]


def make_ids(theme, count=PRODUCTS_PER_THEME):
    return {f"{theme}{n}" for n in range(count)}


def make_examples(theme, tag, count=6):
    return [(product_id, tag) for product_id in sorted(make_ids(theme, count))]


@dataclass
class TagProject:
    encoder: Path

    def prepare_inputs(self, lang="en", **tables):
        """Write `tables` and emulate the steps before `tag`, with the phrase matcher in place of a model."""
        for name, rows in tables.items():
            write_csv(Path("assets", lang, f"{name}.csv"), COLUMNS[name], rows)
        read_language(lang)
        paths, nlp = Paths(lang), create_blank_pipeline(lang)
        matcher = PhraseMatcher(lang, read_terms(paths.tables / "names.parquet"))
        mentions = [
            Mention(
                source,
                match.doc_id,
                match.product_id,
                match.field,
                match.start,
                match.end,
                match.text,
                match.phrase,
                match.score,
            )
            for source, text in read_texts(paths.tables)
            for match in match_tags(nlp, matcher, text)
        ]
        write_records(paths.mentions, Mention, mentions)
        write_provenance(get_prediction_files(lang, INTERESTS))
        examples_command.main()

    def run_tag_step(self, lang="en", **tables):
        self.prepare_inputs(lang, **tables)
        tag_command.main(lang, str(self.encoder))

    def read_table(self, name, lang="en"):
        with Path("output", lang, name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def read_reasons(self, tag, lang="en"):
        return {
            row["product_id"]: row["reason"] for row in self.read_table("product_tags.csv", lang) if row["tag"] == tag
        }

    def read_scores(self):
        return pq.read_table("output/en/tag_scores.parquet").to_pylist()

    def read_metrics(self):
        metrics = json.loads(Path("metrics/en/tags.json").read_bytes())
        return {tag["tag"]: tag for tag in metrics["tags"]}, metrics["overlaps"]


@pytest.fixture
def project(tmp_path, monkeypatch, encoder):
    monkeypatch.chdir(tmp_path)
    Path("project.yml").write_text("vars: {}\n")
    return TagProject(encoder)


def test_examples_tag_similar_products_and_no_unrelated_ones(project):
    project.run_tag_step(
        products=make_products(), tag_examples=make_examples("food", "Tasty") + make_examples("sea", "Wet")
    )
    assert set(project.read_reasons("Tasty")) == make_ids("food")
    assert set(project.read_reasons("Wet")) == make_ids("sea")
    assert project.read_reasons("Wet")["sea0"] == "It is an example."
    assert project.read_reasons("Wet")["sea14"].startswith("Its nearest example is sea")
    tags, overlaps = project.read_metrics()
    assert (tags["Wet"]["examples"], tags["Wet"]["assigned"], overlaps) == (6, PRODUCTS_PER_THEME, [])
    assert sum(tags["Wet"]["histogram"]["counts"]) == 4 * PRODUCTS_PER_THEME
    assert tags["Wet"]["estimated_recall"] > 0.8 and tags["Wet"]["measured_precision"] is None
    assert all(row["assigned"] == (row["score"] >= tags[row["tag"]]["cutoff"]) for row in project.read_scores())


def test_single_example_suffices_and_outlier_example_keeps_its_tag(project):
    project.run_tag_step(
        products=make_products(), tag_examples=[("art0", "Arty"), *make_examples("sea", "Wet"), ("car0", "Wet")]
    )
    assert {"art0"} < set(project.read_reasons("Arty")) <= make_ids("art")
    assert set(project.read_reasons("Wet")) == make_ids("sea") | {"car0"}


def test_mention_or_alias_assigns_tag_unless_negated(project):
    products = [
        ("a", "Hiking day", ""),
        ("b", "Day out", "<p>Some <b>trekking</b>.</p>"),
        ("c", "Day out", "There is no hiking."),
        ("d", "Day out", "No hiking on Monday. Hiking on Tuesday."),
    ]
    project.run_tag_step(products=make_products() + products, catalog=[("t1", "hiking", "trekking")])
    reasons = project.read_reasons("hiking")
    assert set(reasons) & set("abcd") == {"a", "b", "d"}
    assert reasons["b"] == "Its description mentions 'trekking'."
    assert {row["tag_id"] for row in project.read_scores()} == {"t1"}


def test_check_sample_records_phrase_of_each_mention(project):
    products = [("a", "Day out", "Some <b>Trekking</b>."), ("b", "Day out", "No hiking.")]
    reviews = [("car0", f"Great hiking, day {n}.") for n in range(3)]
    catalog, examples = [("", "hiking", "trekking")], make_examples("sea", "Wet")
    project.run_tag_step(products=make_products() + products, reviews=reviews, catalog=catalog, tag_examples=examples)
    rows = {tuple(row.values()) for row in iter_csv_rows(Paths("en").tag_sample_mentions)}
    assert rows == {("a", "hiking", "Trekking"), ("car0", "hiking", "hiking")}


def test_find_contained_tags_does_not_join_short_words():
    assert TagSet("en", [Tag("area"), Tag("zipline")]).find_contained_tags("zip lines are a thrill") == {1}


def test_find_index_prefers_listed_alias_to_inflection_of_another_name():
    tags = TagSet("en", [Tag("glass"), Tag("eyewear", aliases=["glasses", "Glass"])])
    assert [tags.find_index(name) for name in ("Glasses", "Glass")] == [1, 0]


def test_find_contained_tags_returns_longest_matches():
    tags = TagSet("en", [Tag("wine"), Tag("wine tasting"), Tag("tour"), Tag("sting")])
    assert tags.find_contained_tags("private Wine Tasting tours") == {1, 2}


def test_review_mentions_count_only_above_minimum_count_and_fraction(project):
    reviews = [("car0", f"Great hiking, day {n}.") for n in range(3)]
    reviews += [("car1", "Hiking, hiking and more hiking."), ("car1", "We went hiking.")]
    reviews += [("car2", f"Sadly no hiking, day {n}.") for n in range(3)]
    reviews += [("car3", f"Great hiking, day {n}.") for n in range(3)] + [("car3", f"Fine {n}.") for n in range(200)]
    project.run_tag_step(products=make_products(), reviews=reviews, catalog=[("", "hiking", "")])
    from_reviews = {key: reason for key, reason in project.read_reasons("hiking").items() if "review" in reason}
    assert from_reviews == {"car0": "3 reviews mention 'hiking'."}


def test_checks_override_scores_and_are_measured_and_not_resampled(project):
    project.run_tag_step(products=make_products(), tag_examples=make_examples("sea", "Wet"))
    sample = project.read_table("tag_sample.csv")
    assert {row["product_id"] for row in sample} == make_ids("sea") - make_ids("sea", 6)
    answered = [row | {"answer": answer} for row, answer in zip(sample, ["no", "yes", "yes", "yes"], strict=False)]
    write_csv(Path("assets/en/tag_checks.csv"), list(sample[0]), (list(row.values()) for row in answered + sample[4:]))
    project.run_tag_step(tag_cutoffs=[("wet", 0)])
    assert set(project.read_reasons("Wet")) == {product[0] for product in make_products()} - {sample[0]["product_id"]}
    wet = project.read_metrics()[0]["Wet"]
    assert (wet["checked"], wet["measured_precision"], wet["cutoff"]) == (4, 0.75, 0)
    sampled_ids = {row["product_id"] for row in project.read_table("tag_sample.csv")}
    assert len(sampled_ids) == 10 and not sampled_ids & {row["product_id"] for row in answered}


def test_negative_checks_generalize_to_unchecked_products(project):
    project.run_tag_step(
        products=make_products(), tag_examples=make_examples("sea", "Trip") + make_examples("car", "Trip")
    )
    assert "car12" in project.read_reasons("Trip")
    project.run_tag_step(tag_checks=[(f"car{n}", "Trip", "no") for n in range(6, 15) if n != 12])
    assert "car12" not in project.read_reasons("Trip") and "sea14" in project.read_reasons("Trip")


def test_user_cutoff_changes_assignments_but_not_scores(project, caplog):
    project.run_tag_step(products=make_products(), tag_examples=make_examples("sea", "Wet"))
    before = [row["score"] for row in project.read_scores()]
    project.run_tag_step(tag_cutoffs=[("Wet", 1), ("Dry", 0.5)])
    assert set(project.read_reasons("Wet")) == make_ids("sea", 6)
    assert [row["score"] for row in project.read_scores()] == before
    assert "tag_cutoffs has 'Dry'" in caplog.text


def test_examples_transfer_to_another_language_under_its_tag_name(project):
    examples = make_examples("sea", "seaside") + make_examples("art", "Arty")
    project.prepare_inputs(products=make_products(), catalog=[("t1", "seaside", "")], tag_examples=examples)
    english_only_bytes = SHARED_EXAMPLES_PATH.read_bytes()
    project.run_tag_step("de", products=make_products(seed=1), catalog=[("t1", "Meer", "")])
    assert SHARED_EXAMPLES_PATH.read_bytes() == english_only_bytes
    for tag, theme in (("Meer", "sea"), ("Arty", "art")):
        reasons = project.read_reasons(tag, "de")
        assert set(reasons) <= make_ids(theme) and len(reasons) > PRODUCTS_PER_THEME / 2
        assert all(" in en, " in reason for reason in reasons.values())


def test_only_tags_with_same_products_overlap(project):
    overlapping_examples = make_examples("sea", "Wet") + [(f"sea{n}", "Damp") for n in range(6, 12)]
    project.run_tag_step(products=make_products(), tag_examples=overlapping_examples + make_examples("art", "Arty"))
    tags, overlaps = project.read_metrics()
    assert overlaps == [{"first": "Wet", "second": "Damp", "shared": PRODUCTS_PER_THEME, "overlap": 1}]
    coordinates = {name: np.array([tag["x"], tag["y"]]) for name, tag in tags.items()}
    assert np.linalg.norm(coordinates["Wet"] - coordinates["Damp"]) < np.linalg.norm(
        coordinates["Wet"] - coordinates["Arty"]
    )


def test_suggestions_are_valid_as_tag_examples(project):
    project.run_tag_step(products=make_products())
    assert project.read_scores() == []
    clusters = {}
    for row in project.read_table("suggested_tags.csv"):
        clusters.setdefault((row["tag"], int(row["size"])), set()).add(row["product_id"].rstrip("0123456789"))
    assert sum(size for _, size in clusters) == 4 * PRODUCTS_PER_THEME
    assert all(len(themes) == 1 and name in THEMES[min(themes)] for (name, _), themes in clusters.items())
    shutil.copyfile("output/en/suggested_tags.csv", "assets/en/tag_examples.csv")
    project.run_tag_step()
    assert set(project.read_metrics()[0]) == {name for name, _ in clusters}


def test_rerun_embeds_only_changed_texts_and_batch_size_has_no_effect(project, caplog, monkeypatch):
    catalog = [("", f"kind {n}", "") for n in range(30)]
    project.run_tag_step(
        products=make_products(),
        catalog=catalog,
        tag_examples=make_examples("sea", "Wet") + make_examples("car", "Dry"),
    )
    first, assigned = format_file_digests(Path("output")), project.read_table("product_tags.csv")
    assert len([row for row in project.read_scores() if row["product_id"] == "art0"]) == 20
    remove_path(Paths("en").cache)
    project.run_tag_step()
    assert format_file_digests(Path("output")) == first
    monkeypatch.setattr("tagscout.tag.scoring_pass.MAX_PRODUCTS_PER_BATCH", 7)
    project.run_tag_step()
    assert [row | {"score": 0} for row in project.read_table("product_tags.csv")] == [
        row | {"score": 0} for row in assigned
    ]
    caplog.clear()
    project.run_tag_step(products=[*make_products()[:-1], ("car14", "", "A new text")])
    assert "Embedded 1 new texts" in caplog.text


def test_product_tagger_matches_step_output(project):
    product = ("007", "island", f"{THEMES['sea']} <b>hiking</b> no skiing")
    catalog = [("t1", "hiking", ""), ("t2", "skiing", "")]
    project.run_tag_step(
        products=[*make_products(), product], catalog=catalog, tag_examples=make_examples("sea", "Wet")
    )
    expected = [row for row in project.read_scores() if row["product_id"] == "007"]
    tagger = ProductTagger.load("en")
    predicted = tagger.tag(*product[1:])
    assert [(tag.tag, tag.assigned) for tag in predicted] == [(row["tag"], row["assigned"]) for row in expected]
    assert [tag.score for tag in predicted] == pytest.approx([row["score"] for row in expected], abs=2e-4)
    assert {tag.tag for tag in predicted if tag.assigned} == {"Wet", "hiking"}
    assert tagger.tag("", "<p></p>") == []


def test_negation_extension_applies_in_step_and_product_tagger(project):
    Path("assets/en").mkdir(parents=True, exist_ok=True)
    Path("assets/en/negation.toml").write_text("before = ['zero']")
    project.run_tag_step(
        products=[*make_products(), ("007", "island", "hiking, zero skiing")],
        catalog=[("t1", "hiking", ""), ("t2", "skiing", "")],
    )
    assert "007" in project.read_reasons("hiking") and "007" not in project.read_reasons("skiing")
    predicted = ProductTagger.load("en").tag("island", "hiking, zero skiing")
    assert {tag.tag for tag in predicted if tag.assigned} == {"hiking"}


def test_saved_model_holds_no_product_text(project):
    products = [(product_id, "Ask Quillon Zarvath", f"{text} xylo77pass") for product_id, _, text in make_products()]
    project.run_tag_step(products=products, tag_examples=make_examples("sea", "Wet"))
    assert project.read_reasons("Wet")["sea14"].endswith(", 'Ask Quillon Zarvath'.")
    saved = b"".join(path.read_bytes() for path in Path("training/en/tags").iterdir()).lower()
    assert [word for word in (b"quill", b"zarva", b"xylo7", b"harbour") if word in saved] == []
    [tag] = ProductTagger.load("en").tag("", THEMES["sea"])
    assert tag.assigned and tag.reason.startswith("Its nearest example is sea")


def test_turning_tag_off_keeps_model_and_cache_but_does_not_serve_them(project, caplog):
    project.run_tag_step(products=make_products(), tag_examples=make_examples("sea", "Wet"))
    weights = Path("training/en/tags/vectors.safetensors").read_bytes()
    products_table = Paths("en").tables / "products.parquet"
    write_records(products_table, Text, [])
    write_provenance(get_prediction_files("en", INTERESTS))
    tag_command.main("en", str(project.encoder))
    assert Path("training/en/tags/vectors.safetensors").read_bytes() == weights
    with pytest.raises(InputError, match="not in use, because Tag is off"):
        ProductTagger.load("en")
    caplog.clear()
    project.run_tag_step()
    assert "Embedded 0 new texts" in caplog.text
    assert ProductTagger.load("en").tag("", THEMES["sea"])[0].assigned


def test_model_in_unknown_format_is_rejected(project):
    with pytest.raises(InputError, match="There is no training/en/tags"):
        ProductTagger.load("en")
    Path("training/en/tags").mkdir(parents=True)
    Path("training/en/tags/tags.json").write_text('{"format": 0}')
    with pytest.raises(InputError, match="another version"):
        ProductTagger.load("en")


@pytest.mark.parametrize("texts", [["Boat"], ["Boat"] * 8, ["?", "!"]])
def test_tiny_or_uniform_product_set_is_tagged(project, texts):
    products = [(f"p{n}", text, "") for n, text in enumerate(texts)]
    project.run_tag_step(
        products=products, catalog=[("", "hiking", "")], tag_examples=[(p[0], "Wet") for p in products[:6]]
    )
    assert "p0" in project.read_reasons("Wet")
    assert all(0 <= row["score"] <= 1 for row in project.read_scores())


def test_without_products_tag_is_off_and_outputs_are_removed(project, caplog):
    project.run_tag_step(products=make_products()[:3])
    project.run_tag_step(products=[("blank", "<p></p>", "")])
    assert "Add products.csv to assets/en" in caplog.text and "blank" in caplog.text
    assert [path.name for directory in ("output", "metrics") for path in Path(directory, "en").iterdir()] == [
        "mentions.parquet"
    ]
    assert not Paths("en").tag_sample_mentions.exists()
    with pytest.raises(InputError, match="not in use"):
        ProductTagger.load("en")


def test_embedding_covers_whole_text_and_is_independent_of_batch(encoder):
    prefix = "lunch and cheese " * 300
    texts = [prefix + THEMES["sea"], prefix + THEMES["art"], "Boat"]
    embeddings = Embedder(encoder).embed_texts(texts)
    assert not np.array_equal(embeddings[0], embeddings[1])
    assert np.array_equal(embeddings, np.vstack([Embedder(encoder).embed_texts([text]) for text in texts]))


def test_tag_batch_size_does_not_change_scores(project, monkeypatch):
    catalog = [("", word, "") for words in THEMES.values() for word in words.split()]
    project.run_tag_step(products=make_products(), catalog=catalog, tag_examples=make_examples("sea", "Wet"))
    unbatched_scores = {
        (row["product_id"], row["tag"]): row["score"] for row in project.read_scores() if row["assigned"]
    }
    monkeypatch.setattr("tagscout.tag.fit.TAG_BATCH_SIZE", 3)
    project.run_tag_step()
    batched_scores = {(row["product_id"], row["tag"]): row["score"] for row in project.read_scores() if row["assigned"]}
    assert len({tag for _, tag in unbatched_scores}) > 30
    assert batched_scores == pytest.approx(unbatched_scores, abs=0.002)
