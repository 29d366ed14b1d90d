import math
import platform
import shutil

import numpy as np
import pytest
import spacy
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Adam

from tagscout.errors import InputError
from tagscout.inference import batching
from tagscout.inference.mentions import predict_mentions
from tagscout.model.bio import REJECTED_SPANS_KEY, SOFT_LABELS_KEY, build_label_mask, find_weak_negatives
from tagscout.model.encoders.bert import Transformer
from tagscout.model.encoders.quantization import RowwiseInt8Linear, copy_for_cpu_inference
from tagscout.model.encoders.subwords import load_subword_tokenizer
from tagscout.model.ents import add_ents, get_scored_ents
from tagscout.model.losses import compute_partial_label_loss
from tagscout.model.span_decoding import decode_spans, merge_adjacent_tags
from tagscout.model.token_batch import TokenBatch
from tagscout.training.soft_labels import add_soft_labels

SENTENCE = "We loved the cavern tour and the parking was easy. "
requires_int8_kernel = pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="int8 needs an x86 CPU")


@pytest.fixture(scope="module", params=["transformer", "cnn"])
def encoder_type(request):
    return request.param


@pytest.fixture
def nlp(tagger_pipeline, encoder_type, trained_bytes):
    return tagger_pipeline(encoder_type).from_bytes(trained_bytes)


@pytest.fixture(scope="module")
def trained_bytes(tagger_pipeline, encoder_type):
    """A serialized pipeline that predicts "cavern tour" as an interest at any position."""
    torch.manual_seed(0)
    nlp = tagger_pipeline(encoder_type)
    texts = ["so " * shift + SENTENCE * 3 for shift in range(8)]
    bounds = [[(i, i + 11, "INTEREST") for i in range(len(t)) if t.startswith("cavern tour", i)] for t in texts]
    examples = [Example.from_dict(nlp.make_doc(t), {"entities": b}) for t, b in zip(texts, bounds, strict=True)]
    nlp.initialize(lambda: examples)
    optimizer = Adam(0.003)
    for _ in range(60):
        nlp.update(examples, sgd=optimizer)
    return nlp.to_bytes()


@requires_int8_kernel
def test_int8_transformer_approximates_float32(encoder):
    transformer, text = Transformer.from_pretrained(encoder), [list(range(5, 40))]
    with torch.inference_mode():
        error = (copy_for_cpu_inference(transformer)(text) - transformer(text)).abs().max()
    assert 1e-4 < error < 0.02


@requires_int8_kernel
def test_rowwise_int8_isolates_outlier_row():
    torch.manual_seed(0)
    linear, rows = torch.nn.Linear(64, 8), torch.randn(4, 64)
    rows[0, 0], rows[1] = 1000, 0.5
    with torch.inference_mode():
        assert (RowwiseInt8Linear(linear)(rows) - linear(rows))[1:].abs().max() < 0.03


@settings(derandomize=True, deadline=None)
@given(words=st.lists(st.text("abz😀", min_size=1, max_size=30), max_size=80), size=st.integers(16, 64))
def test_split_windows_respects_size_and_covers_each_word_once(encoder, words, size):
    subwords = load_subword_tokenizer(encoder)
    output_ids = []
    for window in subwords.split_windows(words, size):
        assert len(window.ids) <= size
        output_ids += [part.tolist() for part in torch.tensor(window.ids).split(window.subword_counts)][
            window.output_slice
        ]
    assert output_ids == [subwords.encode_word(word) for word in words]


def test_partial_label_loss_is_negative_log_marginal_likelihood():
    logits = torch.tensor([[0.5, 0.3, 0.2]] * 3).log()
    label_mask = np.array([[False, True, False], [True, False, True], [True, True, True]])
    assert compute_partial_label_loss(logits, label_mask).item() == pytest.approx(-math.log(0.3 * 0.7) / 3)


