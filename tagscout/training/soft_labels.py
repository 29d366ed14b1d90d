"""Labels unlabelled and distantly supervised texts with a teacher model's probabilities.

Catalogue matches are all positives, and a model that is trained on them alone predicts too many spans.
"""

from collections.abc import Sequence
from itertools import batched, pairwise

import numpy as np
import torch
from spacy.tokens import Doc
from tqdm import tqdm

from tagscout.constants import PROGRESS_OPTIONS
from tagscout.model.bio import SOFT_LABELS_KEY, Probabilities, build_label_mask
from tagscout.model.entity_recognizer import EntityRecognizer
from tagscout.model.pipe import EncoderPipe
from tagscout.model.token_batch import TokenBatch

BATCH_SIZE = 64
# Scales the probability of a tag that contradicts a catalogue match. It is not 0, since "park" may be a verb.
CONTRADICTION_WEIGHT = 0.1


def add_soft_labels(docs: Sequence[Doc], teacher: EncoderPipe) -> None:
    """Store the tag probabilities of `teacher` for each token on `docs`. An opinion model also sets its annotations."""
    for batch in batched(tqdm(docs, desc="Soft labels", unit="text", **PROGRESS_OPTIONS), BATCH_SIZE, strict=False):
        if not len(tokens := TokenBatch(batch)):
            continue
        with torch.inference_mode():
            vectors = teacher.encoder.predict(tokens)
            probabilities = teacher.predict_probabilities(vectors)
            if isinstance(teacher, EntityRecognizer):
                probabilities = _reweight_by_matches(probabilities, tokens, teacher.labels)
                for doc in batch:
                    doc.set_ents([], default="missing")
            else:
                teacher.set_annotations(batch, teacher.decode_annotations(tokens, vectors))
        for doc, (start, end) in zip(batch, pairwise(tokens.doc_offsets), strict=True):
            doc.user_data[SOFT_LABELS_KEY] = probabilities[start:end].astype(np.float16)


def _reweight_by_matches(probabilities: Probabilities, tokens: TokenBatch, labels: Sequence[str]) -> Probabilities:
    label_mask = build_label_mask(tokens, labels)
    # I is allowed wherever B is, since a match may end a longer phrase, as "tour" does in "cavern tour".
    label_mask[:, 2::2] |= label_mask[:, 1::2]
    weighted: Probabilities = probabilities * np.where(label_mask, 1, CONTRADICTION_WEIGHT)
    return weighted / weighted.sum(axis=1, keepdims=True)
