from dataclasses import replace

import numpy as np
import pytest
from driving import (
    CTRL,
    KEY,
    button_called,
    click,
    click_tab,
    drag,
    drop,
    menu,
    pick_space,
    pixels,
    press,
    settle,
    until,
)
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from shapescope.core import api


def keys(window, *pressed, modifier=Qt.KeyboardModifier.NoModifier):
    for key in pressed:
        press(window, key, modifier)
        settle(window)


def ids(window, grid):
    return [window.bench.study.collection.ids[row] for row in grid.rows]


def found(study, example, space, top, **marks):
    return [item for item, _ in api.query(study, example, space=space, top=top, **marks)]


@pytest.fixture
def talk(built):
    study = api.bookmark(built, view="side-by-side", spaces=["d2", "sprh"], caption="<i>Maps</i>")
    study = api.bookmark(study, "mug-01", spaces="d2", caption="A weak space")
    return api.bookmark(study, "car-02", spaces=["sprh", "fused"], caption="A duel")


@pytest.fixture
def open_study(window, tmp_path):
    def opening(study):
        api.save_study(study, tmp_path / "s")
        drop(window, tmp_path / "s")
        settle(window)
        return window

    return opening


def test_a_talk_goes_from_the_maps_to_one_space_and_a_duel(open_study, talk):
    window = open_study(talk)
    stage, before = window.stage, window.bench.lineup.names
    keys(window, KEY.Key_F5)
    assert [each.name for each in window.compare.side_by_side.columns] == ["d2", "sprh"]
    assert window.compare.side_by_side.isVisible() and stage.caption.text() == "<i>Maps</i>"
    assert stage.caption.textFormat() == Qt.TextFormat.PlainText
    chrome = window.job_bar, window.spaces, window.compare.tabs, window.menus
    assert not any(part.isVisible() for part in chrome)
    keys(window, KEY.Key_Right)
    assert ids(window, stage.results.grids[0]) == found(talk, "mug-01", "d2", 12)
    keys(window, KEY.Key_PageDown, KEY.Key_Right)
    assert [ids(window, grid) for grid in stage.results.grids] == [
        found(talk, "car-02", space, 8) for space in ("sprh", "fused")
    ]
    assert (stage.caption.text(), stage.place.text()) == ("A duel", "3 of 3")
    assert not any("Esc" in each.text() for each in stage.findChildren(QLabel) if each.isVisible())
    keys(window, KEY.Key_R)
    assert stage.caption.isHidden() or window.search.query.item.endswith("car-02.ply")
    keys(window, KEY.Key_Escape)
    assert window.compare.side_by_side.isVisible() and window.bench.lineup.names == before
    assert all(part.isVisible() for part in chrome) and not window.failures


def test_a_prepared_step_shows_at_once_and_as_it_will_be_when_live(open_study, talk):
    window = open_study(
        replace(talk, talk=tuple(replace(s, camera=(80, 10, 1)) for s in talk.talk))
    )
    keys(window, KEY.Key_F5)
    for key in (KEY.Key_Right, KEY.Key_Right, KEY.Key_Left, KEY.Key_Left):
        before = pixels(window.stage)
        press(window, key)
        at_once = pixels(window.stage)
        settle(window)
        assert window.stage.cover.isHidden()
        live = pixels(window.stage)
        assert np.mean(at_once != live) < 0.002 < np.mean(before != live)


def test_a_step_keeps_the_space_marks_change_and_camera_that_were_on_the_stage(opened):
    click(opened.tabs["retrieve"])
    pick_space(opened, "d2")
    keys(opened, KEY.Key_F5, KEY.Key_X, KEY.Key_C, KEY.Key_Down, KEY.Key_G)
    results, table = opened.stage.results, opened.stage.results.query_panel.turntable
    drag(table, QPoint(50, 50), QPoint(150, 60))

    def shown():
        rows = [grid.rows for grid in results.grids]
        return opened.search.query, results.names, rows, table.camera, table.is_turning

    kept = shown()
    keys(opened, KEY.Key_D, modifier=CTRL)
    keys(opened, KEY.Key_C, KEY.Key_S, KEY.Key_R, KEY.Key_Escape)
    pick_space(opened, "fused")
    keys(opened, KEY.Key_F5)
    assert shown() == kept and kept[0].good and kept[0].is_live and kept[1][0] == "d2"


def test_a_view_of_compare_is_kept_with_its_options_and_selection(opened):
    click_tab(opened.compare.tabs, "All maps")
    opened.compare.wall.switch.choose("U-matrix")
    opened.bench.selection.select(np.array([4, 9]))
    keys(opened, KEY.Key_D, modifier=CTRL)
    opened.compare.wall.switch.choose("Uniformity")
    menu(opened, "Clear Selection")
    click(opened.tabs["prune"])
    keys(opened, KEY.Key_F5)
    assert opened.compare.wall.isVisible() and opened.compare.wall.switch.kind == "U-matrix"
    assert opened.bench.selection.rows.tolist() == [4, 9]
    keys(opened, KEY.Key_Escape)
    assert opened.prune.isVisible()


