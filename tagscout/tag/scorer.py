"""A language's tag model: scores featurized products, assigns tags and explains each assignment."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from safetensors.numpy import load_file, save
from scipy.special import expit

from tagscout.arrays import BoolArray, FloatArray, IndexArray
from tagscout.errors import InputError
from tagscout.storage.files import write_atomically, write_json
from tagscout.tag.featurizer import ProductFeaturizer, hash_terms
from tagscout.tag.mentions import EvidenceByTag
from tagscout.tag.name_matching import compute_max_cosines, match_names

# Format 1 has `pieces` as strings in tags.json, and `example_names` with the products' titles.
FORMAT = 2
READABLE_FORMATS = (1, FORMAT)
# Marks a saved model as not in use while Tag is off. Saving a new model removes it.
UNUSED_MARKER = "unused"
# The key in vectors.safetensors of each array field.
SCORER_ARRAY_KEYS = {
    "weights": "weights",
    "biases": "biases",
    "name_embeddings": "names",
    "name_thresholds": "needed_cosines",
    "example_features": "examples",
}
FEATURIZER_ARRAY_KEYS = {
    "term_hashes": "piece_hashes",
    "lsa_projection": "piece_topics",
    "embedding_mean": "meaning_centre",
    "lsa_mean": "topic_centre",
    "landmarks": "landmarks",
}
TOP_TAG_COUNT = 20
SCORE_DECIMALS = 4
# The logistic function from z-scores to scores. The scores 0 and 1 are reserved for labelled pairs.
LOGISTIC_MIDPOINT, LOGISTIC_SLOPE, MIN_SCORE, MAX_SCORE = 2.0, 0.7, 0.01, 0.99
# Added to the z-score.
MENTION_BONUS = 0.5


@dataclass(frozen=True, kw_only=True)
class FittedTag:
    """The fields are saved by name in tags.json."""

    tag: str
    tag_id: str
    aliases: list[str]
    method: str
    # Selected from the data. Scores depend on it and not on `cutoff`, so a user's cutoff changes no score.
    chosen_cutoff: float
    cutoff: float
    mentions_decide: bool
    # Rows of `TagScorer.example_features`.
    examples: list[int]


@dataclass(frozen=True, kw_only=True)
class ProductBatch:
    embeddings: FloatArray
    features: FloatArray
    evidence: Sequence[EvidenceByTag]
    # `Label.kind` by row and tag index.
    labels: Mapping[tuple[int, int], str]


@dataclass(frozen=True, kw_only=True)
class BatchScores:
    # Both have the shape (product_count, tag_count).
    scores: FloatArray
    assigned: BoolArray

    def select_pairs(self) -> tuple[IndexArray, IndexArray]:
        """Return the rows and tag indices of each product's assigned and top tags, by row and descending score."""
        mask = self.assigned.copy()
        if count := min(TOP_TAG_COUNT, mask.shape[1]):
            np.put_along_axis(mask, np.argpartition(-self.scores, count - 1, axis=1)[:, :count], True, axis=1)
        rows, tags = np.nonzero(mask)
        order = np.lexsort((-self.scores[rows, tags], rows))
        return rows[order], tags[order]


def convert_to_score(z_scores: ArrayLike) -> FloatArray:
    return np.clip(expit(LOGISTIC_SLOPE * (np.asarray(z_scores) - LOGISTIC_MIDPOINT)), MIN_SCORE, MAX_SCORE)


def convert_to_z_score(score: float) -> float:
    score = min(max(score, 1e-6), 1 - 1e-6)
    return LOGISTIC_MIDPOINT + float(np.log(score / (1 - score))) / LOGISTIC_SLOPE


