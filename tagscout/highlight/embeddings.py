"""Word embeddings, cached between runs so that a daily run seldom loads the encoder."""

from collections.abc import Sequence
from pathlib import Path

from tagscout.arrays import FloatArray
from tagscout.inference.phrase_embeddings import Whitening, open_phrase_embedder
from tagscout.model.encoders.pretrained import locate_encoder
from tagscout.text.frequency import sample_ordinary_words
from tagscout.text.languages import get_spacy_code


def embed_words(words: Sequence[str], lang: str, encoder: str, cache_directory: Path) -> dict[str, FloatArray]:
    """Return a unit vector for each of `words`, with the same whitening as the curator applies."""
    with open_phrase_embedder(locate_encoder(encoder), cache_directory) as embedder:
        whitening = Whitening(embedder.embed(sample_ordinary_words(get_spacy_code(lang))))
        return dict(zip(words, whitening(embedder.embed(words)), strict=True))
