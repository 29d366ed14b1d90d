import json
from xml.etree import ElementTree

import pytest
import spacy
from projects import format_jsonl
from spacy.tokens import DocBin

from tagscout.errors import InputError
from tagscout.inputs.directory import open_input_directory
from tagscout.inputs.gold.label_tools import write_for_tool
from tagscout.inputs.gold.reader import read_gold, report_unread_gold
from tagscout.records import LabelledText

TEXT = "I love New York ."
EXPECTED_CITY_SPANS = [(TEXT, [("New York", "GPE")])]
REGION = {"start": 7, "end": 15, "text": "New York", "labels": ["GPE"]}
RESULT = {"from_name": "label", "to_name": "text", "type": "labels", "value": REGION}


def load_gold(path, task="interests"):
    directory = open_input_directory(path, {})
    report_unread_gold(directory)
    texts = list(read_gold(directory, task))
    directory.diagnostics.raise_errors()
    return texts


def extract_span_texts(texts, *keys):
    return [
        (text.text, [(text.text[span["start"] : span["end"]], *(span[key] for key in keys)) for span in text.spans])
        for text in texts
    ]


def load_opinion_spans(write_inputs, *spans):
    text = format_jsonl({"text": "The soup was cold", "spans": [{"start": 4, "end": 8, **span} for span in spans]})
    return load_gold(write_inputs({"gold/opinions/train.jsonl": text}), "opinions")[0].spans


FORMATS = {
    "spans.jsonl": format_jsonl({"text": TEXT, "spans": [{"start": 7, "end": 15, "label": "GPE"}]}),
    "prodigy.jsonl": format_jsonl(
        {"text": TEXT, "spans": [{"start": 7, "end": 15, "token_start": 2, "label": "GPE"}], "answer": "accept"},
        {"text": "Wrong", "spans": [{"start": 0, "end": 5, "label": "GPE"}], "answer": "reject"},
        {"text": "Unsure", "answer": "ignore"},
        {"text": "Rome, Oslo", "spans": [{"start": 0, "end": 4}], "answer": "accept", "_view_id": "ner"},
    ),
    "tuples.json": json.dumps([[TEXT, {"entities": [[7, 15, "GPE"]]}]], indent=2),
    "tuples.jsonl": format_jsonl([TEXT, {"entities": [[7, 15, "GPE"]]}]),
    "doccano.jsonl": format_jsonl({"id": 1, "text": TEXT, "label": [[7, 15, "GPE"]], "Comments": []}),
    "old-doccano.jsonl": format_jsonl({"id": 1, "data": TEXT, "label": [[7, 15, "GPE"]]}),
    "doccano-relations.jsonl": format_jsonl(
        {"text": TEXT, "entities": [{"id": 3, "label": "GPE", "start_offset": 7, "end_offset": 15}], "relations": []}
    ),
    "label-studio.json": json.dumps(
        [
            {"data": {"body": TEXT}, "annotations": [{"result": [RESULT]}, {"result": [], "was_cancelled": True}]},
            {"data": {"body": "Not done"}, "annotations": [], "predictions": [{"result": [RESULT]}]},
        ]
    ),
    "label-studio-min.json": json.dumps(
        [
            {"id": 1, "body": TEXT, "annotation_id": 1, "created_at": "2025-01-01T10:00:00.000000Z"},
            {"id": 1, "body": TEXT, "ner": [REGION], "annotation_id": 2, "created_at": "2025-01-02T10:00:00.000000Z"},
        ]
    ),
    "2003.conll": "-DOCSTART- -X- -X- O\r\n\r\nI PRP O\r\nlove VBP O\r\nNew NNP B-GPE\r\nYork NNP I-GPE\r\n. . O\r\n",
    "bioes.tsv": "# id 1\nI\tO\nlove\tO\nNew\tB-GPE\nYork\tE-GPE\n.\tO\n\n\n",
    "columns.iob": "I O\nlove O\nNew I-GPE\nYork I-GPE\n. O",
    "bars.iob": "\nI|O love|O New|B-GPE York|I-GPE .|O\n",
}


@pytest.mark.parametrize("name", FORMATS)
def test_gold_is_equal_in_every_format(write_inputs, name):
    texts = load_gold(write_inputs({f"gold/interests/dev/{name}": FORMATS[name]}))
    assert extract_span_texts(texts, "label") == EXPECTED_CITY_SPANS
    assert texts[0].split == "dev"


