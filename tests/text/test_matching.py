import pytest
import spacy

from tagscout.text.matching import PhraseMatcher


def find_matched_texts(text, phrases, lang="en"):
    doc = spacy.blank(lang)(text)
    return [doc[start:end].text for start, end in PhraseMatcher(lang, phrases).find_matches(doc)]


@pytest.mark.parametrize("separator", [" ", "  ", "\u00a0", "\n", "\r\n", "-", "\u2011", ""])
def test_find_matches_ignores_spacing_and_hyphens(separator):
    assert find_matched_texts(f"We loved the Wine{separator}Tastings.", ["wine tasting"]) == [
        f"Wine{separator}Tastings"
    ]


@pytest.mark.parametrize(
    "text", ["wine, tasting", "wine. Tasting", "wine\n\ntasting", "They are a delight", "swine tasting"]
)
def test_find_matches_respects_clause_and_word_boundaries(text):
    assert find_matched_texts(text, ["wine tasting", "area"]) == []


@pytest.mark.parametrize("surface_form", ["Live Musik", "Livemusik", "Höhlen-Touren"])
def test_find_matches_accepts_german_compound_with_or_without_hyphen(surface_form):
    assert find_matched_texts(f"Mit {surface_form}!", ["Live-Musik", "Höhlentour"], "de") == [surface_form]


def test_find_matches_accepts_punctuation_of_listed_phrase():
    assert find_matched_texts("A bed & breakfast.", ["bed & breakfast"]) == ["bed & breakfast"]


def test_find_matches_supports_script_without_spaces():
    assert find_matched_texts("我们参观了博物馆和夜市。", ["博物馆", "夜市"], "zh") == ["博物馆", "夜市"]
