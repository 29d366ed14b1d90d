import numpy as np

from tagscout.tag.cutoffs import TagScores, estimate_quality, is_mention_sufficient, select_cutoff


def make_scores(positives=(), negatives=(), other_examples=(), mentions=()):
    mask = np.ones(len(mentions), bool)
    scores = {"sample": mentions, "positives": positives, "negatives": negatives, "other_examples": other_examples}
    arrays = {name: np.array(values, float) for name, values in scores.items()}
    return TagScores(**arrays, mention_mask=mask, name_match_mask=mask)


def test_select_cutoff_is_lower_for_broad_tag_but_not_for_unrelated_examples():
    broad, narrow, unrelated = (select_cutoff(make_scores([score] * 10), has_examples=True) for score in (1.2, 4, 0.1))
    assert broad < 1.2 < unrelated < narrow < 4


def test_select_cutoff_excludes_negatives_unless_that_excludes_more_positives():
    assert 3.6 < select_cutoff(make_scores([4] * 10, negatives=[3.5, 3.6]), has_examples=True) < 4
    assert select_cutoff(make_scores([4] * 10, negatives=[4.5]), has_examples=True) < 4


def test_mention_is_insufficient_when_examples_or_checks_contradict_it():
    assert is_mention_sufficient(make_scores([3] * 10, mentions=[3] * 10), 2, [])
    assert not is_mention_sufficient(make_scores([3] * 10, mentions=[0] * 10), 2, [])
    assert is_mention_sufficient(make_scores([3], mentions=[0] * 10), 2, [])
    assert not is_mention_sufficient(make_scores(), 2, [False] * 4 + [True])


def test_estimate_quality_counts_other_tags_examples_as_negatives():
    estimate = estimate_quality(make_scores([3, 3, 3, 3, 1], other_examples=[3, 0, 0, 0, 0]), 2)
    assert (estimate.precision, estimate.recall) == (4.5 / 6, 0.8)
    assert estimate_quality(make_scores([3] * 5), 2).precision is None
