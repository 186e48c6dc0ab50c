"""A viewer in which the pointer can brush the meshes."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen

from shapescope.core.media.mesh.render.pictures import orbit_camera
from shapescope.core.media.mesh.render.shadow import DARKEST
from shapescope.core.present.scenes.piece_scenes import MarkedPanel, Stroke

from ..model.tasks import Tasks
from ..theme import colour
from .viewer import Viewer

_CLICK = 3  # pixels; a pointer that moves less has clicked
_MOST_SHADE = 255 * DARKEST + 1  # as alpha


class BrushViewer(Viewer):
    """While it `is_brushing`, a drag that starts on a mesh is a stroke, and any other turns.

    `stroked` gives the panel's number, the stroke so far, and whether it has ended.
    The brush's `share` is its radius over half a panel's side.
    """

    stroked = Signal(int, object, bool)

    def __init__(self, tasks: Tasks, slot: str = "frames") -> None:
        super().__init__(tasks, slot)
        self.is_brushing = self.erases = False
        self.share = 0.2
        self.path: list[QPointF] = []
        self._panel = 0
        self._pointer: QPointF | None = None

    def set_brushing(self, is_brushing: bool) -> None:
        self.is_brushing = is_brushing
        self.setMouseTracking(is_brushing)
        policy = "PreventContextMenu" if is_brushing else "DefaultContextMenu"
        self.setContextMenuPolicy(Qt.ContextMenuPolicy[policy])
        if not is_brushing:
            self._point_at(None)

    def shows_mesh_at(self, point: QPointF) -> bool:
        """Return whether the frame is more opaque there than a shadow can be."""
        pixel = (point * self.devicePixelRatio()).toPoint()
        return self.frame.valid(pixel) and self.frame.pixelColor(pixel).alpha() > _MOST_SHADE

    def _panel_under(self, point: QPointF) -> int | None:
        """The number of the panel whose mesh is drawn there, if it can be brushed."""
        if self.is_brushing and self.shows_mesh_at(point):
            for number, (panel, area) in enumerate(zip(self.panels, self.areas())):
                if isinstance(panel, MarkedPanel) and area.contains(point.toPoint()):
                    return number
        return None

    def _half_side(self) -> float:
        area = self.areas()[0]
        return min(area.width(), area.height()) / 2

    def _point_at(self, point: QPointF | None) -> None:
        self._pointer = point
        self.setCursor(Qt.CursorShape["OpenHandCursor" if point is None else "CrossCursor"])
        self.update()

    def _emit(self, event: QMouseEvent, *, has_ended: bool) -> None:
        path = self.path
        if has_ended or self._panel >= len(self.panels):
            self.path = []
        if self._panel < len(self.panels):
            middle = self.areas()[self._panel].toRectF().center()
            offsets = np.array([(point - middle).toTuple() for point in path]) * [1, -1]
            is_shifted = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            stroke = Stroke(
                path=offsets / (self._half_side() * self.zoom),
                radius=self.share / self.zoom,
                camera=orbit_camera(self.azimuth, self.elevation),
                erases=self.erases != is_shifted,
            )
            self.stroked.emit(self._panel, stroke, has_ended)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        number = self._panel_under(event.position())
        if number is not None and event.button() == Qt.MouseButton.LeftButton:
            self._panel = number
            self.path = [event.position()]

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self.path:
            self._point_at(point)
            if (point - self.path[-1]).manhattanLength() >= _CLICK:
                self.path.append(point)
                self._emit(event, has_ended=False)
        elif event.buttons() != Qt.MouseButton.NoButton:
            self._point_at(None)
            super().mouseMoveEvent(event)
        else:
            self._point_at(None if self._panel_under(point) is None else point)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.path:
            self._emit(event, has_ended=True)
        else:
            super().mouseReleaseEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._panel_under(event.position()) is None:
            self.glide_home()
        else:
            self.mousePressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._pointer is not None and self.panels:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(colour("bad" if self.erases else "accent"), 1.5))
                radius = self.share * self._half_side()
                painter.drawEllipse(self._pointer, radius, radius)
