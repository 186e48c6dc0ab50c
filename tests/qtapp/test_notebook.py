import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from driving import LEFT, PLAIN, click, pick_space, settle, until
from PySide6.QtCore import QPoint, QSettings, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from samples import clusters, study_of

from shapescope.core import api
from shapescope.qtapp.window import MainWindow

POINTS, LABELS = clusters()
STUDY = "from shapescope.core import api; study = api.from_arrays({'a': [[0, 1], [1, 0], [2, 2]]})"


@pytest.fixture
def study(qapp, private_home):
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(private_home))
    return study_of({"raw": POINTS}, LABELS)


def open_windows():
    return [
        w for w in QApplication.topLevelWidgets() if isinstance(w, MainWindow) and w.isVisible()
    ]


def python(code, **variables):
    command, environment = [sys.executable, "-c", code], os.environ | variables
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=100)


@pytest.mark.slow
def test_the_study_and_the_selection_follow_the_window_and_outlast_it(study, user):
    shown = api.show(study, block=False)
    assert shown.study is study and shown.selection == []
    (window,) = open_windows()
    settle(window)
    canvas = window.compare.side_by_side.columns[0].pictures["U-matrix"].canvas
    cell = canvas.trained.som.cells[7]
    place = canvas.to_pixels.map(QPoint(*map(int, canvas.trained.som.grid.positions[cell])))
    QTest.mouseClick(canvas, LEFT, PLAIN, place)
    wanted = [study.collection.ids[row] for row in np.flatnonzero(canvas.trained.som.cells == cell)]
    assert shown.selection == wanted
    click(window.tabs["learn"])
    pick_space(window, "raw")
    click(window.learn.learn)
    until(lambda: "raw-learned" in shown.study.names)
    window.close()  # and Cancel
    assert shown.is_open and "unsaved changes" in user.questions[0]
    user.answers = ["Discard"]
    window.close()
    assert not shown.is_open and shown.selection == wanted
    assert shown.study.names == ["raw", "raw-learned"] and study.names == ["raw"]
    assert not study.revisions


def test_a_script_waits_for_its_own_window(study):
    first = api.show(study, block=False)
    (earlier,) = open_windows()
    QTimer.singleShot(0, lambda: next(w for w in open_windows() if w is not earlier).close())
    assert not api.show(study).is_open and first.is_open
    first.close()
    assert not open_windows()


def test_ipython_is_asked_to_run_the_window_between_cells(study, monkeypatch):
    shell = SimpleNamespace(parent=None, active_eventloop=None)
    shell.enable_gui = lambda name: setattr(shell, "active_eventloop", name)
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: shell))
    shown = api.show(study)
    assert shown.is_open and shell.active_eventloop == "qt"
    shown.close()


def test_what_is_no_study_is_refused():
    with pytest.raises(api.ShapescopeError, match="not a value of type ndarray"):
        api.show(POINTS)


@pytest.mark.slow
def test_without_a_display_the_process_gets_an_error_and_lives():
    ended = python(f"{STUDY}; api.show(study)", DISPLAY="", QT_QPA_PLATFORM="xcb")
    assert ended.returncode == 1 and "ShapescopeError: No window can open" in ended.stderr


@pytest.mark.slow
def test_qt_is_loaded_by_the_call_which_leaves_the_process_as_it_was(qapp):
    ended = python(f"""{STUDY}
import gc, sys
show, before = api.show, sys.getswitchinterval()
assert "PySide6" not in sys.modules
shown = show(study, block=False)
assert not gc.isenabled()
shown.close()
assert gc.isenabled() and sys.getswitchinterval() == before
show(study, block=False)
""")
    assert ended.returncode == 0, ended.stderr