def test_docbin_yields_entities_or_span_group_and_skips_unlabelled_docs(write_inputs):
    nlp = spacy.blank("xx")
    docs = [nlp(TEXT), nlp(TEXT), nlp("Never labelled")]
    docs[0].ents = [docs[0].char_span(7, 15, "GPE")]
    docs[1].spans["sc"] = [docs[1].char_span(7, 15, "GPE")]
    assert (
        extract_span_texts(
            load_gold(write_inputs({"gold/interests/train.spacy": DocBin(docs=docs).to_bytes()})), "label"
        )
        == EXPECTED_CITY_SPANS * 2
    )


def test_location_is_first_line_of_record(write_inputs):
    files = {
        "gold/interests/dev.conll": "A O\n\nB O\nC B-X\n",
        "gold/interests/test.json": '[\n["A", {"entities": []}],\n\n["B",\n {"entities": []}]]',
    }
    assert [text.location.rpartition("/")[2] for text in load_gold(write_inputs(files))] == [
        "dev.conll, line 1",
        "dev.conll, line 3",
        "test.json, line 2 (item 1)",
        "test.json, line 4 (item 2)",
    ]


@pytest.mark.parametrize("start", [6, 8])
def test_offsets_after_emoji_are_resolved_as_code_points_or_utf16(write_inputs, start):
    record = {"text": "😀😀 in Rome today", "label": [[start, start + 4, "GPE"]]}
    assert extract_span_texts(load_gold(write_inputs({"gold/interests/train.jsonl": format_jsonl(record)})))[0][1] == [
        ("Rome",)
    ]


def test_semeval_2014_yields_terms_and_conflict_has_no_polarity(write_inputs):
    xml = """<?xml version="1.0" encoding="UTF-8"?><sentences><sentence id="1"><text>Soup &amp; bread</text>
      <aspectTerms><aspectTerm term="Soup" polarity="negative" from="0" to="4"/>
      <aspectTerm term="bread" polarity="conflict" from="7" to="12"/></aspectTerms>
      <aspectCategories><aspectCategory category="food" polarity="conflict"/></aspectCategories>
    </sentence></sentences>"""
    assert extract_span_texts(load_gold(write_inputs({"gold/opinions/train.xml": xml}), "opinions"), "polarity") == [
        ("Soup & bread", [("Soup", "negative"), ("bread", None)])
    ]


def test_semeval_2016_yields_categories_and_skips_null_targets(write_inputs):
    xml = """<Reviews><Review rid="1"><sentences>
      <sentence id="1:0"><text>Crème brûlée, but dear</text><Opinions>
        <Opinion target="Crème brûlée" category="FOOD#QUALITY" polarity="positive" from="0" to="12"/>
        <Opinion target="NULL" category="RESTAURANT#PRICES" polarity="negative" from="0" to="0"/>
      </Opinions></sentence>
      <sentence id="1:1" OutOfScope="TRUE"><text>The bar next door is better</text></sentence>
    </sentences></Review></Reviews>"""
    texts = load_gold(write_inputs({"gold/opinions/test.xml": xml}), "opinions")
    assert extract_span_texts(texts, "label", "polarity", "category") == [
        ("Crème brûlée, but dear", [("Crème brûlée", "ASPECT", "positive", "food")])
    ]
    assert texts[0].location.endswith("test.xml, line 2")


@pytest.mark.parametrize(
    ("span", "polarity"),
    [
        ({}, None),
        ({"polarity": "NEG"}, "negative"),
        ({"polarity": 0}, "neutral"),
        ({"label": "Positive"}, "positive"),
        ({"label": "positive", "polarity": "negative"}, "negative"),
    ],
)
def test_polarity_is_normalized_from_field_or_label(write_inputs, span, polarity):
    assert [(span["label"], span["polarity"]) for span in load_opinion_spans(write_inputs, span)] == [
        ("ASPECT", polarity)
    ]


def test_float_offsets_are_converted_to_integers(write_inputs):
    row = {"text": "A cave tour", "spans": [{"start": 2.0, "end": 11.0}]}
    [text] = read_gold(
        open_input_directory(write_inputs({"gold/interests/train.jsonl": json.dumps(row)}), {}), "interests"
    )
    assert text.text[text.spans[0]["start"] : text.spans[0]["end"]] == "cave tour"


def test_aspect_with_two_opinions_yields_two_spans(write_inputs):
    spans = load_opinion_spans(write_inputs, {"opinion": [13, 17]}, {"opinion": [9, 12], "implicit": True})
    assert [(span["opinion"], span["implicit"]) for span in spans] == [([13, 17], False), ([9, 12], True)]