def test_a_step_without_a_space_plays_in_the_one_on_the_stage(open_study, built):
    window = open_study(api.bookmark(api.bookmark(built, "mug-01"), "car-02"))
    keys(window, KEY.Key_F5, KEY.Key_S)
    (space,) = window.stage.results.names
    keys(window, KEY.Key_Right)
    assert space != "fused"
    assert ids(window, window.stage.results.grids[0]) == found(built, "car-02", space, 12)


def test_with_shift_the_stage_opens_on_what_is_in_view(open_study, talk):
    window = open_study(talk)
    click(window.tabs["retrieve"])
    window.bench.selection.ask_by(talk.collection.row("gear-01"))
    settle(window)
    keys(window, KEY.Key_F5, modifier=Qt.KeyboardModifier.ShiftModifier)
    assert window.stage.results.query_panel.name.text() == "gear-01"
    keys(window, KEY.Key_Right)
    assert window.stage.place.text() == "1 of 3"


def test_what_is_missing_is_named_before_the_stage_opens(open_study, talk, user):
    window = open_study(talk.without("fused"))
    keys(window, KEY.Key_F5)
    assert "Step 3: The space 'fused' is missing." in user.questions[0] and not window.presenting
    user.answers = ["Present Anyway"]
    until(window.isActiveWindow)
    keys(window, KEY.Key_F5)
    assert window.presenting


@pytest.mark.parametrize("keeps", [False, True])
def test_marks_on_the_stage_are_judgements_only_if_they_are_kept(opened, keeps):
    keys(opened, KEY.Key_F5, KEY.Key_Down, KEY.Key_G)
    (marked,) = opened.search.query.good
    keys(opened, KEY.Key_Escape)
    assert not (opened.bench.study.judgements or opened.bench.selection.query.good)
    assert not opened.bench.saving.modified
    click(button_called(opened.talks.offer, "Keep" if keeps else "Dismiss"))
    judged = [{each.first, each.second} for each in opened.bench.study.judgements]
    assert judged == ([{opened.search.query.item, marked}] if keeps else [])


def test_the_filmstrip_shows_reorders_renames_and_removes_steps(open_study, talk, tmp_path):
    window = open_study(talk)
    menu(window, "Edit the Talk")
    settle(window)
    strip = window.talks.filmstrip.strip
    first, second, third = (strip.visualItemRect(strip.item(n)).center() for n in range(3))
    click(strip.viewport(), second)
    settle(window)
    assert window.retrieve.isVisible() and window.retrieve.rows.active == "d2"
    drag(strip.viewport(), third, first)
    keys(window, KEY.Key_F2)
    assert QApplication.focusWidget().text() == "A duel"
    QTest.keyClicks(QApplication.focusWidget(), "Opening & more")
    keys(window, KEY.Key_Return)
    keys(window, KEY.Key_Right, modifier=CTRL)
    keys(window, KEY.Key_Right, KEY.Key_Delete)
    keys(window, KEY.Key_S, modifier=CTRL)
    captions = [step.caption for step in api.open_study(tmp_path / "s").talk]
    assert captions == ["<i>Maps</i>", "Opening & more"]
    assert window.size().toTuple() == (1280, 720)


def test_a_step_keeps_the_explorers_zoom_and_selection(open_study, built):
    window = open_study(api.bookmark(built, view="explorer", spaces="sprh"))
    window.bench.selection.explore("d2")
    settle(window)
    view = window.compare.explorer.panes[0].view
    for key in (KEY.Key_Plus, KEY.Key_Plus, KEY.Key_Left):
        QTest.keyClick(view, key)
    window.bench.selection.select(np.array([3, 4]))
    middle, zoom = view.camera.place(view.rect().center().toPointF()), view.zoom
    assert zoom > 1
    keys(window, KEY.Key_D, modifier=CTRL)
    keys(window, KEY.Key_F5, KEY.Key_PageUp)
    staged = window.stage.explorer.panes[0].view
    assert (staged.found.space, staged.zoom, len(window.bench.selection.rows)) == ("sprh", 1, 0)
    keys(window, KEY.Key_PageDown)
    assert (staged.found.space, staged.zoom) == ("d2", zoom)
    shown = staged.camera.place(staged.rect().center().toPointF())
    assert shown == pytest.approx(middle, abs=0.1)
    assert window.bench.selection.rows.tolist() == [3, 4]
