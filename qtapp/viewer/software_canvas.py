"""Panels drawn by our own rasteriser, for machines without OpenGL."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRect
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from shapescope.core.arrays import FloatArray
from shapescope.core.operations.scenes import Panel, draw_panel
from shapescope.core.progress import Progress

from ..model.pictures import to_image
from ..model.tasks import Tasks


class SoftwareCanvas(QWidget):
    """One frame is under way at a time, and the next one shows the newest request."""

    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self._tasks, self.widget = tasks, self
        self._frame: list[tuple[QRect, QImage]] = []
        self._wanted: tuple[Sequence[Panel], Sequence[QRect], FloatArray, float] | None = None

    def draw(
        self, panels: Sequence[Panel], areas: Sequence[QRect], camera: FloatArray, zoom: float
    ) -> None:
        self._wanted = panels, areas, camera, zoom
        self._draw_next()

    def _draw_next(self) -> None:
        if not self._wanted or self._tasks.running("frame"):
            return
        (panels, areas, camera, zoom), self._wanted = self._wanted, None
        ratio = self.devicePixelRatio()

        def work(progress: Progress) -> list[tuple[QRect, QImage]]:
            frame = []
            for panel, area in zip(progress.over(panels), areas):
                side = max(1, min(area.width(), area.height()))
                square = QRect(0, 0, side, side)
                square.moveCenter(area.center())
                pixels = int(np.clip(side * ratio, 8, 640))
                frame.append((square, to_image(draw_panel(panel, camera, pixels, zoom))))
            return frame

        self._tasks.run("frame", work, self._show_frame, lane="pictures")

    def _show_frame(self, frame: list[tuple[QRect, QImage]]) -> None:
        self._frame = frame
        self.update()
        self._draw_next()

    def paintEvent(self, event: QPaintEvent) -> None:
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        for square, image in self._frame:
            painter.drawImage(square, image)
