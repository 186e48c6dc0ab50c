import numpy as np
import pytest
from driving import (
    CTRL,
    KEY,
    accept,
    choose,
    click,
    controls_in_view,
    dialog,
    pause,
    pick_space,
    settle,
    until,
)
from map_driving import canvases, cell_pixel, fullest_cell, lasso, pick, pixel_of, roll, show
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QSpinBox

from shapescope.core import api
from shapescope.core.present.colours import LIGHT
from shapescope.core.present.maps.panels import HISTOGRAM, PLANES, ROWS, WORKS


def names(window):
    return [column.name for column in window.compare.side_by_side.columns]


def dotted_cells(canvas, colour=LIGHT["mark"]):
    """The cells at whose middle the screen shows a dot of the selection."""
    image = canvas.grab().toImage()
    cells = range(canvas.trained.som.grid.size)
    return {cell for cell in cells if image.pixelColor(cell_pixel(canvas, cell)).name() == colour}


def test_a_lasso_marks_the_same_items_on_every_map(opened):
    first, *others = canvases(opened)
    assert not dotted_cells(first)
    lasso(first, (-0.2, -0.2), (8.7, -0.2), (4.2, 4.3), (-0.2, 8.2))
    x, y = first.trained.som.grid.positions[first.trained.som.cells].T
    rows = opened.bench.selection.rows
    assert set(np.flatnonzero(x + y <= 7)) <= set(rows) <= set(np.flatnonzero(x + y <= 8))
    assert 0 < len(rows) < len(x)
    for canvas in others:
        assert dotted_cells(canvas) == set(canvas.trained.som.cells[rows])
    for canvas in canvases(opened, WORKS):
        assert dotted_cells(canvas, LIGHT["ink"]) == set(canvas.trained.som.cells[rows])

    outside = first.trained.som.cells[np.argmax(x + y)]
    click(first, cell_pixel(first, outside), CTRL)
    assert set(opened.bench.selection.rows) == {*rows, *first.trained.rows_in([outside])}


def test_pointing_shows_the_items_and_rings_them_elsewhere_without_covering_the_map(opened):
    first, second, _ = canvases(opened)
    before, cell, peek = second.grab().toImage(), fullest_cell(first), opened.compare.peek
    QTest.mouseMove(first, cell_pixel(first, cell))
    until(peek.isVisible)
    rows = first.trained.rows_in([cell])
    assert set(peek.faces.cards.rows) <= set(rows) and f"{len(rows)} items" in peek.title.text()
    assert peek.geometry().bottom() < first.mapTo(opened, QPoint()).y()
    assert second.grab().toImage() != before and not len(opened.bench.selection.rows)
    QTest.mouseMove(opened.compare.verdict, QPoint(2, 2))
    until(peek.isHidden)
    assert second.grab().toImage() == before


def test_items_appear_only_on_zooming_in(opened, monkeypatch):
    canvas, asked = canvases(opened)[0], set()
    monkeypatch.setattr(opened.bench.pictures, "get", lambda _, row, *rest: asked.add(row))
    canvas.grab()
    assert not asked
    cell = fullest_cell(canvas)
    roll(canvas, cell_pixel(canvas, cell), 8)
    canvas.grab()
    assert asked & set(canvas.trained.rows_in([cell]).tolist())
    assert np.ptp(canvas.as_shown().x.limits) < 3


def test_a_bar_of_the_histogram_selects_the_cells_at_that_distance(opened):
    canvas = canvases(opened, HISTOGRAM)[0]
    click(canvas, pixel_of(canvas, 7.5, 0.05))
    distances, edges = canvas.trained.distances, canvas.trained.som.grid.edges
    far = edges[distances >= distances.max() - np.ptp(distances) / 8]
    assert opened.bench.selection.rows.tolist() == canvas.trained.rows_in(far.ravel()).tolist()


def test_planes_zoom_down_to_one_which_a_click_inspects(opened):
    canvas = canvases(opened, PLANES)[0]
    assert len(canvas.array.order) == opened.bench.study.space(canvas.name).dimensions
    place = canvas.array.cell_places(5).mean(axis=0)
    for _ in range(4):
        roll(canvas, pixel_of(canvas, *place), 6)
    assert canvas.array.pitch[1] <= canvas.zoom.height() < 2 * canvas.array.pitch[1]
    inspected = []
    opened.bench.selection.inspected.connect(lambda *what: inspected.append(what))
    click(canvas, pixel_of(canvas, *place))
    assert inspected == [(canvas.name, 5)] and opened.compare.components.isVisible()


