"""Windows in a process that is the user's: a script, IPython or a Jupyter kernel."""

import gc
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack

from PySide6.QtCore import QEvent, QEventLoop, QTimer, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication

from shapescope.core.errors import ShapescopeError
from shapescope.core.model.study import Study

from .launch import tune_process
from .model.editing.edits import with_caches_filled
from .window import MainWindow

# Qt aborts a process in which it finds no display, so another process tries first.
_PROBE = """
import os
from PySide6 import QtCore, QtGui

def stop_if_fatal(kind, context, text):
    print(text, flush=True)
    if kind == QtCore.QtMsgType.QtFatalMsg:
        os._exit(1)

QtCore.qInstallMessageHandler(stop_if_fatal)
QtGui.QGuiApplication([])
"""
_OTHER_BINDINGS = ("PyQt5", "PyQt6", "PySide2")
_open: list["ShownWindow"] = []  # a window stays open if the caller drops it
_tuning = ExitStack()


class _Window(MainWindow):
    closed = Signal()

    def closeEvent(self, event: QCloseEvent) -> None:
        super().closeEvent(event)
        if event.isAccepted():
            self.closed.emit()


class ShownWindow:
    """What `api.show` returns. It keeps the study and the selection when its window closes."""

    def __init__(self, study: Study) -> None:
        window = _Window()
        folder = next(iter(study.revisions), None)
        window.bench.saving.start(None, study)
        window.bench.document.start(study, folder.stem if folder else "Study from Python")
        window.files.opened.emit()
        window.closed.connect(self._let_go)
        window.destroyed.connect(lambda: QTimer.singleShot(0, _tidy_up))
        self._window: _Window | None = window
        self._study = study
        self._selection: list[str] = []
        _open.append(self)
        if window.bench.settings.contains("geometry"):
            window.show()
        else:
            window.showMaximized()

    def __repr__(self) -> str:
        state = "Open" if self.is_open else "Closed"
        return f"<{state} window: {self.study.summary()}, {len(self.selection):,} selected>"

    @property
    def is_open(self) -> bool:
        return self._window is not None

    @property
    def study(self) -> Study:
        return self._window.bench.document.study if self._window else self._study

    @property
    def selection(self) -> list[str]:
        if not self._window:
            return list(self._selection)
        ids = self.study.collection.ids
        return [ids[row] for row in self._window.bench.selection.rows.tolist()]

    def _let_go(self) -> None:
        if window := self._window:
            self._study, self._selection = self.study, self.selection
            self._window = None
            _open.remove(self)
            window.deleteLater()

    def wait(self) -> None:
        """Ctrl+C ends the wait, and leaves the window open."""
        if not self._window:
            return
        loop = QEventLoop()
        self._window.closed.connect(loop.quit)
        # Python's own handler would raise its exception in a slot, where it is only printed.
        handler = signal.signal(signal.SIGINT, lambda *_: loop.exit(1))
        try:
            if loop.exec():
                raise KeyboardInterrupt
        finally:
            signal.signal(signal.SIGINT, handler)
        _tidy_up()

    def close(self) -> None:
        if window := self._window:
            window.leave()
            window.close()
            _tidy_up()


def _tidy_up() -> None:
    """Destroy closed windows on this thread. After the last, leave the process as it was."""
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    if not _open:
        _tuning.close()


def _start_qt() -> None:
    if threading.current_thread() is not threading.main_thread():
        raise ShapescopeError("A window can open only on the main thread; call show from there.")
    if isinstance(QApplication.instance(), QApplication):
        return
    if others := [name for name in _OTHER_BINDINGS if f"{name}.QtCore" in sys.modules]:
        raise ShapescopeError(
            f"{others[0]} is loaded, and cannot share a process with the window's PySide6; "
            "start Python again with QT_API=pyside6."
        )
    command = [sys.executable, "-P", "-c", _PROBE]
    probe = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if probe.returncode:
        cause = (probe.stdout or probe.stderr).partition("\n")[0].strip(" .")
        raise ShapescopeError(
            f"No window can open, since Qt cannot use a display here ({cause}); "
            "use a desktop, or write_report for a page."
        )
    QApplication(["shapescope"]).setStyle("Fusion")


def _run_between_cells() -> bool:
    """Have IPython run Qt's events while it waits for input, and return whether it will."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None or not getattr(shell.parent, "interact", True):  # as in `ipython script.py`
        return False
    if not getattr(shell, "active_eventloop", "unsupported"):
        shell.enable_gui("qt")
    return str(getattr(shell, "active_eventloop", "")).startswith("qt")


def open_window(study: Study, block: bool | None) -> ShownWindow:
    _start_qt()
    if not _open:
        _tuning.close()
        _tuning.enter_context(tune_process())
    shown = ShownWindow(with_caches_filled(study))
    runs_by_itself = not block and _run_between_cells()
    if block or (block is None and not runs_by_itself):
        shown.wait()
    return shown
