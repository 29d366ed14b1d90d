import pytest
import spacy
import torch
from opinion_training import OPINIONS, TEXT, list_opinions, make_examples, train_pipeline
from spacy.tokens import Doc

from tagscout.inference.opinions import predict_opinions
from tagscout.model.opinion_scores import score_opinions
from tagscout.storage.opinion_annotations import OpinionAnnotation, set_opinions


@pytest.fixture
def nlp(model_directory):
    return spacy.load(model_directory)


@pytest.fixture(scope="module", params=["transformer", "cnn"])
def model_directory(tmp_path_factory, request, tagger_pipeline):
    torch.manual_seed(0)
    nlp = tagger_pipeline(request.param, "tagscout_opinions", "opinions")
    examples = make_examples(nlp, OPINIONS)
    nlp.initialize(lambda: examples)
    train_pipeline(nlp, examples, 80)
    nlp.to_disk(directory := tmp_path_factory.mktemp(request.param))
    return directory


def test_opinions_on_one_aspect_keep_separate_polarities_after_serialization(nlp):
    empty, doc, _ = nlp.pipe(["", TEXT, "😀"])
    assert list_opinions(doc) == list_opinions(Doc(nlp.vocab).from_bytes(doc.to_bytes())) == OPINIONS
    assert doc.spans["opinions"].attrs["scores"] == nlp(TEXT).spans["opinions"].attrs["scores"]
    assert list_opinions(empty) == []
    assert doc[1:2]._.polarity is None


def test_offsets_and_quotes_index_raw_review(nlp):
    raw = "<b>" + TEXT.replace("service", "<i>service</i>").replace(". ", ".&nbsp;")
    [rows] = predict_opinions(nlp, [raw])
    excerpts = [
        tuple(raw[row[f"{part}start"] : row[f"{part}end"]] for part in ("", "opinion_", "quote_")) for row in rows
    ]
    assert excerpts[2] == ("service", "slow", "The soup was tasty but cold and the <i>service</i> was slow.")
    assert excerpts[3] == ("expensive", "expensive", "Quite expensive.")
    assert [row["aspect"] for row in rows] == ["soup", "soup", "service", None]


def test_fine_tuning_on_gold_without_opinion_spans_preserves_base_opinions(nlp, tmp_path):
    nlp.get_pipe("opinions").to_disk(tmp_path / "base")
    gold = make_examples(nlp, [("soup", None, None, "kitchen"), ("service", None, "negative", "service")], "gold")
    nlp.get_pipe("opinions").initialize(lambda: gold, base=str(tmp_path / "base"))
    train_pipeline(nlp, gold + make_examples(nlp, OPINIONS)[:1], 40)
    assert nlp.pipe_labels["opinions"] == ["kitchen", "service"]
    assert list_opinions(nlp(TEXT))[2] == ("service", "slow", "negative", "service")
    assert [(aspect, opinion, category) for aspect, opinion, _, category in list_opinions(nlp(TEXT))[:2]] == [
        ("soup", "tasty", "kitchen"),
        ("soup", "cold", "kitchen"),
    ]


def test_score_opinions_ignores_unannotated_fields():
    nlp = spacy.blank("en")
    gold, predicted = nlp(TEXT), nlp(TEXT)
    set_opinions(
        gold,
        [
            OpinionAnnotation(1, 2, None, None, False, "positive", None),
            OpinionAnnotation(8, 9, None, None, False, "negative", None),
        ],
    )
    set_opinions(
        predicted,
        [
            OpinionAnnotation(1, 2, 5, 6, False, "negative", "food"),
            OpinionAnnotation(13, 14, 13, 14, True, "negative", "price"),
        ],
    )
    scores = score_opinions([predicted], [gold])
    assert (scores["aspect_p"], scores["aspect_r"], scores["sentiment_f"]) == (1, 0.5, 0)
    assert scores["triplet_f"] is scores["category_f"] is None
