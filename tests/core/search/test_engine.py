import numpy as np
import pytest
from samples import clusters, study_of
from scipy.spatial.distance import cdist

from shapescope.core import api
from shapescope.core.search.engine import NO_RESULT, Batch, search


def space_of(vectors, metric):
    return study_of({"a": vectors}, metric=metric, scale="none").space("a")


@pytest.mark.parametrize(
    ("metric", "theirs"), [("l1", "cityblock"), ("l2", "euclidean"), ("cosine", "cosine")]
)
def test_a_batch_finds_what_scipy_does_among_the_unmasked(metric, theirs):
    vectors, asked = clusters(4500)[0], clusters(40, seed=1)[0]
    mask = np.arange(4500) % 7 > 0
    found = search(space_of(vectors, metric), Batch(vectors=asked), 10, mask)
    expected = np.where(mask, cdist(asked, vectors, theirs), np.inf)
    assert np.array_equal(found.rows, np.argsort(expected)[:, :10])
    assert found.distances == pytest.approx(np.sort(expected)[:, :10], abs=1e-4)


@pytest.mark.parametrize("metric", ["l2", "cosine"])
@pytest.mark.parametrize("trap", ["copies", "far from the origin", "zeros", "huge"])
def test_a_batch_ranks_exactly_as_single_queries_do(metric, trap):
    vectors = clusters(2400)[0]
    if trap == "copies":
        vectors[::40] = vectors[0]
    elif trap == "far from the origin":
        vectors += 3000
    else:
        vectors[::100] *= 0 if trap == "zeros" else 1e25
    space, rows = space_of(vectors, metric), np.arange(0, 2400, 20)
    together = search(space, Batch(rows), 10)
    for place, row in enumerate(rows):
        alone = search(space, Batch(np.array([row])), 10)
        assert np.array_equal(together.rows[place], alone.rows[0]) and row not in alone.rows
        assert np.array_equal(together.distances[place], alone.distances[0])


def test_a_query_gets_fewer_results_where_few_pass_the_mask():
    space = space_of(np.arange(6.0)[:, None], "l1")
    found = search(space, Batch(np.array([1, 5])), 4, np.arange(6) < 3)
    assert found.rows.tolist() == [[0, 2, NO_RESULT], [2, 1, 0]]
    assert found.of(0).distances.tolist() == [1, 1]
    assert not search(space, Batch(np.array([1])), 4, np.zeros(6, bool)).of(0).rows.size
    with pytest.raises(api.ShapescopeError, match="at least one"):
        search(space, Batch(np.array([1])), 0)


def test_a_bad_mark_pushes_its_neighbours_back():
    study = study_of({"a": np.array([[0], [1.0], [1.1], [-1.3], [9]])}, metric="l1", scale="none")
    assert [name for name, _ in api.query(study, "item0", top=3)] == ["item1", "item2", "item3"]
    assert api.query(study, "item0", bad="item1")[0][0] == "item3"
