import re

import numpy as np
import pytest
from driving import (
    KEY,
    click,
    controls_in_view,
    drop,
    pause,
    press,
    result_row,
    settle,
    shown_rows,
    visit_everything,
)
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractItemView,
    QCheckBox,
    QComboBox,
    QDialog,
    QLabel,
    QPushButton,
    QTabBar,
)
from samples import clusters, study_of

from shapescope.core import api
from shapescope.qtapp.widgets.charts.plot import Plot


def test_no_view_is_crowded_and_results_are_large(opened):
    opened.resize(1440, 900)
    for view in visit_everything(opened):
        assert controls_in_view(opened) <= 20, view
    click(opened.tabs["retrieve"])
    settle(opened)
    row, viewer = result_row(opened), opened.inspector.viewer
    area = row.width() * row.height() + viewer.parent().width() * viewer.parent().height()
    assert area >= 0.65 * 1440 * 900 and row.strip.gridSize().width() >= 168


@pytest.mark.parametrize(
    "shape", [(2, 1), (3, 5), pytest.param((50, 4096), marks=pytest.mark.slow)]
)
def test_the_smallest_and_widest_tables_open_in_every_view(window, tmp_path, shape):
    api.save_study(study_of({"s": clusters(shape[0], width=shape[1])[0]}), tmp_path / "s")
    drop(window, tmp_path / "s")
    settle(window)
    assert len(list(visit_everything(window))) == 6 and not window.failures
    click(window.tabs["retrieve"])
    settle(window)
    assert len(window.prune.components.planes.sums) == shape[1] and shown_rows(window, "s")


def test_users_text_stays_text(window, tmp_path):
    name = "<img src=x><b>bold</b> & $x$"
    api.save_study(study_of({name: clusters(40)[0]}, ["<i>it</i>"] * 40), tmp_path / "s")
    drop(window, tmp_path / "s")
    settle(window)
    list(visit_everything(window))
    labels = [label for label in window.findChildren(QLabel) if "<" in label.text()]
    assert len(labels) > 3 and all(
        label.textFormat() == Qt.TextFormat.PlainText for label in labels
    )
    tooltip = QTextDocument()
    tooltip.setHtml(window.spaces.items[name].toolTip(0))
    assert tooltip.toPlainText().startswith(name)


def test_every_view_fits_a_small_screen_and_can_be_reached_by_tab(opened):
    for _ in visit_everything(opened):
        assert opened.size().toTuple() == (1280, 720)
        reached = set()
        for _ in range(80):
            press(opened, KEY.Key_Tab)
            reached.add(opened.focusWidget())
        controls = [*opened.findChildren(QComboBox), *opened.findChildren(QPushButton)]
        assert {c for c in controls if c.isVisible() and c.isEnabled()} <= reached
        assert not [
            c.text()
            for c in opened.findChildren(QPushButton)
            if c.isVisible() and c.width() < c.minimumSizeHint().width()
        ]


KEYS = [
    Qt.Key[f"Key_{name}"]
    for name in (
        "R",
        "G",
        "B",
        "V",
        "D",
        "M",
        "Delete",
        "Return",
        "Backspace",
        "Right",
        "Down",
        "PageDown",
        "Escape",
        "F5",
    )
]


ACTIONS = [
    "Undo",
    "Redo",
    "Remove",
    "Show Only This",
    "Show All",
    "Show All",
    "None",
    "From Folders",
    "Save",
    "Update from Files",
]


ACTIONS += [
    "Compare",
    "Prune",
    "Learn",
    "Retrieve",
    "Dark",
    "Light",
    "Copy as Python",
    "Fused, Chosen without Labels",
    "Clear Selection",
]


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.slow
def test_a_random_walk_raises_nothing(opened, built, meshes, user, seed):
    rng = np.random.default_rng(seed)
    user.paths = [meshes / "mug/mug-01.ply"] * 300

    def any_of(things):
        return things[rng.integers(len(things))]

    for _ in range(300):
        top = next((d for d in opened.findChildren(QDialog) if d.isVisible()), opened)
        kinds = [
            QPushButton,
            QPushButton,
            QCheckBox,
            QComboBox,
            QTabBar,
            QAbstractItemView,
            QAbstractItemView,
            Plot,
            "key",
            "menu",
            "menu",
        ]
        kind = any_of(kinds if top is opened else [QPushButton])
        if not opened.bench.study.spaces:
            opened.bench.history.apply("Refilling", built)
        elif kind == "key":
            press(opened, any_of(KEYS))
        elif kind == "menu":
            user.answers = ["Remove"] * ((name := any_of(ACTIONS)) == "Remove")
            opened.menus.named[name].trigger()
            user.answers = []
        elif found := [
            w for w in top.findChildren(kind) if w.isEnabled() and not w.visibleRegion().isEmpty()
        ]:
            widget = any_of(found)
            if kind is QComboBox:
                QTest.keyClick(widget, any_of([Qt.Key.Key_Up, Qt.Key.Key_Down]))
            elif widget is not opened.spaces.add:
                target = widget.viewport() if kind in (QAbstractItemView, Plot) else widget
                click(
                    target,
                    QPoint(*(int(side * rng.random() ** 2) for side in target.size().toTuple())),
                )
        pause(int(any_of([0, 0, 5, 40])))
        if top is not opened:
            opened.activateWindow()
    opened.bench.tasks.stop()
    settle(opened)
    assert not [
        failure for failure in opened.failures if re.match(r"\w+(Error|Iteration): ", failure)
    ]


def test_head_to_head_has_nothing_to_swap_once_its_pair_has_ended(opened):
    view, selection = opened.compare.head_to_head, opened.bench.selection
    opened.compare.turn_to(view)
    settle(opened)
    selection.end_pair()
    view.first.setCurrentIndex(view.second.currentIndex())
    assert not selection.pair
