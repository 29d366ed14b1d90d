"""Feedback is saved to tables in every format, without altering their other content."""

import codecs
import json
import os
import signal
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from report_results import FORMULA, MARKUP, create_empty_project

from tagscout.commands.merge import main as merge_choices
from tagscout.errors import InputError
from tagscout.feedback.events import FeedbackBatch
from tagscout.feedback.saved import load_saved_feedback
from tagscout.feedback.saving import save_feedback
from tagscout.inputs.catalog import read_catalog
from tagscout.inputs.columns import DECISIONS
from tagscout.inputs.tables import open_language

INPUT_DIRECTORY = Path("assets/en")
DATE = "2025-05-01T10:00:00.000Z"


@pytest.fixture(autouse=True)
def empty_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    create_empty_project("en", "de")


def build_decision(phrase, decision="accept", **fields):
    return {"lang": "en", "phrase": phrase, "decision": decision, "date": DATE} | fields


def build_check(product_id, answer, **fields):
    return {"lang": "en", "product_id": product_id, "tag": "museum", "answer": answer, "date": DATE} | fields


def save_events(*decisions, checks=()):
    return save_feedback(FeedbackBatch(decisions=decisions, tag_checks=checks))


def load_catalog(lang="en"):
    directory = open_language(lang)
    result = read_catalog(directory)
    directory.diagnostics.raise_errors()
    return result


def list_new_tags(lang="en"):
    return [tag.tag for tag in load_catalog(lang).tags[2:]]


def write_table(name):
    """Write a decisions table that has one rejection and a non-standard column."""
    path = INPUT_DIRECTORY / name
    path.parent.mkdir(exist_ok=True)
    row = {"Phrase": "café", "decision": "reject", "note": "too broad"}
    if path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist([row]), path)
    elif path.suffix == ".xlsx":
        workbook = openpyxl.Workbook()
        for cells in ([], [None, "Our decisions"], [], [None, *row], [None, *row.values()]):
            workbook.active.append(cells)
        workbook.save(path)
    elif path.suffix == ".jsonl":
        path.write_text(json.dumps(row))
    else:
        delimiter = "\t" if path.suffix == ".tsv" else ","
        path.write_text(f"{delimiter.join(row)}\n{delimiter.join(row.values())}", encoding="utf-8")


TABLE_FILE_NAMES = ["decisions.csv", "Decisions.tsv", "decisions.jsonl", "decisions.parquet", "decisions.xlsx"]


@pytest.mark.parametrize("name", [*TABLE_FILE_NAMES, "decisions/zz.jsonl"])
def test_events_round_trip_and_preserve_existing_rows(name):
    write_table(name)
    before = sorted(INPUT_DIRECTORY.rglob("*"))
    phrases = [FORMULA, "'=quoted", MARKUP, '温泉, "onsen"; spa', "007 tour", "a\x01_x0041_"]
    assert save_events(*(build_decision(phrase, group="-odd", by="Ana") for phrase in phrases)).added == 6
    assert sorted(INPUT_DIRECTORY.rglob("*")) == before
    assert list_new_tags() == phrases
    assert {tag.group for tag in load_catalog().tags[2:]} == {"-odd"}
    first_row = next(open_language("en").iter_rows(DECISIONS))
    assert (first_row["phrase"], first_row["decision"], first_row["note"]) == ("café", "reject", "too broad")


@pytest.mark.parametrize("name", TABLE_FILE_NAMES)
def test_withdrawal_restores_previous_decision(name):
    write_table(name)
    save_events(build_decision("café"), build_decision("spa"))
    assert list_new_tags() == ["café", "spa"]
    assert save_events(build_decision("café", withdrawn=True), build_decision("zoo")).withdrawn == 1
    assert (list_new_tags(), load_catalog().rejected) == (["spa", "zoo"], ["café"])


@pytest.mark.parametrize(
    ("encoding", "bom"), [("cp1252", b""), ("utf-8", codecs.BOM_UTF8), ("utf-16-le", codecs.BOM_UTF16_LE)]
)
def test_csv_preserves_encoding_delimiter_line_ends_and_bytes(encoding, bom):
    original = 'Export\r\n\r\nphrase;decision;date\r\n"café";reject;"two\nlines"\r\n'
    (INPUT_DIRECTORY / "decisions.csv").write_bytes(bom + original.encode(encoding))
    save_events(build_decision("crêpe; cider"))
    assert (
        INPUT_DIRECTORY / "decisions.csv"
    ).read_bytes() == bom + f'{original}"crêpe; cider";accept;{DATE}\r\n'.encode(encoding)