@pytest.mark.parametrize(
    ("span", "message"),
    [
        ({"polarity": "great"}, "'great' is not a polarity"),
        ({"opinion": [13, 18]}, "is not a range in the text"),
        ({"opinion": "cold"}, "is not a range in the text"),
        ({"implicit": "false"}, "Write true or false"),
        ({"start": None}, "no known gold format"),
    ],
)
def test_invalid_opinion_error_names_line(write_inputs, span, message):
    with pytest.raises(InputError, match=f"train.jsonl, line 1: .*{message}"):
        load_opinion_spans(write_inputs, span)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("gold/train.jsonl", "", r"gold/train.jsonl: is not read"),
        ("gold.jsonl", "", r"gold.jsonl: is not read"),
        ("gold/interest/train.jsonl", "", r"is not read. Gold goes in .*gold/interests"),
        ("gold/interests/valid.jsonl", "", r"is not read.*train, dev or test"),
        ("gold/interests/train.csv", "", r"is not read.*ending in .jsonl"),
        ("gold/interests/train.json", '[\n{"text": }]', r"line 2: not valid JSON"),
        ("gold/interests/train.jsonl", '{"text": "a"}\n7', r"line 2: is in no known gold format"),
        ("gold/interests/train.conll", "A O\nB NOUN\n", r"line 2: is not CoNLL"),
        ("gold/interests/train.iob", "A|O\nB|O C\n", r"line 2: is not IOB"),
        ("gold/interests/train.spacy", "text", r"is not a DocBin"),
        ("gold/interests/train.xml", "<a>\n<b></a>", r"line 2: is not valid XML"),
        ("gold/interests/train.xml", '<!DOCTYPE a [<!ENTITY b "c">]><a/>', r"declares an XML entity"),
    ],
)
def test_unreadable_gold_error_names_location(write_inputs, name, content, message):
    with pytest.raises(InputError, match=message):
        load_gold(write_inputs({name: content}))


def build_span(start, end, polarity=None, label="ASPECT", implicit=False):
    return dict(start=start, end=end, label=label, polarity=polarity, category=None, opinion=None, implicit=implicit)  # noqa: C408


SUGGESTED_TEXTS = [
    LabelledText(
        "😀 Good soup, but dear",
        [build_span(7, 11, "positive"), build_span(7, 11, "neutral"), build_span(17, 21, "negative", implicit=True)],
        "train",
        "review 1",
    ),
    LabelledText("We went twice", [], "train", "review 2"),
]


def build_tool_export(tool, path):
    """Return what `tool` exports after every suggestion in `path` is accepted."""
    if tool == "label-studio":
        tasks = json.loads(path.read_text("utf-8"))
        return json.dumps([task | {"annotations": [{"result": task["predictions"][0]["result"]}]} for task in tasks])
    export_fields = {"answer": "accept", "_view_id": "ner_manual"} if tool == "prodigy" else {"id": 1, "Comments": []}
    return format_jsonl(*(json.loads(line) | export_fields for line in path.read_text("utf-8").splitlines()))


@pytest.mark.parametrize("tool", ["prodigy", "label-studio", "doccano"])
def test_suggestions_round_trip_through_labelling_tool(write_inputs, tmp_path, tool):
    path = write_for_tool(tmp_path / "out", tool, SUGGESTED_TEXTS)
    texts = load_gold(write_inputs({f"gold/opinions/train/{path.name}": build_tool_export(tool, path)}), "opinions")
    assert extract_span_texts(texts, "polarity", "implicit") == [
        ("😀 Good soup, but dear", [("soup", "positive", False), ("dear", "negative", True)]),
        ("We went twice", []),
    ]


def test_doccano_task_has_utf16_offsets(tmp_path):
    first_line = write_for_tool(tmp_path, "doccano", SUGGESTED_TEXTS).read_text("utf-8").splitlines()[0]
    assert json.loads(first_line)["label"] == [[8, 12, "positive"], [18, 22, "implied-negative"]]


def test_label_studio_config_lists_labels(tmp_path):
    write_for_tool(tmp_path, "label-studio", [LabelledText("Tea", [build_span(0, 3, label='R&D "x"')], "train", "")])
    view = ElementTree.parse(tmp_path / "label-studio-config.xml")
    assert [label.get("value") for label in view.iter("Label")] == ['R&D "x"']
    assert view.find("Text").attrib == {"name": "text", "value": "$text"}


def test_unknown_tool_raises_error(tmp_path):
    with pytest.raises(InputError, match="prodigy, label-studio, doccano"):
        write_for_tool(tmp_path, "brat", [])
