"""How long a talk takes to prepare, and to go from step to step. It needs a display."""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from shapescope.core import api
from shapescope.qtapp.launch import application
from shapescope.qtapp.window import MainWindow

from ..harness import Bench, originals, table
from ..quality.labelled import default_build
from .window import Stopwatch, wait

_ROUNDS = 3


def with_talk(study: api.Study) -> api.Study:
    """Six steps, from all maps through two spaces' results to the ranking."""
    pair, ids = originals(study)[:2], study.collection.ids
    study = api.bookmark(study, view="all-maps", caption="All the spaces")
    study = api.bookmark(study, view="side-by-side", spaces=pair, caption="Two of them")
    study = api.bookmark(study, ids[10], spaces=pair[0], caption="The first one's results")
    study = api.bookmark(study, ids[200], spaces=pair, caption="A duel")
    study = api.bookmark(study, ids[400], spaces="fused", caption="Their fusion")
    return api.bookmark(study, view="ranking", caption="The verdict")


def measure(window: MainWindow, study: Path) -> list[str]:
    watch, presenter = Stopwatch(window), window.talks.presenter

    def finish() -> None:
        wait(lambda: not presenter.is_busy)
        watch.stall(lambda: None)

    watch.stall(lambda: window.files.open_paths([study]))
    start = time.perf_counter()
    window.talks.present()
    wait(lambda: window.stage.isVisible() and window.stage.is_listening)
    prepared = time.perf_counter() - start
    moves, times = len(window.bench.study.talk) - 1, []
    for key in ([Qt.Key.Key_Right] * moves + [Qt.Key.Key_Left] * moves) * _ROUNDS:
        finish()
        start = time.perf_counter()
        QTest.keyClick(window.stage, key)
        QApplication.processEvents()
        times.append(1000 * (time.perf_counter() - start))
    finish()
    QTest.keyClick(window, Qt.Key.Key_Escape)
    return [study.stem, f"{prepared:.1f}", f"{np.median(times):.0f}", f"{max(times):.0f}"]


def run(bench: Bench) -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ.update({f"XDG_{kind}_HOME": home for kind in ("CONFIG", "STATE")})
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, home)
        _app, window = application(), MainWindow()
        window.resize(1920, 1080)
        window.show()
        rows = []
        for name in ("train", "caltech101", "banking77", "digits"):
            path = Path(home, f"{name}.study")
            api.save_study(with_talk(default_build(bench, name)), path)
            rows.append(measure(window, path))
        table(["Study", "Preparing, s", "A step, median ms", "Worst ms"], rows)
        window.leave()
        wait(window.isHidden)