@dataclass(frozen=True, kw_only=True)
class TagScorer:
    encoder: str
    revision: str | None
    featurizer: ProductFeaturizer
    tags: list[FittedTag]
    # Per tag.
    weights: FloatArray
    biases: FloatArray
    name_embeddings: FloatArray
    name_thresholds: FloatArray
    # Per product with a positive label. Reasons refer to it by its name.
    example_features: FloatArray
    example_names: list[str]
    # For the reasons of the run that fitted the scorer. Titles are user text, so they are not saved.
    example_titles: list[str] | None = None

    @cached_property
    def _tag_arrays(self) -> tuple[FloatArray, FloatArray, BoolArray]:
        chosen_cutoffs = np.array([tag.chosen_cutoff for tag in self.tags], np.float32)
        cutoffs = np.array([tag.cutoff for tag in self.tags], np.float32)
        return chosen_cutoffs, cutoffs, np.array([tag.method != "name" for tag in self.tags], bool)

    def score_batch(self, batch: ProductBatch) -> BatchScores:
        chosen_cutoffs, cutoffs, has_examples = self._tag_arrays
        triples = [
            (row, tag, evidence.is_negated)
            for row, evidence_by_tag in enumerate(batch.evidence)
            for tag, evidence in evidence_by_tag.items()
        ]
        rows, tags, negated = np.array(triples, np.int64).reshape(-1, 3).T
        mentions, negations = (rows[negated == 0], tags[negated == 0]), (rows[negated == 1], tags[negated == 1])
        z_scores = batch.features @ self.weights.T + self.biases
        z_scores[mentions] += MENTION_BONUS
        scores = convert_to_score(z_scores)

        # An unsupported pair is scaled to below the chosen cutoff, and a sufficient mention to above it.
        cosines = self.featurizer.compute_name_cosines(batch.embeddings, self.name_embeddings)
        is_supported = has_examples | match_names(cosines, self.name_thresholds, compute_max_cosines(cosines))
        is_supported[mentions], is_supported[negations] = True, False
        scores *= np.where(is_supported, np.float32(1), chosen_cutoffs)
        for row, tag in zip(*mentions, strict=True):
            if self.tags[tag].mentions_decide:
                scores[row, tag] = chosen_cutoffs[tag] + (1 - chosen_cutoffs[tag]) * scores[row, tag]

        scores = scores.round(SCORE_DECIMALS)
        assigned = scores >= cutoffs
        assigned[negations] = False
        for pair, kind in batch.labels.items():
            scores[pair] = assigned[pair] = kind != "no"
        return BatchScores(scores=scores, assigned=assigned)

    def iter_reasons(self, batch: ProductBatch, rows: IndexArray, tags: IndexArray) -> Iterator[str]:
        nearest = self._find_nearest_examples(batch.features, rows, tags)
        for row, tag, example in zip(rows.tolist(), tags.tolist(), nearest.tolist(), strict=True):
            if kind := batch.labels.get((row, tag)):
                yield "It is an example." if kind == "example" else f"A check said {kind}."
            elif evidence := batch.evidence[row].get(tag):
                yield evidence.reason
            elif example >= 0:
                title = f", '{self.example_titles[example]}'" if self.example_titles else ""
                yield f"Its nearest example is {self.example_names[example]}{title}."
            else:
                yield "Judged by its likeness to the tag's name."

    def _find_nearest_examples(self, features: FloatArray, rows: IndexArray, tags: IndexArray) -> IndexArray:
        """Return, per pair of `rows` and `tags`, the index of the tag's most similar example, or -1 if it has none."""
        nearest, order = np.full(len(rows), -1), np.argsort(tags, kind="stable")
        distinct_tags, starts = np.unique(tags[order], return_index=True)
        for tag, pairs in zip(distinct_tags, np.split(order, starts)[1:], strict=True):
            if examples := self.tags[tag].examples:
                similarities = features[rows[pairs]] @ self.example_features[examples].T
                nearest[pairs] = np.take(examples, similarities.argmax(axis=1))
        return nearest

    def save(self, directory: Path) -> None:
        metadata = {"format": FORMAT, "encoder": self.encoder, "revision": self.revision, "lang": self.featurizer.lang}
        metadata |= {"tags": [asdict(tag) for tag in self.tags], "example_names": self.example_names}
        fields, keys = vars(self.featurizer) | vars(self), SCORER_ARRAY_KEYS | FEATURIZER_ARRAY_KEYS
        arrays = {key: np.ascontiguousarray(fields[name]) for name, key in keys.items()}
        with write_atomically(directory) as temporary_directory:
            write_json(temporary_directory / "tags.json", metadata)
            # `save_file` would make the file unreadable to a server that runs as another user.
            (temporary_directory / "vectors.safetensors").write_bytes(save(arrays))

    @classmethod
    def load(cls, directory: Path) -> TagScorer:
        if not (directory / "tags.json").exists():
            raise InputError(f"There is no {directory}. Add products to the language, and run `spacy project run all`.")
        if (directory / UNUSED_MARKER).exists():
            raise InputError(
                f"{directory} is not in use, because Tag is off. Add products, and run `spacy project run all`."
            )
        metadata = json.loads((directory / "tags.json").read_bytes())
        if metadata.get("format") not in READABLE_FORMATS:
            raise InputError(
                f"{directory} has format {metadata.get('format')}, from another version of Tagscout. "
                "Run `spacy project run update`."
            )
        arrays = load_file(directory / "vectors.safetensors")
        if metadata["format"] == 1:
            arrays["piece_hashes"] = hash_terms(metadata["pieces"])
        featurizer_arrays = {name: arrays[key] for name, key in FEATURIZER_ARRAY_KEYS.items()}
        return cls(
            encoder=metadata["encoder"],
            revision=metadata["revision"],
            featurizer=ProductFeaturizer(metadata["lang"], **featurizer_arrays),
            tags=[FittedTag(**tag) for tag in metadata["tags"]],
            example_names=metadata["example_names"],
            example_titles=None,
            **{name: arrays[key] for name, key in SCORER_ARRAY_KEYS.items()},
        )
