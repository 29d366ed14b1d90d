"""A pretrained encoder is computed as its config declares, or rejected."""

import json
import shutil
import traceback
from pathlib import Path

import huggingface_hub
import pytest
import spacy
import torch

from tagscout.errors import InputError
from tagscout.model.encoders.bert import Transformer
from tagscout.model.encoders.pretrained import locate_encoder, locate_sentence_encoder
from tagscout.model.encoders.sentence import embed_sentences

# Written by benchmarks/peers/bert_reference.py.
REFERENCE_DIRECTORY = Path(__file__).parent / "bert_reference"


@pytest.fixture
def encoder_copy(encoder, tmp_path):
    return shutil.copytree(encoder, tmp_path / "encoder")


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def update_config(encoder_directory, **values):
    config_path = encoder_directory / "config.json"
    write_json(config_path, json.loads(config_path.read_text()) | values)


@pytest.mark.parametrize("model_type", ["bert", "roberta", "xlm-roberta"])
def test_transformer_matches_reference_vectors_of_transformers(model_type):
    reference = json.loads((REFERENCE_DIRECTORY / model_type / "reference.json").read_text())
    vectors = Transformer.from_pretrained(REFERENCE_DIRECTORY / model_type)(reference["input_ids"])
    torch.testing.assert_close(vectors, torch.tensor(reference["vectors"]), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("hidden_act", "relu"),
        ("hidden_act", "gelu_new"),
        ("position_embedding_type", "relative_key"),
        ("is_decoder", True),
    ],
)
def test_unsupported_architecture_is_rejected(encoder_copy, key, value):
    update_config(encoder_copy, **{key: value})
    with pytest.raises(InputError, match=f"{key} is {value!r}"):
        Transformer.from_pretrained(encoder_copy)


def test_model_already_fine_tuned_from_unsupported_encoder_still_loads(encoder_copy, tagger_pipeline, tmp_path):
    nlp = tagger_pipeline()
    nlp.get_pipe("interests").encoder.name = str(encoder_copy)
    nlp.initialize()
    nlp.to_disk(tmp_path / "model")
    update_config(encoder_copy, hidden_act="relu")
    assert spacy.load(tmp_path / "model").get_pipe("interests").to_bytes() == nlp.get_pipe("interests").to_bytes()


@pytest.mark.parametrize(
    ("filename", "content", "expected_message"),
    [
        ("1_Pooling/config.json", {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, "is cls_token"),
        ("1_Pooling/config.json", {"pooling_mode_max_tokens": True, "pooling_mode_mean_tokens": True}, "max_tokens"),
        ("1_Pooling/config.json", {"pooling_mode": "cls"}, "is cls"),
        ("modules.json", [{"type": "sentence_transformers.models.Dense"}], "module Dense"),
    ],
)
def test_unsupported_pooling_is_rejected_only_for_sentence_vectors(encoder_copy, filename, content, expected_message):
    write_json(encoder_copy / filename, content)
    with pytest.raises(InputError, match=expected_message):
        embed_sentences(["wine"], encoder_copy)
    assert Transformer.from_pretrained(locate_encoder(str(encoder_copy)).directory).shape.layers == 2


@pytest.mark.parametrize(
    "content", [{"pooling_mode_cls_token": False, "pooling_mode_mean_tokens": True}, {"pooling_mode": "mean"}]
)
def test_declared_mean_pooling_equals_default(encoder, encoder_copy, content):
    write_json(encoder_copy / "1_Pooling/config.json", content)
    assert (embed_sentences(["wine"], encoder_copy) == embed_sentences(["wine"], encoder)).all()


def test_pooling_is_downloaded_for_snapshot_cached_without_it(encoder, tmp_path, monkeypatch):
    repository_directory = tmp_path / "models--acme--encoder"
    snapshot_directory = shutil.copytree(encoder, repository_directory / "snapshots" / ("a" * 40))
    (repository_directory / "refs").mkdir()
    (repository_directory / "refs/main").write_text(snapshot_directory.name)
    remote_files = {"modules.json": [], "1_Pooling/config.json": {"pooling_mode_cls_token": True}}

    def download_snapshot(name, *, revision, allow_patterns):
        for filename in allow_patterns:
            write_json(repository_directory / "snapshots" / revision / filename, remote_files.pop(filename))

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub, "snapshot_download", download_snapshot)
    # The second call would raise KeyError if it downloaded a file again.
    for _ in range(2):
        with pytest.raises(InputError, match="pooling mode is cls_token"):
            locate_sentence_encoder("acme/encoder")


def test_failed_download_reports_causes_without_credentials(monkeypatch):
    token, password, signature = "hf_" + "x" * 34, "p@ss/word", "abc123"

    def raise_download_error(*_, **__):
        cause = OverflowError(f"timeout is too large for https://user:{password}@proxy.invalid/a?signature={signature}")
        raise OSError(f"Illegal header b'Bearer {password}', token {token}") from cause

    monkeypatch.setattr(huggingface_hub, "snapshot_download", raise_download_error)
    with pytest.raises(InputError, match=r"OverflowError: timeout is too large for https://proxy\.invalid/a") as raised:
        locate_encoder("acme/missing")
    report = "".join(traceback.format_exception(raised.value))
    assert [secret for secret in (token, password, signature) if secret in report] == []
