import pytest

from tagscout.resources import Resources
from tagscout.text.languages import get_spacy_code
from tagscout.text.negation import NegationDetector

NEGATED = {
    "en": [
        "No [hiking].",
        "A day without any <b>[hiking]</b>",
        "We don’t offer [wine tasting] here",
        "No hiking, climbing or [swimming].",
        "Not suitable for [hiking]",
        "[Wine tasting] is not included.",
        "A [car]-free island",
        "Ünï 😀 no&nbsp;[hiking]",
    ],
    "de": ["Keine [Wanderung] nötig", "Weder Wandern noch [Klettern]", "Die [Weinprobe] ist nicht im Preis enthalten."],
    "es": ["Sin [senderismo]", "No incluye la [cata de vinos]", "La [cata] no está incluida"],
    "fr": ["Pas de [randonnée]", "Il n'y a pas d'[escalade]", "Sans [baignade]", "[Dégustation] non incluse"],
}
AFFIRMED = {
    "en": [
        "[Hiking]",
        "Don't miss the [museum]",
        "Not only [hiking] but more",
        "No experience is needed for [kayaking]",
        "No queues. [Hiking] all day",
        "<li>No</li><li>[Hiking]</li>",
        "No hiking, just [wine tasting]",
        "A piano [concert]",
        "There is no better [museum]",
        "Hiking or [kayaking]",
    ],
    "de": ["Nicht nur [Wandern]", "Verpassen Sie nicht unsere [Weinprobe]"],
    "es": ["No te pierdas el [museo]"],
    "fr": ["Ne manquez pas le [musée]", "À deux pas du [musée]", "À deux pas de la [plage]", "À deux pas d'un [musée]"],
    "fi": ["[Vaellus]"],
}


@pytest.mark.parametrize(("cases", "expected"), [(NEGATED, True), (AFFIRMED, False)])
def test_negation_is_distinguished_from_other_uses_of_negation_words(cases, expected):
    misclassified_texts = []
    for lang, texts in cases.items():
        for text in texts:
            arguments = [text.replace("[", "").replace("]", ""), text.index("["), text.index("]") - 1]
            if NegationDetector(Resources(get_spacy_code(lang))).is_negated(*arguments) != expected:
                misclassified_texts.append(text)
    assert misclassified_texts == []
