import numpy as np
import pytest
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from shapescope.core.algorithms.distances.axes import sparse_svd


def counts(rows, columns):
    """Sparse rows whose columns grow rarer, as words do."""
    rng = np.random.default_rng(0)
    matrix = rng.poisson(3 / np.arange(1, columns + 1), (rows, columns))
    return sparse.csr_array(matrix.astype(np.float32))


@pytest.mark.parametrize("shape", [(600, 90), (90, 600)])
def test_sparse_svd_gives_scikit_learns_result(shape):
    matrix = counts(*shape)
    axes, values = sparse_svd(matrix, 8)
    _, expected, rows = randomized_svd(matrix, 8, n_iter=4, random_state=0)
    assert values == pytest.approx(expected, rel=1e-3)
    assert np.abs(np.sum(axes * rows.T, axis=0)) == pytest.approx(1, abs=1e-2)


def test_sparse_svd_gives_no_more_axes_than_the_rank():
    matrix = sparse.vstack([counts(3, 40)] * 5)
    axes, values = sparse_svd(matrix, 8)
    assert values == pytest.approx(np.linalg.svd(matrix.toarray())[1][:3], rel=1e-4)
    assert axes.T @ axes == pytest.approx(np.eye(3), abs=1e-4)
