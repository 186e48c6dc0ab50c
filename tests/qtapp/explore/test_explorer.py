import csv

import numpy as np
import pytest
from driving import (
    LEFT,
    accept,
    choose,
    click,
    click_chart,
    click_line,
    click_tab,
    dialog,
    drag,
    drop,
    export_data,
    export_shown,
    menu,
    pick_space,
    press,
    settle,
    until,
)
from map_driving import canvases, pixel_of
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox
from samples import clusters, study_of

from shapescope.core import api
from shapescope.qtapp.explore.painter import forget_tiles

KEY, SHIFT = Qt.Key, Qt.KeyboardModifier.ShiftModifier


def opened_map(window):
    canvas = canvases(window)[0]
    name = canvas.name
    QTest.mouseDClick(canvas, LEFT)
    settle(window)
    view = window.compare.explorer.panes[0].view
    assert view.found.space == name
    return view


def pixel(view, place):
    return QPoint(*view.camera.pixels(np.array(place)).astype(int).tolist())


def test_a_map_fills_the_window_and_zooms_down_to_single_items(window, tmp_path):
    spaces = {name: clusters(900, seed=seed)[0] for seed, name in enumerate("abc")}
    api.save_study(study_of(spaces), tmp_path / "s")
    drop(window, tmp_path / "s")
    settle(window)
    view = opened_map(window)
    assert view.height() > 400
    som = view.found.trained.som
    assert len(view.tiles().items) == np.count_nonzero(som.hits)
    cell = int(som.hits.argmax())
    click(view, pixel(view, som.grid.positions[cell]))
    assert window.bench.selection.rows.tolist() == np.flatnonzero(som.cells == cell).tolist()
    for _ in range(12):
        QTest.keyClick(view, KEY.Key_Plus)
    target = view.found.atlas.members[cell][-1]
    drag(view, pixel(view, view.found.atlas.places[target]), view.rect().center())
    click(view, pixel(view, view.found.atlas.places[target]))
    assert window.bench.selection.rows.tolist() == [target]
    QTest.keyClick(view, KEY.Key_0)
    assert view.zoom == 1
    press(window, KEY.Key_Escape)
    assert window.compare.maps.isVisible() and window.spaces.isVisible() and not window.failures


def test_two_spaces_fill_the_room_and_the_legend_marks_a_class_in_both(opened):
    pick_space(opened, "d2")
    menu(opened, "Open Its Map")
    explorer = opened.compare.explorer
    click(explorer.beside)
    settle(opened)
    assert explorer.shown[0].space == "d2"
    assert len(explorer.shown) == 2 and all(pane.view.width() > 450 for pane in explorer.panes)
    click_line(explorer.legend, 1)
    collection = opened.bench.study.collection
    assert {collection.label(row) for row in opened.bench.selection.rows} == {
        explorer.legend.item(1).text().split()[0]
    }
    assert all(pane.chosen.text().startswith("3 selected") for pane in explorer.panes)
    click_line(explorer.legend, 1)
    assert not len(opened.bench.selection.rows)
    click(opened.compare.back)
    assert opened.compare.maps.isVisible()


def test_the_summary_counts_every_grey_cell_that_has_items(opened):
    found = opened_map(opened).found
    hits = found.trained.som.hits
    grey, single = np.count_nonzero(hits[found.held < 0]), np.count_nonzero(hits == 1)
    assert single and f"{grey} of {np.count_nonzero(hits)} filled cells are grey" in found.summary
    assert found.summary.endswith(f"{grey - single} mixed, {single} with too few items")


def test_tiles_show_their_pictures_once_those_arrive(opened):
    view = opened_map(opened)
    view.grab()
    settle(opened)
    shown = view.grab().toImage()
    forget_tiles()
    assert view.grab().toImage() == shown


def test_items_move_over_to_another_map(opened):
    view = opened_map(opened)
    choose(opened.compare.explorer.panes[0].space, "d2")
    until(lambda: view.found.space == "d2")
    view.moving.setCurrentTime(view.moving.duration() // 2)
    halfway = view.grab().toImage()
    until(lambda: view.moving.state() == view.moving.State.Stopped)
    assert view.grab().toImage() != halfway and not opened.failures


def test_a_selection_is_kept_filtered_by_and_exported(opened, user, tmp_path):
    view = opened_map(opened)
    start, end = pixel(view, (-0.49, -0.49)), pixel(view, (5.5, 8.49))
    QTest.mousePress(view, LEFT, SHIFT, start)
    QTest.mouseMove(view, end)
    QTest.mouseRelease(view, LEFT, SHIFT, end)
    rows = np.flatnonzero(view.found.trained.som.cells % 12 <= 5)
    ids = [opened.bench.study.collection.ids[row] for row in rows]
    assert opened.bench.selection.rows.tolist() == rows.tolist()
    menu(opened, "Save as a Column…")
    QTest.keyClicks(dialog(opened).findChild(QComboBox), "left")
    accept(opened)
    assert (
        np.flatnonzero(opened.bench.study.collection.column("left").values).tolist()
        == rows.tolist()
    )
    export_data(opened, user, "Selected items", tmp_path / "chosen.csv")
    with (tmp_path / "chosen.csv").open() as file:
        assert [line["id"] for line in csv.DictReader(file)] == ids
    menu(opened, "Use as a Filter")
    settle(opened)
    assert view.found.trained.rows.tolist() == rows.tolist() and not opened.failures


def test_a_plane_opens_on_its_component_and_a_selection_on_its_contrasts(opened):
    planes = canvases(opened, "Component planes")[0]
    name = planes.name
    click(planes, pixel_of(planes, *planes.array.cell_places(7).mean(axis=0)))
    settle(opened)
    view, space = opened.compare.components, opened.bench.study.space(name)
    assert view.isVisible() and view.plane.chart.title == space.components[view.component]
    assert view.component == 7
    values = space.points[:, view.component]
    assert view.along.cards.rows[[0, -1]].tolist() == [values.argmin(), values.argmax()]
    partner = view.partners.table.rows[0][0]
    click_line(view.partners, 0)
    settle(opened)
    assert view.plane.chart.title == partner
    som = view.plane.trained.som
    click_chart(view.plane, *som.grid.positions[som.hits.argmax()])
    settle(opened)
    chosen = [opened.bench.study.collection.ids[row] for row in opened.bench.selection.rows]
    assert view.apart.isVisible()
    assert view.apart.table.rows[0][0] == next(
        iter(api.set_apart(opened.bench.study, name, chosen))
    )
    click(view.everything)
    settle(opened)
    assert "component planes" in view.patterns.chart.title and not opened.failures


@pytest.mark.slow
def test_every_tab_of_compare_fits_a_small_screen(opened):
    tabs = opened.compare.tabs
    opened.banner.tell("A notice takes some of the height.")
    for number in range(tabs.count()):
        click_tab(tabs, tabs.tabText(number))
        settle(opened)
        assert opened.size().toTuple() == (1280, 720)


@pytest.mark.slow
def test_results_and_the_3d_view_become_figures(opened, user, tmp_path):
    click(opened.tabs["retrieve"])
    settle(opened)
    for what in ("Results", "3D View"):
        export_shown(opened, user, f"Figure: {what}", tmp_path / f"{what}.png")
        red, _, blue = np.array(Image.open(tmp_path / f"{what}.png").convert("RGB"), int).T
        assert (blue > red + 25).mean() > 0.01
