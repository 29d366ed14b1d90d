def test_label_topic_uses_majority_subtype(builder):
    builder.add_reviews("The [onion soup] was {rich} +food", count=3)
    builder.add_reviews("The [soup] was {good} +food")
    assert builder.compute_phrases() == ["rich onion soup"]


def test_label_topic_accepts_opinions_without_term_or_category(builder):
    builder.add_reviews("Ah, the [gyoza] +", "Oh, the [queue] -WAITING", count=2)
    highlights = builder.run_step().highlights("a")
    assert {(highlight.phrase, highlight.category) for highlight in highlights} == {
        ("gyoza", None),
        ("queue", "WAITING"),
    }
