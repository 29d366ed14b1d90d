"""Embeds phrases and whole texts with a pretrained sentence encoder."""

import gc
import math
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch

from tagscout.arrays import FloatArray, l2_normalize
from tagscout.model.device import get_device, use_gpu
from tagscout.model.encoders.bert import Transformer
from tagscout.model.encoders.compatibility import check_mean_pooling
from tagscout.model.encoders.quantization import copy_for_cpu_inference
from tagscout.model.encoders.subwords import SubwordTokenizer, load_subword_tokenizer

# In subwords. Sentence encoders are not trained on longer sequences.
MAX_WINDOW_SIZE = 128


def embed_sentences(texts: Sequence[str], directory: Path, gpu: int = -1) -> FloatArray:
    """Return the L2-normalized mean of each text's subword vectors. On a CPU, it does not depend on the other texts."""
    transformer, subwords = _load_transformer(directory.resolve(), gpu), load_subword_tokenizer(directory.resolve())
    size = min(MAX_WINDOW_SIZE, transformer.shape.positions)
    windows = [(row, ids) for row, text in enumerate(texts) for ids in _split_windows(text, subwords, size)]
    sums = np.zeros((len(texts), transformer.shape.width), np.float32)
    with torch.inference_mode():
        for indices in transformer.iter_batch_indices([ids for _, ids in windows]):
            rows, batch = zip(*(windows[index] for index in indices), strict=True)
            lengths = torch.tensor(list(map(len, batch)), device=transformer.positions.device)
            window_sums = torch.segment_reduce(transformer(list(batch)), "sum", lengths=lengths)
            np.add.at(sums, list(rows), window_sums.cpu().numpy())
    return l2_normalize(sums)


def unload_sentence_encoder() -> None:
    _load_transformer.cache_clear()
    load_subword_tokenizer.cache_clear()
    gc.collect()


def _split_windows(text: str, subwords: SubwordTokenizer, size: int) -> list[list[int]]:
    """Return the subword ids of `text` in the fewest windows of at most `size` ids, of nearly equal lengths."""
    ids = subwords.tokenizer.encode(text, add_special_tokens=False).ids
    window_count = max(1, math.ceil(len(ids) / (size - 2)))
    offsets = (len(ids) * index // window_count for index in range(window_count + 1))
    return [[subwords.bos_id, *ids[start:end], subwords.eos_id] for start, end in pairwise(offsets)]


@cache
def _load_transformer(directory: Path, gpu: int) -> Transformer:
    check_mean_pooling(directory)
    transformer = Transformer.from_pretrained(directory)
    if gpu < 0:
        return copy_for_cpu_inference(transformer)
    use_gpu(gpu)
    return transformer.to(get_device())
