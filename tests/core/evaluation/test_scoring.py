import numpy as np
import pytest
from samples import clusters, study_of
from scipy import stats
from scipy.spatial.distance import cdist

from shapescope.core.evaluation.class_measures import first_tier
from shapescope.core.evaluation.relevance import by_classes, choose_basis
from shapescope.core.evaluation.scoring import ranker, tiers
from shapescope.core.search.engine import NO_RESULT

POINTS = clusters(40, 3, noise=3)[0]
CLASSES = np.where(np.arange(40) < 32, np.arange(40) % 3, -1)
RANKS = stats.rankdata(cdist(POINTS, POINTS) + np.diag(np.full(40, np.inf)), axis=1)
CLASSMATES = (CLASSES[:, None] == CLASSES) & ~np.eye(40, dtype=bool)


@pytest.fixture(scope="module")
def study():
    return study_of({"a": POINTS}, CLASSES, metric="l2", scale="none")


def test_the_tier_image_grades_each_pair_of_labelled_items_by_its_rank(study):
    image, rows = tiers(study.collection, study.space("a"))
    assert rows.tolist() == sorted(range(32), key=CLASSES.__getitem__)
    size = CLASSMATES.sum(axis=1, keepdims=True)
    expected = np.sum([limit >= RANKS for limit in (1, size, 2 * size)], axis=0)
    others = ~np.eye(32, dtype=bool)
    assert np.array_equal(image[others], expected[np.ix_(rows, rows)][others])


def test_the_short_first_tier_counts_classmates_within_the_size_of_the_class(study):
    size, rows = CLASSMATES.sum(axis=1, keepdims=True), np.arange(40)
    expected = ((CLASSMATES & (size >= RANKS)) / size).sum(axis=1)[:32].mean()
    found = first_tier(ranker(study.space("a"), rows), by_classes(CLASSES, rows))
    assert found == pytest.approx(expected)


def test_a_missing_result_is_a_miss():
    relevance = by_classes(np.zeros(3, int), np.arange(3)).take(slice(1))
    assert relevance.of(np.array([[1, NO_RESULT]])).tolist() == [[1, 0]]


@pytest.mark.parametrize(("labelled", "basis"), [(7, "estimate"), (8, "labels")])
def test_labels_decide_in_a_small_collection_once_half_of_it_has_them(study, labelled, basis):
    rows = np.r_[np.flatnonzero(CLASSES[:12] < 2)[:labelled], 32:40]
    assert choose_basis(study, rows) == basis
