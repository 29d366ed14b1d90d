"""Configures spaCy's tokenizer for long texts and long streams."""

import sys

from spacy.language import Language
from spacy.tokenizer import Tokenizer

from tagscout.text.japanese import enable_chunked_tokenization

# spaCy caches only its first 10,000 words by default, and tokenization costs more than the efficiency model does.
MAX_TOKENIZER_CACHE_SIZE = 200_000


def configure_tokenizer(nlp: Language) -> None:
    # spaCy's limit bounds the memory of its parser and NER. The memory of these components is linear in the text.
    nlp.max_length = sys.maxsize
    enable_chunked_tokenization(nlp)
    if isinstance(nlp.tokenizer, Tokenizer):
        nlp.tokenizer.max_cache_size = MAX_TOKENIZER_CACHE_SIZE
