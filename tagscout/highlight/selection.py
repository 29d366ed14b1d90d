"""Selects a product's highlights from its topics, with diversity penalties and slots reserved for negative topics."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, prod

from tagscout.highlight.labels import TopicLabel, TopicLabeler
from tagscout.highlight.topics import Topic, TopicOpinions

MAX_HIGHLIGHTS = 10
# Uncorroborated topics only pad the list to this length, which is shorter for a product with one review.
PADDED_LENGTH = 5
SINGLE_REVIEW_PADDED_LENGTH = 3
# This many of the best negative topics are always selected, in the last slots if they rank no higher.
RESERVED_NEGATIVE_SLOTS = 2
# A score is multiplied by these for each higher-ranked highlight that has the same category, that has the same
# descriptive term, or that is also generic.
SAME_CATEGORY_PENALTY = 0.7
SAME_TERM_PENALTY = 0.5
BOTH_GENERIC_PENALTY = 0.7
# Applied once if the phrase lacks its aspect or its opinion term.
INCOMPLETE_PENALTY = 0.6
# "comfortable bed" makes "comfortable place" redundant if it has at least this fraction of the latter's reviews.
MIN_COVERAGE_FRACTION = 0.5


@dataclass(frozen=True, slots=True)
class ScoredTopic:
    topic: Topic
    label: TopicLabel
    score: float


def select_highlights(topics: TopicOpinions, labeler: TopicLabeler, review_count: int) -> list[ScoredTopic]:
    """Return the highlights of a product that has `topics` and `review_count` reviews, by descending score."""
    padded_length = PADDED_LENGTH if review_count > 1 else SINGLE_REVIEW_PADDED_LENGTH
    corroborated = {topic: opinions for topic, opinions in topics.items() if topic.is_corroborated}
    ranking = _rank_by_diversity(_label_topics(corroborated, labeler))
    if len(ranking) < padded_length:
        padding = _rank_by_diversity(_label_topics(topics, labeler), ranking)
        ranking += _truncate_ranking(padding, padded_length - len(ranking), negative_slots=1)
    return _truncate_ranking(ranking, MAX_HIGHLIGHTS, RESERVED_NEGATIVE_SLOTS)


def _truncate_ranking(ranking: list[ScoredTopic], max_length: int, negative_slots: int) -> list[ScoredTopic]:
    """Return up to `max_length` items of `ranking` in order, including its first `negative_slots` negative ones."""
    reserved = [index for index, item in enumerate(ranking) if item.topic.sign < 0][:negative_slots]
    unreserved = [index for index in range(len(ranking)) if index not in reserved]
    return [ranking[index] for index in sorted((reserved + unreserved)[:max_length])]


def _label_topics(topics: TopicOpinions, labeler: TopicLabeler) -> list[ScoredTopic]:
    """Return the `topics` that have a label, except the generic ones that a specific topic makes redundant."""
    items = [
        ScoredTopic(topic, label, topic.score * (1 if label.aspect and label.term.words else INCOMPLETE_PENALTY))
        for topic, opinions in topics.items()
        if (label := labeler.label_topic(opinions))
    ]
    specific = sorted((item for item in items if not item.label.is_generic), key=lambda item: item.topic.review_count)
    coverage = {item.label.term.synonym_id: item.topic.review_count for item in specific}

    def is_covered(item: ScoredTopic) -> bool:
        return coverage.get(item.label.term.synonym_id, 0) >= MIN_COVERAGE_FRACTION * item.topic.review_count

    return [item for item in items if not (item.label.is_generic and is_covered(item))]


def _rank_by_diversity(items: list[ScoredTopic], selected: Sequence[ScoredTopic] = ()) -> list[ScoredTopic]:
    """Rank `items` greedily, penalizing each for its similarity to those before it. All rank below `selected`."""
    topic_ids, phrases = {item.topic.id for item in selected}, {item.label.phrase for item in selected}
    pending = [item for item in items if item.topic.id not in topic_ids]
    scores = [item.score * prod(_compute_penalty(item.label, other.label) for other in selected) for item in pending]
    max_score, ranking = min((item.score for item in selected), default=inf), []
    while pending:
        index = scores.index(max(scores))
        best, score = pending.pop(index), scores.pop(index)
        if best.label.phrase not in phrases:
            phrases.add(best.label.phrase)
            ranking.append(ScoredTopic(best.topic, best.label, min(score, max_score)))
            for index, item in enumerate(pending):
                scores[index] *= _compute_penalty(item.label, best.label)
    return ranking


def _compute_penalty(label: TopicLabel, selected: TopicLabel) -> float:
    penalty = BOTH_GENERIC_PENALTY if label.is_generic and selected.is_generic else 1
    if label.category and label.category == selected.category:
        penalty *= SAME_CATEGORY_PENALTY
    if label.term.is_descriptive and label.term.synonym_id == selected.term.synonym_id:
        penalty *= SAME_TERM_PENALTY
    return penalty
