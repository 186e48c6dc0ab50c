"""How quickly the real window answers. It needs a display, and runs after `scale` and `pieces`."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import trimesh
from PySide6.QtCore import QEventLoop, QPoint, QSettings, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from shapescope.core.kernel_cache import compile_listed
from shapescope.core.search.word_search import default_vocabulary
from shapescope.qtapp.launch import application
from shapescope.qtapp.window import MainWindow

from ..harness import Bench, seconds, table

# The real command, stopped when the list of spaces has been painted.
_START = """
import os, sys
from shapescope.cli.main import main
from shapescope.qtapp.shell import spaces
spaces.SpaceList.paintEvent = lambda *_, **__: os._exit(0)
sys.argv[0] = "shapescope"
main()
"""


def wait(condition: Callable[[], object]) -> None:
    loop, timer = QEventLoop(), QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    loop.exec()
    timer.stop()


class Stopwatch:
    def __init__(self, window: MainWindow) -> None:
        self.window, self.tasks = window, window.bench.tasks

    def stall(self, action: Callable[[], object]) -> str:
        """The longest time without a turn of the event loop, from `action` until all is idle."""
        ticks, last_busy = [time.perf_counter()], [time.perf_counter()]

        def tick() -> bool:
            ticks.append(time.perf_counter())
            last_busy[0] = ticks[-1] if self.tasks.busy else last_busy[0]
            return ticks[-1] - last_busy[0] > 0.3

        QTimer.singleShot(0, action)
        wait(tick)
        return f"{1000 * np.diff(ticks).max():.0f}"

    def latency(
        self, action: Callable[[int], object], *slots: str, until=lambda: True, before=None
    ) -> str:
        """The median and worst time from `action` until those jobs have ended and all is
        painted. `before` prepares each trial, and is not timed."""
        times = []
        for trial in range(15):
            if before:
                self.stall(partial(before, trial))
            start = time.perf_counter()
            action(trial)
            wait(lambda: until() and not any(map(self.tasks.running, slots)))
            QApplication.processEvents()  # paints what changed
            times.append(1000 * (time.perf_counter() - start))
            self.stall(lambda: None)
        return f"{np.median(times):.0f} (worst {max(times):.0f})"

    def cancelling(self, action: Callable[[], object], delays: list[float]) -> str:
        times = []
        for delay in delays:
            action()
            wait(lambda due=time.perf_counter() + delay: time.perf_counter() > due)
            self.tasks.stop()
            times.append(seconds(lambda: wait(lambda: not self.tasks.shown), 1))
            self.stall(lambda: None)
        return f"{1000 * max(times):.0f}"


def on_psb(bench: Bench, window: MainWindow) -> dict[str, str]:
    watch, selection, found = Stopwatch(window), window.bench.selection, {}
    found["Longest stall: building PSB train, and its maps"] = watch.stall(
        lambda: window.files.open_paths([bench.psb])
    )
    selection.choose_space("sprh")
    watch.stall(lambda: window.go("learn"))
    found["Longest stall: learning"] = watch.stall(window.learn.learn.click)
    found["Cancel: sweep"] = watch.cancelling(window.learn.sweep.click, [0.3, 1, 2])
    watch.stall(lambda: window.go("retrieve"))
    found["A stored item's query to drawn results, 20 spaces"] = watch.latency(
        lambda trial: selection.ask_by(60 * trial + 1), "search", "thumbnails"
    )
    turned: list[bool] = []
    window.bench.facing_pictures.arrived.connect(lambda: turned.append(True))
    found["The same, until the results face like the query"] = watch.latency(
        lambda trial: selection.ask_by(60 * trial + 2),
        *("search", "thumbnails", "facing"),
        until=lambda: bool(turned),
        before=lambda _: turned.clear(),
    )
    found |= sliding(window)
    trimesh.creation.torus(3, 1, 100, 100).export(path := bench.work / "outside.stl")
    found["A 20,000-face file to drawn results"] = watch.latency(
        lambda _: window.retrieve.query_input.by_file(path), "file_query", "search", "thumbnails"
    )
    window.files.close()
    found["Cancel: build"] = watch.cancelling(
        lambda: window.files.open_paths([bench.psb], labels="none"), [0.5, 2, 4]
    )
    return found


def sliding(window: MainWindow) -> dict[str, str]:
    """Each trial moves the slider for another item, and the changes take turns."""
    watch, changes = Stopwatch(window), window.search.changes
    graded = [change for change in changes.offered if len(change.strengths) > 1]

    def choose(trial: int) -> None:
        window.bench.selection.ask_by(60 * trial + 1)
        changes.choose(graded[trial % len(graded)])

    moved = watch.latency(
        lambda _: window.retrieve.slider.strength.setValue(changes.step + 40),
        *("change", "search", "thumbnails", "portrait"),
        before=choose,
    )
    watch.stall(lambda: changes.choose(None))
    return {"The slider of a change to drawn results, every space searched": moved}


def by_words(bench: Bench, window: MainWindow) -> dict[str, str]:
    watch, asking, terms = Stopwatch(window), window.retrieve.query_input, default_vocabulary()
    watch.stall(lambda: window.files.open_paths([bench.work / "train-network.study"]))
    watch.stall(lambda: window.go("retrieve"))
    watch.stall(lambda: asking.by_text("a first word, which loads the model"))
    typed = watch.latency(
        lambda trial: asking.by_text(terms[9 * trial]), "file_query", "search", "thumbnails"
    )
    return {"Typed words to drawn results, with the model loaded": typed}


def by_questions(bench: Bench, window: MainWindow) -> dict[str, str]:
    watch, asking = Stopwatch(window), window.retrieve.query_input
    watch.stall(lambda: window.files.open_paths([bench.work / "documents-4700.study"]))
    watch.stall(lambda: window.go("retrieve"))
    lines = (bench.data / "queries/covidqa-long/queries.jsonl").read_text("utf-8").splitlines()
    texts = [json.loads(line)["text"].strip() for line in lines]
    watch.stall(lambda: asking.by_text(texts[-1]))

    def is_drawn() -> bool:
        QApplication.processEvents()  # the cards ask for their passages when they are painted
        QApplication.processEvents()
        return window.search.query == window.bench.selection.query

    typed = watch.latency(
        lambda trial: asking.by_text(texts[trial]),
        "file_query",
        "search",
        "thumbnails",
        until=is_drawn,
    )
    return {"A question to drawn passages, among 247,000": typed}


def by_strokes(window: MainWindow) -> dict[str, str]:
    watch, canvas = Stopwatch(window), window.retrieve.pad.canvas
    watch.stall(window.retrieve.draw.click)
    rng = np.random.default_rng(0)

    def draw(trial: int) -> None:
        steps = rng.integers(-60, 60, (4, 2)).tolist()
        start, *path = (canvas.rect().center() + QPoint(*each) for each in steps)
        QTest.mousePress(canvas, Qt.MouseButton.LeftButton, pos=start)
        for point in path:
            QTest.mouseMove(canvas, point)

    time = watch.latency(
        lambda _: QTest.mouseRelease(canvas, Qt.MouseButton.LeftButton),
        *("search", "thumbnails"),
        until=lambda: window.search.query.strokes == canvas.strokes,
        before=draw,
    )
    watch.stall(window.retrieve.draw.click)
    return {"A sketch's stroke to drawn results": time}


def by_a_piece(bench: Bench, window: MainWindow) -> dict[str, str]:
    """Each trial brushes another real part, along a line through its middle."""
    watch, inspector = Stopwatch(window), window.inspector
    watch.stall(lambda: window.files.open_paths([bench.work / "parts-1000.study"]))
    window.go("retrieve")
    found = {"Longest stall: indexing pieces": watch.stall(inspector.pieces.offer.click)}
    viewer, ids = inspector.viewer, window.bench.study.collection.ids
    real = [row for row, name in enumerate(ids) if name.endswith(".stl")]

    def brush(trial: int) -> None:
        window.bench.selection.ask_by(real[4 * trial])
        watch.stall(lambda: None)
        middle = viewer.areas()[0].center()
        path = [middle + QPoint(step, step // 2) for step in range(-120, 120, 4)]
        path = [point for point in path if viewer.shows_mesh_at(point.toPointF())][:20]
        QTest.mousePress(viewer, Qt.MouseButton.LeftButton, pos=path[0])
        for point in path:
            QTest.mouseMove(viewer, point)

    def is_drawn() -> bool:
        QApplication.processEvents()  # the cards ask for their pictures when they are painted
        QApplication.processEvents()
        return bool(window.search.is_piece)

    found["A stroke's end to drawn results, among 1,000 parts"] = watch.latency(
        lambda _: QTest.mouseRelease(viewer, Qt.MouseButton.LeftButton),
        *("search", "thumbnails", "scene", "frames"),
        until=is_drawn,
        before=brush,
    )
    watch.stall(lambda: inspector.mode.setCurrentIndex(0))
    return found


def panning(window: MainWindow) -> dict[str, str]:
    """Frames of a drag across the explorer, while the tiles that come into view are being made."""
    watch, view, found = Stopwatch(window), window.compare.explorer.panes[0].view, {}
    found["Longest stall at 100,000: opening the explorer"] = watch.stall(
        lambda: window.bench.selection.explore("a")
    )
    for steps, zoom in (
        (2, "one or two items a cell"),
        (4, "a sample of each"),
        (4, "single items"),
    ):
        for _ in range(steps):
            QTest.keyClick(view, Qt.Key.Key_Plus)
        watch.stall(lambda: None)
        middle, times = view.rect().center(), []
        QTest.mousePress(view, Qt.MouseButton.LeftButton, pos=middle)
        for frame in range(120):
            start = time.perf_counter()
            QTest.mouseMove(view, middle + QPoint(round(400 * np.sin(frame / 19)), frame))
            QApplication.processEvents()
            times.append(1000 * (time.perf_counter() - start))
        QTest.mouseRelease(view, Qt.MouseButton.LeftButton, pos=middle)
        found[f"A frame of panning at 100,000: {zoom}"] = (
            f"{np.mean(times):.1f} (worst {max(times):.0f})"
        )
    watch.stall(lambda: window.compare.turn_to(window.compare.maps))
    return found


def at_scale(bench: Bench, window: MainWindow) -> dict[str, str]:
    from shapescope.qtapp.retrieve.weights import fuse

    watch, found = Stopwatch(window), {}
    window.files.close()
    window.go("compare")
    found["Longest stall at 100,000: opening and comparing"] = watch.stall(
        lambda: window.files.open_paths([bench.work / "100000.study"])
    )
    found |= panning(window)
    judging = window.judge.judging
    found["Longest stall at 100,000: preparing to judge"] = watch.stall(lambda: window.go("judge"))

    def answer(trial: int) -> None:
        for name in judging.question.candidates[: trial % 8]:
            judging.toggle(name)
        window.judge.next.click()

    found["An answer to the next screen drawn, at 100,000"] = watch.latency(answer, "judging")
    for _ in range(judging.answers):
        judging.undo()
    for view in ("retrieve", "prune", "learn"):
        found[f"Longest stall at 100,000: {view}"] = watch.stall(lambda view=view: window.go(view))
    found["Cancel at 100,000: learning"] = watch.cancelling(
        window.learn.learn.click, [0.2, 0.7, 1.5, 2.5, 4]
    )
    found["Cancel at 100,000: fusing"] = watch.cancelling(
        lambda: fuse(window.bench), [0.3, 1.5, 3, 6, 12]
    )
    found["Longest stall at 100,000: learning"] = watch.stall(window.learn.learn.click)
    return found


def run(bench: Bench) -> None:
    bench.study("train")
    with tempfile.TemporaryDirectory() as home:
        os.environ.setdefault("HF_HOME", str(Path.home() / ".cache/huggingface"))
        os.environ.update({f"XDG_{kind}_HOME": home for kind in ("CONFIG", "CACHE", "STATE")})
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, home)
        compile_listed()
        start = seconds(
            lambda: subprocess.run(
                [sys.executable, "-c", _START, "open", bench.work / "train.study"], check=True
            )
        )
        found = {"Start to the painted study, PSB train": f"{1000 * start:.0f}"}
        app, window = application(), MainWindow()
        window.bench.tasks.failed.connect(print)
        window.show()
        Stopwatch(window).stall(app.processEvents)
        found |= on_psb(bench, window)
        if (bench.work / "train-network.study").exists():
            found |= by_words(bench, window) | by_strokes(window)
        if (bench.work / "documents-4700.study").exists():
            found |= by_questions(bench, window)
        if (bench.work / "parts-1000.study").exists():
            found |= by_a_piece(bench, window)
        if (bench.work / "100000.study").exists():
            found |= at_scale(bench, window)
        table([f"Window of {window.width()} x {window.height()}", "ms"], found.items())
        window.leave()
        wait(window.isHidden)
