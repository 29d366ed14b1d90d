"""Pipelines in other processes, on CPUs without an int8 kernel, and on Japanese texts over Sudachi's limits."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
import spacy
import torch
from conftest import ENCODERS
from opinion_training import OPINIONS, TEXT, list_opinions, make_examples, train_pipeline
from spacy.tokens import DocBin

from tagscout.inference.mentions import predict_mentions
from tagscout.model.encoders import sentence
from tagscout.model.encoders.quantization import BlockedFloatLinear, has_int8_kernel
from tagscout.model.ents import get_scored_ents
from tagscout.model.token_batch import TokenBatch
from tagscout.text.languages import create_blank_pipeline

TEXTS = [TEXT, "", "so so " + TEXT, "The service was slow.", TEXT * 12]
JAPANESE_SENTENCE = "今日は京都で温泉に入りました。"
MULTIPROCESS_SCRIPT = """
import sys, spacy
from spacy.tokens import DocBin
model_directory, output_path, *texts = sys.argv[1:]
nlp = spacy.load(model_directory)
nlp(texts[0])
DocBin(docs=nlp.pipe(texts, n_process=2, batch_size=2)).to_disk(output_path)
"""


@pytest.fixture(scope="module", params=["transformer", "cnn"])
def model_directory(request, tmp_path_factory, tagger_pipeline, encoder):
    """A pipeline with all three components. The opinions are trained, and the entities are arbitrary."""
    torch.manual_seed(0)
    nlp = tagger_pipeline(request.param, "tagscout_opinions", "opinions")
    examples = make_examples(nlp, OPINIONS)
    nlp.initialize(lambda: examples)
    train_pipeline(nlp, examples, 80)
    config = {"encoder": ENCODERS[request.param] | {"name": str(encoder)}, "threshold": 0.1}
    nlp.add_pipe("tagscout_tagger", "interests", config=config).initialize(lambda: examples)
    nlp.add_pipe("tagscout_matcher").set_names(["service"])
    nlp.to_disk(directory := tmp_path_factory.mktemp(request.param))
    return directory


def summarize_docs(docs):
    return [
        (
            [(span.start, span.end, score) for span, score in get_scored_ents(doc)],
            list_opinions(doc),
            list(doc.spans["opinions"].attrs["scores"]),
        )
        for doc in docs
    ]


def test_unpickled_pipeline_predicts_same_docs_after_earlier_prediction(model_directory):
    nlp = spacy.load(model_directory)
    expected = summarize_docs(nlp.pipe(TEXTS))
    assert expected[0][0]
    assert expected[0][1] == OPINIONS
    assert summarize_docs(pickle.loads(pickle.dumps(nlp)).pipe(TEXTS)) == expected


def test_pickle_excludes_embedding_matrix(model_directory):
    pipe = spacy.load(model_directory).get_pipe("interests")
    assert pipe.encoder.embedding_matrix[100].numpy().tobytes() not in pickle.dumps(pipe)


def test_unpickled_pipeline_continues_training_its_encoder(model_directory):
    nlp = spacy.load(model_directory, exclude=["interests"])
    train_pipeline(nlp, make_examples(nlp, OPINIONS), 1)
    restored = pickle.loads(pickle.dumps(nlp))
    weights = restored.get_pipe("opinions").encoder.parameters
    before = torch.nn.utils.parameters_to_vector(weights())
    train_pipeline(restored, make_examples(restored, OPINIONS), 1)
    assert not torch.equal(torch.nn.utils.parameters_to_vector(weights()), before)


def test_two_processes_predict_same_docs_without_warnings(model_directory, tmp_path):
    # A new interpreter, because torch emits each deprecation warning only once per process.
    command = [sys.executable, "-c", MULTIPROCESS_SCRIPT, model_directory, tmp_path / "docs.spacy", *TEXTS]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (0, "")
    nlp = spacy.load(model_directory)
    docs = DocBin().from_disk(tmp_path / "docs.spacy").get_docs(nlp.vocab)
    assert summarize_docs(docs) == summarize_docs(nlp.pipe(TEXTS))


@pytest.fixture(params=["arm_engine", "no_engine"])
def without_int8_kernel(request, monkeypatch):
    """Simulate a torch build whose engine is QNNPACK, or whose int8 operators raise."""

    def raise_missing_engine(*_):
        raise RuntimeError("Didn't find engine for operation quantized::linear_prepack NoQEngine")

    if request.param == "arm_engine":
        monkeypatch.setattr(torch.backends.quantized, "engine", "qnnpack")
    else:
        monkeypatch.setattr(torch.ops.quantized, "linear_prepack", raise_missing_engine)
    assert not has_int8_kernel()
    sentence.unload_sentence_encoder()
    yield
    sentence.unload_sentence_encoder()


def test_float32_prediction_matches_training_forward_pass_in_any_batch(model_directory, without_int8_kernel):
    nlp = spacy.load(model_directory)
    docs = list(nlp.pipe(TEXTS))
    assert list_opinions(docs[0]) == OPINIONS
    assert summarize_docs(docs) == summarize_docs(map(nlp, TEXTS))
    encoder = nlp.get_pipe("opinions").encoder
    with torch.inference_mode():
        vectors = encoder.predict(TokenBatch(docs))
        torch.testing.assert_close(vectors, encoder(TokenBatch(docs)), atol=1e-5, rtol=1e-5)
        assert torch.equal(vectors, torch.cat([encoder.predict(TokenBatch([doc])) for doc in docs if len(doc)]))


def test_float32_sentence_vectors_do_not_depend_on_batch(encoder, without_int8_kernel):
    vectors = sentence.embed_sentences(TEXTS, encoder)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    np.testing.assert_array_equal(vectors, np.vstack([sentence.embed_sentences([text], encoder) for text in TEXTS]))


def test_blocked_linear_does_not_depend_on_row_count_at_default_encoder_width():
    torch.manual_seed(0)
    linear, rows = torch.nn.Linear(1536, 384), torch.randn(130, 1536)
    blocked_linear = BlockedFloatLinear(linear.weight, linear.bias)
    expected = blocked_linear(rows)
    torch.testing.assert_close(expected, linear(rows))
    for start, end in [(0, 1), (47, 50), (5, 101), (129, 130)]:
        assert torch.equal(blocked_linear(rows[start:end]), expected[start:end])


@pytest.fixture(scope="module")
def japanese_nlp():
    return create_blank_pipeline("ja")


def test_japanese_text_over_byte_limit_has_tokens_of_its_sentences(japanese_nlp):
    def get_attributes(doc):
        return [(token.text, token.tag_, token.lemma_) for token in doc]

    doc = japanese_nlp(JAPANESE_SENTENCE * 1200)
    assert get_attributes(doc) == get_attributes(japanese_nlp(JAPANESE_SENTENCE)) * 1200
    assert not doc.has_annotation("SENT_START")


@pytest.mark.parametrize(
    "text",
    ["あ" * 17_000, "㍿" * 6000, "\ufdfa" * 2100, "温泉  に\n\n入る " * 3000],
    ids=["no_boundary", "expands_4_times", "expands_11_times", "whitespace"],
)
def test_japanese_chunking_preserves_text(japanese_nlp, text):
    assert japanese_nlp(text).text == text


@pytest.mark.parametrize("factory", ["tagscout_tagger", "tagscout_opinions", "tagscout_matcher"])
def test_loaded_and_unpickled_japanese_pipelines_process_long_text(factory, encoder, tmp_path):
    nlp, text = spacy.blank("ja"), JAPANESE_SENTENCE * 1200
    config = {} if factory == "tagscout_matcher" else {"encoder": ENCODERS["cnn"] | {"name": str(encoder)}}
    nlp.add_pipe(factory, config=config)
    nlp.initialize()
    nlp.to_disk(tmp_path)
    assert pickle.loads(pickle.dumps(spacy.load(tmp_path)))(text).text == text


def test_mentions_in_long_japanese_text_keep_offsets():
    nlp, text = spacy.blank("ja"), JAPANESE_SENTENCE * 1200
    nlp.add_pipe("tagscout_matcher").set_names(["温泉"])
    [mentions] = predict_mentions(nlp, [text])
    assert [mention["start"] for mention in mentions] == list(range(6, len(text), len(JAPANESE_SENTENCE)))
