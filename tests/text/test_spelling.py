from collections import Counter

import pytest

from tagscout.text.normalization import get_normalizer
from tagscout.text.spelling import CorpusSpellChecker, SpellChecker


@pytest.mark.parametrize(("word", "expected"), [("musuem", "museum"), ("museum", None), ("musuem2", None)])
def test_spell_checker_corrects_only_unknown_alphabetic_words(word, expected):
    assert SpellChecker(get_normalizer("en"), []).correct_word(word) == expected


@pytest.mark.parametrize(
    ("word", "count", "expected"),
    [
        ("breakfsat", 2, "breakfast"),
        ("breakfsat", 3, None),
        ("vreakfast", 1, None),
        ("brekafsat", 1, None),
        ("musuem", 1, None),
        ("dessert", 1, None),
    ],
)
def test_corpus_spell_checker_requires_frequent_correction_at_one_edit(word, count, expected):
    counts = Counter({"breakfast": 10, "desert": 10, word: count})
    assert CorpusSpellChecker("en", counts).correct_word(word) == expected
