from dataclasses import replace

import numpy as np
import pytest
from samples import clusters, study_of

from shapescope.core import api
from shapescope.core.algorithms.distances.metric import fit_metric
from shapescope.core.comparison.comparing import compare
from shapescope.core.comparison.costs import SpaceCost, cheaper_equal, cost_of, frontier
from shapescope.core.mapping.maps import MapSettings
from shapescope.core.model.recipes import Cost, Extracted
from shapescope.core.present.charts.cost_charts import cost_plot
from shapescope.core.present.json_records import comparison_record
from shapescope.core.present.tables.summaries import comparison_table

DEAR, CHEAP = SpaceCost(4096, 0.03, 0.03), SpaceCost(512, 0.002, 0.002)
ONE_MAP = MapSettings(seeds=1)


def named(best, other, cost=CHEAP, dear=DEAR):
    return cheaper_equal("a", ["b"], {"a": best, "b": other}, {"a": dear, "b": cost})


def timed(study, **seconds):
    for name, each in seconds.items():
        recipe = Extracted(name, "1", "", cost=Cost(each, each / 2))
        study = study.replacing(replace(study.space(name), recipe=recipe))
    return study


@pytest.mark.parametrize(("queries", "expected"), [(1, None), (12, None), (60, None), (400, "b")])
def test_ties_prove_a_space_as_good_only_when_they_are_many(queries, expected):
    assert named(np.ones(queries), np.ones(queries)) == expected


def test_spaces_that_find_nothing_are_not_called_as_good():
    assert named(np.zeros(900), np.zeros(900)) is None


@pytest.mark.parametrize("queries", [20, 200, 2000])
def test_a_space_that_loses_rarely_but_badly_is_seldom_named_even_among_many(queries):
    rng, best = np.random.default_rng(0), np.ones(queries)
    rivals = [f"r{number}" for number in range(18)]
    costs = dict.fromkeys(rivals, CHEAP) | {"a": DEAR}
    wrong = 0
    for _ in range(100):
        scores = {name: best * (rng.random(queries) > 0.03) for name in rivals} | {"a": best}
        wrong += bool(cheaper_equal("a", rivals, scores, costs))
    assert wrong <= 5


@pytest.mark.parametrize(
    ("cost", "dear", "expected"),
    [
        (SpaceCost(4096, 0.015, 0.015), DEAR, None),  # within a busy machine's noise
        (SpaceCost(512, 1e-5, 1e-5), SpaceCost(512, 2e-4, 2e-4), None),  # too little to notice
        (SpaceCost(512, 0.3, 0.3), DEAR, None),  # smaller, but slower
        (SpaceCost(512, 0.002, 0.3), DEAR, None),  # slower for queries
        (SpaceCost(40960, 0.002, 0.002), DEAR, None),  # faster, but larger
        (SpaceCost(4096), DEAR, None),  # not timed is not free
        (SpaceCost(4096, 0.002, 0.002), DEAR, "b"),
        (SpaceCost(512), DEAR, "b"),
    ],
)
def test_cheaper_means_clearly_less_of_something_and_not_more_of_another(cost, dear, expected):
    assert named(np.ones(900), np.ones(900), cost, dear) == expected


def test_the_frontier_drops_what_a_cheaper_space_matches():
    scores = {"a": 0.5, "b": 0.5, "c": 0.7, "d": 0.6, "e": 0.4}
    assert frontier(scores, {"a": 1, "b": 2, "c": 3, "d": 4, "e": 1}) == ["a", "c"]


def test_children_cost_their_origins_time_and_a_fusion_the_sum():
    spaces = {name: clusters(60, seed=seed)[0] for seed, name in enumerate("abc")}
    study = api.prune(study_of(spaces), "a", name="child")
    study = api.fuse(study, weights={"a": 1, "b": 1, "child": 1}, name="timed")
    study = timed(api.fuse(study, weights={"a": 1, "c": 1}, name="mixed"), a=0.01, b=0.02)
    costs = {space.name: cost_of(study, space, None) for space in study.spaces}
    assert costs["child"].item == 0.01 and costs["child"].bytes < costs["a"].bytes
    assert (costs["timed"].item, costs["timed"].query) == pytest.approx((0.03, 0.015))
    assert costs["c"] == SpaceCost(96) and costs["mixed"].item is None


def test_the_verdict_names_the_cheaper_equal_and_the_chart_places_every_space():
    vectors, labels = clusters(300, noise=0.2)
    spaces = {"slow": vectors, "quick": vectors + 1, "table": clusters(300, noise=3)[0]}
    found = compare(timed(study_of(spaces, labels), slow=0.04, quick=0.001), None, ONE_MAP)
    record = comparison_record(found)
    assert "quick is as good as slow" in record["verdict"]
    assert "1 ms an item against 40 ms" in record["advice"]
    assert [each["item_seconds"] for each in record["spaces"]] == [0.04, 0.001, None]
    leading = timed(study_of(spaces, labels), slow=0.001, quick=0.04)
    assert "slow is as good as quick" in compare(leading, None, ONE_MAP).ranking.verdict
    plot = cost_plot(found)
    assert [plot.space_at(*place) for place in plot.places] == ["quick", "slow", "table"]
    assert plot.chart.x.ticks[-1] == (plot.places[-1, 0], "not timed")


def test_the_verdict_says_when_the_lead_needs_our_scaling():
    sharp, labels = clusters(160, noise=0.3)
    sharp[:, 0] = np.random.default_rng(1).normal(size=160) * 300
    study = study_of({"scaled": sharp, "plain": clusters(160, noise=1.2)[0]}, labels)
    metric = fit_metric(sharp, "l1", "standard")
    study = study.replacing(replace(study.space("scaled"), metric=metric))
    found = compare(study, None, ONE_MAP)
    distances = np.linalg.norm(sharp[:, None] - sharp, axis=2)
    by_hand = (labels[distances.argsort(axis=1)[:, 1:20]] == labels[:, None]).mean()
    assert found.raw["scaled"].mean == pytest.approx(by_hand, abs=1e-3)
    assert found.ranking.best == "scaled"
    assert "As the vectors are, plain leads scaled" in found.ranking.verdict

    blind = compare(study, None, ONE_MAP, use_labels=False)
    assert not blind.ranking.decision.advice
    assert not {"Raw vectors", "Item ms"} & set(comparison_table(blind).headers)
