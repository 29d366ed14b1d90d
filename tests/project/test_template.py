"""Creating and cloning projects, the setup commands, and model wheels."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
from projects import ROOT, Project, format_jsonl

from tagscout.errors import InputError
from tagscout.project.scaffold import create_language_directory, create_project
from tagscout.project.split import split_export

REVIEWS = {
    "en": "We had a wonderful afternoon, and the guide knew everything about the town.",
    "de": "Wir hatten einen wunderbaren Nachmittag, und der Führer wusste alles über die Stadt.",
    "pl": "Spędziliśmy wspaniałe popołudnie, a przewodnik wiedział wszystko o mieście.",
    "none": "👍👍",
}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, committed to a temporary repository."""
    directory = tmp_path_factory.mktemp("repository")
    for name in ("tagscout", "scripts", "configs", "assets/starter", "assets/sample"):
        shutil.copytree(ROOT / name, directory / name)
    for name in ("project.yml", "pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, directory)
    for command in ("init -b main", "add .", "-c user.name=test -c user.email=test@example.com commit -m template"):
        subprocess.run(["git", *command.split()], cwd=directory, check=True, capture_output=True)
    return directory


def build_isolated_environment(*directories):
    """Return an environment for `python -S`, in which this checkout cannot be imported but its dependencies can."""
    return os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [*directories, sysconfig.get_path("purelib")]))}


def test_cloned_project_runs(repository, tmp_path, encoder):
    Project(tmp_path).run_python("-m", "spacy", "project", "clone", ".", "clone", "--repo", repository.as_uri())
    project = Project(tmp_path / "clone").use_tiny_models(encoder)
    (project / "assets/sample/es/reviews.csv").unlink()
    project.run("all", "--vars.langs", "es")
    assert project.read_candidates("es")["museo"]["status"] == "known"


def test_package_installed_from_git_creates_runnable_project(repository, tmp_path, encoder):
    parent_directory, site = Project(tmp_path), tmp_path / "site"
    parent_directory.run_python(
        "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--target", site, f"git+{repository.as_uri()}"
    )
    parent_directory.run_python("-S", site / "bin/tagscout", "new", "fresh", env=build_isolated_environment(site))
    project = Project(tmp_path / "fresh").use_tiny_models(encoder)
    assert (project / "README.md").read_text().startswith("# A Tagscout project")
    assert "/training/*" in (project / ".gitignore").read_text()
    project.run_python("-m", "weasel", "run", "all", ".", "--vars.langs", "en", env=build_isolated_environment(site))
    assert project.read_candidates()["museum"]["status"] == "known"


def test_model_wheel_loads_without_tagscout_encoder_or_network(trained_project, tmp_path):
    trained_project.run("package", "--vars.langs", "de")
    wheel, opinions_wheel = sorted((trained_project / "packages").glob("*/*.whl"))
    site = tmp_path / "site"
    assert opinions_wheel.name.startswith("de_opinions-1.0.0")
    zipfile.ZipFile(wheel).extractall(site)
    required = re.findall(r"Requires-Dist: ([\w-]+)", next(site.glob("*.dist-info/METADATA")).read_text())
    assert "spacy" in required and "tagscout" not in required
    description = next(site.rglob("model.json"))
    saved = json.loads(description.read_text())
    description.write_text(json.dumps(saved | {"encoder": saved["encoder"] | {"name": "no/such-encoder"}}))
    code = "import de_interests, spacy, tagscout; print(tagscout.__file__, spacy.load('de_interests')('Museen').ents)"
    output = trained_project.run_python(
        "-S", "-c", code, env=build_isolated_environment(site) | {"HF_HUB_OFFLINE": "1"}
    )
    assert str(site) in output
    assert "(Museen,)" in output


