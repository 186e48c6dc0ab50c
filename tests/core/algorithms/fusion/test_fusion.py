from dataclasses import replace

import numpy as np
import pytest
from samples import clusters
from scipy.optimize import nnls
from scipy.spatial.distance import cdist
from scipy.special import logsumexp

from shapescope.core.algorithms.distances.metric import fit_metric
from shapescope.core.algorithms.fusion.diffusion import Profiles
from shapescope.core.algorithms.fusion.fusion import (
    choose_weights,
    coordinates,
    fit_fusion,
    fit_member,
)


@pytest.mark.parametrize("softness", [0, 3])
def test_the_direct_distance_is_a_soft_minimum_of_locally_scaled_ones(softness):
    parents = [clusters(90, 3, width, noise=0.3, seed=width)[0] for width in (4, 30)]
    members = [fit_member(each, fit_metric(each, "l2", "none")) for each in parents]
    weights = np.array([0.7, 0.3])
    fusion, vectors = fit_fusion([each.__getitem__ for each in parents], 90, members, weights)
    scaled = []
    for member, parent in zip(members, parents):
        distances = cdist(*[coordinates(member, parent)] * 2)
        radii = np.sort(distances)[:, :21].mean(axis=1)
        scaled.append(distances / np.sqrt(np.outer(radii, radii)))
    factors = weights / np.std(scaled, axis=(1, 2)) ** 1.25
    expected = np.average(scaled, 0, factors)
    if softness:
        shares = (factors / factors.sum())[:, None, None]
        expected = -logsumexp(-softness * np.array(scaled), 0, shares) / softness
    direct = replace(fusion, rerank=False, softness=softness)
    for rows in (np.arange(90), None):
        assert direct.distances(vectors, vectors, rows) == pytest.approx(expected, abs=5e-3)


def test_the_weights_solve_their_least_squares_problem():
    first, second, third = (clusters(60, 3, seed=seed)[0] for seed in range(3))
    samples, merits = [first, first, second[::-1], third], np.array([0.5, 0.5, 0.45, 0.05])
    grams = [(each @ each.T)[~np.eye(60, dtype=bool)] for each in samples]
    root = np.linalg.cholesky(1 - cdist(grams, grams, "correlation") + np.eye(4) / 2)
    expected = nnls(root.T, np.linalg.solve(root, merits))[0]
    assert choose_weights(samples, merits, 0.5) == pytest.approx(
        expected / expected.sum(), abs=1e-4
    )


def test_similarities_are_cosines_of_profiles_which_stay_inside_the_collection():
    items = np.int32([[0, 1], [1, 2], [2, 0]])
    shares = np.float32([[0.8, 0.6], [0.6, 0.8], [1, 0]])
    dense = np.array([[0.8, 0.6, 0], [0, 0.6, 0.8], [0, 0, 1]])
    found = Profiles(items, shares).similarities(np.array([[0, 1]]), [[3, 1]], np.arange(3))
    assert found == pytest.approx(1 - cdist([3 * dense[0] + dense[1]], dense, "cosine"), abs=1e-6)
    for shift in (-1, 1):
        with pytest.raises(ValueError, match="outside"):
            Profiles(items + shift, shares)
