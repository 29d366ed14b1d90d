"""`all` and the single steps, on the tiny encoder."""

import json
import shutil
import subprocess
import sys

import pytest
import spacy
import srsly
from projects import ROOT, Project, format_jsonl, parse_executed_steps

from tagscout.datasets.splits import compute_text_key
from tagscout.model.corpus import read_docs
from tagscout.project.launch import PRELOADED_MODULES, launch_command


def format_gold(count, label="INTEREST", first_day=0):
    span = {"start": 8, "end": 15, "label": label}
    return format_jsonl(
        *({"text": f"We went zorbing on day {day}.", "spans": [span]} for day in range(first_day, first_day + count))
    )


def test_every_step_declares_help_deps_and_outputs():
    project = srsly.read_yaml(ROOT / "project.yml")
    steps = [command for command in project["commands"] if command["name"] in project["workflows"]["language"][:-1]]
    assert [step["name"] for step in steps if not all(map(step.get, ("help", "deps", "outputs")))] == []


def test_mention_offsets_index_input_cells_and_phrases_join_candidates(shared_trained_project):
    cells = {
        (source, row["id"], field): cell
        for source in ("products", "reviews")
        for row in shared_trained_project.read_table(f"assets/de/{source}.csv")
        for field, cell in row.items()
    }
    cells |= {
        ("texts", path.name, "text"): path.read_text()
        for path in (shared_trained_project / "assets/de/texts").iterdir()
    }
    mentions = shared_trained_project.read_table("output/de/mentions.parquet")
    assert {mention["source"] for mention in mentions} == {"products", "reviews", "texts"}
    for mention in mentions:
        cell = cells[mention["source"], mention["doc_id"], mention["field"]]
        assert cell[mention["start"] : mention["end"]] == mention["text"]
    candidates = shared_trained_project.read_candidates("de")
    assert {mention["phrase"] for mention in mentions} == set(candidates)
    assert sum(int(row["count"]) for row in candidates.values()) == len(mentions)
    assert (candidates["Museum"]["status"], candidates["Museum"]["tag_id"]) == ("known", "museum")


def test_saved_pipeline_matches_catalog_and_metrics_name_their_data(shared_trained_project):
    doc = spacy.load(shared_trained_project / "training/en/interests/model-best")("Two WINE-TASTINGS.")
    assert "WINE-TASTINGS" in [ent.text for ent in doc.ents]
    metrics = json.loads((shared_trained_project / "metrics/en/interests.json").read_text())
    assert "not measured on your data" in metrics["measured_on"]
    assert metrics["measured_on_gold"] is False
    assert metrics["train_dev_gap"] == metrics["train_f"] - metrics["dev_f"]


def test_splits_are_disjoint(shared_trained_project):
    train, dev, test = (
        {compute_text_key(doc.text) for doc in read_docs(shared_trained_project / f"corpus/en/interests/{split}.spacy")}
        for split in ("train", "dev", "test")
    )
    assert min(map(len, (train, dev, test))) > 0
    assert len(train | dev | test) == len(train) + len(dev) + len(test)


def test_each_language_has_separate_log(shared_trained_project):
    log = (shared_trained_project / "logs/de.log").read_text()
    assert "train-de" in log
    assert "train-en" not in log


def test_up_to_date_steps_are_skipped_in_workflow_and_singly(trained_project):
    assert parse_executed_steps(trained_project.run_python("-m", "spacy", "project", "run", "all")) == set()
    assert "Skipping train-de" in trained_project.run("train", "--vars.lang", "de")


def test_written_config_runs_with_plain_spacy_train(trained_project):
    trained_project.run_python("-m", "spacy", "train", "training/en/interests/config.cfg", "--output", "by-hand")
    assert spacy.load(trained_project / "by-hand/model-best").pipe_names == ["interests"]


