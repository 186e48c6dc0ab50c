import numpy as np
import pytest
from samples import clusters, study_of

from shapescope.core import api
from shapescope.core.evaluation.relevance import by_judgements, choose_basis

LINE = np.array([[0], [5.0], [1], [20], [21]])


def judged(*pairs, study=None):
    study = study or study_of({"a": LINE}, metric="l1", scale="none")
    for first, second, relation in pairs:
        study = api.judge(study, f"item{first}", f"item{second}", relation)
    return study


def gains(study):
    found = by_judgements(study, np.arange(5))
    return dict(zip(found.queries.tolist(), found.gains.toarray().tolist()))


def test_likeness_is_not_forced_into_classes():
    study = judged((0, 1, "alike"), (1, 2, "alike"), (0, 2, "unlike"))
    assert gains(study) == {0: [0, 2, 0, 0, 0], 1: [2, 0, 2, 0, 0], 2: [0, 2, 0, 0, 0]}
    # Items 0 and 2 are each other's nearest, which is a miss for both.
    assert api.evaluate(study, "a", judged=True)["nn"] == pytest.approx(1 / 3)


def test_items_that_are_alike_to_one_query_count_for_less_unless_judged():
    study = judged((0, 1, "alike"), (0, 2, "alike"), (0, 3, "alike"), (3, 1, "unlike"))
    assert gains(study)[1] == [2, 0, 1, 0, 0]


def test_the_verdict_and_the_size_curve_rest_on_the_same_basis():
    vectors, labels = clusters()
    bare = study_of({"a": vectors, "b": vectors[:, :5]})
    said = [(0, 8 * n, "alike") for n in range(1, 5)]
    studies = {
        "estimate": judged(*said[:3], study=bare),
        "judgements": judged(*said, study=bare),
        "labels": judged(*said, study=study_of({"a": vectors}, labels)),
    }
    for basis, study in studies.items():
        assert choose_basis(study, np.arange(240)) == basis
        assert api.compare(study).ranking.basis == api.trade_off(study, "a").basis == basis
    assert choose_basis(studies["labels"], np.arange(240), use_labels=False) == "judgements"
    assert choose_basis(studies["judgements"], np.arange(9)) == "estimate"
