import numpy as np
import pytest
from scipy.spatial.distance import pdist

from shapescope.core.algorithms.compression.pruning import fit_merge
from shapescope.core.algorithms.distances.metric import Metric, fit_metric


@pytest.mark.parametrize(("name", "theirs"), [("l1", "cityblock"), ("l2", "euclidean")])
def test_a_lone_component_keeps_its_values_and_m_copies_count_root_m_times(name, theirs):
    pair = np.random.default_rng(0).normal(size=(40, 2)).astype(np.float32) * np.float32([9, 0.1])
    vectors = pair[:, [0, 1, 1, 1, 1]] * np.float32([1, 1, -1, 3, 1])
    parent = fit_metric(vectors, name, "standard")
    merge, child = fit_merge(((0,), (1, 2, 3, 4)), vectors, parent)
    merged = merge.apply(vectors)
    assert np.array_equal(merged[:, 0], vectors[:, 0])
    assert pdist(child.apply(merged), theirs) == pytest.approx(
        pdist(parent.apply(vectors)[:, [0, 1, 1]], theirs), abs=1e-4
    )


def test_merged_copies_count_root_m_times_under_roots():
    vectors = np.random.default_rng(0).random((40, 2), np.float32)[:, [0, 1, 1, 1, 1]]
    merge, child = fit_merge(((0,), (1, 2, 3, 4)), vectors, Metric("l2", "none", roots=True))
    assert pdist(child.apply(merge.apply(vectors))) == pytest.approx(
        pdist(np.sqrt(vectors[:, :3])), abs=1e-4
    )
