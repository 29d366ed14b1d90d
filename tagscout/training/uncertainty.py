"""Uncertainty sampling: ranks texts by a model's expected errors per word."""

from collections.abc import Sequence
from itertools import batched

import numpy as np
import torch
from spacy.language import Language
from tqdm import tqdm

from tagscout.constants import PROGRESS_OPTIONS
from tagscout.model.pipe import EncoderPipe
from tagscout.model.token_batch import TokenBatch

BATCH_SIZE = 64
# The fixed cost of labelling a text, added to its length so that two-word titles do not fill the top ranks.
OVERHEAD_WORDS = 30


def sort_by_uncertainty(nlp: Language, task: str, texts: Sequence[str]) -> list[str]:
    """Return `texts` in descending order of expected errors per word."""
    batches = batched(tqdm(texts, desc="Uncertainty", unit="text", **PROGRESS_OPTIONS), BATCH_SIZE, strict=False)
    error_rates = [error_rate for batch in batches for error_rate in _estimate_error_rates(nlp, task, batch)]
    return [texts[index] for index in np.argsort(np.negative(error_rates), kind="stable").tolist()]


def _estimate_error_rates(nlp: Language, task: str, texts: Sequence[str]) -> list[float]:
    docs = list(map(nlp.make_doc, texts))
    pipe = nlp.get_pipe(task if task in nlp.pipe_names else "ner")
    if isinstance(pipe, EncoderPipe):
        tokens = TokenBatch(docs)
        with torch.inference_mode():
            probabilities = pipe.predict_probabilities(pipe.encoder.predict(tokens))
        token_errors = (probabilities * (1 - probabilities)).sum(axis=1)
        error_counts = np.bincount(tokens.doc_indices, token_errors, len(docs)).tolist()
    else:
        # spaCy's ner has no probabilities, so an entity's score in the beam approximates one.
        beam_scores = pipe.scored_ents(pipe.beam_parse(docs, beam_width=8, beam_density=0.001))  # type: ignore[attr-defined]
        error_counts = [sum(score * (1 - score) for score in scores.values()) for scores in beam_scores]
    return [error_count / (len(doc) + OVERHEAD_WORDS) for error_count, doc in zip(error_counts, docs, strict=True)]
