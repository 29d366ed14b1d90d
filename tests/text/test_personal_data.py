"""E-mail addresses, phone numbers and credentials: their detection, and their absence from the outputs."""

import re

import pytest
import spacy
from report_results import create_empty_project, write_results
from spacy.language import Language

from tagscout.constants import INTERESTS
from tagscout.discover.example_sentences import extract_sentence
from tagscout.inference.batching import MAX_CHUNK_LENGTH
from tagscout.inference.mentions import predict_mentions
from tagscout.inference.opinions import predict_opinions
from tagscout.paths import REPORT, Paths
from tagscout.records import Text
from tagscout.report.document import make_report
from tagscout.storage.opinion_annotations import OpinionAnnotation, set_opinions
from tagscout.storage.parquet import write_records
from tagscout.tag.products import iter_products
from tagscout.text.personal_data.patterns import load_cues
from tagscout.text.personal_data.spans import find_personal_data, redact_personal_data
from tagscout.training.error_analysis import list_common_errors

# The personal data is between braces.
MARKED_TEXTS = [
    ("en", "Write to {jo.o'neil+x@mail.example.co.uk}."),
    ("en", "I am {jo [at] example [dot] com}"),
    ("de", "Mail an {jürgen@beispiel.example}, danke"),
    ("en", "the driver was rude, call {+44 7700 900123}"),
    ("en", "Nice host {07700 900123} thanks"),
    ("en", "Nice host {(202) 555-0143} thanks"),
    ("en", "Nice host {202-555-0143}"),
    ("en", "Call me on {555-0143}"),
    ("en", "Ask for Raj {9876543210}"),
    ("en", "On 12.03.2024 we rang {+1 202 555 0143}"),
    ("de", "Super Guide {0171/2345678}"),
    ("de-AT", "Der Wirt {0664 1234567} war nett"),
    ("es", "Pregunta por Ana {612 345 678}"),
    ("fr", "Inscription au {01.99.00.12.34} 15h"),
    ("ru", "Звоните {8 (912) 345-67-89}"),
    ("zh", "请打{13812345678}找我"),
    ("en", "The wifi {password hunter2} worked great"),
    ("en", "The {password is sunshine} and it works"),
    ("en", "The {password bluemonkeyx} worked"),
    ("en", 'The {password for the wifi is "open sesame"}. Nice'),
    ("en", "The {door code is 4821#}, easy"),
    ("en", "The {gate code: 12 34 56} worked"),
    ("en", "The {code to get in was 4821}"),
    ("en", "Note that {4821 is the door code}"),
    ("en", "Set {api_key=abcdef} first"),
    ("en", "Use {" + "ghp_" + "a" * 36 + "} for it"),
    ("en", "Use {0a1b2c3d4e5f60718293a4b5c6d7e8f9} for it"),
    ("en", "See {ftp://anna:pw@files.example/x} too"),
    ("de", "Das WLAN-{Passwort lautet Sonnenblume}."),
    ("de", "Der {Türcode ist 4821}."),
    ("es", "La {contraseña del wifi es playa2024}."),
    ("es", "El {código de la puerta era 4821}."),
    ("fr", "Le {mot de passe est soleil}."),
    ("fr", "Le {digicode 48A21} marche."),
]
HARMLESS_TEXTS = [
    ("en", "We stayed 2024-03-04 - 2024-03-09, and 12/03/2023 10:30"),
    ("en", "It cost $1200000, or 10000-15000 a month"),
    ("en", "Fits sizes 36 38 40 42 44, and 800/1200/1600 DPI"),
    ("en", "The model WD2025550143 and order number 2025550143"),
    ("en", "My phone lasted 2019-2023"),
    ("en", "ISBN 978-0-306-40615-7"),
    ("en", "Dinner @ 7.30 with @jo, 2 rooms@99.50"),
    ("en", "The wifi password was wrong, and the door code was sent at 4pm"),
    ("en", "The password was not on the fridge"),
    ("en", "Zip code 12203, error code 4040, a 3 pin 1500 watt plug"),
    ("de", "Das Passwort war falsch. Am 04.03.2024 kostete es 1.250,00 €"),
    ("es", "Costó 600 000 000 de pesos, código postal 28013"),
    ("fr", "Ouvert les 17-19-20-24-26-27 février, code postal 75011"),
]


