import numpy as np
import pytest

from shapescope.core.algorithms.som.grid import Grid
from shapescope.core.algorithms.som.training import Som
from shapescope.core.present.maps.plane_sheet import GROUPINGS, MOST_GROUPS, Sheet, plane_tiles


@pytest.mark.parametrize("count", [1, 6, 25, 4096])
@pytest.mark.parametrize("grouping", GROUPINGS.values())
def test_every_plane_has_a_place_of_its_own_within_the_view(count, grouping):
    grid = Grid()
    prototypes = np.random.default_rng(0).normal(size=(grid.size, count)).astype(np.float32)
    som, flat = Som(grid, prototypes, np.zeros(1, int), 0, 0), np.arange(count) % 9 == 3
    tiles = plane_tiles(som, [f"c{each}" for each in range(count)], flat, grouping)
    members = np.concatenate([group.members for group in tiles.groups])
    assert sorted(members) == list(range(count)) and len(tiles.groups) <= MOST_GROUPS
    sheet = Sheet(tiles, 640, 330)
    assert sheet.boxes.min() >= 0 and (sheet.boxes[:, 2:] <= (640.5, 330.5)).all()
    for component in range(0, count, 1 + count // 50):
        x, y = (sheet.boxes[component, :2] + sheet.boxes[component, 2:]) / 2
        assert sheet.components_in(x, y, x, y).tolist() == [component]
        assert sheet.heading_at(x, y) is None
