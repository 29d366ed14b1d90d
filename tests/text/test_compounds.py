import pytest

from tagscout.text.compounds import can_form_compound, find_head, split_compound


@pytest.mark.parametrize(
    ("word", "min_part_length", "expected"),
    [
        ("freibad", 3, [("fre", "ibad"), ("frei", "bad")]),
        ("freibad", 4, []),
        ("weinberg", 4, [("wein", "berg")]),
        ("", 3, []),
    ],
)
def test_split_compound_respects_min_part_length(word, min_part_length, expected):
    assert split_compound(word, min_part_length) == expected


@pytest.mark.parametrize(
    ("word", "expected"), [("hauptbahnhof", "bahnhof"), ("langkornreis", "reis"), ("bahnhof", None), ("ausweis", None)]
)
def test_find_head_returns_longest_known_proper_suffix(word, expected):
    assert find_head(word, {"bahnhof", "nhof", "hof", "reis", "eis"}.__contains__) == expected


@pytest.mark.parametrize(
    ("parts", "expected"), [(["zip", "line"], True), (["zip", "", "line"], True), (["are", "a"], False)]
)
def test_can_form_compound_rejects_short_parts(parts, expected):
    assert can_form_compound(parts) is expected
