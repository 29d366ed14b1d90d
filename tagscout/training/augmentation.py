"""Data augmentation for distillation: replaces labelled phrases with others, and words with their neighbours."""

import random
from collections.abc import Iterator, Sequence
from itertools import cycle

import torch
from spacy.tokens import Doc
from torch.nn import functional

from tagscout.constants import OPINIONS
from tagscout.model.encoders.base import Encoder
from tagscout.text.frequency import list_common_words

PHRASE_REPLACEMENT_RATE = 0.5
WORD_REPLACEMENT_RATE = 0.12
# Higher inside a phrase, since the student must above all learn which unseen words form one.
PHRASE_WORD_REPLACEMENT_RATE = 0.4
NEIGHBOUR_COUNT = 20
VOCABULARY_SIZE = 30_000
SIMILARITY_BATCH_SIZE = 500


def augment_docs(docs: Sequence[Doc], encoder: Encoder) -> Iterator[Doc]:
    """Yield unlabelled variants of the labelled `docs`, indefinitely."""
    rng, vocab = random.Random(0), docs[0].vocab
    content_words = sorted({token.text for doc in docs for token in doc if token.is_alpha and not token.is_stop})
    neighbours = _find_neighbours(content_words, docs[0].lang_, encoder)
    span_maps = [{span.start: span for span in (*doc.ents, *doc.spans.get(OPINIONS, ()))} for doc in docs]
    phrases = [span for spans_by_start in span_maps for span in spans_by_start.values()]
    for doc, spans_by_start in cycle(zip(docs, span_maps, strict=True)):
        words, index = [], 0
        while index < len(doc):
            span = spans_by_start.get(index)
            tokens = doc[index : index + 1] if span is None else span
            index += len(tokens)
            if span is not None and rng.random() < PHRASE_REPLACEMENT_RATE:
                tokens = rng.choice(phrases)
            probability = WORD_REPLACEMENT_RATE if span is None else PHRASE_WORD_REPLACEMENT_RATE
            for word in (token.text for token in tokens):
                words.append(
                    rng.choice(neighbours[word]) if word in neighbours and rng.random() < probability else word
                )
        yield Doc(vocab, words)


def _find_neighbours(words: list[str], code: str, encoder: Encoder) -> dict[str, list[str]]:
    """Return each word's nearest neighbours in the language `code` by input embedding, capitalized like the word."""
    if not words:
        return {}
    vocabulary = sorted({*list_common_words(code, VOCABULARY_SIZE), *map(str.lower, words)})
    vocabulary_vectors, neighbour_count = _embed_words(vocabulary, encoder), min(NEIGHBOUR_COUNT, len(vocabulary))
    batches = _embed_words(words, encoder).split(SIMILARITY_BATCH_SIZE)
    rows = torch.cat([(batch @ vocabulary_vectors.T).topk(neighbour_count).indices for batch in batches]).tolist()
    return {
        word: [vocabulary[index].capitalize() if word[0].isupper() else vocabulary[index] for index in row]
        for word, row in zip(words, rows, strict=True)
    }


def _embed_words(words: list[str], encoder: Encoder) -> torch.Tensor:
    means = [encoder.embedding_matrix[encoder.subwords.encode_word(word.lower())].float().mean(0) for word in words]
    return functional.normalize(torch.stack(means))
