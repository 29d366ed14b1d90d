"""Selects each tag's cutoff, and estimates its precision and recall. All scores are z-scores."""

from dataclasses import dataclass

import numpy as np

from tagscout.arrays import BoolArray, FloatArray
from tagscout.tag.linear_models import MIN_POSITIVES

# A broad tag's products score lower than a narrow one's, so the cutoff is a fraction of their mean score.
CUTOFF_FRACTION = 0.8
# The prior on that mean, which has the weight of one example.
PRIOR_SCORE, MIN_PRIOR_SCORE = 2.5, 1.5
PRIOR_PRODUCT_COUNT = 3
# Examples whose mean is fewer standard errors than this above the average product are treated as noise.
MIN_STANDARD_ERRORS = 1.5
# The cutoff moves into a gap in the scores only if it is this wide, and ends above this fraction of the cutoff.
MIN_GAP_WIDTH, MIN_GAP_FRACTION = 0.75, 0.7
# With fewer mentions or checks than this, a mention is always sufficient.
MIN_MENTIONS = 5
# The fraction of the mentioning products that must reach the cutoff for a mention to be sufficient.
MIN_MENTION_AGREEMENT = 0.75


@dataclass(frozen=True, kw_only=True)
class TagScores:
    """One tag's scores of the sampled products, and the leave-one-out scores of its labelled products."""

    sample: FloatArray
    positives: FloatArray
    negatives: FloatArray
    # Of the products that are labelled with other tags only.
    other_examples: FloatArray
    # Per sampled product.
    mention_mask: BoolArray
    name_match_mask: BoolArray


@dataclass(frozen=True)
class QualityEstimate:
    precision: float | None = None
    recall: float | None = None


def select_cutoff(scores: TagScores, *, has_examples: bool) -> float:
    reference = scores.positives if has_examples else scores.sample[scores.mention_mask | scores.name_match_mask]
    prior = PRIOR_SCORE
    if has_examples and len(reference) == 1:
        # A single example has no informative leave-one-out score, so the top products set the prior.
        prior = float(np.clip(np.sort(scores.sample)[-PRIOR_PRODUCT_COUNT:].mean(), MIN_PRIOR_SCORE, PRIOR_SCORE))
    if len(reference) < 2 or reference.mean() * len(reference) ** 0.5 < MIN_STANDARD_ERRORS:
        reference = reference[:0]
    cutoff = CUTOFF_FRACTION * (float(reference.sum()) + prior) / (len(reference) + 1)
    cutoff = _move_into_gap(scores.sample, cutoff)
    # The cutoff is raised if that excludes more negatives than positives.
    candidates = [cutoff, *(float(score) + 0.01 for score in np.sort(scores.negatives) if score >= cutoff)]
    return min(candidates, key=lambda value: (scores.positives < value).sum() + (scores.negatives >= value).sum())


def _move_into_gap(sample: FloatArray, cutoff: float) -> float:
    """Return the midpoint of the highest wide gap in `sample` just below `cutoff`, or else `cutoff`."""
    ordered = np.sort(sample)
    lower, upper = ordered[:-1], ordered[1:]
    gaps = np.flatnonzero((upper - lower >= MIN_GAP_WIDTH) & (upper < cutoff) & (upper >= MIN_GAP_FRACTION * cutoff))
    return float(lower[gaps[-1]] + upper[gaps[-1]]) / 2 if len(gaps) else cutoff


def is_mention_sufficient(scores: TagScores, cutoff: float, answers: list[bool]) -> bool:
    """Return whether a mention alone assigns the tag. `answers` are the checks of products that mention it.

    It does not for "Restaurants", for example, if most mentions are by hotels that are near restaurants.
    """
    if len(answers) >= MIN_MENTIONS:
        return 2 * sum(answers) >= len(answers)
    mention_scores = scores.sample[scores.mention_mask]
    if len(scores.positives) < MIN_POSITIVES or len(mention_scores) < MIN_MENTIONS:
        return True
    return bool((mention_scores >= cutoff).mean() >= MIN_MENTION_AGREEMENT)


def estimate_quality(scores: TagScores, cutoff: float) -> QualityEstimate:
    """Return the cross-validated precision and recall at `cutoff`. Other tags' examples count as negatives."""
    if len(scores.positives) < MIN_POSITIVES:
        return QualityEstimate()
    negatives = np.concatenate([scores.negatives, scores.other_examples])
    true_positives, false_positives = int((scores.positives >= cutoff).sum()), int((negatives >= cutoff).sum())
    # The Jeffreys prior keeps a few examples from giving a precision of 100%.
    precision = (true_positives + 0.5) / (true_positives + false_positives + 1)
    return QualityEstimate(
        precision if len(negatives) >= MIN_POSITIVES else None, true_positives / len(scores.positives)
    )
