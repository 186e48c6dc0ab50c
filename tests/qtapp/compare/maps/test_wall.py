import numpy as np
import pytest
from driving import CTRL, click, click_tab, drop, pause, pick_space, settle
from map_driving import cell_pixel, roll, show
from PySide6.QtCore import QPoint
from samples import study_of, views_of_one_world

from shapescope.core import api


@pytest.fixture
def wall(opened):
    click_tab(opened.compare.tabs, "All maps")
    settle(opened)
    return opened.compare.wall


def in_full_view(wall):
    tiles = wall.tiles.items()
    return [name for name, tile in tiles if tile.visibleRegion().boundingRect() == tile.rect()]


def test_two_dozen_spaces_are_in_view_and_one_is_found_when_zoomed(window, tmp_path):
    noises = {f"s{number}": 0.1 * number for number in range(24)}
    api.save_study(study_of(*views_of_one_world(noises, 60, 6)), tmp_path / "many.study")
    window.resize(1440, 900)
    window.bench.analysis.use(api.MapSettings(seeds=1))
    drop(window, tmp_path / "many.study")
    settle(window)
    click_tab(window.compare.tabs, "All maps")
    settle(window)
    wall = window.compare.wall
    assert len(in_full_view(wall)) == 24
    assert all(tile.picture.canvas.chart for tile in wall.tiles.values())

    roll(wall.area.viewport(), QPoint(5, 5), 3, CTRL)
    pause(50)
    wanted = list(wall.tiles)[15]
    assert wanted not in in_full_view(wall)
    pick_space(window, wanted)
    assert wanted in in_full_view(wall)


def test_one_switch_chooses_what_the_tiles_show_and_a_score_orders_them(opened, wall):
    for kind, word in (("U-matrix",) * 2, ("Component planes", "planes"), ("Uniformity", "±")):
        show(opened, kind)
        assert all(word in tile.picture.canvas.chart.title for tile in wall.tiles.values())
    show(opened, "Order By", "Uniformity")
    maps = opened.bench.analysis.comparison.maps
    tiles = sorted(wall.tiles.values(), key=lambda tile: (tile.y(), tile.x()))
    figures = [maps[tile.name].uniformities.mean() for tile in tiles]
    assert figures == sorted(figures) and len(wall.as_figure().charts) == 5

    click(wall.chart_link)
    settle(opened)
    assert opened.compare.scores.isVisible() and opened.compare.scores.chart.value == "Uniformity"


def test_one_click_leads_from_a_losing_region_to_its_queries_and_their_results(opened, wall):
    ranking = opened.bench.analysis.comparison.ranking
    weakest = list(ranking.estimates)[-1]
    show(opened, "Difference From", ranking.best)
    canvas = wall.tiles[weakest].picture.canvas
    losses = ranking.tiers[ranking.best] - ranking.tiers[weakest]
    cells = canvas.trained.som.cells
    worst_cell = max(set(cells), key=lambda cell: losses[cells == cell].mean())
    click(canvas, cell_pixel(canvas, worst_cell))
    settle(opened)
    selection = opened.bench.selection
    assert set(np.flatnonzero(cells == worst_cell)) <= set(selection.rows)
    assert losses[selection.current] == losses[selection.rows].max() > 0
    ahead, behind = opened.inspector.results.answers
    assert (ahead.name, behind.name) == (ranking.best, weakest)
    assert ahead.hits[:2].sum() > behind.hits[:2].sum()