def test_token_next_to_match_is_not_weak_negative_and_merges_with_match():
    doc = spacy.blank("en")("nice crab salad , really")
    doc.set_ents([Span(doc, 2, 3, "INTEREST")], default="missing")
    batch = TokenBatch([doc])
    assert find_weak_negatives(batch, build_label_mask(batch, ["INTEREST"])).tolist() == [
        True,
        False,
        False,
        True,
        True,
    ]
    probabilities = merge_adjacent_tags(batch, np.eye(3)[[0, 1, 1, 0, 0]])
    assert [column.tolist() for column in decode_spans(batch, probabilities, 0.5, ~batch.is_punct)] == [
        [1],
        [3],
        [0],
        [1.0],
    ]


def test_label_mask_fixes_matches_and_forbids_begin_tag_on_rejected_span():
    doc = spacy.blank("en")("wine  tasting and parking")
    doc.set_ents([Span(doc, 0, 3, "INTEREST")], default="missing")
    doc.spans[REJECTED_SPANS_KEY] = [doc[4:5]]
    assert build_label_mask(TokenBatch([doc]), ["INTEREST"]).astype(int).tolist() == [
        [0, 1, 0],
        [0, 0, 1],
        [1, 1, 1],
        [1, 0, 1],
    ]


def test_decode_spans_trims_trailing_preposition():
    doc = spacy.blank("en")("museum of Oslo")
    probabilities = np.array([[0, 1, 0], [0.4, 0, 0.6], [1, 0, 0]], dtype=np.float32)
    spans = decode_spans(batch := TokenBatch([doc]), probabilities, 0.5, ~batch.is_function_word)
    assert [column.tolist() for column in spans] == [[0], [1], [0], [1.0]]


def test_expand_hyphenated_ranges_stays_within_doc():
    batch = TokenBatch(
        [Doc(Vocab(), ["easy", "check", "-", "in", "-", "so", "-"], [True, False, False, True, True, False, False])] * 2
    )
    starts, ends = batch.expand_hyphenated_ranges(np.array([1, 3, 5, 7]), np.array([2, 4, 6, 8]))
    assert (starts.tolist(), ends.tolist()) == ([1, 1, 5, 7], [4, 4, 6, 8])


def test_decode_spans_does_not_cross_doc_boundary():
    batch = TokenBatch(list(spacy.blank("en").pipe(["a wine", "", "tasting room"])))
    spans = decode_spans(batch, np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 0, 0]], float), 0.5, np.ones(4, bool))
    assert batch.to_doc_ranges(spans.starts, spans.ends) == [(0, 1, 2), (2, 0, 1)]


def test_longest_span_wins_between_recognizer_and_matcher(nlp):
    nlp.add_pipe("tagscout_matcher").set_names(["tour", "parking", "loved"])
    scores = {span.text: score for span, score in get_scored_ents(nlp(SENTENCE))}
    assert list(scores) == ["loved", "cavern tour", "parking"]
    assert scores["cavern tour"] < scores["parking"] == 1


def test_add_ents_preserves_existing_entities():
    doc = spacy.blank("en")("Oslo has saunas")
    doc.ents = [Span(doc, 0, 1, "GPE")]
    add_ents(doc, [(Span(doc, 2, 3, "INTEREST"), 0.9)])
    assert [(span.label_, score) for span, score in get_scored_ents(doc)] == [("GPE", 1.0), ("INTEREST", 0.9)]


def test_recognizer_processes_text_longer_than_window_and_max_length(nlp):
    padding = " " * spacy.blank("en").max_length
    doc = nlp(SENTENCE * 50 + padding + SENTENCE * 50)
    assert [ent.text for ent in doc.ents] == ["cavern tour"] * 100


def test_scores_do_not_depend_on_batch(nlp):
    docs = list(nlp.pipe(["", " \n", "😀 " * 40, SENTENCE, SENTENCE * 9]))
    assert docs[3].spans["interests"].attrs == nlp(SENTENCE).spans["interests"].attrs != {"scores": []}
    encoder, single_batch = nlp.get_pipe("interests").encoder, TokenBatch(docs[3:4])
    with torch.inference_mode():
        assert torch.equal(encoder.predict(TokenBatch(docs[3:]))[: len(single_batch)], encoder.predict(single_batch))


