from typing import get_args

import pytest
from input_files import select_columns

from tagscout.discover.curator import Status
from tagscout.errors import InputError
from tagscout.inputs.catalog import read_catalog
from tagscout.inputs.directory import open_input_directory
from tagscout.storage.csv_files import write_csv


def load_catalog(directory):
    inputs = open_input_directory(directory, {})
    result = read_catalog(inputs)
    inputs.diagnostics.raise_errors()
    return result


@pytest.mark.parametrize("status", get_args(Status))
def test_accept_in_candidates_copy_ignores_nearest_tag(read_inputs, status):
    decisions = f"phrase,status,tag,decision\nzorbing,{status},roses,accept"
    result = read_inputs({"catalog.csv": "tag\nroses", "decisions.csv": decisions})
    assert select_columns(result.catalog, "tag", "aliases") == [("roses", []), ("zorbing", [])]


def test_accept_ignores_nearest_tag_from_another_decision_and_keeps_edited_name(read_inputs):
    rows = "zorbing,new,tulips,accept\ntulips,known,tulips,accept\nkayakking,misspelled,kayaking,accept"
    result = read_inputs({"decisions.csv": f"phrase,status,tag,decision\n{rows}"})
    assert select_columns(result.catalog, "tag", "aliases") == [
        ("zorbing", []),
        ("tulips", []),
        ("kayaking", ["kayakking"]),
    ]


def test_alias_of_two_tags_error_names_both_rows(write_inputs):
    with pytest.raises(InputError, match=r"row 3: the alias 'Treks' .* 'hiking' \(.*row 2\)"):
        load_catalog(write_inputs({"catalog.csv": "tag,aliases\nhiking,trek\nclimbing,Treks"}))


def test_last_decision_for_phrase_is_applied(write_inputs):
    decisions = """phrase,decision,tag,group
        tulip fields,alias,tulips,
        tulips,reject,,
        Tulip,ACCEPT,tulips,nature
        glasblowing,accept,glassblowing,
        cavern tour,alias,Cave Tours,
        pothole,reject,,
        not yet,,,"""
    result = load_catalog(
        write_inputs({"catalog.csv": "tag,aliases,owner\ncave tour,pothole,sales", "decisions.csv": decisions})
    )
    assert [(tag.tag, tag.aliases, tag.group) for tag in result.tags] == [
        ("cave tour", ["cavern tour"], ""),
        ("tulips", ["tulip fields"], "nature"),
        ("glassblowing", ["glasblowing"], ""),
    ]
    assert result.tags[0].other_columns == [("owner", "sales")]
    assert result.rejected == ["pothole"]


@pytest.mark.parametrize("row", ["x,maybe,", "x,alias,nothing", "x,alias,"])
def test_invalid_decision_error_names_row(write_inputs, row):
    with pytest.raises(InputError, match=r"decisions.csv, row 2"):
        load_catalog(write_inputs({"decisions.csv": f"phrase,decision,tag\n{row}"}))


def test_escaped_formula_round_trips_through_catalog(write_inputs):
    directory = write_inputs({})
    write_csv(directory / "catalog.csv", ["id", "tag"], [["-5", "=SUM(A1)"], ["007", "'@home"]])
    assert (directory / "catalog.csv").read_text("utf-8-sig").splitlines()[1:] == ["-5,'=SUM(A1)", "007,''@home"]
    assert [(tag.id, tag.tag) for tag in load_catalog(directory).tags] == [("-5", "=SUM(A1)"), ("007", "'@home")]
