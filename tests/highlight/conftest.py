import zlib

import numpy as np
import pytest
from review_builder import ReviewBuilder

from tagscout.arrays import l2_normalize

# Each pair gets one embedding from the fake encoder. The embeddings of all other words are nearly orthogonal.
SYNONYMS = {"scrumptious": "delicious", "geweldig": "great", "verblijf": "stay"}


def generate_fake_embeddings(words, **_):
    seeds = {word: zlib.crc32(SYNONYMS.get(word, word).encode()) for word in words}
    return {word: l2_normalize(np.random.default_rng(seed).normal(size=(1, 200)))[0] for word, seed in seeds.items()}


@pytest.fixture
def builder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tagscout.commands.highlight.embed_words", generate_fake_embeddings)
    return ReviewBuilder()
