import numpy as np
import pytest
from scipy import special, stats

from shapescope.core.algorithms.preference.forecast import Forecast, Pairs, most_informative_pairs
from shapescope.core.algorithms.preference.preference import QUERY_DEVIATION, Preference


def test_a_pairs_chance_is_the_mean_over_queries_and_the_gradient_is_its_slope():
    ranks, mean = np.array([[1.0, 2], [15, 15], [3, 60], [50, 90]]), np.array([0.5, -0.3, 0.4])

    def predict(point):
        return Preference(point, np.eye(3)).predict(ranks)

    odds = np.log(23 / (ranks + 8)) @ np.exp(mean[:2]) + mean[2]
    offsets = stats.norm.ppf((np.arange(1000) + 0.5) / 1000, scale=QUERY_DEVIATION)
    chance, gradient = predict(mean)
    assert chance == pytest.approx(special.expit(odds[:, None] + offsets).mean(axis=1), abs=0.01)
    moved = np.array([special.logit(predict(mean + step)[0]) for step in 1e-3 * np.eye(3)])
    assert gradient == pytest.approx((moved - special.logit(chance)).T / 1e-3, abs=0.01)


def test_chances_count_the_draws():
    draws = np.array([[1, 0.98, 0.5], [1, 0.9, 0.5], [1, 0.8, 0.96], [0.7, 1, 0.5]])
    found = Forecast(draws[0], draws, np.zeros((3, 4)))
    assert found.chances.tolist() == [0.75, 0.25, 0]
    assert found.chance_within(0.05).tolist() == [0.75, 0.5, 0.25]


def test_each_asked_pair_cuts_the_variance_between_the_spaces_most():
    rng = np.random.default_rng(0)
    preference = Preference(np.zeros(3), np.diag([1.0, 0.5, 0.2]))
    ranks = np.exp(rng.uniform(0, 5, (60, 2)))
    pairs = Pairs(np.zeros(60, int), np.arange(60), ranks, np.ones(60))
    found = Forecast(np.ones(2), np.ones((1, 2)), np.array([[1, 0, 0.5], [0, 0.4, 0]]))
    contrast = np.append(found.slopes[0] - found.slopes[1], 0)
    chance, gradient = preference.predict(ranks)
    gradient = gradient[:, [0, 1, 2, 2]]
    says_alike = 0.05 + 0.9 * chance
    information = (0.9 * chance * (1 - chance)) ** 2 / stats.bernoulli.var(says_alike)
    prior = np.diag(1 / np.array([1, 0.5, 0.2, QUERY_DEVIATION**2]))

    def variance(asked):
        precision = prior + gradient[asked].T * information[asked] @ gradient[asked]
        return contrast @ np.linalg.solve(precision, contrast)

    expected = []
    for _ in range(20):
        left = set(range(60)) - set(expected)
        expected.append(min(left, key=lambda pair: variance([*expected, pair])))
    assert (
        most_informative_pairs(preference, found, pairs, np.ones(60, bool), 20, rng).tolist()
        == expected
    )
