import unicodedata

import pytest

from tagscout.text.normalization import get_normalizer


@pytest.mark.parametrize(
    ("lang", "variants"),
    [
        ("en", ["wine tasting", "Wine Tastings", "WINE-TASTING", "wine\u00a0 tasting", "winetasting"]),
        ("en", ["gallery", "galleries"]),
        ("en", ["beach", "beaches"]),
        ("en", ["bus", "buses"]),
        ("en", ["wolf", "wolves"]),
        ("en", ["château", "chateaux", unicodedata.normalize("NFD", "châteaux")]),
        ("en", ["farmers market", "farmer's market", "farmers’ markets"]),
        ("de", ["Weihnachtsmarkt", "Weihnachtsmärkten", "Weihnachts-Märkte"]),
        ("de", ["botanischer Garten", "Botanische Gärten", "botanischen Gartens"]),
        ("de", ["Kochkurs", "Kochkurse", "Kochkurses"]),
        ("de", ["Schloss", "Schlösser", "Schloß"]),
        ("de", ["Museum", "Museen", "Museums"]),
        ("es", ["exposición", "EXPOSICIONES", "exposicion"]),
        ("es", ["visita guiada", "visitas guiadas"]),
        ("fr", ["parc national", "parcs nationaux"]),
        ("fr", ["galerie d'art", "Galeries d’Art"]),
        ("it", ["museo", "musei"]),
        ("nl", ["kasteel", "kastelen"]),
        ("ru", ["музей", "МУЗЕЕВ", "музеях"]),
        ("tr", ["ırmak", "IRMAK", "ırmaklar"]),
        ("tr", ["piknik", "PİKNİK"]),
    ],
)
def test_compute_key_is_equal_for_variants(lang, variants):
    assert len(set(map(get_normalizer(lang).compute_key, variants))) == 1


@pytest.mark.parametrize(
    ("lang", "first", "second"),
    [
        ("en", "park", "parking"),
        ("en", "organ", "organic"),
        ("en", "ski", "sky"),
        ("de", "Bar", "Bären"),
        ("de", "Kur", "Kurs"),
        ("de", "Küche", "Kuchen"),
        ("es", "puerto", "puerta"),
        ("fr", "marché", "marche"),
        ("tr", "kır", "kir"),
    ],
)
def test_compute_key_differs_for_distinct_words(lang, first, second):
    assert get_normalizer(lang).compute_key(first) != get_normalizer(lang).compute_key(second)
