"""How soon a click in Prune shows new maps and scores. It needs a display."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QPointF, QSettings, Qt
from PySide6.QtTest import QTest

from shapescope.qtapp.launch import application
from shapescope.qtapp.window import MainWindow

from ..harness import Bench, table
from .window import Stopwatch, wait


def measure(window: MainWindow, study: Path, space: str) -> list[list[str]]:
    watch, page = Stopwatch(window), window.prune.components
    watch.stall(lambda: window.files.open_paths([study]))
    watch.stall(lambda: (window.bench.selection.choose_space(space), window.go("prune")))
    planes = page.planes

    def clicking(first: int) -> Callable[[int], None]:
        """Each trial clicks another plane, so that no map comes from a cache."""

        def click(trial: int) -> None:
            left, top, right, bottom = planes.sheet.boxes[first + trial]
            at = planes.to_pixels.map(QPointF(left + right, top + bottom) / 2).toPoint()
            QTest.mouseClick(planes, Qt.MouseButton.LeftButton, pos=at)

        return click

    shown = "prune score", "prune map"
    found = {"New maps and scores": watch.latency(clicking(0), *shown)}
    found["The same, and every group's cost"] = watch.latency(clicking(15), *shown, "prune details")
    watch.stall(page.suggest.click)
    found["New maps and scores, in a plan with sums"] = watch.latency(clicking(30), *shown)
    for _ in range(len(window.bench.history.past)):  # or closing would ask about the plan
        window.bench.history.undo()
    return [[f"{space}, {len(planes.sums):,} components", *each] for each in found.items()]


def run(bench: Bench) -> None:
    bench.study("train")
    with tempfile.TemporaryDirectory() as home:
        os.environ.update({f"XDG_{kind}_HOME": home for kind in ("CONFIG", "STATE")})
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, home)
        _app, window = application(), MainWindow()
        window.resize(1440, 900)
        window.show()
        rows = measure(window, bench.work / "train.study", "sprh")
        table(["Space of PSB train", "From a click to", "ms"], rows)
        window.leave()
        wait(window.isHidden)
