import hashlib
import os
import pickle
import sys
import threading
from pathlib import Path

import pytest
from driving import drop, settle, until
from PySide6.QtCore import QEvent, QSettings, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from shapescope.core.media.mesh.render import pictures
from shapescope.core.memo import Memo
from shapescope.qtapp.launch import application
from shapescope.qtapp.window import MainWindow


@pytest.fixture(scope="session")
def qapp():
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        pytest.skip("needs an X display; `make test` provides one")
    return application()


def remembering(function):
    """Cache a pure function that returns an array, by the contents of its arguments."""
    results = Memo(128 * 2**20, lambda array: array.nbytes)

    def cached(*arguments, **options):
        key = hashlib.sha256(pickle.dumps((arguments, options))).digest()
        return results.get(key, lambda: function(*arguments, **options)).copy()

    return cached


CACHED = {name: remembering(getattr(pictures, name)) for name in ("likely_ups", "draw")}


@pytest.fixture(autouse=True)
def draw_each_mesh_once(monkeypatch):
    """Most windows show the same meshes, and posing and drawing those is most of their work."""
    for name, cached in CACHED.items():
        monkeypatch.setattr(pictures, name, cached)


@pytest.fixture
def new_window(qapp, private_home):
    """Makes windows, and afterwards checks that they leave no thread behind."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(private_home))
    windows = []

    def make():
        windows.append(window := MainWindow())
        window.failures = []
        window.bench.tasks.failed.connect(window.failures.append)
        window.resize(1280, 720)
        window.show()
        window.activateWindow()
        until(window.isActiveWindow)
        return window

    yield make
    for window in windows:
        window.leave()
        until(window.isHidden)
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    until(
        lambda: (
            not [thread for thread in threading.enumerate() if thread.name.startswith("shapescope")]
        ),
        20,
    )


@pytest.fixture
def window(new_window):
    return new_window()


@pytest.fixture
def opened(window, saved):
    drop(window, saved)
    settle(window)
    return window


class User:
    """Answers the next file dialogs with `paths`, and clicks `answers` in the next questions."""

    def __init__(self):
        self.paths, self.answers, self.questions = [], [], []
        self.is_away = False  # and so leaves questions open

    def path(self, *_):
        return str(Path(self.paths.pop(0)))

    def look(self):
        box = QApplication.activeModalWidget()
        if isinstance(box, QMessageBox) and not self.is_away:
            self.questions.append(box.text())
            answer = self.answers.pop(0) if self.answers else "Cancel"
            next(button for button in box.buttons() if button.text() == answer).click()
            box.parentWidget().activateWindow()


@pytest.fixture(autouse=True)
def user(qapp, monkeypatch):
    user, timer = User(), QTimer(interval=20)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", user.path)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (user.path(), ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([user.path()], ""))
    timer.timeout.connect(user.look)
    timer.start()
    yield user
    timer.stop()
