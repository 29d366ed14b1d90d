import json
from pathlib import Path

import pytest

from tagscout.commands import highlight
from tagscout.errors import InputError
from tagscout.highlight.reviews import ReviewGuide
from tagscout.paths import Paths


def test_main_writes_one_line_per_reviewed_product_deterministically(builder):
    builder.add_reviews("{Shady} [garden]\u2028here +", product_id="007", count=2)
    builder.add_reviews(product_id="9223372036854775808")
    builder.run_step()
    first = Paths("en").highlights.read_text(encoding="utf-8")
    assert [json.loads(line)["product_id"] for line in first.splitlines()] == ["007", "9223372036854775808"]
    builder.run_step()
    assert Paths("en").highlights.read_text(encoding="utf-8") == first


def test_main_writes_empty_outputs_for_reviews_without_opinions(builder):
    builder.add_reviews()
    guide = builder.run_step("nl")
    assert guide.highlights("a") == guide.suggest("a", "de kamer") == []


def test_main_without_opinions_removes_outputs_and_logs_missing_input(builder, caplog):
    builder.run_step()
    Paths("en").opinions.unlink()
    cache_directory = Paths("en").review_word_cache
    cache_directory.mkdir(parents=True, exist_ok=True)
    Paths("en").opinions_digest.unlink()
    highlight.main("en", "unused")
    assert cache_directory.exists()
    assert list(Path("output/en").iterdir()) == []
    assert "Add reviews.csv to assets/en" in caplog.text
    with pytest.raises(InputError, match=r"reviews\.csv"):
        ReviewGuide.load("en")


def test_main_rejects_zero_half_life(builder):
    with pytest.raises(InputError, match=r"vars\.half_life_days"):
        builder.run_step(half_life_days=0)
