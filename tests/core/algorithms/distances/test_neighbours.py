import numpy as np
from samples import clusters
from scipy.spatial import KDTree

from shapescope.core.algorithms.distances.neighbours import (
    EXACT_LIMIT,
    approximate_nearest,
    shared_share,
)

SIZE = EXACT_LIMIT + 1000


def test_the_index_lists_other_rows_nearest_first_however_far_the_origin():
    points = clusters(SIZE, classes=40, width=12)[0] + np.float32(3000)
    found = approximate_nearest(points, 10)
    exact = KDTree(points).query(points, 11)[1][:, 1:]
    assert shared_share(exact, found).mean() > 0.99
    gaps = np.linalg.norm(points[found] - points[:, None], axis=2)
    assert gaps.min() > 0 and np.diff(gaps).min() > -1e-3


def test_copies_and_tiny_lists_still_give_full_lists_of_distinct_other_rows():
    points = np.zeros((SIZE, 4), np.float32)
    points[:30] = 100 * np.random.default_rng(0).normal(size=(30, 4))
    found = approximate_nearest(points, 40)
    with_self = np.sort(np.column_stack([np.arange(SIZE), found]), axis=1)
    assert with_self.min() >= 0 and np.diff(with_self).min() > 0
