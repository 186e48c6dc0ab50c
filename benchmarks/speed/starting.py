"""The first minute: a first build, the demo's first and later starts, and a second `compare`.

It needs a display.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np

from ..harness import CLASSIFICATIONS, Bench, command, seconds, table

# The real command, stopped once the first map, or else the verdict and all maps, are painted.
# To hook into the window, it takes the command's first two steps early.
_START = """
import gc, os, sys
from shapescope.cli.main import main
from shapescope.qtapp.import_hook import load_qt_without_hook
gc.disable()
load_qt_without_hook()
from shapescope.qtapp.compare.maps.map_canvas import MapCanvas
from shapescope.qtapp.model.analysis import Analysis
from PySide6.QtWidgets import QApplication

def grow(self, comparison, grow=Analysis._grow):
    grow(self, comparison)
    if self.final and comparison.has_all_maps and len(comparison.maps) > 10:
        from PySide6.QtCore import QTimer
        def end():
            if self._tasks.running("panel") or self._tasks.running("where it works"):
                return QTimer.singleShot(5, end)
            QApplication.processEvents()
            os._exit(0)
        QTimer.singleShot(0, end)

if sys.argv.pop() == "first map":
    MapCanvas.paint_marks = lambda *_: os._exit(0)
Analysis._grow = grow
main()
"""
_INSTALL = "from shapescope.core.kernel_cache import compile_listed; compile_listed()"


@contextmanager
def new_user(*, is_compiled: bool) -> Iterator[None]:
    """An empty home, with the kernels that the installation compiles or with none."""
    names = ("XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME", "NUMBA_CACHE_DIR")
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home,
        patch.dict(os.environ, dict.fromkeys(names, home)),
    ):
        if is_compiled:
            subprocess.run([sys.executable, "-c", _INSTALL], check=True)
        yield


def demo(until: str = "all maps") -> float:
    return seconds(lambda: subprocess.run([sys.executable, "-c", _START, until], check=True), 1)


def run(bench: Bench) -> None:
    path = bench.work / "timed.study"

    def build() -> float:
        shutil.rmtree(path, ignore_errors=True)
        return command("build", path, bench.psb, "--labels", bench.psb / CLASSIFICATIONS["train"])[
            0
        ]

    rows = []
    for is_compiled, case in ((True, "as installed"), (False, "with no kernel compiled")):
        with new_user(is_compiled=is_compiled):
            first, later = build(), build()
        rows.append(
            [f"What a first build adds, {case}", first / later - 1, f"{first:.1f} / {later:.1f}"]
        )
        with new_user(is_compiled=is_compiled):
            rows.append([f"The demo's first start, {case}", "", f"{demo():.1f}"])
            if is_compiled:
                rows.append(["A later start", "", f"{np.median([demo() for _ in range(3)]):.1f}"])
                shutil.rmtree(Path(os.environ["XDG_CACHE_HOME"], "shapescope", "demo"))
                rows.append(["The first start, to the first map", "", f"{demo('first map'):.1f}"])
    first, later = (command("compare", path)[0] for _ in range(2))
    rows.append(["A second `compare`, over the first", later / first, f"{later:.2f} / {first:.2f}"])
    table(["Figure", "Ratio", "Seconds"], rows)