def test_csv_falls_back_to_utf8_if_code_page_lacks_character():
    (INPUT_DIRECTORY / "decisions.csv").write_bytes("phrase,decision\ncafé,reject\n".encode("cp1252"))
    save_events(build_decision("温泉"))
    assert (INPUT_DIRECTORY / "decisions.csv").read_text(
        "utf-8-sig"
    ) == f"phrase,decision,date\ncafé,reject,\n温泉,accept,{DATE}\n"


@pytest.mark.parametrize("existing", [None, "decisions.csv", "decisions.jsonl", "decisions"])
def test_missing_or_empty_table_is_created(existing):
    if existing:
        (INPUT_DIRECTORY / existing).touch() if "." in existing else (INPUT_DIRECTORY / existing).mkdir()
    save_events(build_decision("spa"))
    assert list_new_tags() == ["spa"]
    assert len(list(INPUT_DIRECTORY.glob("decisions*"))) == 1


def test_formula_is_escaped_in_csv():
    save_events(build_decision("=1+1 tour"))
    assert "'=1+1 tour,accept" in (INPUT_DIRECTORY / "decisions.csv").read_text("utf-8-sig")


def test_mapped_column_names_are_used():
    project_file = Path("project.yml")
    project_file.write_text(
        project_file.read_text().replace("    decisions:\n", "    decisions: {phrase: term, tag: target}\n")
    )
    (INPUT_DIRECTORY / "decisions.csv").write_text("decision,term\nreject,café\n")
    save_events(build_decision("gallery", "alias", tag="museum"))
    lines = (INPUT_DIRECTORY / "decisions.csv").read_text("utf-8").splitlines()
    assert lines == ["decision,term,target,date", "reject,café,,", f"alias,gallery,museum,{DATE}"]


def test_workbook_preserves_other_parts_and_stores_formula_as_text():
    path, workbook = INPUT_DIRECTORY / "decisions.xlsx", openpyxl.Workbook()
    workbook.active["A1"] = "=1+1"
    sheet = workbook.create_sheet("Decisions")
    sheet.append(["phrase", "decision"])
    sheet["A500"].number_format = "@"
    workbook.save(path)

    def read_parts():
        with zipfile.ZipFile(path) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    before = read_parts()
    save_events(build_decision(FORMULA))
    assert [name for name, content in read_parts().items() if content != before[name]] == ["xl/worksheets/sheet2.xml"]
    cell = openpyxl.load_workbook(path)["Decisions"]["A2"]
    assert (cell.value, cell.data_type) == (FORMULA, "s")


def test_parquet_column_keeps_type_unless_it_alters_id():
    path = INPUT_DIRECTORY / "tag_checks.parquet"
    pq.write_table(pa.table({"product_id": [12], "tag": ["museum"], "answer": [True]}), path)
    save_events(checks=[build_check("13", "no")])
    assert pq.read_table(path)["product_id"].to_pylist() == [12, 13]
    save_events(checks=[build_check("007", "yes")])
    checks = load_saved_feedback(open_language("en"))["tag_checks"]
    assert [(row["product_id"], row["answer"]) for row in checks] == [("12", "yes"), ("13", "no"), ("007", "yes")]


def test_symlinked_table_keeps_link_and_permissions():
    Path("shared.csv").write_text("phrase,decision\n")
    Path("shared.csv").chmod(0o664)
    (INPUT_DIRECTORY / "decisions.csv").symlink_to(Path("shared.csv").absolute())
    save_events(build_decision("spa"))
    assert "spa,accept" in Path("shared.csv").read_text()
    assert Path("shared.csv").stat().st_mode & 0o777 == 0o664


def test_events_are_saved_to_sample_while_it_is_in_use():
    Path("assets").rename("sample")
    Path("assets").mkdir()
    Path("sample").rename("assets/sample")
    save_events(build_decision("spa"))
    assert [path.as_posix() for path in Path("assets").rglob("decisions*")] == ["assets/sample/en/decisions.csv"]


def test_error_in_any_table_prevents_all_writes():
    (INPUT_DIRECTORY / "decisions.csv").write_text("word,verdict\nspa,good\n")
    with pytest.raises(InputError, match=r"decisions\.csv: has no column 'phrase'"):
        save_events(build_decision("Therme", lang="de"), build_decision("spa"))
    assert (INPUT_DIRECTORY / "decisions.csv").read_text() == "word,verdict\nspa,good\n"
    assert not Path("assets/de/decisions.csv").exists()


