"""Splits words into subwords, and subword sequences into overlapping windows that fit the encoder."""

import unicodedata
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate, chain
from pathlib import Path

from tokenizers import Tokenizer

# No real word has more, and any word must fit in a window.
MAX_SUBWORDS_PER_WORD = 12


@dataclass(frozen=True, slots=True)
class Window:
    """The encoder's input is all of `ids`, but only the words in `output_slice` get their vectors from this window."""

    ids: list[int]
    # Per word. The BOS and EOS tokens count as words.
    subword_counts: list[int]
    output_slice: slice


class SubwordTokenizer:
    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.padding = tokenizer.truncation = None
        self.tokenizer = tokenizer.compile()
        self.bos_id, self.eos_id = self.tokenizer.encode("").ids
        self.word_prefix_id = self.tokenizer.token_to_id("▁")
        self.encode_word = lru_cache(maxsize=50_000)(self._encode_word)

    def _encode_word(self, word: str) -> list[int]:
        word = unicodedata.normalize("NFC", word[:100])
        # An uppercase word would be split into single letters.
        normalized = word.lower() if word.isupper() and len(word) > 3 else word
        ids = self.tokenizer.encode(f" {normalized}", add_special_tokens=False).ids
        ids = [id_ for id_ in ids if id_ != self.word_prefix_id]
        return ids[:MAX_SUBWORDS_PER_WORD] or [self.eos_id]

    def split_windows(self, words: list[str], size: int) -> list[Window]:
        """Return overlapping windows of at most `size` subwords, whose output slices cover each word once, in order."""
        word_ids = list(map(self.encode_word, words))
        subword_counts = list(map(len, word_ids))
        offsets = [0, *accumulate(subword_counts)]
        capacity, margin = size - 2, max(0, min(size // 12, (size - 2 - MAX_SUBWORDS_PER_WORD) // 2))
        windows, output_start = [], 0
        while output_start < len(words):
            start = bisect_left(offsets, offsets[output_start] - margin)
            end = bisect_right(offsets, offsets[start] + capacity) - 1
            output_end = end if end == len(words) else bisect_right(offsets, offsets[start] + capacity - margin) - 1
            windows.append(
                Window(
                    ids=[self.bos_id, *chain.from_iterable(word_ids[start:end]), self.eos_id],
                    subword_counts=[1, *subword_counts[start:end], 1],
                    output_slice=slice(1 + output_start - start, 1 + output_end - start),
                )
            )
            output_start = output_end
        return windows


@cache
def load_subword_tokenizer(directory: Path) -> SubwordTokenizer:
    """Return one shared instance per `directory`, since a large vocabulary takes a second and 200 MB to load."""
    return SubwordTokenizer(Tokenizer.from_file(str(directory / "tokenizer.json")))
