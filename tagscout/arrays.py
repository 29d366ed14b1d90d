"""Array type aliases, and L2 normalization."""

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.float32]
IndexArray = NDArray[np.int64]
BoolArray = NDArray[np.bool_]
# The dtype of cached vectors. It halves their size, and changes a cosine similarity by under 0.001.
CACHE_DTYPE = np.float16


def l2_normalize(vectors: FloatArray) -> FloatArray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
