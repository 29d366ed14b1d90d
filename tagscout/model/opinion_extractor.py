"""The component that predicts opinions: aspect spans, opinion spans, polarity and category."""

from collections.abc import Iterable, Sequence
from typing import Any, cast

import numpy as np
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from torch import Tensor

from tagscout.arrays import IndexArray
from tagscout.constants import POLARITIES
from tagscout.model.bio import Probabilities
from tagscout.model.encoders.base import Encoder
from tagscout.model.opinion_head import CandidatePairs, OpinionHead, find_candidate_pairs, select_span_logits
from tagscout.model.opinion_loss import compute_opinion_loss
from tagscout.model.opinion_scores import score_opinions
from tagscout.model.pipe import EncoderPipe
from tagscout.model.span_decoding import ScoredSpans, decode_spans
from tagscout.model.token_batch import TokenBatch
from tagscout.model.tokenizer import configure_tokenizer
from tagscout.storage.opinion_annotations import OpinionAnnotation, get_opinions, set_opinions

MIN_PAIR_PROBABILITY = 0.7
# The lower threshold for the most probable pair of each aspect.
MIN_BEST_PAIR_PROBABILITY = 0.15
# An annotation's score is the lower of its span probabilities, times the probability of its polarity.
MIN_OPINION_SCORE = 0.35
# The head's placeholder label when the training data has no categories.
NO_CATEGORY = ""


class OpinionExtractor(EncoderPipe):
    """Its labels are the categories."""

    def __init__(
        self, vocab: Vocab, name: str, *, encoder: Encoder, threshold: float, keep_unpaired_aspects: bool
    ) -> None:
        super().__init__(vocab, name, encoder=encoder, threshold=threshold)
        self.keep_unpaired_aspects = keep_unpaired_aspects
        self.new_categories: list[str] = []

    def collect_labels(self, references: Sequence[Doc]) -> list[str]:
        """Return the categories of the gold Docs if they have any, which replace those of the starter set."""
        gold_docs = [doc for doc in references if doc.user_data.get("origin") == "gold"]
        return sorted(_collect_categories(gold_docs) or self.labels or _collect_categories(references) or {NO_CATEGORY})

    def set_labels(self, labels: Sequence[str]) -> None:
        """Replace the head with one for `labels`, copying all weights except those of removed categories."""
        head = OpinionHead(self.encoder.width, len(labels))
        if "head" in self.network:
            weights = head.state_dict()
            shared_labels = [label for label in labels if label in self.labels]
            self.new_categories = [label for label in labels if label not in shared_labels]
            new_rows, old_rows = list(map(labels.index, shared_labels)), list(map(self.labels.index, shared_labels))
            for name, old_weight in self.network["head"].state_dict().items():
                if name.startswith("category"):
                    weights[name][new_rows] = old_weight[old_rows].cpu()
                else:
                    weights[name].copy_(old_weight)
        self.cfg["labels"], self.network["head"] = list(labels), head

    def compute_loss(self, batch: TokenBatch, vectors: Tensor) -> Tensor:
        head = cast(OpinionHead, self.network["head"])
        return compute_opinion_loss(head, batch, vectors, self.labels, self.new_categories)

    def predict_probabilities(self, vectors: Tensor) -> Probabilities:
        return self.float64_head.compute_tag_logits(vectors).softmax(-1).flatten(1).numpy()

    def decode_annotations(self, batch: TokenBatch, vectors: Tensor) -> list[list[OpinionAnnotation]]:
        is_edge = ~(batch.is_break | batch.is_punct)
        aspects, opinions = (
            decode_spans(batch, probabilities, self.threshold, is_edge, whole_words=True)
            for probabilities in np.hsplit(self.predict_probabilities(vectors), 2)
        )
        ranges = [np.stack([spans.starts, spans.ends], axis=1) for spans in (aspects, opinions)]
        pairs = find_candidate_pairs(batch, *ranges)
        logits = self.float64_head(vectors, *ranges, pairs)
        aspect_indices, opinion_indices = _link_spans(pairs, logits.pairs.sigmoid().numpy(), aspects, opinions)
        polarities, categories = (
            torch.add(*select_span_logits(span_logits, aspect_indices, opinion_indices)).softmax(-1).max(-1)
            for span_logits in (logits.polarity, logits.category)
        )
        scores = np.minimum(
            np.append(aspects.scores, 1)[aspect_indices], np.append(opinions.scores, 1)[opinion_indices]
        )
        scores = (torch.from_numpy(scores) * polarities.values).round(decimals=4)
        aspect_ranges, opinion_ranges = (batch.to_doc_ranges(spans.starts, spans.ends) for spans in (aspects, opinions))
        names = [label or None for label in self.labels]
        annotations: list[list[OpinionAnnotation]] = [[] for _ in batch.docs]
        columns = (aspect_indices, opinion_indices, polarities.indices, categories.indices, scores)
        for aspect, opinion, polarity, category, score in zip(*(column.tolist() for column in columns), strict=True):
            if score < MIN_OPINION_SCORE or (opinion < 0 and not self.keep_unpaired_aspects):
                continue
            doc_index, start, end = aspect_ranges[aspect] if aspect >= 0 else opinion_ranges[opinion]
            _, opinion_start, opinion_end = opinion_ranges[opinion] if opinion >= 0 else (None, None, None)
            fields = start, end, opinion_start, opinion_end, aspect < 0, POLARITIES[polarity], names[category], score
            annotations[doc_index].append(OpinionAnnotation(*fields))
        return annotations

    def set_annotations(self, docs: Iterable[Doc], scores: list[list[OpinionAnnotation]]) -> None:
        for doc, annotations in zip(docs, scores, strict=True):
            set_opinions(doc, annotations)

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        examples = list(examples)
        return score_opinions([example.predicted for example in examples], [example.reference for example in examples])


