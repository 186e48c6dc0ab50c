"""A derived space is scored as if each query had arrived after the fit."""

import numpy as np
import pytest
from samples import study_of, views_of_one_world

from shapescope.core import api
from shapescope.core.evaluation.cross_validation import folds, refit_excluding
from shapescope.core.evaluation.scoring import score
from shapescope.core.progress import SILENT

SPACES, LABELS = views_of_one_world({"raw": 0.7}, count=150)
VECTORS = SPACES["raw"]
MAKERS = {
    "pruned": lambda study: api.prune(study, "raw", name="s", keep=0.2),
    "shrunk": lambda study: api.prune(
        study, "raw", name="s", bytes=24, method="learned", precision="float32"
    ),
    "learned": lambda study: api.learn(study, "raw", name="s"),
    "pruned, then learned": lambda study: api.learn(
        api.prune(study, "raw", name="p", keep=0.5), "p", name="s"
    ),
}


def plain(vectors, labels=None):
    """The metric is not fitted, so that the parent is the same with any of the items."""
    return study_of({"raw": vectors}, labels, metric="l2", scale="none")


def through(study, space, vectors):
    if not space.transform:
        return vectors
    return space.transform.transform(through(study, study.parents(space)[0], vectors))


def first_tiers(space, vectors, queries):
    distances = space.with_vectors(np.arange(150), vectors).distances_from(queries)
    distances[np.arange(len(queries)), queries] = np.inf
    return (LABELS[distances.argsort(axis=1)[:, :9]] == LABELS[queries, None]).mean(axis=1)


@pytest.mark.parametrize("kind", MAKERS)
def test_a_score_is_that_of_studies_which_never_had_the_queries(kind):
    expected = []
    for fold in folds(150, 150):
        other = MAKERS[kind](plain(np.delete(VECTORS, fold, axis=0)))
        space = other.space("s")
        expected += list(first_tiers(space, through(other, space, VECTORS), fold))
    study = MAKERS[kind](plain(VECTORS, LABELS))
    in_sample = first_tiers(study.space("s"), study.space("s").vectors, np.arange(150)).mean()
    assert abs(in_sample - np.mean(expected)) > 0.004, "these data could not tell the two apart"
    assert api.evaluate(study, "s")["first_tier"] == pytest.approx(np.mean(expected), abs=0.002)
    assert api.compare(study).first_tiers["s"] == pytest.approx(np.mean(expected), abs=0.002)


def test_a_space_that_was_learned_elsewhere_is_scored_as_it_is():
    corpus = plain(views_of_one_world({"raw": 0.5}, count=200)[0]["raw"])
    study = api.learn(plain(VECTORS, LABELS), "raw", name="s", corpus=corpus)
    expected = first_tiers(study.space("s"), study.space("s").vectors, np.arange(150)).mean()
    assert score(study, study.space("s")).means()["first_tier"] == pytest.approx(expected)


def test_a_plan_of_the_users_own_is_kept_in_every_fold():
    plan = ((0, 5), (7,), (9,))
    study = api.prune(plain(VECTORS), "raw", name="s", plan=plan)
    assert refit_excluding(study, study.space("s"), np.arange(50), SILENT).recipe.merge.plan == plan


@pytest.mark.parametrize("size", [{"samples": 120}, {"samples": 40}, {"min_size": 6}])
def test_a_fold_keeps_the_sample_reduction(size):
    study = api.learn(plain(VECTORS), "raw", name="s", settings=api.Settings(**size))
    refitted = refit_excluding(study, study.space("s"), np.arange(50), SILENT)
    whole, part = (
        len(s.recipe.state.projection.network.centres) for s in (study.space("s"), refitted)
    )
    assert 0.6 * whole <= part <= min(1.2 * whole, 85)


@pytest.mark.parametrize(("queries", "items"), [(1, 10), (2, 2), (100, 100), (1000, 100_000)])
def test_the_folds_hold_every_query_once_and_leave_most_items(queries, items):
    found = folds(queries, items)
    assert sorted(np.concatenate(found)) == list(range(queries))
    assert max(map(len, found)) <= -(-items // 3)
