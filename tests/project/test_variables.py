"""How variables reach the steps, and which of them stay in force."""

import json
import shlex
import sys

import pytest
from weasel.util import load_project_config

from tagscout.command import run
from tagscout.errors import InputError
from tagscout.project.invocation import parse_invocation
from tagscout.project.model_variables import record_variables, resolve_variables
from tagscout.project.steps import load_steps
from tagscout.project.variables import Variables, load_variables


@pytest.fixture(autouse=True)
def project(new_project, monkeypatch):
    monkeypatch.chdir(new_project.root)
    for lang in ("en", "de"):
        new_project.write(f"assets/{lang}/texts.csv", "text\nMuseum")
    return new_project


def record_training(lang, **overrides):
    defaults = load_variables().defaults
    record_variables("train", defaults | overrides | {"lang": lang}, defaults)


def resolve_values(name, **overrides):
    resolved = resolve_variables(Variables(load_variables().defaults, overrides), ["de", "en"], trains=True)
    return [values[name] for values in resolved.values()]


def test_parse_invocation_keeps_values_as_typed():
    invocation = parse_invocation(
        ["all", ".", "--vars.model_version", "1.10", "--vars.a=b=c", "--vars.flag", "--force"]
    )
    assert (invocation.force, invocation.overrides) == (True, {"model_version": "1.10", "a": "b=c", "flag": "true"})


def test_version_in_project_file_keeps_trailing_zero(project):
    project.edit("project.yml", "model_version: 1.0.0", "model_version: 1.10")
    assert load_steps("daily", load_variables().values, "package")[-1].commands[0][-1] == "1.10"


def test_override_stays_in_force_for_its_language():
    record_training("en", profile="efficiency")
    record_training("de")
    assert resolve_values("profile") == ["accuracy", "efficiency"]
    assert resolve_values("profile", profile="accuracy") == ["accuracy", "accuracy"]


def test_new_language_follows_trained_languages():
    record_training("en", starter="opinions")
    assert resolve_values("starter") == ["opinions", "opinions"]


def test_edit_of_project_file_replaces_recorded_override(project):
    record_training("en", starter="opinions")
    project.edit("project.yml", "  starter: bundled", "  starter: none")
    assert resolve_values("starter") == ["none", "none"]


def test_conflicting_shared_variable_names_both_values():
    record_training("en", layers="3")
    record_training("de")
    with pytest.raises(InputError, match=r"vars\.layers was '6' for de and '3' for en"):
        resolve_values("layers")


def test_single_step_uses_the_only_language(project):
    (project / "assets/en").rename(project / "assets/fr")
    (project / "assets/de").rename(project / "de")
    assert load_variables().select_languages(single=True) == ["fr"]


def test_windows_command_splitting_gives_the_same_arguments(project, monkeypatch):
    overrides = {"vars.encoder": "C:/My Models/tiny", "vars.export": "my export.csv", "vars.langs": "en, de"}
    lines = [
        line
        for command in load_project_config(project.root, overrides=overrides)["commands"]
        for line in command["script"]
    ]
    received = []
    monkeypatch.setattr("tagscout.command.configure_logging", lambda: None)

    def record_arguments(arguments: list[str]):
        """Record the arguments."""
        received.append(arguments)

    for line in lines:
        monkeypatch.setattr(sys, "argv", ["script", "--", *shlex.split(line, posix=False)])
        with pytest.raises(SystemExit):
            run(record_arguments, alone=False)
    assert received == [shlex.split(line) for line in lines]
    assert "encoder=C:/My Models/tiny" in received[1]


def test_run_succeeds_with_windows_command_splitting(project):
    code = "import weasel, weasel.util.commands as commands; commands.is_windows = True; weasel.app()"
    project.run_python("-c", code, "run", "read", ".", "--vars.lang", "de", "--vars.date_order", "day-first")
    record = json.loads((project / "training/steps/read-de.json").read_text())
    assert record["variables"]["date_order"] == "day-first"
