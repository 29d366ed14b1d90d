from review_builder import list_phrases


def test_build_review_tags_merges_synonyms_and_separates_antonyms(builder):
    builder.add_reviews("{Delicious} [breakfast] +food", count=6)
    for variant in ("{tasty} [breakfasts]", "{delicious} [breakfsat]", "{scrumptious} [BREAKFAST]"):
        builder.add_reviews(f"{variant} +food")
    builder.add_reviews("{Bland} [breakfast] -food", count=2)
    builder.add_reviews("{Rare} [stamps] +")
    tags = [(tag.phrase, tag.polarity, tag.category, tag.count) for tag in builder.run_step().tags]
    assert tags == [("delicious breakfast", "positive", "food", 9), ("bland breakfast", "negative", "food", 2)]


def test_blocklisted_terms_are_excluded_from_highlights_and_tags(builder):
    builder.blocklist = ["hookah", "cheap beer"]
    builder.add_reviews(
        "{Good} [hookahs] +", "{Pure} [cocaine] +", "The [beer] is {cheap} +", "{Shady} [garden] +", count=2
    )
    guide = builder.run_step()
    assert list_phrases(guide.highlights("a")) == list_phrases(guide.tags) == ["shady garden"]


def test_build_review_tags_prefers_fluent_phrase_when_aspect_contains_colon(builder):
    builder.add_reviews("The [10:30 guide] {responded quickly} +service", count=3)
    builder.add_reviews("The [10:30 guide] was {responsive} +service", count=2)
    [tag] = builder.run_step().tags
    assert (tag.phrase, tag.variants) == ("responsive 10:30 guide", ("10:30 guide: responded quickly",))
