"""Redraw the manual's pictures from the synthetic demo and generated files: `make screenshots`."""

import os
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageOps
from PySide6.QtCore import QPoint, QRect, QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from shapescope.core import api
from shapescope.core.build.engineering.templates import write_template
from shapescope.core.media.registry import MESH
from shapescope.core.present.maps.panels import ROWS
from shapescope.qtapp.launch import application
from shapescope.qtapp.window import MainWindow

DOCS = Path(__file__).parent
sys.path.insert(0, str(DOCS.parent / "tests/support"))
import driving  # noqa: E402
import manual_samples  # noqa: E402

ROW_NAMES = ("u-matrix", "uniformity", "where-it-works", "planes")
SIZE = (1440, 900)
QUALITY = 90  # keeps small type sharp, and all pictures together under 3 MB


def settle(window: MainWindow) -> None:
    """Wait for longer than a test would, since the demo is built at its full size."""
    driving.pause(100)
    driving.until(lambda: not window.bench.tasks.busy, seconds=600)
    driving.settle(window)


def photograph(window: MainWindow, name: str, *parts: QWidget) -> None:
    """Save the window, or just the area that holds those `parts` of it."""
    for _ in range(2):  # painting asks for thumbnails
        settle(window)
        driving.pause(200)
    area = QRect()
    for part in parts or (window,):
        area |= QRect(part.mapTo(window, QPoint()), part.size())
    picture = Image.fromqpixmap(window.grab(area)).convert("RGB")
    if parts:
        picture = ImageOps.expand(picture, 8, "white")
    picture.save(DOCS / f"images/{name}.webp", quality=QUALITY, method=6)


def show_study(window: MainWindow, study: api.Study, title: str) -> None:
    window.files.close()
    window.bench.saving.start(None, study)
    window.bench.document.start(study, title)
    window.go("compare")
    settle(window)


def compare(window: MainWindow) -> None:
    photograph(window, "compare")
    view = window.compare.side_by_side
    for kind, name in zip(ROWS, ROW_NAMES, strict=True):
        pictures = [each.pictures[kind] for each in view.columns]
        parts = [part for each in pictures for part in (each.canvas, each.caption)]
        photograph(window, name, view.headings[kind], *filter(QWidget.isVisible, parts))
    driving.click_tab(window.compare.tabs, "All maps")
    photograph(window, "all-maps")
    driving.click_tab(window.compare.tabs, "Scores")
    photograph(window, "scores")
    driving.click_tab(window.compare.tabs, "Side by side")
    driving.menu(window, "Open Its Map")
    settle(window)
    driving.click(window.compare.explorer.beside)
    photograph(window, "explorer")
    driving.press(window, Qt.Key.Key_Escape)


def talk(window: MainWindow) -> None:
    collection = window.bench.study.collection
    window.bench.selection.ask_by(collection.row("helicopter-03"))
    driving.click(window.tabs["retrieve"])
    driving.pick_space(window, "fused")
    photograph(window, "retrieve")
    driving.menu(window, "Edit the Talk")
    window.talks.filmstrip.strip.chosen.emit(3)
    photograph(window, "filmstrip")
    driving.menu(window, "Present")
    driving.until(lambda: window.presenting)
    window.resize(*SIZE)  # the stage has taken the whole screen
    photograph(window, "duel")
    driving.press(window, Qt.Key.Key_Escape)
    driving.menu(window, "Edit the Talk")
    window.resize(*SIZE)


def prune(window: MainWindow) -> None:
    driving.click(window.tabs["prune"])
    driving.pick_space(window, "sprh")
    planes = window.prune.components.planes
    for number in (-1, 0, 3):
        block = planes.sheet.blocks[number]
        driving.click(planes, QPoint(block.left + 8, block.top + 8))
    photograph(window, "prune")
    for _ in range(3):
        driving.menu(window, "Undo")


def learn(window: MainWindow) -> None:
    driving.click(window.tabs["learn"])
    driving.pick_space(window, "sprh")
    driving.click(window.learn.learn)
    photograph(window, "learn")
    driving.click_tab(window.learn.tabs, "Experiment")
    settle(window)
    driving.click(window.learn.sweep)
    photograph(window, "experiment")
    for _ in range(2):
        driving.menu(window, "Undo")


def extract(window: MainWindow, folder: Path) -> None:
    driving.click(window.tabs["extract"])
    driving.pick_space(window, "voxel")
    driving.click(window.extract.try_values)
    photograph(window, "extract")
    driving.menu(window, "Undo")
    path = folder / "slices.py"
    write_template(path, MESH)
    window.extract.live.agree(path)
    driving.until(lambda: "slices" in window.bench.study.names)
    settle(window)
    path.write_text(path.read_text().replace("[:4096])", "[:4096] * shape.normals[:4096])"))
    driving.until(lambda: "slices-v1" in window.bench.study.names)
    photograph(window, "own-extractor")


def documents(window: MainWindow, folder: Path) -> None:
    study = api.build(api.Study(), folder / "documents").study
    study = api.queries(study, folder / "questions.txt", answers=folder / "answers.csv").study
    show_study(window, study, "documents")
    driving.click_tab(window.compare.tabs, "Scores")
    photograph(window, "questions")
    driving.click(window.tabs["retrieve"])
    settle(window)
    window.retrieve.every.setChecked(True)
    window.retrieve.words.text.selectAll()
    QTest.keyClicks(window.retrieve.words.text, "Why is there water on the floor by my freezer?\r")
    photograph(window, "answer")


def duplicates(window: MainWindow, folder: Path) -> None:
    show_study(window, api.build(api.Study(), folder / "parts").study, "parts")
    driving.menu(window, "Duplicates")
    settle(window)
    driving.click(window.duplicates.difference.see_through)
    photograph(window, "duplicates")


def draw_all(home: Path) -> None:
    manual_samples.write_samples(home)
    window = MainWindow()
    window.resize(*SIZE)
    window.use_theme("Light")
    window.show()
    window.activateWindow()
    driving.click(window.welcome.demo)
    settle(window)
    compare(window)
    talk(window)
    prune(window)
    learn(window)
    extract(window, home)
    documents(window, home)
    duplicates(window, home)
    window.leave()
    driving.until(window.isHidden)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["XDG_STATE_HOME"] = os.environ["XDG_CONFIG_HOME"] = home
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, home)
        app = application()
        draw_all(Path(home))
