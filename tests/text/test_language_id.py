import pytest

from tagscout.text.language_id import (
    detect_sentence_language,
    is_foreign,
    predict_probable_languages,
    select_confident_language,
)

ENGLISH = "We walked through the old town and then had dinner by the river."
GERMAN = "Wir sind durch die Altstadt gelaufen und haben danach am Fluss gegessen."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Très propre et très bien située", True),
        ("位置非常好", True),
        ("Nice place", False),
        ("👍", False),
        ("Great tapas!", False),
    ],
)
def test_is_foreign_requires_clear_evidence(text, expected):
    assert is_foreign(text, "en") is expected


@pytest.mark.parametrize(("probabilities", "expected"), [({"de": 0.9}, "de"), ({"de": 0.8}, None), ({}, None)])
def test_select_confident_language_applies_threshold(probabilities, expected):
    assert select_confident_language(probabilities) == expected


@pytest.mark.parametrize(("text", "expected"), [(GERMAN, "de"), ("Great stay!", "en"), ("10/10 👍", None)])
def test_predict_probable_languages_handles_long_short_and_wordless_texts(text, expected):
    assert select_confident_language(predict_probable_languages(text)) == expected


@pytest.mark.parametrize(("sentences", "expected"), [([GERMAN, ENGLISH], "en"), (["ok", GERMAN], "de"), ([], None)])
def test_detect_sentence_language_prefers_expected_language(sentences, expected):
    assert detect_sentence_language(sentences, "en") == expected