@pytest.mark.parametrize(("lang", "marked_text"), MARKED_TEXTS)
def test_redact_personal_data_replaces_only_the_marked_part(lang, marked_text):
    assert redact_personal_data(re.sub("[{}]", "", marked_text), lang) == re.sub("{.*}", "…", marked_text)


@pytest.mark.parametrize(("lang", "text"), HARMLESS_TEXTS)
def test_find_personal_data_ignores_other_numbers_and_words(lang, text):
    assert find_personal_data(text, lang) == []


def test_every_credential_cue_contains_a_prefilter_stem():
    cues = [cue for kind in ("passwords", "codes", "weak_codes") for cue in load_cues(kind)]
    assert [cue for cue in cues if not any(stem in cue for stem in load_cues("stems"))] == []


@Language.component("rude_driver")
def mark_rude_driver(doc):
    words = [token.text for token in doc]
    if "rude" in words:
        aspect, opinion = words.index("driver"), words.index("rude")
        set_opinions(doc, [OpinionAnnotation(aspect, aspect + 1, opinion, opinion + 1, False, "negative", "service")])
    return doc


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("rude_driver")
    patterns = ["sauna", "hunter2", [{"LIKE_EMAIL": True}]]
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "INTEREST", "pattern": pattern} for pattern in patterns])
    return nlp


@pytest.mark.parametrize(
    ("review", "expected_quotes"),
    [
        ("the driver was rude, call +44 7700 900123", ["the driver was rude"]),
        ("I am jo@example.com and the driver was rude today", ["and the driver was rude today"]),
        ("Tom &amp; <b>driver</b> was rude: jo&#64;example&#46;com", ["Tom &amp; <b>driver</b> was rude"]),
        ('The driver was rude to <a href="mailto:jo@example.com">me</a>', ["The driver was rude to"]),
        ("[Jo](mailto:jo%40example.com) the driver was rude", ["the driver was rude"]),
        ("The driver was rude https://jo:pw@example.com/x today", ["The driver was rude"]),
        ("The driver was rude, call +44 7700 <b>900</b>123", ["The driver was rude"]),
        ("Ok. " * (MAX_CHUNK_LENGTH // 3) + "The driver was rude, jo@example.com", ["The driver was rude"]),
        ("The driver on +44 7700 900123 was rude", []),
        ("Mail jo@example.com. The driver was rude, sadly.", ["The driver was rude, sadly."]),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_opinion_quote_is_a_raw_slice_without_personal_data(nlp, review, expected_quotes):
    [opinions] = predict_opinions(nlp, [review])
    assert [review[opinion["quote_start"] : opinion["quote_end"]] for opinion in opinions] == expected_quotes


def test_mentions_exclude_personal_data(nlp):
    [mentions] = predict_mentions(nlp, ["<p>The sauna</p> password is hunter2. Ask jo@example.com"])
    assert [mention["text"] for mention in mentions] == ["sauna"]


def test_error_analysis_excludes_personal_data(nlp):
    text = "Ask jo@example.com about the sauna"
    errors = list_common_errors([nlp(text)], [nlp.make_doc(text)], INTERESTS)
    assert [error["text"] for error in errors] == ["sauna"]


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("Ask jo@example.com about the <b>sauna</b> on +44 7700 900123 now", "… about the sauna on …"),
        ("A hot sauna. Call +44 7700 900123", "A hot sauna."),
        ("Write to sauna@example.com", ""),
    ],
)
def test_example_sentence_excludes_personal_data(raw, expected):
    assert extract_sentence(raw, raw.index("sauna"), raw.index("sauna") + 5, "en") == expected


def test_product_title_and_text_exclude_personal_data():
    [product] = iter_products([Text("1", "1", "description", "Kayaks: <i>jo@example.com</i>")], "en")
    assert (product.title, product.text) == ("Kayaks: …", "Kayaks: …")


def test_report_page_excludes_personal_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    create_empty_project("en")
    write_results()
    cells = [Text("007", "007", "title", "Caves +44 7700 900123"), Text("8", "8", "description", "Ask jo@example.com")]
    write_records(Paths("en").tables / "products.parquet", Text, cells)
    make_report()
    assert re.findall("900123|jo@example|Caves …|Ask …", REPORT.read_text(encoding="utf-8")) == ["Caves …", "Ask …"] * 2
