import pytest

from tagscout.text.normalization import get_normalizer
from tagscout.text.phrase_index import PhraseIndex


def build_index(*phrases, lang="en"):
    return PhraseIndex(get_normalizer(lang), phrases)


@pytest.mark.parametrize(
    ("text", "expected"), [("Boat  Tours", "boat tours"), ("boat-tours", "boat tour"), ("private boat tour", None)]
)
def test_find_exact_prefers_same_spelling_then_first_phrase(text, expected):
    assert build_index("boat tour", "boat tours").find_exact(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [("sex-shop", "sex"), ("Sussex", None), ("long zip lines", "zipline"), ("we are a team", None), ("a DJ set", "DJ")],
)
def test_find_contained_matches_whole_words(text, expected):
    assert build_index("sex", "zipline", "area", "DJ").find_contained(text) == expected


def test_find_contained_tests_every_phrase_with_the_key():
    assert build_index("go kart", "gokart").find_contained("go kart track") == "go kart"


def test_find_contained_matches_inside_unspaced_text():
    assert build_index("赌场", lang="zh").find_contained("澳门赌场之旅") == "赌场"


def test_iter_matches_yields_overlapping_word_ranges():
    matches = build_index("wine tasting", "wine").iter_matches(["private", "wine", "tastings"])
    assert list(matches) == [(1, 2, "wine"), (1, 3, "wine tasting")]
