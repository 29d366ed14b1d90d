from types import SimpleNamespace

import numpy as np
import pytest

from tagscout.discover.nearest import NameIndex
from tagscout.text.normalization import get_normalizer

# All embeddings are equal, so the character n-grams alone determine the order.
CONSTANT_EMBEDDER = SimpleNamespace(embed=lambda phrases: np.ones((len(phrases), 2), dtype=np.float32))


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["museum", "kayaking", "sea kayak"], ["sea kayak", "kayaking"]),
        (["★★★"], ["★★★"]),
        ([], []),
    ],
)
def test_find_nearest_ranks_names_by_character_ngrams(names, expected):
    name_index = NameIndex(names, get_normalizer("en"), CONSTANT_EMBEDDER)
    assert name_index.find_nearest(["Sea Kayaks"], 2) == [expected]
