"""Undo, presenting, and coming back to where one was."""

import pytest
from driving import (
    accept,
    button_called,
    click,
    click_tab,
    dialog,
    drop,
    menu,
    pick_space,
    press,
    settle,
    shown_rows,
    until,
)
from pyqtgraph import AxisItem
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox

from shapescope.core import api

KEY, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier


@pytest.mark.slow
def test_charts_get_their_small_type_back_after_presenting(opened):
    def sizes():
        items = next(iter(opened.compare.maps.columns.values())).histogram.plot.scene().items()
        return {i.style["tickFont"].pixelSize() for i in items if isinstance(i, AxisItem)}

    before = sizes()
    for key, modifier in ((KEY.Key_F5, None), (KEY.Key_Escape, None), (KEY.Key_1, CTRL)):
        press(opened, key, modifier or Qt.KeyboardModifier.NoModifier)
        settle(opened)
    assert sizes() == before == {11}


@pytest.mark.slow
def test_undo_takes_back_the_last_thing_and_says_what(opened):
    click(opened.tabs["learn"])
    pick_space(opened, "sprh")
    click(opened.learn.learn)
    settle(opened)
    press(opened, KEY.Key_F5)
    settle(opened)
    press(opened, KEY.Key_G)
    settle(opened)
    assert opened.bench.selection.query.good
    press(opened, KEY.Key_Z, CTRL)
    assert not opened.bench.selection.query.good and not opened.bench.study.judgements
    assert "sprh-learned" in opened.bench.study.names
    assert opened.job_bar.note.text().startswith("Undone: Marking")
    assert opened.menus.named["Undo"].text() == "&Undo Learning"


@pytest.mark.slow
def test_correlated_components_are_merged_each_with_its_partner(opened):
    click(opened.tabs["prune"])
    pick_space(opened, "sprh")
    prune = opened.prune
    flags = prune.planes.trial.flags
    click(prune.planes.options)
    click(prune.planes.flags["correlated"])
    click(prune.merge)
    settle(opened)
    plan = prune.planes.trial.plan
    assert len(plan) == 625 - flags.correlated.sum() and sum(len(group) > 1 for group in plan) > 5


@pytest.mark.slow
def test_a_class_that_was_found_whole_is_said_to_be(opened):
    study = opened.bench.study
    name = next(
        each
        for each in study.collection.ids
        if all(hit.split("/")[0] == each.split("/")[0] for hit, _ in api.query(study, each, top=2))
    )
    click(opened.tabs["retrieve"])
    opened.bench.selection.ask_by(study.collection.row(name))
    settle(opened)
    row = opened.retrieve.rows.rows[0]
    assert row.hits.text() == "all 2 others of the class found" and row.strip.cards.complete == 2


def test_scores_mark_the_best_and_show_how_they_are_sorted(opened):
    click_tab(opened.compare.tabs, "Scores")
    view = opened.compare.scores.table
    table, header = view.table, view.horizontalHeader()
    column = table.headers.index("First tier")
    assert [table.rows[r][0] for r, c in table.best if c == column] == [
        opened.bench.analysis.comparison.ranking.best
    ]
    click(header.viewport(), QPoint(10, 10))
    assert view.model().headerData(0, Qt.Orientation.Horizontal) == "Space ▲"


def test_the_notice_of_missing_files_goes_once_they_are_found(window, own_meshes, user, tmp_path):
    api.save_study(api.build(api.Study(), own_meshes, descriptors=["d2"]).study, tmp_path / "s")
    user.paths = [own_meshes.rename(tmp_path / "elsewhere")]
    drop(window, tmp_path / "s")
    settle(window)
    assert button_called(window, "Relink…")
    menu(window, "Relink Files…")
    settle(window)
    assert window.banner.isHidden()


@pytest.mark.slow
def test_a_plain_start_returns_to_the_last_study_as_it_was_left(new_window, saved):
    window = new_window()
    drop(window, saved)
    settle(window)
    pick_space(window, "d2")
    QTest.keyClick(window.spaces.tree, KEY.Key_Space)
    click(window.tabs["retrieve"])
    press(window, KEY.Key_R)
    settle(window)
    results = shown_rows(window)
    press(window, KEY.Key_Q, CTRL)
    until(window.isHidden)
    window = new_window()
    window.files.open_last()
    settle(window)
    assert window.bench.selection.hidden == {"d2"} and shown_rows(window) == results


@pytest.mark.slow
def test_an_item_has_a_menu(opened):
    cards = opened.inspector.cards

    def pick(text):
        at = cards.viewport().mapTo(opened, cards.visualRect(cards.model().index(1)).center())
        reason = QContextMenuEvent.Reason.Mouse
        QApplication.sendEvent(opened, QContextMenuEvent(reason, at, opened.mapToGlobal(at)))
        shown = QApplication.activePopupWidget()
        (action,) = [each for each in shown.actions() if each.text() == text]
        click(shown, shown.actionGeometry(action).center())

    collection, row = opened.bench.study.collection, int(cards.cards.rows[1])
    pick("Copy Path")
    assert QGuiApplication.clipboard().text() == str(collection.folder / collection.ids[row])
    pick("Tag…")
    QTest.keyClicks(dialog(opened).findChild(QComboBox), "odd")
    accept(opened)
    assert opened.bench.study.collection.column("odd").values.nonzero()[0].tolist() == [row]
