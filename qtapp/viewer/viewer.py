"""Lit meshes in panels that all turn together."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRect, Qt, Signal
from PySide6.QtGui import (
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from shapescope.core.media.mesh.render.pictures import orbit_camera
from shapescope.core.model.talk import Camera
from shapescope.core.present.scenes.mesh_scenes import Panel
from shapescope.core.present.tokens import MOTION_MILLISECONDS

from ..model.tasks import Tasks
from ..widgets.drawing import best_grid, transition
from ..widgets.items.prose import draw_elided, draw_message
from .frames import Frames

# The azimuth, elevation and zoom that show three sides of a box, and leave a ball its shadow.
_HOME = (30.0, 25.0, 0.94)
_TURNS = {
    Qt.Key.Key_Left: (15, 0),
    Qt.Key.Key_Right: (-15, 0),
    Qt.Key.Key_Up: (0, -15),
    Qt.Key.Key_Down: (0, 15),
}


class Viewer(QWidget):
    """Dragging or the arrow keys turn the camera, the wheel zooms, and a double click resets it.

    `turned` is emitted when a drag or such a reset has ended.
    """

    turned = Signal()

    def __init__(self, tasks: Tasks, slot: str = "frames") -> None:
        super().__init__()
        self.panels: Sequence[Panel] = ()
        self.message = ""
        self.azimuth, self.elevation, self.zoom = _HOME
        self._grip = QPointF()
        self.frame = QImage()
        self.frames = Frames(tasks, slot)
        self.frames.drawn.connect(self._show_frame)
        self._glide = transition(self, MOTION_MILLISECONDS, self.turned.emit)
        self._glide.valueChanged.connect(self._approach_home)
        self._glide_start = _HOME
        self.setMinimumSize(160, 140)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setAccessibleName("3D viewer")

    def show_panels(self, panels: Sequence[Panel]) -> None:
        self.panels = panels
        self._draw()

    def say(self, message: str) -> None:
        self.message = message
        self.show_panels(())

    def areas(self) -> list[QRect]:
        """The grid that gives each panel the largest square, with a caption below it."""
        count, line = len(self.panels), self.fontMetrics().height()
        across, down = best_grid(self, count, below=line)
        width, height = self.width() // across, self.height() // down - line
        side = min(height, width * 9 // 8)
        top = (height - side) // 2
        return [
            QRect(i % across * width, i // across * (height + line) + top, width, side)
            for i in range(count)
        ]

    def _draw(self) -> None:
        ratio = self.devicePixelRatio()
        if self.panels:
            areas = [QRect(area.topLeft() * ratio, area.size() * ratio) for area in self.areas()]
            camera = orbit_camera(self.azimuth, self.elevation)
            self.frames.request((self.panels, areas, self.size() * ratio, camera, self.zoom))
        else:
            self._show_frame(QImage())

    def _show_frame(self, frame: QImage) -> None:
        self.frame = frame
        self.frame.setDevicePixelRatio(self.devicePixelRatio())
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.panels:
                painter.drawImage(0, 0, self.frame)
            else:
                draw_message(painter, self.rect(), self.message)
            for panel, area in zip(self.panels, self.areas()):
                line = QRect(area.left(), area.bottom(), area.width(), self.fontMetrics().height())
                draw_elided(painter, line.adjusted(2, 0, -2, 0), panel.caption)

    def turn(self, across: float, up: float) -> None:
        self.azimuth += across
        self.elevation = min(89.0, max(-89.0, self.elevation + up))
        self._draw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._draw()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved = event.position() - self._grip
        self._grip = event.position()
        self.turn(-0.6 * moved.x(), 0.6 * moved.y())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._glide.state() != self._glide.State.Running:
            self.turned.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.glide_home()

    def glide_home(self) -> None:
        """Reset the camera in an eased move, the shorter way round."""
        azimuth = _HOME[0] + math.remainder(self.azimuth - _HOME[0], 360)
        self._glide_start = azimuth, self.elevation, self.zoom
        self._glide.start()

    def _approach_home(self, share: float) -> None:
        self.azimuth, self.elevation, self.zoom = (
            start + share * (end - start) for start, end in zip(self._glide_start, _HOME)
        )
        self._draw()

    def reset(self) -> None:
        """Reset the camera at once, as for another model."""
        self.aim(None)

    def aim(self, camera: Camera | None) -> None:
        self._glide.stop()
        self.azimuth, self.elevation, self.zoom = camera or _HOME
        self._draw()

    @property
    def camera(self) -> Camera | None:
        """The camera, if the user has moved it."""
        camera = self.azimuth, self.elevation, self.zoom
        return None if camera == _HOME else camera

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom = min(12.0, max(0.4, self.zoom * 1.001 ** event.angleDelta().y()))
        self._draw()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if turn := _TURNS.get(Qt.Key(event.key())):
            self.turn(*turn)
        else:
            event.ignore()
