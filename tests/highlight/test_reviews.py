import pytest
from review_builder import list_phrases


@pytest.fixture
def guide(builder):
    builder.add_reviews("{Friendly} [staff] +service", "{Comfortable} [bed] +room", product_id="b", count=9)
    builder.add_reviews(
        "{Comfy} [bed] +room", "{Strong} [coffee] +drinks", "{Cold} [coffee] -drinks", product_id="c", count=3
    )
    builder.add_reviews("{Rude} [staff] -service", product_id="b", count=2)
    builder.add_reviews("{Shady} [garden] +ambience", count=5)
    builder.add_reviews("{Crisp} [gyoza] +food", count=3)
    builder.add_reviews("{Hot} [sauna] +facilities", count=2)
    return builder.run_step()


def test_highlights_lists_preferred_categories_first_in_given_order(guide):
    assert list_phrases(guide.highlights("a")) == ["shady garden", "crisp gyoza", "hot sauna"]
    assert list_phrases(guide.highlights("a", prefer=["Facilities", "food"])) == [
        "hot sauna",
        "crisp gyoza",
        "shady garden",
    ]
    assert guide.highlights("unknown") == []


def test_suggest_starts_with_product_tags_and_includes_negative_tag(guide):
    assert list_phrases(guide.suggest("a", most=4)) == ["shady garden", "crisp gyoza", "hot sauna", "cold coffee"]
    assert list_phrases(guide.suggest("unknown", most=2)) == ["comfortable bed", "friendly staff"]


def test_suggest_completes_end_of_text(guide):
    assert list_phrases(guide.suggest("a", "We loved it. Very frie"))[0] == "friendly staff"
    assert list_phrases(guide.suggest("a", "The staff were "))[:2] == ["friendly staff", "rude staff"]
    assert list_phrases(guide.suggest("a", "The staff were ru"))[0] == "rude staff"
    assert list_phrases(guide.suggest("a", "The staff weren't fri"))[0] == "rude staff"


def test_suggest_excludes_tags_that_text_contains(guide):
    suggestions = list_phrases(guide.suggest("a", "The beds were comfy. We sat in the garden all day. ", most=50))
    assert "crisp gyoza" in suggestions and not {"comfortable bed", "shady garden"} & set(suggestions)
