from collections import Counter

import pytest

from tagscout.text.normalization import get_normalizer
from tagscout.text.truecasing import Truecaser, select_casing


@pytest.mark.parametrize(
    ("lang", "unforced_forms", "forced_forms", "expected"),
    [
        ("en", ["flea markets", "flea markets", "flea market"], ["Flea Market"], "flea market"),
        ("en", ["tulips"], [], "tulips"),
        ("en", ["Gothic churches"], ["Gothic church"], "Gothic church"),
        ("en", [], ["GHOST TOURS", "Ghost Tour"], "ghost tour"),
        ("en", ["BMX"], [], "BMX"),
        ("de", ["geführten Touren"], ["Geführte Tour"], "geführte Tour"),
        ("de", ["Gärten", "Gärten", "Garten"], [], "Garten"),
        ("ru", ["музеев", "музеев", "музей"], [], "музей"),
    ],
)
def test_select_names_returns_uninflected_truecased_form(lang, unforced_forms, forced_forms, expected):
    truecaser = Truecaser(get_normalizer(lang))
    for surface_form in unforced_forms + forced_forms:
        truecaser.add_surface_form(surface_form, is_capital_forced=surface_form in forced_forms)
    assert set(truecaser.select_names().values()) == {expected}


@pytest.mark.parametrize(
    ("code", "casings", "expected"),
    [
        ("en", {"Castle": 4, "castle": 1}, "castle"),
        ("en", {"Gothic": 5, "gothic": 1}, "Gothic"),
        ("de", {"Burg": 4, "burg": 1}, "Burg"),
        ("de", {"Sauber": 1, "sauber": 4}, "sauber"),
        ("en", {}, None),
    ],
)
def test_select_casing_prefers_lowercase_unless_nouns_are_capitalized(code, casings, expected):
    assert select_casing(Counter(casings), code) == expected
