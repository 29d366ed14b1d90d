"""The component that predicts interests, or spans with any other labels, with a linear BIO tagging head."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from spacy.language import Language
from spacy.scorer import get_ner_prf
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.vocab import Vocab
from torch import Tensor, nn

from tagscout.constants import LABEL
from tagscout.model.bio import OUTSIDE_TAG, Probabilities, build_label_mask, find_weak_negatives, get_soft_labels
from tagscout.model.encoders.base import Encoder
from tagscout.model.ents import add_ents
from tagscout.model.losses import compute_partial_label_loss, compute_soft_label_loss
from tagscout.model.pipe import EncoderPipe
from tagscout.model.span_decoding import decode_spans, merge_adjacent_tags
from tagscout.model.token_batch import TokenBatch
from tagscout.model.tokenizer import configure_tokenizer
from tagscout.text.normalization import UNSPACED_LANGUAGES

# Start token, end token, label and probability.
type PredictedSpan = tuple[int, int, str, float]


class EntityRecognizer(EncoderPipe):
    def __init__(self, vocab: Vocab, name: str, *, encoder: Encoder, threshold: float, unknown_weight: float) -> None:
        super().__init__(vocab, name, encoder=encoder, threshold=threshold)
        self.unknown_weight = unknown_weight

    def collect_labels(self, references: Sequence[Doc]) -> list[str]:
        return sorted({span.label_ for doc in references for span in doc.ents} or {LABEL})

    def set_labels(self, labels: Sequence[str]) -> None:
        self.cfg["labels"] = list(labels)
        self.network["head"] = nn.Linear(self.encoder.width, 1 + 2 * len(labels))

    def compute_loss(self, batch: TokenBatch, vectors: Tensor) -> Tensor:
        logits = self.network["head"](vectors)
        label_mask, soft_labels = build_label_mask(batch, self.labels), get_soft_labels(batch, logits.shape[1])
        soft_labels[:, OUTSIDE_TAG] += self.unknown_weight * torch.from_numpy(find_weak_negatives(batch, label_mask))
        return compute_partial_label_loss(logits, label_mask) + compute_soft_label_loss(logits, soft_labels)

    def predict_probabilities(self, vectors: Tensor) -> Probabilities:
        return self.float64_head(vectors.double()).softmax(-1).numpy()

    def decode_annotations(self, batch: TokenBatch, vectors: Tensor) -> list[list[PredictedSpan]]:
        labels, is_edge = self.labels, ~batch.is_break
        # An interest does not begin or end with punctuation, an article or a preposition. A named entity may.
        if labels == (LABEL,):
            is_edge &= ~(batch.is_punct | batch.is_function_word)
        probabilities = self.predict_probabilities(vectors)
        # Neither catalogue matches nor tokens that are only parts of words train reliable I tags.
        if self.unknown_weight or self.vocab.lang in UNSPACED_LANGUAGES:
            probabilities = merge_adjacent_tags(batch, probabilities)
        spans = decode_spans(batch, probabilities, self.threshold, is_edge)
        predictions: list[list[PredictedSpan]] = [[] for _ in batch.docs]
        for (doc_index, start, end), label_index, score in zip(
            batch.to_doc_ranges(spans.starts, spans.ends), spans.labels.tolist(), spans.scores.tolist(), strict=True
        ):
            predictions[doc_index].append((start, end, labels[label_index], score))
        return predictions

    def set_annotations(self, docs: Iterable[Doc], scores: list[list[PredictedSpan]]) -> None:
        for doc, predictions in zip(docs, scores, strict=True):
            add_ents(doc, [(Span(doc, start, end, label), score) for start, end, label, score in predictions])

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        return get_ner_prf(examples)


# spaCy evaluates the annotations at registration, so the factory must follow its class.
@Language.factory(
    "tagscout_tagger",
    assigns=["doc.ents", "doc.spans"],
    default_config={"threshold": 0.45, "unknown_weight": 0.0},
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_entity_recognizer(
    nlp: Language, name: str, encoder: Any, threshold: float, unknown_weight: float
) -> EntityRecognizer:
    configure_tokenizer(nlp)
    return EntityRecognizer(nlp.vocab, name, encoder=encoder, threshold=threshold, unknown_weight=unknown_weight)