def test_blocklist_edit_skips_training_and_extraction(trained_project):
    phrase = next(phrase for phrase, row in trained_project.read_candidates().items() if row["status"] == "new")
    trained_project.write("assets/en/blocklist.txt", phrase)
    plan = trained_project.run("plan")
    assert "Will run read-en: assets/en/blocklist.txt is new" in plan
    assert "May run postprocess-en" in plan
    assert "Will skip read-de" in plan
    output = trained_project.run("all")
    assert parse_executed_steps(output) == {"read-en", "postprocess-en", "highlight-en", "report-page"}
    assert trained_project.read_candidates()[phrase]["status"] == "blocked"


def test_decisions_become_training_data(trained_project):
    trained_project.write("assets/en/decisions.csv", "phrase,decision\nstoryteller,accept\ntumbler,reject")
    trained_project.run("annotate")
    user_docs = [
        doc for doc in read_docs(trained_project / "corpus/en/interests/train.spacy") if "rejected" in doc.spans
    ]
    assert "storyteller" in {ent.text for doc in user_docs for ent in doc.ents}
    assert {span.text for doc in user_docs for span in doc.spans["rejected"]} == {"tumbler"}
    assert "Will run train-en" in trained_project.run("plan")


def test_language_config_retrains_only_that_language(trained_project):
    trained_project.write("configs/de/accuracy-interests.cfg", "[training]\ndropout = 0.25\n")
    output = trained_project.run("all")
    assert "Running train-de: configs/de/accuracy-interests.cfg is new" in output
    assert all(step.endswith("-de") for step in parse_executed_steps(output) - {"report-page"})
    assert "train-opinions-de" not in parse_executed_steps(output)
    assert "dropout = 0.25" in (trained_project / "training/de/interests/config.cfg").read_text()


def test_failed_language_keeps_outputs_and_others_continue(trained_project):
    previous_bytes = (trained_project / "output/en/candidates.csv").read_bytes()
    trained_project.write("assets/en/catalog.csv", "name\nmuseum")
    trained_project.write("assets/italian/texts.csv", "text\nUn museo")
    trained_project.write("assets/de/decisions.csv", "phrase,decision\nZorbing,accept")
    output = trained_project.run("all", fails=True)
    assert "assets/en/catalog.csv: has no column 'tag'" in output
    assert "Use 'it' for Italian" in output
    assert (trained_project / "output/en/candidates.csv").read_bytes() == previous_bytes
    assert trained_project.read_table("output/de/catalog.csv")[-1]["tag"] == "Zorbing"


def test_failed_training_keeps_previous_model(trained_project):
    previous_bytes = (
        trained_project / "training/en/interests/model-trained/interests/weights.safetensors"
    ).read_bytes()
    trained_project.write("configs/en/accuracy-interests.cfg", "[training]\ndropuot = 0.5\n")
    assert "'training.dropuot' is not a setting" in trained_project.run("all", fails=True)
    assert (
        trained_project / "training/en/interests/model-trained/interests/weights.safetensors"
    ).read_bytes() == previous_bytes


def test_new_languages_run_separately_with_minimal_inputs(trained_project):
    # Random weights find only the phrases that they were trained on.
    starter = srsly.read_jsonl(trained_project / "assets/starter/en/interests/mixed.jsonl")
    english = [row["text"] for row in sorted(starter, key=lambda row: -len(row["spans"]))[:3]]
    trained_project.write("assets/en-GB/texts.jsonl", format_jsonl(*({"text": text} for text in english)))
    trained_project.write("assets/en-GB/catalog.csv", "tag\nmatches nothing")
    trained_project.write("assets/tr/texts.jsonl", format_jsonl({"text": "İyi bir PİKNİK ve IRMAKLAR."}))
    trained_project.write("assets/tr/catalog.csv", "tag\npiknik\nırmak")
    trained_project.write("assets/zh/texts.jsonl", format_jsonl({"text": "我们去了温泉。"}))
    trained_project.write("assets/zh/catalog.csv", "tag\n温泉")
    trained_project.write("configs/zh/accuracy-interests.cfg", "[components.interests]\nthreshold = 1.1")
    trained_project.write("configs/tr/accuracy-interests.cfg", "[components.interests]\nthreshold = 1.1")
    output = trained_project.run("all", "--vars.langs", "en,en-GB,tr,zh")
    assert [(row["start"], row["text"]) for row in trained_project.read_table("output/zh/mentions.parquet")] == [
        (4, "温泉")
    ]
    assert all(step.endswith(("-en-GB", "-tr", "-zh")) for step in parse_executed_steps(output) - {"report-page"})
    assert "the base model is used as it is" in output
    assert "new" in {row["status"] for row in trained_project.read_candidates("en-GB").values()}
    known = {
        row["variants"]: row["tag"]
        for row in trained_project.read_candidates("tr").values()
        if row["status"] == "known"
    }
    assert known == {"PİKNİK": "piknik", "IRMAKLAR": "ırmak"}


