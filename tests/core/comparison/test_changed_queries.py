import numpy as np
import pytest
from samples import clusters, study_of

from shapescope.core import api
from shapescope.core.comparison.changed_queries import changed_queries
from shapescope.core.evaluation.class_measures import MEASURES
from shapescope.core.evaluation.scoring import score


@pytest.fixture(scope="module")
def traded():
    """Component 6 alone parts the classes 0 and 1. Component 7 is noise in the classes 2 and 3."""
    vectors, labels = clusters(160, classes=4, width=6, noise=0.1)
    for first, second in ((0, 1), (2, 3)):
        gap = vectors[labels == first].mean(axis=0) - vectors[labels == second].mean(axis=0)
        vectors[labels == second] += gap * (1 if first == 0 else 0.7)
    noise = np.random.default_rng(0).normal(size=160) * (labels >= 2)
    columns = np.column_stack([vectors, 9 * (labels == 1), 9 * noise])
    study = study_of({"s": columns}, labels, metric="l2")
    return api.prune(study, "s", name="cut", plan=[[each] for each in range(6)]), labels


def test_the_helped_and_the_hurt_are_the_classes_that_a_cut_frees_and_mixes(traded):
    study, labels = traded
    found = changed_queries(study, *study.chosen(["s", "cut"]))
    assert set(labels[found.task.queries[found.most(1)[:20]]]) == {2, 3}
    assert set(labels[found.task.queries[found.most(-1)]]) == {0, 1}
    for sign in (1, -1):
        numbers = found.most(sign)
        assert sign * found.gains[numbers[0]] == (sign * found.gains).max()
        for example in map(found.example, numbers):
            before, after = (int(each.hits[example.page(3)].sum()) for each in example.answers)
            assert sign * (after - before) > 0


def test_a_fitted_space_is_scored_by_refits_as_in_a_comparison():
    study = api.learn(study_of({"s": clusters(150, noise=2)[0]}, clusters(150)[1]), "s", name="l")
    parent, child = study.chosen(["s", "l"])
    found = changed_queries(study, parent, child)
    for space, values in ((parent, found.before), (child, found.after)):
        assert values == pytest.approx(score(study, space).values[:, MEASURES.index("first_tier")])


def test_without_labels_no_query_counts_as_helped(traded):
    study = traded[0]
    found = changed_queries(study, *study.chosen(["s", "cut"]), use_labels=False)
    assert not found.is_graded and not len(found.most(1))
    assert found.after[found.most(-1)[0]] == found.after.min() < 0.5
    assert "(" not in found.example(0).title
