import re
import subprocess
import sys
import threading

import numpy as np
import pytest
from driving import (
    accept,
    button_called,
    click,
    dialog,
    drop,
    menu,
    pause,
    pick_space,
    press,
    settle,
    shown_rows,
    until,
)
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractItemView,
    QCheckBox,
    QComboBox,
    QDialog,
    QPlainTextEdit,
    QPushButton,
    QTabBar,
)

from shapescope.core import api
from shapescope.core.media.models import networks
from shapescope.core.model.outcome import Outcome
from shapescope.qtapp.widgets.charts.plot import Plot


def add_pruned(window, gate=None):
    def work(study, progress):
        while gate and not gate.wait(0.01):
            progress.check()
        return Outcome(api.prune(study, "d2", name="late"), [])

    window.bench.edits.run("Pruning", work)


@pytest.mark.slow
def test_closing_asks_before_work_is_lost(opened, saved, user):
    add_pruned(opened)
    settle(opened)
    assert not opened.close() and "unsaved changes" in user.questions[0]
    user.answers = ["Save"]
    opened.close()
    until(opened.isHidden)
    assert "late" in api.open_study(saved).names


@pytest.mark.slow
def test_a_pruning_that_was_not_kept_counts_as_unsaved(opened, user):
    click(opened.tabs["prune"])
    click(opened.prune.suggest)
    settle(opened)
    assert not opened.close() and "was not kept" in user.questions[0]


@pytest.mark.slow
def test_a_failed_save_shows_its_cause_and_keeps_the_work_open(opened, user, tmp_path):
    add_pruned(opened)
    (tmp_path / "file").touch()
    user.paths = [tmp_path / "file/inside.study"]
    menu(opened, "Save As…")
    settle(opened)
    assert opened.banner.isVisible() and "cannot be written" in opened.banner.text.text()
    assert "late" in opened.bench.study.names and opened.bench.saving.modified


@pytest.mark.slow
def test_a_result_is_never_applied_to_a_study_that_has_changed(opened, user):
    gate, user.answers = threading.Event(), ["Remove"]
    pick_space(opened, "ray")
    add_pruned(opened, gate)
    menu(opened, "Remove")
    gate.set()
    settle(opened)
    assert "ray" not in opened.bench.study.names and "late" in opened.bench.study.names


def test_a_job_whose_parent_was_deleted_fails_and_says_why(opened, user):
    gate, user.answers = threading.Event(), ["Remove"]
    pick_space(opened, "d2")
    add_pruned(opened, gate)
    menu(opened, "Remove")
    gate.set()
    settle(opened)
    assert "no space 'd2'" in opened.banner.text.text() and "late" not in opened.bench.study.names


def test_a_job_is_cancelled_from_the_job_bar(opened):
    add_pruned(opened, threading.Event())
    until(opened.job_bar.cancel.isVisible)
    click(opened.job_bar.cancel)
    settle(opened)
    assert not opened.bench.saving.modified and not opened.failures


def test_closing_during_a_build_asks_first_and_is_safe(window, meshes, user):
    drop(window, meshes)
    until(lambda: any(job.fraction > 0.1 for job in window.bench.tasks.shown))
    user.answers = ["Stop it"]
    assert window.close() and not window.failures and len(user.questions) == 1


CRASH = """
import os, sys
from pathlib import Path
from driving import pause, settle
from shapescope.core import api
from shapescope.qtapp.launch import application
from shapescope.qtapp.window import MainWindow
app, window = application(), MainWindow()
window.files.open_paths([Path(sys.argv[1])])
settle(window)
window.bench.history.apply("Pruning", api.prune(window.bench.study, "d2", name="precious"))
pause(window.autosave.pause.interval() + 200)
settle(window)
os._exit(9)
"""


@pytest.mark.slow
def test_unsaved_work_is_offered_back_after_a_crash(new_window, saved, pytestconfig):
    assert (
        subprocess.run(
            [sys.executable, "-c", CRASH, saved], cwd=pytestconfig.rootpath / "tests"
        ).returncode
        == 9
    )
    window = new_window()
    settle(window)
    click(button_called(window, "Restore"))
    settle(window)
    assert "precious" in window.bench.study.names and window.bench.saving.modified
    other = new_window()
    settle(other)
    assert not other.offers.isVisible()


@pytest.mark.slow
def test_skipped_files_are_listed_and_a_bad_query_file_changes_nothing(window, own_meshes):
    (own_meshes / "broken.stl").write_text("solid nothing\nendsolid\n")
    drop(window, own_meshes)
    settle(window)
    drop(window, own_meshes / "broken.stl")
    settle(window)
    assert "broken.stl" in window.banner.text.text() and shown_rows(window)
    click(window.job_bar.skipped)
    assert (
        dialog(window)
        .findChild(QPlainTextEdit)
        .toPlainText()
        .startswith("broken.stl: it has no faces")
    )


def test_a_model_is_not_downloaded_without_consent(opened, user, monkeypatch):
    monkeypatch.setattr(networks, "can_run_networks", lambda: True)
    monkeypatch.setattr(networks, "needs_download", lambda model: True)
    menu(opened, "Descriptors and Networks…")
    dialog(opened).items["multiview"].setCheckState(0, Qt.CheckState.Checked)
    accept(opened)
    assert (
        "google/siglip-base-patch16-224" in user.questions[0]
        and "multiview" not in opened.bench.study.names
    )


def test_the_scheduler_setting_reaches_the_build(window, meshes):
    pytest.importorskip("distributed")
    menu(window, "Build Settings…")
    QTest.keyClicks(dialog(window).scheduler, "nonsense://here")
    accept(window)
    drop(window, meshes)
    settle(window)
    assert "nonsense://here" in window.failures[0] and window.welcome.demo.isVisible()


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
