"""Redraw the manual's pictures from the synthetic demo and generated parts: `make screenshots`."""

import os
import sys
import tempfile
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QPoint, QSettings, Qt

from shapescope.core import api
from shapescope.qtapp.launch import application
from shapescope.qtapp.window import MainWindow

DOCS = Path(__file__).parent
sys.path.insert(0, str(DOCS.parent / "tests/support"))
import driving  # noqa: E402
import parts  # noqa: E402

FRAMES: list[Image.Image] = []


def photograph(window: MainWindow, name: str, folder: Path = DOCS / "images") -> None:
    for _ in range(2):  # painting asks for thumbnails
        driving.settle(window)
        driving.pause(200)
    window.grab().save(str(path := folder / f"{name}.png"))
    FRAMES.append(Image.open(path).convert("RGB"))
    FRAMES[-1].save(path, optimize=True)


def animate(window: MainWindow) -> None:
    """The pictures so far, with two more queries, as the README's animation."""
    with tempfile.TemporaryDirectory() as folder:
        for name in ("teapot-01", "chair-02"):
            window.bench.selection.ask_by(window.bench.study.collection.row(name))
            photograph(window, name, Path(folder))
    first, *rest = (frame.resize((1080, 675), Image.Resampling.LANCZOS) for frame in FRAMES)
    first.save(DOCS / "images/demo.webp", save_all=True, append_images=rest, duration=2200)


def tour(window: MainWindow) -> None:
    window.use_theme("Light")
    driving.click(window.welcome.demo)
    driving.settle(window)
    collection = window.bench.study.collection
    window.bench.selection.select(collection.matching("teapot"))
    photograph(window, "compare")
    window.bench.selection.select(window.bench.selection.rows[:0])
    driving.click_tab(window.compare.tabs, "All maps")
    photograph(window, "wall")
    driving.menu(window, "Open Its Map")
    driving.settle(window)
    driving.click(window.compare.explorer.beside)
    photograph(window, "explorer")
    driving.press(window, Qt.Key.Key_Escape)
    driving.click(window.tabs["extract"])
    driving.pick_space(window, "voxel")
    driving.click(window.extract.try_values)
    photograph(window, "extract")
    driving.menu(window, "Undo")
    driving.click(window.tabs["prune"])
    driving.pick_space(window, "sprh")
    driving.settle(window)
    planes = window.prune.components.planes
    for number in (-1, 0, 3):
        block = planes.sheet.blocks[number]
        driving.click(planes, QPoint(block.left + 8, block.top + 8))
    photograph(window, "prune")
    for _ in range(3):
        driving.menu(window, "Undo")
    driving.click(window.tabs["learn"])
    driving.click(window.learn.learn)
    photograph(window, "learn")
    window.bench.selection.ask_by(collection.row("helicopter-03"))
    driving.press(window, Qt.Key.Key_4, Qt.KeyboardModifier.ControlModifier)
    photograph(window, "retrieve")


def show_duplicates(window: MainWindow, folder: Path) -> None:
    study = api.build(api.Study(), parts.write_parts(folder)).study
    window.use_theme("Light")
    window.bench.saving.start(None, study)
    window.bench.document.start(study, "parts")
    driving.menu(window, "Duplicates")
    driving.settle(window)
    driving.click(window.duplicates.difference.see_through)
    photograph(window, "duplicates")


with tempfile.TemporaryDirectory() as home:
    os.environ["XDG_STATE_HOME"] = home
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, home)
    app, window = application(), MainWindow()
    window.resize(1440, 900)
    window.show()
    window.activateWindow()
    tour(window)
    animate(window)
    show_duplicates(window, Path(home, "parts"))
    window.leave()
    driving.until(window.isHidden)
