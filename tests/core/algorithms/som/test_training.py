import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from minisom import MiniSom
from samples import clusters
from scipy.spatial.distance import cdist

from shapescope.core.algorithms.som.grid import Grid, suggested_grid
from shapescope.core.algorithms.som.planes import ORDERS, heterogeneity, plane_order
from shapescope.core.algorithms.som.training import TRAINERS, Som, Training, align, place, winners
from shapescope.core.algorithms.som.umatrix import edge_distances, u_matrix

SHEET = np.random.default_rng(0).random((1500, 2)).astype(np.float32) * np.float32([4, 3])


def trained(points, grid, seed=0, trainer="batch"):
    return place(points, grid, Training(points).prototypes(grid, seed, trainer))


def test_the_papers_grid_has_195_edges():
    assert suggested_grid(904) == Grid(12, 9)
    assert len(Grid(12, 9).edges) == 195


@given(st.integers(1, 7), st.integers(2, 7), st.booleans())
def test_edges_join_exactly_the_cells_that_are_one_apart(columns, rows, hexagonal):
    grid = Grid(columns, rows, hexagonal)
    touching = np.argwhere(np.triu(np.isclose(cdist(grid.positions, grid.positions), 1)))
    assert sorted(grid.edges.tolist()) == touching.tolist()


def test_the_u_matrix_of_a_map_worked_out_on_paper():
    grid = Grid(2, 2)
    distances = edge_distances(grid, np.array([[0, 0], [1, 2], [4, 0], [1, 7]]))
    assert dict(zip(map(tuple, grid.edges.tolist()), distances)) == {
        (0, 1): 3,
        (0, 2): 4,
        (1, 3): 5,
        (2, 3): 10,
    }
    positions, values = u_matrix(grid, distances)
    found = dict(zip(map(tuple, positions.tolist()), values))
    assert (found[0, 0], found[0.5, 1], found[0.5, 0.5]) == (3.5, 10, 5.5)


def test_winners_are_the_nearest_prototypes():
    rows, prototypes = clusters()[0], clusters(50, seed=1)[0]
    assert (winners(rows, prototypes) == cdist(rows, prototypes).argmin(axis=1)).all()


@pytest.mark.parametrize("trainer", TRAINERS)
@pytest.mark.parametrize("hexagonal", [False, True])
@pytest.mark.parametrize("rows", [6, 7])
def test_a_map_unfolds_over_a_flat_sheet(trainer, hexagonal, rows):
    som = trained(SHEET, Grid(8, rows, hexagonal), trainer=trainer)
    assert som.topographic_error < 0.03
    assert som.quantisation_error < 0.27


def test_errors_agree_with_minisom_and_the_map_is_as_good():
    points, grid = clusters(600, width=120)[0], Grid(8, 6)
    ours, theirs = trained(points, grid), MiniSom(6, 8, 120, sigma=3, random_seed=0)
    theirs.random_weights_init(points)
    theirs.train(points, 6000, random_order=True)
    assert ours.quantisation_error < 1.02 * theirs.quantization_error(points)
    theirs.get_weights()[:] = ours.prototypes.reshape(6, 8, -1)
    assert ours.quantisation_error == pytest.approx(theirs.quantization_error(points), rel=1e-4)
    assert ours.topographic_error == pytest.approx(theirs.topographic_error(points), abs=0.005)


def test_a_seed_fixes_the_map():
    first, again, other = (trained(SHEET, Grid(), seed).prototypes for seed in (3, 3, 4))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


@pytest.mark.parametrize("points", [np.ones((1, 3)), np.ones((20, 200)), SHEET[:2, :1]])
def test_the_smallest_inputs_give_finite_maps(points):
    assert np.isfinite(trained(np.float32(points), Grid()).prototypes).all()


def test_a_mirrored_map_is_flipped_back():
    som = trained(SHEET, Grid(5, 4))
    mirror = np.arange(20).reshape(4, 5)[:, ::-1].ravel()
    mirrored = Som(som.grid, som.prototypes[mirror], mirror[som.cells], 0, 0)
    back = align(mirrored, np.arange(len(SHEET)), som.grid.positions[som.cells])
    assert np.array_equal(back.cells, som.cells) and np.array_equal(back.prototypes, som.prototypes)


def test_heterogeneity_counts_different_planes():
    planes = np.linalg.qr(np.column_stack([np.ones(108), clusters(108)[0][:, :4]]))[0][:, 1:]
    assert heterogeneity(planes) == pytest.approx(4)
    assert heterogeneity(np.tile(planes, 3)) == pytest.approx(4)
    assert heterogeneity(planes[:, :1] * [1, 2, -3]) == pytest.approx(1)


def test_similarity_order_puts_like_planes_side_by_side():
    rng, kinds = np.random.default_rng(0), np.arange(64) % 2
    planes = rng.normal(size=(108, 2))[:, kinds] + 0.1 * rng.normal(size=(108, 64))
    assert all(sorted(plane_order(planes, order)) == list(range(64)) for order in ORDERS)
    assert np.abs(np.diff(kinds[plane_order(planes, "similarity")])).sum() == 1
