import datetime
import re

from review_builder import DEFAULT_DATE


def test_half_life_trades_review_count_against_recency(builder):
    builder.add_reviews("The [garden] was {shady} +ambience", count=8, date=DEFAULT_DATE - datetime.timedelta(1000))
    builder.add_reviews("The [sauna] was {hot} +facilities", count=3)
    assert builder.compute_phrases(half_life_days=100) == ["hot sauna", "shady garden"]
    assert builder.compute_phrases(half_life_days=100_000) == ["shady garden", "hot sauna"]
    assert builder.compute_phrases(half_life_days=0.01) == ["hot sauna", "shady garden"]


def test_future_date_does_not_change_other_scores(builder, caplog):
    builder.add_reviews("The [garden] was {shady} +ambience", count=3)
    [expected] = builder.run_step().highlights("a")
    builder.add_reviews("The [sauna] was {hot} +facilities", date=datetime.date(2999, 1, 1))
    assert builder.run_step().highlights("a")[0] == expected
    assert "future date, treated as undated: 1." in caplog.text


def test_reviews_without_date_or_known_product_are_counted_and_logged(builder, caplog):
    builder.product_ids = ["b"]
    builder.add_reviews("The [garden] was {shady} +ambience", count=2, date=None)
    builder.add_reviews("The [garden] was {shady} +ambience", product_id=None, date=None)
    guide = builder.run_step()
    assert [(highlight.count, highlight.score > 0) for highlight in guide.highlights("a")] == [(2, True)]
    assert [tag.count for tag in guide.tags] == [3]
    assert re.search("without a valid date.*: 3", caplog.text)
    assert re.search("not in `products`.*: 2", caplog.text)


def test_duplicate_reviews_and_repeated_opinions_count_once(builder, caplog):
    sentences = "The [garden] was {shady} +ambience", "A {lovely} [garden] +ambience"
    builder.add_reviews(*sentences, suffix="Bye.", count=2)
    builder.add_reviews(*sentences, suffix="BYE. ", date=DEFAULT_DATE + datetime.timedelta(9))
    builder.add_reviews(*sentences, suffix="Bye.", product_id="b")
    guide = builder.run_step()
    assert [
        (highlight.count, [quote.review_id for quote in highlight.quotes]) for highlight in guide.highlights("a")
    ] == [(1, ["r0"])]
    assert len(guide.highlights("b")) == 1
    assert "counted once: 2." in caplog.text
