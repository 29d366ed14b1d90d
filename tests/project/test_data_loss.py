"""No run deletes a model, replaces results from collapsed inputs, or mixes new texts with old predictions."""

import json
import shutil

import pytest
from projects import parse_executed_steps

from tagscout.errors import InputError
from tagscout.inputs.shrinkage import require_no_collapse
from tagscout.project.lock import find_rerun_reason, record_run
from tagscout.project.steps import load_steps
from tagscout.project.variables import load_variables

RESULT_DIRECTORIES = ("corpus", "training", "metrics", "output")


@pytest.mark.parametrize(
    ("name", "previous_count", "count", "is_collapse"),
    [
        ("reviews", 100, 49, True),
        ("reviews", 100, 50, False),
        ("reviews", 3, 0, True),
        ("reviews", 8, 1, False),
        ("reviews", 0, 0, False),
        ("tag_checks", 3, 0, False),
        ("tag_checks", 30, 0, True),
    ],
)
def test_require_no_collapse_applies_thresholds(name, previous_count, count, is_collapse):
    if is_collapse:
        with pytest.raises(InputError, match=f"{name} went from {previous_count} to {count}"):
            require_no_collapse({name: previous_count}, {name: count}, "assets/en")
    else:
        require_no_collapse({name: previous_count}, {name: count}, "assets/en")


def test_missing_language_stops_run_and_changes_nothing(trained_project, tmp_path):
    files, lake = trained_project.read_files(*RESULT_DIRECTORIES), tmp_path / "lake"
    for lang in ("en", "de"):
        (trained_project / "assets" / lang).rename(tmp_path / lang)
        assert "is gone" in trained_project.run("update", "--vars.lake_outputs", lake, fails=True)
    assert "is gone" in trained_project.run("clean", fails=True)
    assert not lake.exists()
    assert trained_project.read_files(*RESULT_DIRECTORIES) == files
    for lang in ("en", "de"):
        (tmp_path / lang).rename(trained_project / "assets" / lang)
    assert parse_executed_steps(trained_project.run("all")) == set()


def test_removed_language_is_kept_until_clean(trained_project):
    shutil.rmtree(trained_project / "assets/en")
    trained_project.run("report", "--vars.allow_shrink", "true")
    assert 'id="data-en"' not in (trained_project / "output/report.html").read_text()
    assert "results for en are not in use" in trained_project.run("update")
    assert (trained_project / "training/en/interests/model-best").exists()
    german_files = trained_project.read_files("training/de", "output/de", "corpus/de")
    assert "Deleting training/en" in trained_project.run("clean")
    assert not (trained_project / "training/en").exists()
    assert trained_project.read_files("training/de", "output/de", "corpus/de") == german_files


def test_emptied_table_stops_run_until_confirmed_and_keeps_models(trained_project):
    files = trained_project.read_files("corpus/en", "training/en", "output/en")
    trained_project.write("assets/en/reviews.csv", "id,product_id,date,text\n")
    assert "reviews went from 82 to 0 rows" in trained_project.run("update", fails=True)
    assert trained_project.read_files("corpus/en", "training/en", "output/en") == files
    trained_project.run("all", "--vars.langs", "en", "--vars.allow_shrink", "true")
    assert not (trained_project / "output/en/highlights.jsonl").exists()
    retained_paths = ["training/en/opinions/model-trained", "corpus/en/cache/opinions"]
    assert all((trained_project / path).exists() for path in retained_paths)
    trained_project.run("clean")
    assert not any((trained_project / path).exists() for path in retained_paths)


def test_feedback_beside_sample_names_sample_directory(new_project):
    new_project.run("read", "--vars.lang", "de")
    files = new_project.read_files(*RESULT_DIRECTORIES)
    new_project.write("assets/de/tag_examples.csv", "product_id,tag\np001,Romantik")
    assert "move it to assets/sample/de/" in new_project.run("all", fails=True)
    assert new_project.read_files(*RESULT_DIRECTORIES) == files


def test_first_user_files_replace_larger_sample(new_project):
    new_project.run("read", "--vars.langs", "en,fr")
    new_project.write("assets/en/texts.csv", "text\nA museum")
    assert "1 in texts" in new_project.run("read")
    assert (new_project / "corpus/fr").exists()
    assert "Deleting corpus/fr" in new_project.run("clean")


def test_update_refuses_model_trained_on_sample(trained_project):
    record = json.loads((trained_project / "training/en/variables.json").read_text())
    trained_project.write("training/en/variables.json", json.dumps(record | {"sources": {"train": "assets/sample/en"}}))
    assert "en has no model that was trained on its inputs" in trained_project.run("extract", fails=True)


def test_overridden_starter_stays_in_force(trained_project):
    trained_project.run("train", "--vars.starter", "opinions")
    assert "Will skip train-en" in (plan := trained_project.run("plan", "--vars.langs", "en"))
    assert "vars.starter stays 'opinions' for en" in plan
    assert "'bundled' for de and 'opinions' for en" in trained_project.run("all", fails=True)


def test_highlight_quotes_edited_review_or_refuses(trained_project):
    header, *rows = (trained_project / "assets/en/reviews.csv").read_text().splitlines()
    edited_rows = [",".join([*row.split(",")[:3], "The room was dirty and the staff was rude."]) for row in rows]
    trained_project.write("assets/en/reviews.csv", "\n".join([header, *edited_rows]))
    trained_project.run_python("scripts/read.py", "en")
    for script in ("highlight", "tag", "postprocess"):
        arguments = (f"scripts/{script}.py", "en", "unused-encoder")
        assert "were made from other texts" in trained_project.run_python(*arguments, fails=True)
    assert parse_executed_steps(trained_project.run("highlight")) == {"read-en", "extract-en", "highlight-en"}


def test_extract_script_caches_under_the_model_that_predicted(trained_project):
    trained_project.write("assets/en/decisions.csv", "phrase,decision\nstoryteller,accept")
    for script in ("read", "extract"):
        trained_project.run_python(f"scripts/{script}.py", "en")
    trained_project.run("extract")
    mentions = trained_project.read_table("output/en/mentions.parquet")
    assert {row["score"] for row in mentions if row["phrase"] == "storyteller"} == {1.0}


def test_input_edited_and_reverted_during_step_reruns_it(new_project, monkeypatch):
    monkeypatch.chdir(new_project.root)
    new_project.write("assets/en/texts.csv", "text\nA museum")
    step = load_steps("daily", load_variables().values, "read")[-1]
    with record_run(step):
        pass
    assert find_rerun_reason(step) is None
    with record_run(step):
        (new_project / "assets/en/texts.csv").rename(new_project / "backup.csv")
        new_project.write("assets/en/texts.csv", "text\nA castle")
        shutil.copyfile(new_project / "backup.csv", new_project / "assets/en/texts.csv")
    assert find_rerun_reason(step) == "assets/en/texts.csv changed"
