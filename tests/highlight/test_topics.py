def test_specific_topic_outranks_topic_common_to_all_products(builder):
    for product_id in "abcdef":
        builder.add_reviews("The [coffee] was {good} +drinks", product_id=product_id, count=8)
    builder.add_reviews("The [kung pao soup] was {spicy} +food", count=4)
    assert builder.compute_phrases() == ["spicy kung pao soup", "good coffee"]


def test_implicit_aspect_is_counted_and_generic_verdict_is_not(builder):
    builder.add_reviews("Quite {expensive} -price", "{Great} +general", "A {wonderful} [stay] +general", count=3)
    builder.add_reviews("The [prices] are {fair} +price")
    [highlight] = builder.run_step().highlights("a")
    assert (highlight.phrase, highlight.category, highlight.positive, highlight.negative) == (
        "expensive",
        "price",
        1,
        3,
    )


def test_verdict_is_detected_in_language_without_lexicon(builder):
    builder.add_reviews("Een {geweldig} [verblijf] +general", "Een {schone} [kamer] +room", count=2)
    assert builder.compute_phrases("nl") == ["schone kamer"]
