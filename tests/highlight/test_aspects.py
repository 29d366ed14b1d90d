import pytest


@pytest.mark.parametrize(
    ("lang", "sentence", "subtypes", "expected"),
    [
        (
            "en",
            "The [%s] was {delicious} +food",
            "ham pizza|veggie pizza|cheese pizzas|pizza margherita|pizza",
            "delicious pizza",
        ),
        (
            "es",
            "La [%s] estaba {rica} +food",
            "pizza de jamón|pizza vegetal|pizza margarita|pizza|pizza de atún",
            "pizza rica",
        ),
        (
            "de",
            "Die [%s] war {lecker} +food",
            "Salamipizza|Pizza Margherita|Pizza|Thunfischpizza|Gemüsepizza",
            "leckere Pizza",
        ),
    ],
)
def test_subtypes_with_one_head_noun_merge_into_one_highlight(builder, lang, sentence, subtypes, expected):
    for subtype in subtypes.split("|"):
        builder.add_reviews(sentence % subtype)
    [highlight] = builder.run_step(lang).highlights("a")
    assert (highlight.phrase, highlight.count) == (expected, 5)
