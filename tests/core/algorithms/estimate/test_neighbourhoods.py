import numpy as np
import pytest
from samples import clusters
from scipy.spatial.distance import cdist

from shapescope.core.algorithms.estimate.evidence import gather_evidence
from shapescope.core.algorithms.estimate.neighbourhoods import distinct_rows, find_neighbourhoods
from shapescope.core.arrays import unit_rows


def neighbourhoods(points, metric="euclidean"):
    points = np.float32(unit_rows(points) if metric == "cosine" else points)
    distances = np.float32(cdist(points, points, metric))
    return find_neighbourhoods(points, distances, by_angle=metric == "cosine")


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_gaussian_noise_has_no_excess_structure_and_clusters_have(metric):
    noise = np.random.default_rng(1).normal(size=(300, 6)) * [4, 3, 2, 1, 1, 1]
    without = neighbourhoods(noise, metric).structure
    assert [without.gaussian, without.copula] == pytest.approx(
        [without.cohesion.mean()] * 2, abs=0.03
    )
    assert not without.beats_chance
    assert neighbourhoods(clusters(300, 15, noise=0.5)[0], metric).structure.beats_chance


def test_only_a_structured_space_that_agrees_with_none_is_isolated():
    first, second, other = (clusters(200, 10, noise=0.5, seed=seed)[0] for seed in range(3))
    rng = np.random.default_rng(0)
    spaces = [first, second, rng.permutation(other), rng.normal(size=(200, 24))]
    found = gather_evidence([neighbourhoods(each) for each in spaces], [{0}, {1}, {2}, {3}])
    assert found.isolated.tolist() == [False, False, True, False]
    assert found.credible.tolist() == [True, True, True, False]


def test_a_linear_map_of_a_space_is_a_copy_and_a_noisy_view_is_not():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(100, 8))
    space = neighbourhoods(points)
    assert space.copies(neighbourhoods(points @ rng.normal(size=(8, 8))))
    assert not space.copies(neighbourhoods(points + rng.normal(size=points.shape)))
    assert not neighbourhoods(rng.normal(size=(50, 90))).copies(
        neighbourhoods(rng.normal(size=(50, 90)))
    )


@pytest.mark.parametrize(("agreeing", "dropped"), [(2, set()), (3, {1})])
def test_items_count_once_only_if_over_two_thirds_of_the_spaces_see_copies(agreeing, dropped):
    spaces = np.random.default_rng(0).normal(size=(3, 50, 20))
    spaces[:agreeing, 1] = spaces[:agreeing, 0]
    kept = distinct_rows([neighbourhoods(each) for each in spaces])
    assert set(range(50)) - set(kept) == dropped


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_near_copies_are_the_same_by_angle_as_by_length(metric):
    points = np.eye(50)
    points[1] = points[0] + 0.1 * points[1]
    points[3] = points[2] + 0.4 * points[3]
    assert set(range(50)) - set(distinct_rows([neighbourhoods(points, metric)])) == {1}


def test_a_space_that_ranks_alike_is_a_copy_although_no_linear_map_gives_it():
    line = np.random.default_rng(0).uniform(0, 3, (100, 1))
    arc = np.hstack([np.cos(line), np.sin(line)])
    assert neighbourhoods(line).copies(neighbourhoods(arc))


@pytest.mark.parametrize("count", [60, 200, 900])
@pytest.mark.parametrize("groups", [2, 3, 4])
@pytest.mark.parametrize("noise", [0.03, 0.8])
def test_a_few_clean_clusters_are_told_from_noise(count, groups, noise):
    clean = clusters(count, groups, 32, noise)[0]
    spaces = [clean, np.random.default_rng(1).normal(size=clean.shape)]
    found = gather_evidence([neighbourhoods(each, "cosine") for each in spaces], [{0}, {1}])
    assert found.credible.tolist() == [True, False] and found.excess[0].mean() > 0.05


@pytest.mark.parametrize("width", [1, 3, 64])
@pytest.mark.parametrize("draw", ["normal", "uniform", "exponential", "lognormal", "gumbel"])
def test_noise_of_any_shape_has_no_separate_groups(draw, width):
    noise = getattr(np.random.default_rng(0), draw)(size=(300, width))
    assert neighbourhoods(noise).separation == 0
