def test_select_highlights_penalizes_repeated_category(builder):
    for dish, opinion in (("ramen", "rich"), ("gyoza", "crisp"), ("tempura", "light")):
        builder.add_reviews(f"The [{dish}] was {{{opinion}}} +food", count=6)
    builder.add_reviews("The [terrace] was {sunny} +ambience", count=5)
    assert builder.compute_phrases()[1] == "sunny terrace"


def test_select_highlights_reserves_slot_for_negative_topic(builder):
    aspects = "ramen gyoza terrace sauna garden pool piano lobby view wine bread gym spa bar patio porch"
    for aspect in aspects.split():
        builder.add_reviews(f"The [{aspect}] was {{great}} +", count=12)
    builder.add_reviews("The [wifi] was {slow} -facilities", count=2)
    highlights = builder.run_step().highlights("a")
    assert len(highlights) == 10 and highlights[-1].phrase == "slow wifi"
    assert [highlight.score for highlight in highlights] == sorted(
        (highlight.score for highlight in highlights), reverse=True
    )


def test_select_highlights_limits_single_review_to_three_with_negative_topic(builder):
    positive_sentences = [
        f"The [{aspect}] was {{great}} +" for aspect in ("ramen", "gyoza", "terrace", "sauna", "garden")
    ]
    builder.add_reviews(*positive_sentences, "The [food] was {cold} -food")
    phrases = builder.compute_phrases()
    assert len(phrases) == 3 and "cold food" in phrases
