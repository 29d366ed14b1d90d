import pytest
from review_builder import list_phrases


@pytest.mark.parametrize(
    ("lang", "sentences", "expected"),
    [
        (
            "en",
            [
                "[Rose] was {helpful} +service",
                "We found [Kenneth] {helpful} +service",
                "Our [host Ngozi] is {helpful} +service",
                "[Priya's garden] is {shady} +ambience",
                "[Reception] was {slow} -service",
            ],
            {"helpful host", "shady garden", "slow reception"},
        ),
        (
            "de",
            [
                "[Frau Huber] war {freundlich} +service",
                "[Jürgen] war {freundlich} +service",
                "Der [Guide Joost] war {freundlich} +service",
                "Der [Guide] war {freundlich} +service",
                "Der [Ranger] war {langsam} -service",
            ],
            {"freundlicher Guide", "langsamer Ranger"},
        ),
        ("fr", ["Le [jardin de Léonie] est {calme} +ambience", "[Mathieu] est {parfait} +service"], {"jardin calme"}),
    ],
)
def test_person_names_are_removed_from_highlights_and_tags(builder, lang, sentences, expected):
    for sentence in sentences:
        builder.add_reviews(sentence, count=2)
    guide = builder.run_step(lang)
    assert set(list_phrases(guide.highlights("a"))) == set(list_phrases(guide.tags)) == expected


def test_dish_name_is_not_removed(builder):
    builder.add_reviews("We found the [Margherita] {delicious} +food", count=2)
    assert builder.compute_phrases() == ["delicious Margherita"]
