from dataclasses import replace

import numpy as np
import pytest
from samples import clusters, study_of, views_of_one_world

from shapescope.core import api
from shapescope.core.algorithms.manifold.learning import EMBEDDINGS
from shapescope.core.evaluation.scoring import score
from shapescope.core.transforms.learn.learning import describe_change, find_corpus

POINTS, LABELS = clusters()


def learned(vectors, labels=None, **settings):
    return api.learn(
        study_of({"raw": vectors}, labels, metric="l1"),
        "raw",
        name="new",
        settings=api.Settings(**settings),
    )


@pytest.mark.parametrize("embedding", EMBEDDINGS)
@pytest.mark.parametrize(
    "vectors",
    [
        clusters(noise=0.5)[0][np.arange(240) % 24],
        clusters(noise=0.02)[0],
        np.hstack([clusters(noise=0.5)[0], np.full((240, 30), 5.0)]),
    ],
    ids=["duplicated rows", "disconnected graph", "constant columns"],
)
def test_awkward_corpora_still_keep_their_classes_apart(vectors, embedding):
    assert api.evaluate(learned(vectors, LABELS, embedding=embedding), "new")["first_tier"] > 0.95


@pytest.mark.parametrize(
    ("vectors", "settings", "message"),
    [
        (POINTS[:10], {"neighbours": 30}, "fewer neighbours"),
        (POINTS[:10], {"dimensions": 30}, "fewer dimensions"),
        (clusters(noise=0.02)[0], {"neighbours": 5, "dimensions": 3}, "disconnected"),
        (np.ones((50, 4)), {}, "same vector"),
        (POINTS[:3], {}, "distinct samples"),
    ],
)
def test_what_cannot_be_learned_is_refused(vectors, settings, message):
    with pytest.raises(api.ShapescopeError, match=message):
        learned(vectors, **settings)


def test_learning_helps_without_reading_labels():
    spaces, labels = views_of_one_world({"raw": 0.6})
    study = learned(spaces["raw"], labels)
    assert api.evaluate(study, "new")["map"] > api.evaluate(study, "raw")["map"]
    assert np.array_equal(study.space("new").vectors, learned(spaces["raw"]).space("new").vectors)


@pytest.mark.slow
def test_very_wide_features_work():
    vectors, labels = clusters(120, width=50_000, noise=6)
    assert api.evaluate(learned(vectors, labels), "new")["nn"] > 0.95


def test_a_worse_result_is_called_worse():
    assert "worse than its parent" in describe_change(0.5, 0.45) and "-10%" in describe_change(
        0.5, 0.45
    )


def test_tuning_is_judged_on_the_classes_that_it_did_not_see():
    study = study_of({"raw": clusters(120, noise=1.6)[0]}, LABELS[:120])
    parent = study.space("raw")
    found = api.tune(study, parent.name)
    halves = np.isin(LABELS[:120], np.random.default_rng(0).permutation(8)[1::2])
    tuned = api.learn(study, "raw", name="new", settings=found.settings)
    expected = score(tuned, tuned.space("new"), np.flatnonzero(halves)).means()["map"]
    assert found.tuned_map == pytest.approx(expected, abs=1e-3)


def test_a_corpus_with_its_columns_in_another_order_is_matched_by_name(tmp_path):
    study = study_of({"raw": POINTS})
    parent = study.space("raw")
    mirrored = replace(parent, vectors=POINTS[:, ::-1], components=parent.components[::-1])
    api.save_study(study.replacing(mirrored), tmp_path)
    assert np.array_equal(find_corpus(parent, api.open_study(tmp_path)).vectors, POINTS)
