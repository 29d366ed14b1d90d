"""Fits one linear model per tag: a Rocchio classifier, optionally blended with ridge regression.

Scores are z-scores over the sampled products, so that tags and methods are comparable.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tagscout.arrays import BoolArray, FloatArray, IndexArray, l2_normalize

# A name's embedding predicts product texts poorly, so its nearest products (seeds) replace it.
SEED_FRACTION, MIN_SEEDS, MAX_SEEDS = 0.03, 3, 75
# Added to the cosine of a product that mentions the tag, when seeds are selected.
MENTION_COSINE_BONUS = 0.1
# The weight of the seeds' centroid, in examples.
NAME_WEIGHT = 2
# A name such as "Tier 2" is uninformative, so a name whose cosine with the examples is lower has less weight.
FULL_WEIGHT_COSINE, MIN_NAME_FACTOR = 0.2, 0.25
# Negatives still resemble positives, so together they subtract at most this fraction of the positives' weight.
NEGATIVE_WEIGHT = 0.5
# With fewer positives, ridge regression does not beat Rocchio, and cross-validation is too noisy.
MIN_POSITIVES = 5
# The blend beats either model. Ridge regression's fraction of it grows to 0.5 at this number of positives.
EQUAL_BLEND_POSITIVES = 25
RIDGE_PENALTY = 1.0
# Unlabelled products are noisy negatives. This is their total weight, in examples.
UNLABELLED_WEIGHT = 30
# Keeps the order of the top few products from dominating the rank loss.
RANK_OFFSET = 10


@dataclass(frozen=True, kw_only=True)
class TrainingSet:
    # The first `sample_size` rows are a random sample of the products. The labelled products outside it follow.
    features: FloatArray
    sample_size: int
    # Both have the shape (sample_size, tag_count).
    name_cosines: FloatArray
    mention_mask: BoolArray
    # Shape (sample_size, 1): the mean cosine with all tag names, which is high for short and generic texts.
    mean_cosines: FloatArray
    # Per label.
    rows: IndexArray
    tags: IndexArray
    is_positive: BoolArray

    def sum_by_tag(self, label_values: NDArray) -> NDArray[np.float64]:
        return np.bincount(self.tags, label_values, minlength=self.mention_mask.shape[1]).astype(np.float64)

    def sum_features_by_tag(self, label_weights: NDArray) -> FloatArray:
        """Return the weighted sum of the features of each tag's labelled products, one row per tag."""
        shape = self.mention_mask.shape[1], len(self.features)
        return sparse.csr_array((label_weights, (self.tags, self.rows)), shape=shape, dtype=np.float32) @ self.features

    def score_labels(self, weights: FloatArray) -> FloatArray:
        """Return the dot product of each label's features with its tag's row of `weights`."""
        return np.einsum("ij,ij->i", self.features[self.rows], weights[self.tags])


@dataclass(frozen=True)
class LinearModel:
    weights: FloatArray
    biases: FloatArray
    # Shape (sample_size, tag_count). A labelled pair has its leave-one-out score.
    sample_scores: FloatArray
    # The leave-one-out score of each label.
    held_out_scores: FloatArray


def fit_linear_model(data: TrainingSet) -> tuple[LinearModel, FloatArray]:
    """Return the model, and the fraction that ridge regression contributes to each tag's weights."""
    rocchio = _fit_rocchio(data)
    positive_counts = data.sum_by_tag(data.is_positive)
    is_eligible = positive_counts >= MIN_POSITIVES
    if is_eligible.any():
        fractions = np.minimum(positive_counts / (positive_counts + EQUAL_BLEND_POSITIVES), 0.5).astype(np.float32)
        fractions *= is_eligible
        blend = _blend_models(data, rocchio, _fit_ridge(data), fractions)
        # One choice for all tags: on one tag's ten examples it is mostly noise, and loses to either model.
        if _compute_rank_loss(data, blend) < _compute_rank_loss(data, rocchio):
            return blend, fractions
    return rocchio, np.zeros(len(is_eligible), np.float32)


def _fit_rocchio(data: TrainingSet) -> LinearModel:
    positive_weights = data.sum_by_tag(data.is_positive) + NAME_WEIGHT
    negative_weights = NEGATIVE_WEIGHT * positive_weights / (positive_weights + data.sum_by_tag(~data.is_positive))
    label_weights = np.where(data.is_positive, 1, -negative_weights[data.tags])
    centroids = _compute_seed_centroids(data)
    cosines = np.einsum("ij,ij->i", l2_normalize(centroids), l2_normalize(data.sum_features_by_tag(data.is_positive)))
    factors = np.where(positive_weights > NAME_WEIGHT, np.clip(cosines / FULL_WEIGHT_COSINE, MIN_NAME_FACTOR, 1), 1)
    weights = data.sum_features_by_tag(label_weights) + NAME_WEIGHT * factors[:, None].astype(np.float32) * centroids
    self_contributions = label_weights * np.square(data.features).sum(axis=1)[data.rows]
    return _standardize_model(data, weights, data.score_labels(weights) - self_contributions)


