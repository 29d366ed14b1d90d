import pytest
from review_builder import list_phrases


@pytest.mark.parametrize(
    ("lang", "sentences", "expected"),
    [
        (
            "en",
            ["The [staff] were {very courteous} +", "The [wifi] {kept dropping} -"],
            {"courteous staff", "wifi: kept dropping"},
        ),
        (
            "de",
            ["Das [Personal] war {freundlich} +", "Mit {bequemen} [Betten] +", "Der [Wein] war {teuer} -"],
            {"freundliches Personal", "Betten bequem", "teurer Wein"},
        ),
        ("es", ["Las [camas] eran {cómodas} +", "La [comida] es {buena} +"], {"camas cómodas", "buena comida"}),
        ("fr", ["La [vue] est {belle} +", "La [chambre] était {bruyante} -"], {"belle vue", "chambre bruyante"}),
        (
            "it",
            ["[Letto] {comodo} +", "La [camera] era {pulita} +", "[Casa] {pulita} +"],
            {"letto comodo", "camera pulita", "casa pulita"},
        ),
        (
            "nl",
            ["Een {schone} [kamer] +", "De [tuin] was {mooi} +", "Een {mooi} [bed] +"],
            {"schone kamer", "tuin: mooi", "mooi bed"},
        ),
    ],
)
def test_build_phrase_follows_word_order_and_agreement_of_language(builder, lang, sentences, expected):
    builder.add_reviews(*sentences, count=2)
    assert set(list_phrases(builder.run_step(lang).tags)) == expected
