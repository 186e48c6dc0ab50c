from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import clusters, study_of, views_of_one_world
from scipy.interpolate import RBFInterpolator
from scipy.linalg import subspace_angles
from sklearn.cluster import KMeans
from sklearn.datasets import make_swiss_roll
from sklearn.decomposition import PCA
from sklearn.manifold import locally_linear_embedding

from shapescope.core import api
from shapescope.core.algorithms.manifold import reduction
from shapescope.core.algorithms.manifold.embedding import diffusion_map, lle
from shapescope.core.algorithms.manifold.learning import EMBEDDINGS
from shapescope.core.algorithms.manifold.rbf import fit_rbf
from shapescope.core.algorithms.metrics.axes import principal_axes
from shapescope.core.evaluation.scoring import score
from shapescope.core.transforms.learn.learning import Corpus, describe_change, find_corpus
from shapescope.core.transforms.learn.sweeping import sweep

POINTS, LABELS = clusters()
ROLL = make_swiss_roll(500, random_state=0)[0].astype(np.float32)


def learned(vectors, labels=None, **settings):
    return api.learn(
        study_of({"raw": vectors}, labels, metric="l1"),
        "raw",
        name="new",
        settings=api.Settings(**settings),
    )


def test_the_quasi_random_sequence_is_van_der_corputs():
    assert list(reduction.van_der_corput(np.arange(1, 8)) * 8) == [4, 2, 6, 1, 5, 3, 7]
    rows = np.sort(reduction.quasi_random_rows(1000, 64, seed=1))
    assert np.diff(rows).min() > 0 and np.diff(rows).max() <= 32


@given(st.integers(2, 60), st.integers(0, 99))
def test_erc_leaves_are_smaller_than_s_min_and_do_not_overlap(min_size, seed):
    points = np.column_stack([POINTS[:, :3], np.ones(len(POINTS))])
    leaves = reduction.erc_clusters(points, seed, min_size=min_size)
    assert 0 < np.bincount(leaves).min() <= np.bincount(leaves).max() < min_size
    for leaf in range(leaves.max() + 1):
        own = points[leaves == leaf]
        assert ((points >= own.min(axis=0)) & (points <= own.max(axis=0))).all(axis=1).sum() == len(
            own
        )


def test_erc_samples_are_the_centres_of_as_many_leaves_as_wanted():
    leaves = reduction.erc_clusters(POINTS, 0, count=37)
    centres = [POINTS[leaves == leaf].mean(axis=0) for leaf in range(37)]
    assert reduction.reduce_samples(POINTS, "erc", count=37) == pytest.approx(
        np.array(centres), abs=1e-5
    )
    assert len(reduction.reduce_samples(np.tile(POINTS[:3], (50, 1)), "erc", count=20)) == 3


def test_kmeans_ends_where_scikit_learns_would_stay():
    centres = reduction.reduce_samples(POINTS, "kmeans", count=12)
    assert KMeans(12, init=centres, n_init=1).fit(POINTS).cluster_centers_ == pytest.approx(
        centres, abs=1e-4
    )


def test_lle_spans_what_scikit_learns_does():
    theirs, error = locally_linear_embedding(
        np.float64(ROLL), n_neighbors=12, n_components=3, eigen_solver="dense"
    )
    ours = lle(ROLL, 12, 3, regularisation=1e-3)
    assert subspace_angles(ours.vectors, theirs).max() < 1e-2
    assert ours.costs.sum() == pytest.approx(error, rel=1e-2)


def test_the_diffusion_map_orders_a_curve():
    along = np.linspace(0, 9, 200)
    spiral = np.float32(np.column_stack([(2 + along) * np.cos(along), (2 + along) * np.sin(along)]))
    assert abs(np.corrcoef(diffusion_map(spiral, 6, 2).vectors[:, 0], along)[0, 1]) > 0.95


def test_principal_axes_agree_with_scikit_learns():
    wide = clusters(width=400)[0]
    axes, deviations = principal_axes(wide - wide.mean(axis=0), 7)
    theirs = PCA(7, svd_solver="full").fit(wide)
    assert subspace_angles(axes, theirs.components_.T).max() < 1e-2
    assert deviations == pytest.approx(theirs.singular_values_ / len(wide) ** 0.5, rel=1e-3)


def test_the_rbf_network_agrees_with_scipys():
    targets = np.sin(POINTS[:100, :2])
    ours = fit_rbf(POINTS[:100], targets, bandwidth=2, ridge=1e-3)
    theirs = RBFInterpolator(
        POINTS[:100],
        targets,
        kernel="gaussian",
        epsilon=0.5**0.5 / ours.sigma,
        degree=-1,
        smoothing=1e-3,
    )
    assert ours.apply(POINTS[100:]) == pytest.approx(theirs(POINTS[100:]), abs=1e-4)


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


@pytest.mark.parametrize("labels", [LABELS, None])
def test_the_sweep_covers_each_reduction_size_and_trial(labels):
    study = study_of({"raw": np.abs(POINTS)}, labels)
    found = sweep(study, "raw", corpus=Corpus(np.abs(POINTS)), sizes=[10, 120], trials=2)
    assert (
        found.quality.shape == (3, 2, 2) and (found.reduction_seconds < found.total_seconds).all()
    )
    assert (found.quality[:, 1].mean() > found.quality[:, 0].mean()) and len(
        found.baselines
    ) == 3 * found.labelled


def test_a_corpus_with_its_columns_in_another_order_is_matched_by_name(tmp_path):
    study = study_of({"raw": POINTS})
    parent = study.space("raw")
    mirrored = replace(parent, vectors=POINTS[:, ::-1], components=parent.components[::-1])
    api.save_study(study.replacing(mirrored), tmp_path)
    assert np.array_equal(find_corpus(parent, api.open_study(tmp_path)).vectors, POINTS)


def test_each_point_of_a_sweep_is_the_score_of_that_reduction_at_that_size():
    spaces, labels = views_of_one_world({"raw": 0.7}, count=120)
    study = study_of(spaces, labels)
    found = sweep(study, "raw", trials=1)
    for method, quality in zip(("erc", "kmeans", "qrs"), found.quality[:, -1, 0]):
        settings = api.Settings(reduce=method, samples=found.sizes[-1])
        vectors = api.learn(study, "raw", name="s", settings=settings).space("s").vectors
        alone = study_of({"s": vectors}, labels, metric="cosine", scale="none")
        assert quality == pytest.approx(api.evaluate(alone, "s")["map"], abs=1e-4)
    assert len(set(found.quality[:, -1, 0])) == 3
