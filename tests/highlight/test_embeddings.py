import numpy as np
import pytest

from tagscout.highlight.embeddings import embed_words


def test_embed_words_reuses_cached_vectors(encoder, tmp_path, monkeypatch):
    first = embed_words(["bed", "garden"], "en", str(encoder), tmp_path / "cache")
    monkeypatch.setattr(
        "tagscout.model.encoders.sentence.embed_sentences", lambda *_, **__: pytest.fail("encoded again")
    )
    assert np.array_equal(embed_words(["bed", "garden"], "en", str(encoder), tmp_path / "cache")["bed"], first["bed"])
    assert np.linalg.norm(first["garden"]) == pytest.approx(1)