def test_gold_only_inputs_train_and_remove_stale_candidates(trained_project):
    shutil.rmtree(trained_project / "assets/en")
    trained_project.write("assets/en/gold/interests/train.jsonl", format_gold(60))
    trained_project.write("assets/en/gold/interests/test.jsonl", format_gold(5, first_day=58))
    output = trained_project.run("all", "--vars.langs", "en", "--vars.allow_shrink", "true")
    assert "2 texts also occur in dev or test" in output
    assert "Discover is off" in output
    assert not (trained_project / "output/en/candidates.csv").exists()
    metrics = json.loads((trained_project / "metrics/en/interests.json").read_text())
    assert (metrics["measured_on"], metrics["texts"]) == ("your gold test set", 5)
    assert metrics["measured_on_gold"] is True


def test_force_option_reaches_scheduled_steps(new_project):
    new_project.run("read", "--vars.lang", "es")
    assert "Running read-es: it was forced" in new_project.run("read", "--vars.lang", "es", "--force")


def test_dry_option_runs_nothing_and_names_plan(new_project):
    for step in ("all", "read"):
        assert "spacy project run plan" in new_project.run(step, "--dry")
    assert not (new_project / "corpus/en").exists()


def test_invalid_variable_name_or_value_fails(new_project):
    assert "Did you mean vars.langs?" in new_project.run("all", "--vars.langss", "en", fails=True)
    assert "Did you mean vars.lang?" in new_project.run("annotate", "--vars.lnag=de", fails=True)
    assert "the profiles are accuracy" in new_project.run("all", "--vars.profile", "acuracy", fails=True)
    assert "no directory assets/it" in new_project.run("train", "--vars.lang", "it", fails=True)
    new_project.edit("project.yml", "  jobs: 0\n", "  jobs: 0\n  stater: none\n")
    assert "project.yml: vars.stater is not a variable" in new_project.run("all", fails=True)


def test_pull_restores_every_language_as_up_to_date(trained_project, tmp_path):
    remote = tmp_path / "remote"
    trained_project.run_python("-m", "weasel", "push", remote)
    result_directories = ("corpus", "training", "metrics", "output")
    ignored = shutil.ignore_patterns(*result_directories, "logs", "project.lock")
    clone = Project(shutil.copytree(trained_project.root, tmp_path / "colleague", ignore=ignored))
    for directory in result_directories:
        clone.write(f"{directory}/.gitkeep", "")
    clone.run_python("-m", "weasel", "pull", remote)
    assert clone.read_candidates("de") == trained_project.read_candidates("de")
    assert parse_executed_steps(clone.run("all")) == set()


def test_preloaded_modules_are_importable():
    # The fork server ignores an ImportError. A subprocess, since the first module changes the environment.
    subprocess.run([sys.executable, "-c", f"import {', '.join(PRELOADED_MODULES)}"], check=True)


@pytest.mark.skipif(sys.platform != "linux", reason="steps are forked only on Linux")
def test_only_forked_step_has_gpus_hidden(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3")
    (tmp_path / "step.py").write_text("import os; print(repr(os.environ['CUDA_VISIBLE_DEVICES']))")
    lines = []
    for forked in (True, False):
        assert launch_command(
            ["python", str(tmp_path / "step.py")], {"OMP_NUM_THREADS": "1"}, lines.append, forked=forked
        )
    assert lines == ["''\n", "'3'\n"]
