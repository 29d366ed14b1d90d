"""`tagscout upgrade`, on a project that version 0.2.0 made."""

import json
import shutil
from pathlib import Path

import pytest
import yaml
from projects import ROOT, Project, parse_executed_steps

from tagscout.project.migration import migrate_model_variables
from tagscout.project.upgrade import merge_project_files, upgrade_project
from tagscout.project.variables import load_variables

OLD_SCRIPT = "from tagscout.command import run\n\ndef main():\n    import tagscout.removed\n\nrun(main, alone=False)\n"


@pytest.fixture
def old_project(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/fixtures/format-1/project", tmp_path / "project"))
    return Project(tmp_path / "project")


def test_old_project_names_upgrade_and_then_runs_with_its_models_and_decisions(old_project):
    old_project.write("scripts/all.py", OLD_SCRIPT)
    assert "Run: tagscout upgrade" in old_project.run("update", fails=True)
    inputs, catalog = old_project.read_files("assets"), old_project.read_table("output/en/catalog.csv")
    model_files = old_project.read_files("training/en/interests/model-trained")
    upgrade_project()
    assert "extract-en" in parse_executed_steps(old_project.run("update"))
    assert old_project.read_files("assets") == inputs
    assert old_project.read_files("training/en/interests/model-trained") == model_files
    assert old_project.read_table("output/en/catalog.csv") == catalog


def test_upgrade_backs_up_edited_files_and_keeps_user_files(old_project):
    user_files = {"configs/en/accuracy-interests.cfg": "[training]\n", "scripts/export.py": "print()\n"}
    edited_files = {"configs/base-interests.cfg": "# Edited\n", "scripts/stamp.py": "# Edited and obsolete\n"}
    for name, text in (user_files | edited_files).items():
        old_project.write(name, text)
    upgrade_project()
    [backup_directory] = Path("backups").iterdir()
    assert {name: (backup_directory / name).read_text() for name in edited_files} == edited_files
    assert {name: Path(name).read_text() for name in user_files} == user_files
    assert Path("configs/base-interests.cfg").read_bytes() == (ROOT / "configs/base-interests.cfg").read_bytes()
    assert not Path("scripts/stamp.py").exists()
    files = old_project.read_files(".")
    upgrade_project()
    assert old_project.read_files(".") == files


def test_merge_keeps_settings_custom_commands_and_template_comments():
    project = """
title: Läden
vars:
    model_version: 1.10
    langs: "en,de"
    columns: {reviews: {text: "no"}}
    threshold: 3
assets:
- {dest: assets/en/products.csv, url: "https://example.com/a?b=c#d"}
remotes: {default: s3://bucket}
commands:
- {name: stamp, script: [old]}
- {name: export, script: ["python export.py ${vars.threshold}"], no_skip: true}
"""
    template = (ROOT / "project.yml").read_text()
    text = merge_project_files(template, project, ["stamp"])
    merged, expected, original = map(yaml.safe_load, (text, template, project))
    expected["commands"].append(original.pop("commands")[1])
    assert merged == expected | original | {"vars": expected["vars"] | original["vars"]}
    assert "  model_version: 1.10\n" in text
    assert text.count("# ") == template.count("# ")


def test_migration_keeps_variables_of_old_run_in_force(old_project):
    upgrade_project()
    scripts = {"starter": "python scripts/starter.py opinions", "train-en": 'python t.py en interests "my model" 3'}
    old_project.write("project.lock", json.dumps({name: {"script": [line]} for name, line in scripts.items()}))
    old_project.write("corpus/stamps/recipes/en/distil-interests", '{"profile": "efficiency"}')
    migrate_model_variables(load_variables().defaults)
    record = json.loads(Path("training/en/variables.json").read_text())
    assert {name: entry["value"] for name, entry in record["variables"].items()} == {
        "profile": "efficiency",
        "vectors": "none",
        "pipeline": "none",
        "starter": "opinions",
        "encoder": "my model",
        "layers": "3",
    }
