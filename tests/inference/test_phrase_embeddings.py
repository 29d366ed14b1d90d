import subprocess
import sys

import numpy as np
import pytest

from tagscout.inference.phrase_embeddings import PhraseEmbedder, open_phrase_embedder
from tagscout.model.encoders.pretrained import DEFAULT_ENCODER, locate_encoder
from tagscout.model.encoders.sentence import embed_sentences


def test_cached_embeddings_equal_computed_ones_and_only_new_phrases_are_encoded(tmp_path, monkeypatch):
    encoder, initial_phrases = locate_encoder(DEFAULT_ENCODER), ["cave tour", "wine tasting at a farm", "spa", "gone"]
    with open_phrase_embedder(encoder, tmp_path / "cache") as embedder:
        embedder.embed(initial_phrases)
    requested_phrases, encoded_texts = ["Spa", "boat trip", "cave tour"], []
    expected_vectors = PhraseEmbedder(encoder).embed(requested_phrases)
    monkeypatch.setattr(
        "tagscout.model.encoders.sentence.embed_sentences",
        lambda texts, directory: encoded_texts.extend(texts) or embed_sentences(texts, directory),
    )
    with open_phrase_embedder(encoder, tmp_path / "cache") as embedder:
        assert np.array_equal(embedder.embed(requested_phrases), expected_vectors)
    assert encoded_texts == ["boat trip", "Boat trip"]
    with open_phrase_embedder(encoder, tmp_path / "cache") as embedder:
        assert set(embedder.cached_vectors) == {"spa", "boat trip", "cave tour"}


def test_failed_step_preserves_cached_vectors(encoder, tmp_path):
    encoder = locate_encoder(str(encoder))
    with open_phrase_embedder(encoder, tmp_path) as embedder:
        embedder.embed(["spa"])
    with pytest.raises(InterruptedError), open_phrase_embedder(encoder, tmp_path) as embedder:
        embedder.embed(["boat trip"])
        raise InterruptedError
    with open_phrase_embedder(encoder, tmp_path) as embedder:
        assert list(embedder.cached_vectors) == ["spa"]


def test_successful_step_removes_earlier_versions(encoder, tmp_path):
    earlier_version = tmp_path / "0123456789abcdef.parquet"
    earlier_version.touch()
    with open_phrase_embedder(locate_encoder(str(encoder)), tmp_path) as embedder:
        embedder.embed(["spa"])
        assert earlier_version.exists()
    assert not earlier_version.exists()


def test_cached_phrases_do_not_import_torch(encoder, tmp_path):
    with open_phrase_embedder(locate_encoder(str(encoder)), tmp_path) as embedder:
        embedder.embed(["spa"])
    script = """\
import pathlib, sys
from tagscout.inference.phrase_embeddings import open_phrase_embedder
from tagscout.model.encoders.pretrained import locate_encoder
with open_phrase_embedder(locate_encoder(sys.argv[1]), pathlib.Path(sys.argv[2])) as embedder:
    print(len(embedder.embed(["Spa"])), "torch" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", script, encoder, tmp_path], text=True) == "1 False\n"
