import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import clusters
from scipy.spatial.distance import cdist
from sklearn.metrics import average_precision_score

from shapescope.core import api
from shapescope.core.algorithms.distances.metric import fit_metric
from shapescope.core.algorithms.distances.pairwise import distances, pairwise, ranking, smallest
from shapescope.core.evaluation.class_measures import MEASURES, evaluate, measure
from shapescope.core.evaluation.relevance import by_classes
from shapescope.core.evaluation.scoring import tiers


def test_a_ranking_worked_out_on_paper():
    values, precisions = measure(np.array([[0, 1, 1, 0, 0, 0, 1, 0]], bool))
    dcg = (1 + 1 / math.log2(3) + 1 / math.log2(7)) / (2 + 1 / math.log2(3))
    assert values[0] == pytest.approx([0, 2 / 3, 2 / 3, 6 / 11, dcg, (1 / 2 + 2 / 3 + 3 / 7) / 3])
    assert precisions[0] == pytest.approx([2 / 3] * 13 + [3 / 7] * 7)


def scored(distances, classes):
    def rank(queries, k):
        order = np.argsort(distances[queries], axis=1, kind="stable")
        return order[order != queries[:, None]].reshape(len(queries), k)

    return evaluate(rank, by_classes(classes, np.arange(len(classes))), len(classes))


def plainly(gaps, classes):
    """The measures, one query at a time, straight from their definitions."""
    for query, kind in enumerate(classes):
        order = sorted((i for i in range(len(classes)) if i != query), key=lambda i: gaps[query][i])
        hits = [classes[i] == kind for i in order]
        size, top = sum(hits), min(32, len(hits))
        if kind >= 0 and size >= 2:
            weights = [1] + [1 / math.log2(rank) for rank in range(2, len(hits) + 1)]
            precision, recall = sum(hits[:top]) / top, sum(hits[:top]) / size
            yield [
                hits[0],
                sum(hits[:size]) / size,
                sum(hits[: 2 * size]) / size,
                2 / (1 / precision + 1 / recall) if precision else 0,
                np.dot(hits, weights) / sum(weights[:size]),
                average_precision_score(hits, -np.arange(len(hits))),
            ]


@given(st.integers(0, 1000), st.integers(5, 60))
def test_measures_agree_with_a_plain_implementation_despite_ties(seed, size):
    rng = np.random.default_rng(seed)
    classes, gaps = (
        np.r_[0, 0, 0, rng.integers(-1, 9, size)],
        rng.integers(6, size=(size + 3, size + 3)),
    )
    assert scored(gaps, classes).values == pytest.approx(np.array([*plainly(gaps, classes)]))


def test_averaging_by_class_gives_a_small_class_an_equal_say():
    places, classes = np.array([0, 1, 2, 3, 4, 5, 100, 200, 300.0]), np.array([0] * 6 + [1] * 3)
    found = scored(np.abs(places[:, None] - places), classes)
    assert found.means()["nn"] == pytest.approx(8 / 9)
    assert found.means(by_class=True)["nn"] == pytest.approx((1 + 2 / 3) / 2)
    assert list(found.means()) == list(MEASURES)


def test_the_tier_image_holds_the_first_tier():
    points, classes = clusters(64)
    study = api.from_arrays({"a": points}, labels=classes)
    image, rows = tiers(study.collection, study.space("a"))
    hits = (image >= 2) & (classes[rows, None] == classes[rows]) & ~np.eye(64, dtype=bool)
    assert hits.sum() / 64 / 7 == pytest.approx(api.evaluate(study, "a")["first_tier"])


@pytest.mark.parametrize(
    ("metric", "theirs"), [("l1", "cityblock"), ("l2", "euclidean"), ("cosine", "cosine")]
)
def test_distances_agree_with_scipys(metric, theirs):
    vectors = clusters(width=37)[0]
    points = fit_metric(vectors, metric, "none").apply(vectors)
    assert distances(points[:9], points, metric) == pytest.approx(
        cdist(vectors[:9], vectors, theirs), abs=1e-4
    )
    assert pairwise(points[:31], metric) == pytest.approx(
        cdist(vectors[:31], vectors[:31], theirs), abs=1e-4
    )


@given(st.integers(0, 1000), st.integers(1, 90))
def test_ties_go_to_the_earlier_item(seed, count):
    values = np.float32(np.random.default_rng(seed).integers(-4, 5, size=(3, 80)))
    expected = np.argsort(values, axis=1, kind="stable")
    assert np.array_equal(ranking(values), expected)
    assert np.array_equal(smallest(values, count), expected[:, :count])
