"""Starting the application."""

import gc
import os
import signal
import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from shapescope.core.errors import ShapescopeError
from shapescope.core.parallel import blas_threads, cores

from .log import log_uncaught
from .window import MainWindow


def tune_process() -> ExitStack:
    """Set the process up so that the window answers at once. Closing the result undoes it."""
    undo = ExitStack()
    # Workers that run Python must give way to the GUI thread sooner than every 5 ms.
    undo.callback(sys.setswitchinterval, sys.getswitchinterval())
    sys.setswitchinterval(0.0005)
    # The linear algebra's threads spin while they wait, so they must leave the window a core.
    undo.enter_context(blas_threads(max(1, cores() - 1)))
    # A network's threads would spin too, which makes a stroke take seconds on a busy computer.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    # A collection that happened to start on a worker would destroy Qt objects there.
    if gc.isenabled():
        undo.callback(gc.enable)
    collector = GarbageCollector()
    undo.callback(lambda: collector.timer.stop())
    return undo


def application() -> QApplication:
    app = QApplication(["shapescope"])
    app.setDesktopFileName("shapescope")  # by which Wayland finds the icon
    app.setStyle("Fusion")
    app.setProperty("tuning", tune_process())
    gc.freeze()
    return app


def run(
    path: Path | None, *, view: str | None, labels: str | None, screenshot: Path | None
) -> None:
    app = application()
    sys.excepthook = log_uncaught
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window = MainWindow()
    failures: list[str] = []
    if view:
        window.last_view.keeps_view = True
        window.go(view)
    if screenshot or window.bench.settings.contains("geometry"):
        window.show()
    else:
        window.showMaximized()
    if path:
        window.files.open_paths([path], labels=labels, preview=False)
    else:
        window.files.open_last()
    if screenshot:
        window.bench.tasks.failed.connect(failures.append)
        _when_idle(window, lambda: _photograph(window, screenshot, failures))
    app.exec()
    if failures:
        raise ShapescopeError(failures[0])


def _when_idle(window: MainWindow, action: Callable[[], None], calm: int = 0) -> None:
    """Call `action` after several checks in a row find no job, since one job may start another."""
    if calm == 4:
        action()
    else:
        calm = 0 if window.bench.tasks.busy else calm + 1
        QTimer.singleShot(100, window, lambda: _when_idle(window, action, calm))


def _photograph(window: MainWindow, path: Path, failures: list[str]) -> None:
    if not window.bench.study.spaces:
        failures.append(window.banner.text.text() or "The study has no feature space to show.")
    elif not window.grab().save(str(path)):
        failures.append(f"{path} could not be written; name a .png file in a writable folder.")
    window.leave()
