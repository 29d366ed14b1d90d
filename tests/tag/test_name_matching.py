import numpy as np

from tagscout.tag.name_matching import compute_max_cosines, compute_name_thresholds, match_names


def test_moderate_cosine_matches_only_a_name_that_mentions_support():
    cosines, mention_mask = np.zeros((10, 2000), np.float32), np.zeros((10, 2000), bool)
    cosines[:4, 0], cosines[4:8, 1], cosines[8, 2] = 0.3, 0.3, 0.7
    mention_mask[:3, 0] = True
    max_cosines = compute_max_cosines(cosines)
    matches = match_names(cosines, compute_name_thresholds(cosines, mention_mask, max_cosines, 2000), max_cosines)
    assert np.argwhere(matches).tolist() == [[0, 0], [1, 0], [2, 0], [3, 0], [8, 2]]
