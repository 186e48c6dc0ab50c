"""The scores and their intervals, against independent references."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from shapescope.core.algorithms.estimate.estimate import (
    Weighting,
    estimate,
    pseudo_first_tiers,
    weigh_merits,
)
from shapescope.core.algorithms.estimate.evidence import Evidence
from shapescope.core.algorithms.estimate.structure import Structure
from shapescope.core.algorithms.som.uniformity import fit_exponential
from shapescope.core.evaluation.intervals import half_interval
from shapescope.core.evaluation.verdict.verdict import Verdict, by_labels

ROWS = 200


def evidence(seed=0):
    """Three independent spaces, with rows drawn from one population for every seed."""
    rng = np.random.default_rng(seed)
    return Evidence(
        originals=np.arange(3),
        excess=rng.normal([[0.22], [0.2], [0.1]], 0.1, (3, ROWS)),
        cohesion=np.ones(3),
        agreement=np.full((3, 3), 0.5),
        dimensions=np.array([[30.0, 20, 8], [25, 30, 10], [4, 6, 9]]),
        related=np.eye(3, dtype=bool),
        structured=np.ones(3, bool),
        confirmed=np.ones(3, bool),
        credible=np.ones(3, bool),
        isolated=np.zeros(3, bool),
    )


def pseudo_tiers(seed=0):
    return np.random.default_rng([1, seed]).normal(np.c_[[0.7, 0.5, 0.3]], 0.2, (3, ROWS))


def estimates(seed=0):
    given = evidence(seed)
    return estimate(given, weigh_merits(given), pseudo_tiers(seed), np.arange(ROWS))


def test_the_half_interval_is_scipys():
    values = np.random.default_rng(0).random(12)
    low, high = stats.norm.interval(0.95, scale=stats.sem(values))
    assert half_interval(values) == pytest.approx((high - low) / 2, rel=1e-3)


@pytest.mark.parametrize(("errors", "contenders"), [(1.8, ("a", "b")), (2.2, ("a",))])
def test_labels_name_a_winner_only_if_its_lead_is_significant(errors, contenders):
    rng = np.random.default_rng(0)
    second, luck = rng.uniform(0.3, 0.7, ROWS), rng.normal(0, 0.05, ROWS)
    first = second + luck - luck.mean() + errors * stats.sem(luck)
    without = Verdict("estimate", ("a",), True, "", "")
    found = by_labels({"c": second - 0.2, "b": second, "a": first}, without)
    assert found.contenders == contenders
    assert found.sure == (stats.ttest_rel(first, second).pvalue < 0.05)


def test_the_estimates_interval_spans_what_other_samples_give():
    others = [estimates(seed)[1] for seed in range(100)]
    values = np.array([each.value for each in others])
    lows, highs = np.transpose([each.interval for each in others])
    assert np.mean(values - lows) == pytest.approx(1.96 * values.std(), rel=0.2)
    assert np.mean(highs - values) == pytest.approx(1.96 * values.std(), rel=0.2)


def test_the_interval_holds_95_percent_of_the_draws_and_always_the_value():
    found = replace(estimates()[0], draws=np.linspace(0, 1, 201))
    assert replace(found, value=0.5).interval == pytest.approx((0.025, 0.975))
    assert replace(found, value=0.01).interval == pytest.approx((0.01, 0.975))
    assert replace(found, value=0.99).interval == pytest.approx((0.025, 0.99))


def test_the_estimate_follows_its_definition():
    given, weighting = evidence(), Weighting()
    strength = given.excess.mean(axis=1) + 0.05
    merits, breadths = np.zeros(3), np.zeros(3)
    for space, axes in enumerate(given.dimensions):
        say = strength**2 * (np.arange(3) != space)
        breadths[space] = np.average(axes, weights=say)
        saturated = np.average(axes / (axes + 15), weights=say)
        merits[space] = strength[space] * (saturated + 0.15) ** 1.5
    consensus = pseudo_tiers().mean(axis=1)
    shares = [weighting.merit_share, 1 - weighting.merit_share]
    values = np.average([merits / merits.max(), consensus], 0, shares)
    found = [(e.merit, e.breadth, e.consensus, e.value) for e in estimates()]
    assert found == pytest.approx(np.c_[merits, breadths, consensus, values], rel=1e-4)


def test_a_pseudo_first_tier_runs_from_chance_to_one():
    rng = np.random.default_rng(0)
    classes, unrelated = (rng.random((500, 101)).argsort()[:, :20] for _ in range(2))
    assert pseudo_first_tiers(classes[:, ::-1], classes, 101) == pytest.approx(np.ones(500))
    assert pseudo_first_tiers(unrelated, classes, 101).mean() == pytest.approx(0, abs=0.02)


def test_structure_must_beat_the_harder_null_by_more_than_its_error():
    steady, erratic = (0.3 + spread * np.resize([-1, 1], ROWS) for spread in (0.05, 0.3))
    assert Structure(steady, 0.1, 0.2).excess.mean() == pytest.approx(0.15)
    assert Structure(steady, 0.1, 0.26).beats_chance
    assert not Structure(steady, 0.1, 0.275).beats_chance
    assert not Structure(steady, 0.275, 0.1).beats_chance
    assert not Structure(erratic, 0.1, 0.2).beats_chance


def test_the_exponential_fit_is_scipys_from_three_positive_points_on():
    x, y = np.array([0.1, 0.3, 0.4, 0.5]), np.array([0.5, 0.45, 0.3, 0])
    fit, line = fit_exponential(x, y), stats.linregress(x[:3], np.log(y[:3]))
    expected = np.exp(line.intercept), line.slope, line.rvalue**2
    assert (fit.scale, fit.rate, fit.r_squared) == pytest.approx(expected)
    assert fit_exponential(x[1:], y[1:]) is None