def merge_events(*decisions, checks=()):
    Path("choices.json").write_text(json.dumps({"decisions": decisions, "tag_checks": checks}))
    merge_choices(Path("choices.json"))


def test_merge_saves_each_language_and_lists_conflicts(caplog):
    merge_events(
        build_decision("spa", by="Ana"),
        build_decision("zoo"),
        build_decision("Therme", lang="de"),
        checks=[build_check("007", "yes")],
    )
    assert (list_new_tags(), list_new_tags("de")) == (["spa", "zoo"], ["Therme"])
    assert "Conflicts" not in caplog.text
    caplog.clear()
    merge_events(
        build_decision("Spas", "reject", by="Bo"),
        build_decision("zoo", "reject", replaces="accepted"),
        checks=[build_check("007", "no")],
    )
    output = caplog.text
    assert "'Spas' was accepted by Ana, and is now rejected by Bo" in output
    assert "'museum' on product 007 has a yes and now a no" in output
    assert "zoo" not in output
    assert load_catalog().rejected == ["Spas", "zoo"]


def test_merge_is_idempotent(caplog):
    merge_events(build_decision("spa"), checks=[build_check("007", "yes")])
    merge_events(build_decision("spa", "reject", date="2025-06-01T10:00:00.000Z"))
    before = {path: path.read_bytes() for path in INPUT_DIRECTORY.iterdir()}
    merge_events(build_decision("spa"), checks=[build_check("007", "yes")])
    assert {path: path.read_bytes() for path in INPUT_DIRECTORY.iterdir()} == before
    assert "0 added, 0 withdrawn, 2 already saved" in caplog.text


def test_only_invalid_decision_is_refused():
    with pytest.raises(InputError, match=r"not saved.*\n.*'sauna', made an alias of 'nothing'"):
        merge_events(
            build_decision("baths", "alias", tag="spa"),
            build_decision("sauna", "alias", tag="nothing"),
            build_decision("spa"),
        )
    assert [tag.names for tag in load_catalog().tags[2:]] == [["spa", "baths"]]
    assert [
        refusal.choice.phrase for refusal in save_events(build_decision("spa", "reject"), build_decision("zoo")).refused
    ] == ["spa"]
    assert list_new_tags() == ["spa", "zoo"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "Press Download"),
        ('{"decisions": [', "Invalid JSON"),
        (json.dumps({"decisions": [build_decision("spa"), build_decision("zoo", "maybe")]}), "decisions #2 decision"),
        (json.dumps({"decisions": [build_decision("zoo", "alias")]}), "an alias needs its tag"),
        (json.dumps({"decisions": [build_decision("spa"), build_decision("zoo", lang="it")]}), "There is no directory"),
    ],
)
def test_invalid_feedback_file_raises_error_and_saves_nothing(content, message):
    if content:
        Path("choices.json").write_text(content)
    with pytest.raises(InputError, match=message):
        merge_choices(Path("choices.json"))
    assert not list(INPUT_DIRECTORY.glob("decisions*"))


def test_concurrent_saves_lose_no_event():
    phrases = [f"tour {number}" for number in range(12)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(save_events, map(build_decision, phrases)))
    assert sorted(list_new_tags()) == sorted(phrases)


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_kill_during_save_leaves_table_intact_and_unlocked():
    save_events(build_decision("spa"))
    Path("choices.json").write_text(json.dumps({"decisions": [build_decision("zoo")]}))
    setup_code = "import os, pathlib; os.fsync = lambda _: os.kill(os.getpid(), 9); from tagscout.commands import merge"
    killed = subprocess.run([sys.executable, "-c", f"{setup_code}; merge.main(pathlib.Path('choices.json'))"])
    assert killed.returncode == -signal.SIGKILL
    assert list_new_tags() == ["spa"]
    merge_choices(Path("choices.json"))
    assert list_new_tags() == ["spa", "zoo"]
    assert sorted(path.name for path in INPUT_DIRECTORY.iterdir()) == ["catalog.csv", "decisions.csv"]


def test_csv_with_spaces_after_delimiters_is_edited_in_its_dialect():
    (INPUT_DIRECTORY / "decisions.csv").write_text('phrase, decision, note\nzoo, reject, "two\nlines"\n')
    save_events(build_decision("spa"))
    rows = [(row["phrase"], row["note"], row["date"]) for row in open_language("en").iter_rows(DECISIONS)]
    assert rows == [("zoo", "two\nlines", ""), ("spa", "", DATE)]
