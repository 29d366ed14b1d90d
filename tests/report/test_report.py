"""The report's embedded data, and the files that invalidate it."""

import json
import os
import re
from pathlib import Path

import pytest
from report_results import CANDIDATES, create_empty_project, write_candidates, write_results

from tagscout.errors import InputError
from tagscout.paths import REPORT, Paths
from tagscout.project.fingerprints import compute_file_digests
from tagscout.records import Text
from tagscout.report import candidates
from tagscout.report.document import make_report
from tagscout.report.history import update_history
from tagscout.report.results import ResultPaths, list_report_sources
from tagscout.storage.csv_files import write_csv
from tagscout.storage.files import write_text
from tagscout.storage.parquet import write_records

SAUNA = ("sauna", "new", "", "", 1.0, 1, "", "A sauna.", "", "", "")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    create_empty_project("en", "de")
    write_results()


def read_json_block(element_id="data-en"):
    make_report()
    return json.loads(re.search(rf'id="{element_id}">(.*?)</script>', REPORT.read_text("utf-8"))[1])


def read_candidates():
    table = read_json_block()["candidates"]
    rows = (dict(zip(table["columns"], row, strict=True)) for row in table["rows"])
    return {row["phrase"]: row for row in rows}


def read_summary():
    make_report()
    return json.loads(Path("metrics/en/review.json").read_text())


def compute_source_digest():
    return str(compute_file_digests(list_report_sources()))


def test_report_covers_only_languages_with_input_directory_and_results():
    Path("output/fr").mkdir()
    Path("output/fr/candidates.csv").write_bytes(Paths("en").candidates.read_bytes())
    assert read_json_block("languages") == {"en": "English"}


def test_report_tolerates_any_single_missing_file():
    for path in [path for directory in ("output", "metrics", "corpus") for path in Path(directory).rglob("*.*")]:
        backup = path.rename("backup")
        assert read_json_block()["name"] == "English", path
        backup.replace(path)


def test_corrupt_result_error_names_file():
    Paths("en").highlights.write_text("{oops\n")
    with pytest.raises(InputError, match=r"highlights\.jsonl.*Delete it"):
        make_report()


def test_candidate_examples_are_plain_text_sentences():
    assert read_candidates()["cavern tour"]["examples"] == ["Two Cavern Tours a day.", "The cavern tour lasts an hour."]


def test_check_excerpt_includes_mention_late_in_description():
    description = "Meet at noon. " * 40 + "We end at the <i>museum</i>. Bring a coat."
    write_records(Paths("en").tables / "products.parquet", Text, [Text("8", "8", "description", description)])
    row = ("8", "exhibitions", "Any wording.")
    write_csv(Paths("en").tag_sample_mentions, ("product_id", "tag", "phrase"), [("8", "exhibitions", "museum")])
    write_csv(Path("output/en/tag_sample.csv"), ("product_id", "tag", "reason"), [row])
    [(*_, phrase, _, excerpt)] = read_json_block()["tags"]["sample"]["rows"]
    assert phrase == "museum"
    assert excerpt.startswith("Meet at noon.")
    assert excerpt.endswith("… We end at the museum.")


def test_checks_are_shown_without_mention_file_as_in_version_0_2_0():
    assert not Paths("en").tag_sample_mentions.exists()
    assert read_json_block()["tags"]["sample"]["rows"] == [
        ["007", "museum", "Like City Museum.", "", "Deep Caves", "Bring boots. The cavern tour lasts an hour."],
        ["8", "museum", "The title says so.", "", "City Museum", ""],
    ]


def test_candidate_limit_keeps_top_rows_of_each_status(monkeypatch):
    monkeypatch.setattr(candidates, "MAX_CANDIDATES", 5)
    assert list(read_candidates()) == ["cavern tour", "cave tour", "wine sampling", "kayakking", "museum"]


def test_tag_limit_keeps_most_assigned_tags_and_total(monkeypatch):
    monkeypatch.setattr("tagscout.report.tags.MAX_TAGS", 1)
    view = read_json_block()["tags"]
    assert ([tag["tag"] for tag in view["tags"]], view["total"], view["overlaps"]) == (["museum"], 2, [])


def test_new_since_last_run_is_stable_across_reruns():
    assert read_summary()["new_since_last_run"] is None
    write_candidates([("Cavern Tours", *CANDIDATES[0][1:]), *CANDIDATES[1:], SAUNA])
    assert [phrase for phrase, row in read_candidates().items() if row["fresh"]] == ["sauna"]
    first = REPORT.read_bytes()
    assert read_summary()["new_since_last_run"] == 1
    assert REPORT.read_bytes() == first
    write_candidates([*CANDIDATES[:2], SAUNA])
    assert read_summary()["new_since_last_run"] == 0


def test_accepted_share_counts_top_candidates_of_earlier_runs():
    assert read_summary()["accepted_share"] is None
    decisions = "cavern tours,accept,\ncave tour,alias,museum\ncrêpe class,reject,\nnever proposed,accept,\n"
    Path("assets/en/decisions.csv").write_text(f"phrase,decision,tag\n{decisions}", encoding="utf-8")
    write_candidates([SAUNA])
    assert read_summary().items() >= {"accept": 1, "alias": 1, "reject": 1, "accepted_share": 0.3333}.items()


def test_source_digest_changes_only_with_results_or_decisions():
    first = compute_source_digest()
    make_report()
    write_candidates(CANDIDATES)
    os.utime(Paths("en").mentions, (0, 0))
    Path("assets/en/blocklist.txt").write_text("casino\n")
    assert compute_source_digest() == first
    write_candidates(CANDIDATES[::-1])
    second = compute_source_digest()
    Path("assets/en/decisions.csv").write_text("phrase,decision\n")
    third = compute_source_digest()
    Paths("en").highlights.unlink()
    assert len({first, second, third, compute_source_digest()}) == 4


def test_history_restarts_when_the_source_directory_changes():
    source_path = Paths("en").source
    write_text(source_path, "assets/sample/en")
    update_history("en", "1", ["sauna"], ["sauna"])
    assert update_history("en", "2", ["sauna", "pool"], ["pool"]).fresh == ["pool"]
    write_text(source_path, "assets/en")
    history = update_history("en", "3", ["kettle"], ["kettle"])
    assert (history.fresh, history.top) == (None, ["kettle"])


@pytest.mark.parametrize(("model_name", "is_listed"), [("efficiency/model-best", True), ("model-trained", False)])
def test_efficiency_curve_is_listed_only_for_the_chosen_model(model_name, is_listed):
    paths = ResultPaths("en")
    write_text(paths.selection_digest, f"{(paths.training / model_name).as_posix()}\ndigest")
    assert (paths.efficiency_curve in paths.curves.values()) is is_listed