def test_spaces_are_brought_pinned_swapped_and_moved(opened):
    view = opened.compare.side_by_side
    best, middling, weakest = names(opened)
    (absent,) = set(opened.bench.study.names) - {*names(opened), "fused"}

    def use_menu(place, *path):
        click(view.columns[place].title)
        pick(opened, view.menu, *path)

    use_menu(1, "Pin")
    pick_space(opened, absent)
    assert names(opened) == [best, middling, absent]
    use_menu(2, "Move Left")
    use_menu(0, "Swap For", "fused")
    assert names(opened) == ["fused", absent, middling]
    maps = opened.bench.analysis.comparison.maps
    assert [canvas.trained for canvas in canvases(opened)] == [maps[n] for n in names(opened)]
    assert [answer.name for answer in opened.inspector.results.answers] == names(opened)
    use_menu(0, "Back to the Best")
    assert names(opened) == [best, middling, weakest]


def test_each_space_shows_its_results_for_the_selected_item(opened):
    canvas, results = canvases(opened, WORKS)[2], opened.inspector.results
    click(canvas, cell_pixel(canvas, fullest_cell(canvas)))
    settle(opened)
    study, listed = opened.bench.study, opened.inspector.strip.faces.cards.rows
    tiers = opened.bench.analysis.comparison.ranking.tiers[canvas.name]
    assert tiers[listed].tolist() == sorted(tiers[opened.bench.selection.rows])[: len(listed)]
    assert len(results.blocks) == 3
    for block, name in zip(results.blocks, names(opened)):
        shown = [study.collection.ids[row] for row in block.faces.cards.rows]
        found = api.query(study, study.collection.ids[listed[0]], space=name, top=len(shown))
        assert shown and shown == [each for each, _ in found]

    height = results.height()
    click(opened.inspector.collapse)
    settle(opened)
    assert not opened.inspector.viewer.isVisible() and results.height() > height + 100


def test_any_row_takes_the_whole_height_and_exports_as_it_is_seen(opened):
    view = opened.compare.side_by_side
    assert len(view.as_figure().charts) == 12
    usual = {kind: canvases(opened, kind)[0].height() for kind in ROWS}
    for kind in ROWS:
        show(opened, kind)
        shown = [each for each in ROWS if canvases(opened, each)[0].isVisible()]
        assert shown == [kind] and canvases(opened, kind)[0].height() > 1.3 * usual[kind]
        titles = [chart.title for chart in view.as_figure().charts]
        assert [title.split(",")[0] for title in titles] == names(opened)


def test_maps_follow_their_settings_and_can_show_classes_with_a_legend(opened):
    show(opened, "Map Settings…")
    choose(dialog(opened).findChildren(QComboBox)[0], "Hexagonal")
    QTest.keyClick(dialog(opened).findChildren(QSpinBox)[0], KEY.Key_Down)
    accept(opened)
    show(opened, "U-matrix")
    show(opened, "In Place of the U-matrix", "Classes")
    canvas, legend = canvases(opened)[0], opened.compare.side_by_side.legend
    assert canvas.trained.som.grid == api.Grid(11, 9, True) and "commonest" in canvas.chart.title
    collection = opened.bench.study.collection
    assert sorted(entry.name for entry, _ in legend.placed()) == sorted(collection.class_names)
    entry, area = legend.placed()[3]
    click(legend, area.center())
    assert {collection.label(row) for row in opened.bench.selection.rows} == {entry.name}


@pytest.mark.parametrize(("size", "count"), [((1440, 900), 3), ((1600, 1000), 4)])
def test_u_matrices_are_large_and_the_controls_few(opened, size, count):
    opened.resize(*size)
    pause(100)
    settle(opened)
    widths = [canvas.area.width() for canvas in canvases(opened)]
    assert len(widths) == count and min(widths) >= 280
    assert controls_in_view(opened) <= 20
