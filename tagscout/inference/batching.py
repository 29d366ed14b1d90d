"""Runs a pipeline on raw texts, with memory use that is independent of the length and the number of the texts."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

lazy from spacy.language import Language
lazy from spacy.tokens import Doc

from tagscout.model.batching import batch_by_size
from tagscout.text.markup import PlainText, strip_markup
from tagscout.text.sentences import iter_chunks

type Row = dict[str, Any]

# Both in characters.
MAX_CHUNK_LENGTH = 20_000
CHUNK_BATCH_SIZE = 40_000
# The tokenizer caches nothing inside a memory zone, and is then several times slower. Zones are therefore used only
# once the vocabulary has this many strings, which by then include the common words.
MAX_PERSISTENT_STRINGS = 120_000


@dataclass(frozen=True, slots=True)
class Chunk:
    """`text` is the part of `plain.text` that starts at `offset`. `plain` is `raw` without markup."""

    text_index: int
    raw: str
    plain: PlainText
    offset: int
    text: str

    def to_raw_span(self, start: int, end: int) -> tuple[int, int]:
        return self.plain.to_raw_span(self.offset + start, self.offset + end)


def predict_rows(nlp: Language, texts: Sequence[str], build_rows: Callable[[Doc, Chunk], list[Row]]) -> list[list[Row]]:
    """Return, per text, the rows that `build_rows` returns for its chunks. They must not refer to the Doc."""
    rows: list[list[Row]] = [[] for _ in texts]
    for chunks in batch_by_size(_iter_plain_chunks(texts), lambda chunk: len(chunk.text), CHUNK_BATCH_SIZE):
        with nlp.memory_zone() if len(nlp.vocab.strings) > MAX_PERSISTENT_STRINGS else nullcontext():
            docs = nlp.pipe([chunk.text for chunk in chunks], batch_size=len(chunks))
            for chunk, doc in zip(chunks, docs, strict=True):
                rows[chunk.text_index] += build_rows(doc, chunk)
    return rows


def _iter_plain_chunks(texts: Sequence[str]) -> Iterator[Chunk]:
    for text_index, raw in enumerate(texts):
        plain = strip_markup(raw)
        for offset, text in iter_chunks(plain.text, MAX_CHUNK_LENGTH):
            yield Chunk(text_index, raw, plain, offset, text)
