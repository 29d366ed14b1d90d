"""spaCy's Japanese tokenizer, without Sudachi's limit on the length of a text."""

import unicodedata
from typing import Any

from spacy.lang.ja import JapaneseTokenizer
from spacy.language import Language
from spacy.tokens import Doc

from tagscout.text.sentences import iter_chunks

# Sudachi rejects more UTF-8 bytes than this, and more than 65,535 after its Unicode normalization.
MAX_INPUT_BYTES = 49_149
# Normalization expands one character to at most 33 bytes, so a chunk of this length is within both limits.
MAX_CHUNK_LENGTH = 1_900


class ChunkedJapaneseTokenizer(JapaneseTokenizer):
    """Tokenizes a text over Sudachi's limits in chunks, split at sentence ends where possible, into one Doc."""

    def __call__(self, text: str) -> Doc:
        tokenize = super().__call__
        if _is_within_byte_limits(text):
            return tokenize(text)
        chunk_docs = [tokenize(chunk) for _, chunk in iter_chunks(text, MAX_CHUNK_LENGTH)]
        for chunk_doc in chunk_docs[1:]:
            # A chunk boundary is not a sentence annotation.
            chunk_doc[0].is_sent_start = None
        # spaCy's type stub lacks `exclude`.
        doc = Doc.from_docs(chunk_docs, ensure_whitespace=False, exclude=["user_data"])  # type: ignore[call-arg]
        if self.need_subtokens:
            doc.user_data["sub_tokens"] = [entry for chunk in chunk_docs for entry in chunk.user_data["sub_tokens"]]
        return doc

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.vocab, self.split_mode)


def enable_chunked_tokenization(nlp: Language) -> Language:
    """Replace the tokenizer of `nlp` if it is spaCy's Japanese one, and return `nlp`. Its config is unchanged."""
    if type(nlp.tokenizer) is JapaneseTokenizer:
        nlp.tokenizer = ChunkedJapaneseTokenizer(nlp.vocab, nlp.tokenizer.split_mode)
    return nlp


def _is_within_byte_limits(text: str) -> bool:
    # NFKD is never shorter than the NFKC that Sudachi applies.
    normalized_text = unicodedata.normalize("NFKD", text.lower())
    return max(len(text.encode()), len(normalized_text.encode())) <= MAX_INPUT_BYTES
