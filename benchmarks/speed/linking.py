"""How quickly all maps follow the pointer and the selection. It needs a display."""

import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from shapescope.qtapp.compare.maps.map_canvas import MapCanvas
from shapescope.qtapp.launch import application
from shapescope.qtapp.window import MainWindow

from ..harness import Bench, table
from .window import Stopwatch, wait

_TRIALS = 25
_LEFT, _PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def redrawing(window: MainWindow, prepare: Callable[[int], Callable[[], object]]) -> str:
    """The median and worst time from an input, which `prepare` returns, until all is painted."""
    times = []
    for trial in range(_TRIALS):
        act = prepare(trial)
        Stopwatch(window).stall(lambda: None)
        start = time.perf_counter()
        act()
        QApplication.processEvents()
        times.append(1000 * (time.perf_counter() - start))
    return f"{np.median(times):.0f} (worst {max(times):.0f})"


def on_a_map(window: MainWindow) -> list[str]:
    canvas = next(each for each in window.findChildren(MapCanvas) if each.isVisible())
    som = canvas.trained.som
    filled = np.random.default_rng(0).permutation(np.flatnonzero(som.hits))

    def pixel(x: float, y: float) -> QPoint:
        return canvas.to_pixels.map(QPointF(x, y)).toPoint()

    def cell(trial: int) -> QPoint:
        return pixel(*som.grid.positions[filled[trial]])

    def lasso(trial: int) -> Callable[[], object]:
        """It encloses about half of the map."""
        QTest.mousePress(canvas, _LEFT, _PLAIN, pixel(0, 0))
        for corner in ((5 + trial % 3, 0), (5 + trial % 3, 8), (0, 8)):
            QTest.mouseMove(canvas, pixel(*corner))
        return lambda: QTest.mouseRelease(canvas, _LEFT, _PLAIN, pixel(0, 8))

    def pointing(trial: int) -> Callable[[], object]:
        place = canvas.to_pixels.inverted()[0].map(QPointF(cell(trial)))
        return lambda: canvas.pointed.emit(place)  # a real move would wait for the X server

    def clicking(trial: int) -> Callable[[], object]:
        return lambda: QTest.mouseClick(canvas, _LEFT, _PLAIN, cell(trial))

    return [redrawing(window, each) for each in (pointing, clicking, lasso)]


def measure(window: MainWindow, study: Path) -> list[list[str]]:
    watch, rows = Stopwatch(window), []
    watch.stall(lambda: window.files.open_paths([study]))
    opened = (
        f"{len(window.bench.study.collection):,} items, {len(window.bench.study.spaces)} spaces"
    )
    for name, page in (
        ("Side by side", window.compare.side_by_side),
        ("All maps", window.compare.wall),
    ):
        watch.stall(lambda page=page: window.compare.turn_to(page))
        rows.append([opened, name, *on_a_map(window)])
    return rows


def run(bench: Bench) -> None:
    bench.study("train")
    studies = [bench.work / name for name in ("train.study", "100000.study")]
    with tempfile.TemporaryDirectory() as home:
        os.environ.update({f"XDG_{kind}_HOME": home for kind in ("CONFIG", "STATE")})
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, home)
        _app, window = application(), MainWindow()
        window.resize(1440, 900)
        window.show()
        rows = [row for study in studies if study.exists() for row in measure(window, study)]
        table(["Study", "View", "Pointing, ms", "A click, ms", "A lasso, ms"], rows)
        window.leave()
        wait(window.isHidden)