def test_create_project_never_overwrites(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(InputError, match=r"README.md already exists"):
        create_project(tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("README.md", "mine")]


def test_add_language_keeps_existing_files_and_accepts_other_formats(new_project, monkeypatch, caplog):
    monkeypatch.chdir(new_project.root)
    new_project.write("assets/pt-BR/catalog.tsv", "tag\nmuseu")
    create_language_directory("pt-BR")
    assert "no starter texts" in caplog.text
    assert not (new_project / "assets/pt-BR/catalog.csv").exists()
    assert (new_project / "assets/pt-BR/reviews.csv").read_text("utf-8-sig") == "id,product_id,date,text\n"
    new_project.write("assets/pt-BR/products.jsonl", format_jsonl({"id": 1, "title": "Um museu"}))
    assert "1 tags, 0 gold texts, and cells of text: 1 in products" in new_project.run("read", "--vars.lang", "pt-BR")


@pytest.mark.parametrize(
    ("lang", "notes"), [("yo", ["no lemmas", "spelling check is off"]), ("th", ["pip install pythainlp"])]
)
def test_add_language_lists_limitations_and_missing_packages(new_project, lang, notes):
    output = new_project.run_python(Path(sys.executable).with_name("tagscout"), "add-language", lang)
    assert [note for note in notes if note not in output] == []


def test_check_lists_every_diagnostic_with_location(new_project):
    tags = ["musuem", "wine tasting", "Wine Tastings", "tasting wine", "stained glass", "strained glass"]
    new_project.write("assets/en/catalog.csv", "\n".join(["tag", *tags]))
    new_project.write("assets/en/products.csv", "id,title\n1,A\n1,B\n2,C,D")
    new_project.write("assets/en/reveiws.csv", "product_id,text\n1,Fine")
    new_project.write(
        "assets/en/gold/interests/dev.jsonl", format_jsonl({"text": "A museum", "spans": [{"start": 20, "end": 30}]})
    )
    new_project.write("assets/de/decisions.csv", "phrase,decision\nZoo,vielleicht")
    new_project.write("assets/english/texts.csv", "text\nHello")
    output = new_project.run("check", fails=True)
    expected = [
        "catalog.csv, row 2: 'musuem' may be a typo for 'museum'",
        "catalog.csv, row 4: 'Wine Tastings' duplicates 'wine tasting'",
        "catalog.csv, row 5: 'tasting wine' may duplicate 'wine tasting'",
        "catalog.csv, row 7: 'strained glass' may duplicate 'stained glass'",
        "products.csv, row 3: the id '1'",
        "products.csv, row 4: has more cells",
        "Did you mean reviews.csv?",
        "dev.jsonl, line 1: unusable",
        "decisions.csv, row 2: 'vielleicht' is not a decision",
        "Use 'en' for English",
        "errors: 4",
    ]
    assert [line for line in expected if line not in output] == []


@pytest.fixture
def export_project(new_project, monkeypatch):
    monkeypatch.chdir(new_project.root)
    rows = "".join(f"007;{text};5\n" for text in REVIEWS.values())
    new_project.write("export.csv", f"Product ID;Text;stars\n{rows}")
    return new_project


def test_split_assigns_rows_by_language_and_lists_unassigned(export_project):
    export_project.run("split", "--vars.langs", "en,de-AT")
    for directory in ("en", "de-AT"):
        row = json.loads((export_project / f"assets/{directory}/reviews.jsonl").read_text())
        assert row == {"product_id": "007", "text": REVIEWS[directory[:2]], "stars": "5"}
    unassigned_rows = export_project.read_table("output/unplaced.csv")
    assert [(row["export_row"], row["text"]) for row in unassigned_rows] == [
        ("4", REVIEWS["pl"]),
        ("5", REVIEWS["none"]),
    ]
    assert "stars" not in unassigned_rows[0]
    assert "Polish" in unassigned_rows[0]["why_unplaced"]


def test_split_prefers_language_column(export_project):
    export_project.write("products.csv", "id,title,Language\n1,Tapas,es-MX\n2,Tapas,German")
    split_export(Path("products.csv"))
    assert [
        json.loads((export_project / f"assets/{lang}/products.jsonl").read_text())["id"] for lang in ("es", "de")
    ] == [
        "1",
        "2",
    ]


def test_split_writes_nothing_if_target_exists(export_project):
    export_project.write("assets/de/reviews.csv", "product_id,text\n1,Meins")
    with pytest.raises(InputError, match=r"reviews.csv already exists"):
        split_export(Path("export.csv"), langs="en,de")
    assert not (export_project / "assets/en").exists()
    assert (export_project / "assets/de/reviews.csv").read_text() == "product_id,text\n1,Meins"


def test_message_escapes_characters_missing_from_console_encoding(new_project):
    new_project.write("assets/pl/products.csv", "id,title,wysyłka\n1,Rower,tak\n")
    output = new_project.run_python("scripts/check.py", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert r"wysy\u0142ka" in output