def test_saved_pipeline_reproduces_scores_and_has_only_metadata_and_weights(
    nlp, tmp_path, tagger_pipeline, encoder_type
):
    nlp.to_disk(tmp_path)
    expected = nlp(SENTENCE).spans["interests"].attrs
    assert spacy.load(tmp_path)(SENTENCE).spans["interests"].attrs == expected
    assert tagger_pipeline(encoder_type).from_bytes(nlp.to_bytes())(SENTENCE).spans["interests"].attrs == expected
    assert sorted(path.name for path in (tmp_path / "interests").iterdir()) == ["model.json", "weights.safetensors"]


def test_unknown_format_version_is_rejected(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    metadata_path = tmp_path / "interests/model.json"
    metadata_path.write_text(metadata_path.read_text().replace('"format": 1', '"format": 99'))
    with pytest.raises(InputError, match="format 99"):
        spacy.load(tmp_path)


def test_unsupported_model_type_is_rejected(encoder, tmp_path, tagger_pipeline):
    directory = shutil.copytree(encoder, tmp_path / "other")
    (directory / "config.json").write_text('{"model_type": "t5"}')
    nlp = tagger_pipeline()
    nlp.get_pipe("interests").encoder.name = str(directory)
    with pytest.raises(InputError, match="model_type is t5"):
        nlp.initialize()


def test_mention_offsets_index_raw_text(nlp):
    raw = "<p>😀 &amp; so</p>" + SENTENCE.replace("cavern tour", "<b>cavern&nbsp;tour</b>")
    [[mention]] = predict_mentions(nlp, [raw])
    assert raw[mention["start"] : mention["end"]] == mention["text"] == "cavern&nbsp;tour"
    assert mention["spelling"] == "cavern tour"


def test_long_text_is_chunked_at_sentences_and_preserves_offsets(nlp, monkeypatch):
    monkeypatch.setattr(batching, "MAX_CHUNK_LENGTH", 130)
    raw = "<p>" + SENTENCE * 20
    [mentions] = predict_mentions(nlp, [raw])
    assert [raw[mention["start"] : mention["end"]] for mention in mentions] == ["cavern tour"] * 20


def test_symbol_run_does_not_shift_offsets(nlp):
    nlp.add_pipe("tagscout_matcher").set_names(["sauna"])
    raw = "😀" * 100_000 + "sauna"
    assert [(row["start"], row["text"]) for row in predict_mentions(nlp, [raw])[0]][-1] == (100_000, "sauna")


def test_stream_of_new_words_does_not_grow_vocabulary(nlp, monkeypatch):
    nlp.add_pipe("tagscout_matcher").set_names(["parking"])
    initial_count = len(nlp.vocab.strings)
    monkeypatch.setattr(batching, "MAX_PERSISTENT_STRINGS", 0)
    for batch_index in range(6):
        predictions = predict_mentions(nlp, [f"word{batch_index}x{i} parking" for i in range(100)])
        assert [mentions[-1]["text"] for mentions in predictions] == ["parking"] * 100
    assert len(nlp.vocab.strings) < initial_count + 20


def test_soft_labels_favour_matches_and_penalize_rejected_spans(nlp):
    plain, marked = nlp.make_doc(SENTENCE), nlp.make_doc(SENTENCE)
    marked.set_ents([Span(marked, 7, 8, "INTEREST")], default="missing")
    marked.spans[REJECTED_SPANS_KEY] = [marked[1:2]]
    add_soft_labels([plain, marked], nlp.get_pipe("interests"))
    begin_probabilities = [doc.user_data[SOFT_LABELS_KEY][:, 1] for doc in (plain, marked)]
    assert begin_probabilities[0].argmax() == 3
    assert begin_probabilities[1][7] > begin_probabilities[0][7]
    assert begin_probabilities[1][1] < begin_probabilities[0][1]
