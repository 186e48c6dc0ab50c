"""How soon a saved plug-in has its scores in the window, and what five variants cost."""

import os
import shutil
from collections.abc import Callable
from functools import partial
from time import perf_counter

from shapescope.core import api
from shapescope.core.build.engineering.templates import write_template
from shapescope.core.media.registry import MESH

from ..harness import Bench, command, table

VARIED = {"d2": "bins", "depth-gradients": "cells", "pooled-views": "cells"}


def variant_rows(bench: Bench) -> list[list[object]]:
    """Both sides are whole commands. `vary` also scores its variants, which the builds do not."""
    rows: list[list[object]] = []
    path, fresh = bench.work / "varied.study", bench.work / "variant.study"
    for name, setting in VARIED.items():
        shutil.rmtree(path, ignore_errors=True)
        api.save_study(bench.study("train"), path)
        together = command("vary", path, name, setting)[0]
        apart = 0.0
        for variant in (each for each in api.open_study(path).names if ":" in each):
            shutil.rmtree(fresh, ignore_errors=True)
            apart += command("build", fresh, bench.psb, "--descriptors", variant)[0]
        rows.append([name, together / apart, f"{together:.1f} / {apart:.1f}"])
    return rows


def save_rows(bench: Bench) -> list[list[object]]:
    from PySide6.QtCore import QEventLoop, QTimer

    from shapescope.qtapp.launch import application
    from shapescope.qtapp.window import MainWindow

    def wait_until(condition: Callable[[], object]) -> None:
        while not condition():
            loop = QEventLoop()
            QTimer.singleShot(5, loop.quit)
            loop.exec()

    def settle() -> None:
        for _ in range(20):
            turned = perf_counter() + 0.01
            wait_until(
                lambda turned=turned: perf_counter() > turned and not window.bench.tasks.busy
            )

    def timed(title: str, act: Callable[[], object]) -> list[object]:
        settle()
        start = perf_counter()
        act()
        wait_until(lambda: view.live.look)
        first = perf_counter() - start
        wait_until(lambda: view.headline.text().startswith("slices scores"))
        return [title, first, perf_counter() - start]

    application()
    window, file = MainWindow(), bench.work / "slices.py"
    view = window.extract
    window.show()
    window.bench.document.start(bench.study("train"), "train")
    window.go("extract")
    write_template(file, MESH)
    text = file.read_text()
    rows = [timed("A new file, with no item in memory", partial(view.live.agree, file))]
    for bins in (6, 10, 24):
        edit = partial(file.write_text, text.replace("bins=16", f"bins={bins}"))
        rows.append(timed(f"A save with {bins} bins", edit))
    window.bench.tasks.close()
    return rows


def run(bench: Bench) -> None:
    os.environ["XDG_CONFIG_HOME"] = str(bench.work / "settings")
    table(["Seconds from", "To the first score", "To the final score"], save_rows(bench))
    table(["Five variants of", "Over five builds", "Seconds"], variant_rows(bench))
