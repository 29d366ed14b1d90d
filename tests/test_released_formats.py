"""What Tagscout 0.2.0 stored still opens, and gives the results that it gave then."""

import json
import shutil
import zipfile
from dataclasses import asdict
from pathlib import Path

import duckdb
import pytest
import spacy
from fixtures.predictions import predict_spans
from projects import Project

from tagscout.commands import assemble, package
from tagscout.commands.merge import main as merge_choices
from tagscout.inputs.catalog import read_catalog
from tagscout.inputs.tables import open_language, read_language
from tagscout.lake.runs import RunStore
from tagscout.storage.remote import Remote
from tagscout.tag.tagger import ProductTagger

FIXTURES = Path(__file__).parent / "fixtures/format-1"
EXPECTED = json.loads((FIXTURES / "expected.json").read_bytes())
# int8 kernels round differently on different processors.
SCORE_TOLERANCE = 0.03


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """A copy of the 0.2.0 project, as the working directory."""
    monkeypatch.chdir(shutil.copytree(FIXTURES / "project", tmp_path / "project"))
    return Project(tmp_path / "project")


@pytest.mark.parametrize(
    ("name", "model_directory"),
    [
        ("interests", "training/en/interests/model-best"),
        ("opinions", "training/en/opinions/model-best"),
        ("efficiency", FIXTURES / "efficiency"),
    ],
)
def test_pipeline_predicts_same_spans(name, model_directory):
    nlp = spacy.load(model_directory)
    for case in EXPECTED[name]:
        predicted = predict_spans(nlp, case["text"])
        assert predicted["spans"] == case["spans"]
        assert predicted["scores"] == pytest.approx(case["scores"], abs=SCORE_TOLERANCE)


def test_wheel_opens_through_its_loader_with_installed_tagscout(project, tmp_path):
    [wheel] = (FIXTURES / "wheel").glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    shutil.rmtree("encoders")
    case = EXPECTED["interests"][0]
    code = (
        f"import json, sys; sys.path.insert(0, {str(tmp_path / 'site')!r}); import en_interests, tagscout; "
        f"doc = en_interests.load()({case['text']!r}); "
        "print(json.dumps([tagscout.__file__, [[ent.start_char, ent.text, ent.label_] for ent in doc.ents]]))"
    )
    package_file, spans = json.loads(project.run_python("-W", "ignore", "-c", code))
    assert not Path(package_file).is_relative_to(tmp_path)
    assert spans == case["spans"]


def test_assemble_and_package_remove_user_text_that_trained_models_hold(project):
    # In a product's description.
    word = b"storyteller"
    assert word in (project / "training/en/interests/model-trained/vocab/strings.json").read_bytes()
    package.main("en")
    with zipfile.ZipFile(next(Path("packages/en").glob("en_interests-*.whl"))) as wheel:
        assert [name for name in wheel.namelist() if word in wheel.read(name)] == []
    read_language("en")
    assemble.main("en")
    model_directory = project / "training/en/interests/model-best"
    assert [path for path in model_directory.rglob("*") if path.is_file() and word in path.read_bytes()] == []
    case = EXPECTED["interests"][0]
    assert predict_spans(spacy.load(model_directory), case["text"])["spans"] == case["spans"]


def test_tag_model_gives_same_tags():
    tagger = ProductTagger.load("en")
    for case in EXPECTED["tags"]:
        predicted = {tag.tag: asdict(tag) for tag in tagger.tag(case["title"], case["description"])}
        assert {name for name, tag in predicted.items() if tag["assigned"]} == {
            tag["tag"] for tag in case["tags"] if tag["assigned"]
        }
        for tag in case["tags"]:
            assert predicted[tag["tag"]] == tag | {"score": pytest.approx(tag["score"], abs=SCORE_TOLERANCE)}


def test_decisions_give_same_catalog(project):
    catalog = read_catalog(open_language("en"))
    expected = [(row["id"], row["tag"], row["aliases"]) for row in project.read_table("output/en/catalog.csv")]
    assert [(tag.id, tag.tag, "|".join(tag.aliases)) for tag in catalog.tags] == expected
    assert catalog.rejected == ["pace"]


@pytest.mark.parametrize("is_already_merged", [False, True])
def test_downloaded_choices_merge_into_same_tables(project, is_already_merged):
    names = ("assets/en/decisions.csv", "assets/en/tag_checks.csv")
    expected = list(map(project.read_table, names))
    if not is_already_merged:
        for name in names:
            (project / name).unlink()
    merge_choices(FIXTURES / "tagscout-choices.json")
    assert list(map(project.read_table, names)) == expected


def test_lake_run_has_readable_manifest_and_tables(project):
    lake = FIXTURES / "lake"
    manifest = RunStore(Remote(str(lake)), "en").load_latest_manifest()
    assert (manifest.tagscout, manifest.previous, len(manifest.tables)) == ("0.2.0", None, 9)
    for table in manifest.tables.values():
        assert duckdb.sql(f"SELECT count(*) FROM '{lake / table.path}'").fetchall() == [(table.rows,)]
    latest_runs_query = f"SELECT lang, max(run) AS run FROM '{lake}/runs/*/*/*.parquet' GROUP BY lang"
    query = (
        f"SELECT product_id, tag FROM '{lake}/product_tags/*/*/*.parquet' JOIN ({latest_runs_query}) USING (lang, run)"
    )
    expected = [(row["product_id"], row["tag"]) for row in project.read_table("output/en/product_tags.csv")]
    assert sorted(duckdb.sql(query).fetchall()) == sorted(expected)