def _collect_categories(docs: Sequence[Doc]) -> set[str]:
    return {annotation.category for doc in docs for annotation in get_opinions(doc) if annotation.category}


def _link_spans(
    pairs: CandidatePairs, probabilities: Probabilities, aspects: ScoredSpans, opinions: ScoredSpans
) -> tuple[IndexArray, IndexArray]:
    """Return the aspect index and the opinion index of each annotation, in text order. A missing span has -1."""
    max_probabilities = np.zeros(len(aspects.starts))
    np.maximum.at(max_probabilities, pairs.aspect_indices, probabilities)
    is_best = probabilities == max_probabilities[pairs.aspect_indices]
    is_linked = probabilities >= np.where(is_best, MIN_BEST_PAIR_PROBABILITY, MIN_PAIR_PROBABILITY)
    aspect_indices, opinion_indices = pairs.aspect_indices[is_linked], pairs.opinion_indices[is_linked]
    unpaired_aspects = np.flatnonzero(np.bincount(aspect_indices, minlength=len(aspects.starts)) == 0)
    unpaired_opinions = np.flatnonzero(np.bincount(opinion_indices, minlength=len(opinions.starts)) == 0)
    starts = [aspects.starts[aspect_indices], aspects.starts[unpaired_aspects], opinions.starts[unpaired_opinions]]
    aspect_indices = np.concatenate([aspect_indices, unpaired_aspects, np.full(len(unpaired_opinions), -1)])
    opinion_indices = np.concatenate([opinion_indices, np.full(len(unpaired_aspects), -1), unpaired_opinions])
    order = np.argsort(np.concatenate(starts), kind="stable")
    return aspect_indices[order], opinion_indices[order]


# spaCy evaluates the annotations at registration, so the factory must follow its class.
@Language.factory(
    "tagscout_opinions",
    assigns=["doc.spans"],
    default_config={"threshold": 0.45, "keep_unpaired_aspects": True},
    default_score_weights={"aspect_f": 0.2, "sentiment_f": 0.5, "triplet_f": 0.3, "category_f": 0.0},
)
def make_opinion_extractor(
    nlp: Language, name: str, encoder: Any, threshold: float, keep_unpaired_aspects: bool
) -> OpinionExtractor:
    configure_tokenizer(nlp)
    return OpinionExtractor(
        nlp.vocab, name, encoder=encoder, threshold=threshold, keep_unpaired_aspects=keep_unpaired_aspects
    )