def _compute_seed_centroids(data: TrainingSet) -> FloatArray:
    """Return, per tag, the rank-weighted mean of the features of the products nearest to its name."""
    seed_count = min(data.sample_size, int(np.clip(SEED_FRACTION * data.sample_size, MIN_SEEDS, MAX_SEEDS)))
    similarities = data.name_cosines - data.mean_cosines + np.float32(MENTION_COSINE_BONUS) * data.mention_mask
    weights = np.linspace(1, 0, seed_count, endpoint=False, dtype=np.float32)
    seeds = (_find_top_indices(column, seed_count) for column in np.ascontiguousarray(similarities.T))
    sums = np.array([weights @ data.features[rows] for rows in seeds], np.float32)
    return sums.reshape(-1, data.features.shape[1]) / weights.sum()


def _find_top_indices(values: FloatArray, count: int) -> IndexArray:
    """Return the indices of the `count` highest `values`, in descending order. Ties go to the lower index."""
    indices = np.flatnonzero(values >= np.partition(values, -count)[-count])
    return indices[np.argsort(-values[indices], kind="stable")[:count]]


def _fit_ridge(data: TrainingSet) -> LinearModel:
    """Solve ridge regression in closed form: one inverse serves all tags, and gives exact leave-one-out scores."""
    row_weights = np.full(len(data.features), min(1, UNLABELLED_WEIGHT / data.sample_size), np.float32)
    row_weights[data.rows] = 1
    mean = np.average(data.features, axis=0, weights=row_weights)
    centred = data.features - mean
    inverse = np.linalg.inv((centred.T * row_weights) @ centred + RIDGE_PENALTY * np.eye(len(mean), dtype=np.float32))
    targets = np.where(data.is_positive, 1, -NEGATIVE_WEIGHT)
    target_sums = data.sum_by_tag(targets).astype(np.float32)
    weights = (data.sum_features_by_tag(targets) - np.outer(target_sums, mean)) @ inverse
    intercepts = (target_sums / row_weights.sum() - weights @ mean)[data.tags]
    leverage = (np.einsum("ij,ij->i", centred @ inverse, centred) + 1 / row_weights.sum())[data.rows]
    predictions = data.score_labels(weights) + intercepts
    held_out = (predictions - leverage * targets) / np.maximum(1 - leverage, 1e-6)
    return _standardize_model(data, weights, held_out - intercepts)


def _blend_models(data: TrainingSet, first: LinearModel, second: LinearModel, fractions: FloatArray) -> LinearModel:
    """Return the linear interpolation from `first` to `second`, by each tag's entry in `fractions`."""
    weights = first.weights + fractions[:, None] * (second.weights - first.weights)
    first_scores, second_scores = (model.held_out_scores - model.biases[data.tags] for model in (first, second))
    return _standardize_model(data, weights, first_scores + fractions[data.tags] * (second_scores - first_scores))


def _standardize_model(data: TrainingSet, weights: FloatArray, held_out: NDArray) -> LinearModel:
    scores = data.features[: data.sample_size] @ weights.T
    is_sampled = data.rows < data.sample_size
    scores[data.rows[is_sampled], data.tags[is_sampled]] = held_out[is_sampled]
    # The standard deviation among random unit vectors. Without this floor, noise among a few products is magnified.
    min_std = np.linalg.norm(weights, axis=1) * weights.shape[1] ** -0.5
    mean, std = scores.mean(axis=0), np.maximum(scores.std(axis=0), min_std + 1e-9)
    held_out = ((held_out - mean[data.tags]) / std[data.tags]).astype(np.float32)
    return LinearModel(weights / std[:, None], -mean / std, (scores - mean) / std, held_out)


def _compute_rank_loss(data: TrainingSet, model: LinearModel) -> float:
    """Return the held-out positives' total log rank in the sample, minus the negatives' weighted total."""
    ordered = np.sort(model.sample_scores.T)
    labelled_scores = zip(data.tags, model.held_out_scores, strict=True)
    ranks = data.sample_size - np.array([np.searchsorted(ordered[tag], score) for tag, score in labelled_scores])
    return float(np.log(ranks + RANK_OFFSET) @ np.where(data.is_positive, 1, -NEGATIVE_WEIGHT))
