"""The tokens of a batch of Docs as concatenated arrays, so that no Python loop runs per token."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from spacy.attrs import IS_PUNCT, IS_SPACE, IS_STOP, IS_UPPER, LENGTH, ORTH, SPACY
from spacy.strings import get_string_id
from spacy.tokens import Doc

from tagscout.arrays import BoolArray, IndexArray

TOKEN_ATTRIBUTES = [ORTH, IS_SPACE, IS_PUNCT, IS_STOP, IS_UPPER, LENGTH, SPACY]
HYPHEN_ORTH = np.uint64(get_string_id("-"))
# In characters. Longer stop words include nouns.
MAX_FUNCTION_WORD_LENGTH = 3


class TokenBatch:
    """A model's input tokens.

    Whitespace tokens are excluded so that spacing cannot change a prediction, except paragraph breaks, which end spans.
    """

    def __init__(self, docs: Sequence[Doc]) -> None:
        self.docs, self.strings = docs, docs[0].vocab.strings
        attributes = np.concatenate([doc.to_array(TOKEN_ATTRIBUTES) for doc in docs])
        is_included = attributes[:, 1] == 0
        space_indices = np.flatnonzero(~is_included)
        space_orths = attributes[space_indices, 0].tolist()
        is_included[space_indices] = [self.strings[orth].count("\n") > 1 for orth in space_orths]
        self._unfiltered_offsets = np.cumsum([0, *map(len, docs)])
        # The index of each included token in the concatenated Docs.
        self.token_indices: IndexArray = np.flatnonzero(is_included)
        # The start of each Doc in the batch, followed by the length of the batch.
        self.doc_offsets: IndexArray = np.searchsorted(self.token_indices, self._unfiltered_offsets)
        self.orths, is_break, is_punct, is_stop, is_upper, lengths, self._trailing_spaces = attributes[is_included].T
        self.is_break: BoolArray = is_break > 0
        self.is_punct: BoolArray = is_punct > 0
        self.is_function_word: BoolArray = (is_stop > 0) & (is_upper == 0) & (lengths <= MAX_FUNCTION_WORD_LENGTH)

    def __len__(self) -> int:
        return len(self.token_indices)

    @cached_property
    def doc_indices(self) -> IndexArray:
        """The index in `docs` of each token's Doc."""
        return np.repeat(np.arange(len(self.docs)), np.diff(self.doc_offsets))

    def expand_hyphenated_ranges(self, starts: IndexArray, ends: IndexArray) -> tuple[IndexArray, IndexArray]:
        """Return the ranges, expanded so that none splits a word such as "check-in" at its hyphen."""
        adjoins_next = self._trailing_spaces == 0
        adjoins_next[self.doc_offsets[1:] - 1] = False
        is_infix = (self.orths == HYPHEN_ORTH) & adjoins_next & np.roll(adjoins_next & ~self.is_punct, 1)
        boundaries = np.flatnonzero(~np.append(is_infix | np.roll(is_infix, 1), False))
        start_indices, end_indices = np.searchsorted(boundaries, starts, "right") - 1, np.searchsorted(boundaries, ends)
        return boundaries[start_indices], boundaries[end_indices]

    def get_word(self, orth: int) -> str:
        """Return the text that the encoder receives for `orth`. A paragraph break becomes a full stop."""
        text: str = self.strings[orth]
        return "." if text.isspace() else text

    def list_words_by_doc(self) -> list[list[str]]:
        words = list(map(self.get_word, self.orths.tolist()))
        return [words[start:end] for start, end in pairwise(self.doc_offsets.tolist())]

    def to_doc_ranges(self, starts: IndexArray, ends: IndexArray) -> list[tuple[int, int, int]]:
        """Return (doc_index, start, end) in its Doc's tokens for each range of the batch."""
        doc_indices = self.doc_indices[starts]
        offsets = self._unfiltered_offsets[doc_indices]
        doc_starts, doc_ends = self.token_indices[starts] - offsets, self.token_indices[ends - 1] + 1 - offsets
        return list(zip(doc_indices.tolist(), doc_starts.tolist(), doc_ends.tolist(), strict=True))

    def to_batch_ranges(self, doc_ranges: Sequence[tuple[int, int, int]]) -> IndexArray:
        """Return a row (start, end) in the batch for each (doc_index, start, end) of `doc_ranges`."""
        rows = np.array(doc_ranges, dtype=np.int64).reshape(-1, 3)
        return np.searchsorted(self.token_indices, rows[:, 1:] + self._unfiltered_offsets[rows[:, :1]])
