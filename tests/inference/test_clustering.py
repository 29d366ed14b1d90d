import numpy as np

from tagscout.inference import clustering


def list_neighbors(degrees, max_angle):
    angles = np.radians(degrees)
    vectors = np.column_stack([np.cos(angles), np.sin(angles)])
    return [row.tolist() for row in clustering.iter_earlier_neighbors(vectors, np.cos(np.radians(max_angle)))]


def test_iter_earlier_neighbors_sorts_by_similarity():
    assert list_neighbors([0, 50, 30, 120], max_angle=40) == [[], [], [1, 0], []]


def test_iter_earlier_neighbors_compares_only_with_first_items(monkeypatch):
    monkeypatch.setattr(clustering, "MAX_REPRESENTATIVES", 1)
    assert list_neighbors([0, 50, 30], max_angle=40) == [[], [], [0]]


def test_assign_representatives_selects_first_candidate_that_is_not_a_member():
    pairs = [("b", "a"), ("c", "b"), ("d", "b"), ("d", "c"), ("d", "a")]
    assert clustering.assign_representatives(pairs) == {"b": "a", "d": "c"}
