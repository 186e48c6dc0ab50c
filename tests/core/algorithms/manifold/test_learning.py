import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import clusters
from scipy.interpolate import RBFInterpolator
from scipy.linalg import subspace_angles
from sklearn.cluster import KMeans
from sklearn.datasets import make_swiss_roll
from sklearn.decomposition import PCA
from sklearn.manifold import locally_linear_embedding

from shapescope.core.algorithms.distances.axes import principal_axes
from shapescope.core.algorithms.manifold import reduction
from shapescope.core.algorithms.manifold.embedding import diffusion_map, lle
from shapescope.core.algorithms.manifold.rbf import fit_rbf

POINTS, LABELS = clusters()
ROLL = make_swiss_roll(500, random_state=0)[0].astype(np.float32)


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
