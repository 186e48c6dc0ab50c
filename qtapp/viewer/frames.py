"""The viewer's frames: by OpenGL where that works, and otherwise by our own rasteriser."""

import logging
import threading
from collections.abc import Sequence

from PySide6.QtCore import QObject, QRect, QSize, Qt, Signal
from PySide6.QtGui import QImage, QOffscreenSurface, QPainter

from shapescope.core.arrays import FloatArray
from shapescope.core.media.mesh.render.raster import Frame
from shapescope.core.present.scenes.mesh_scenes import Panel, draw_panel

from ..model.pictures import to_image
from ..model.tasks import Tasks
from .opengl import GlRenderer, make_context

_Request = tuple[Sequence[Panel], Sequence[QRect], QSize, FloatArray, float]
_ONE_AT_A_TIME = threading.Lock()  # vispy's current canvas is global
_SHADOW_STEP = 2  # a frame's pixels for one of a shadow


def render_in_software(
    panels: Sequence[Panel], areas: Sequence[QRect], size: QSize, camera: FloatArray, zoom: float
) -> QImage:
    frame = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
    frame.fill(Qt.GlobalColor.transparent)
    with QPainter(frame) as painter:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        for panel, area in zip(panels, areas):
            side = max(8, min(area.width(), area.height()))
            square = QRect(0, 0, side, side)
            square.moveCenter(area.center())
            painter.drawImage(square, to_image(draw_panel(panel, camera, min(side, 640), zoom)))
    return frame


def _with_shadows(frame: QImage, request: _Request) -> QImage:
    """Return the frame with the panels' shadows under it, which are soft enough to be enlarged."""
    panels, areas, _, camera, zoom = request
    with QPainter(frame) as painter:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationOver)
        for panel, area in zip(panels, areas):
            size = (area.size() / _SHADOW_STEP).expandedTo(QSize(1, 1))
            if panel.shadow:
                rgba = panel.shadow.picture(camera, Frame(1 / zoom), size.width(), size.height())
                painter.drawImage(area, to_image(rgba))
    return frame


class Frames(QObject):
    """One frame is under way at a time, and the next one shows the newest request."""

    drawn = Signal(QImage)

    def __init__(self, tasks: Tasks, slot: str) -> None:
        """`slot` is also the lane, as each context needs a thread of its own."""
        super().__init__(tasks)
        self._tasks, self._slot = tasks, slot
        self.uses_opengl = False
        self._wanted: _Request | None = None
        self._surface = QOffscreenSurface(None, self)
        self._worker = threading.local()  # so that the context ends on its own thread

    def request(self, request: _Request) -> None:
        """Panels, their areas and the frame's size in device pixels, the camera and the zoom."""
        self._wanted = request
        self._draw_next()

    def _draw_next(self) -> None:
        if self._wanted and not self._tasks.running(self._slot):
            if not self._surface.isValid():
                self._surface.create()
            request = self._wanted
            self._wanted = None
            self._tasks.run(
                self._slot, lambda _: self._render(request), self._done, lane=self._slot
            )

    def _render(self, request: _Request) -> QImage:
        with _ONE_AT_A_TIME:
            return self._render_alone(request)

    def _render_alone(self, request: _Request) -> QImage:
        try:
            if not hasattr(self._worker, "renderer"):
                context = make_context(self._surface)
                self._worker.renderer = GlRenderer(context) if context else None
            self.uses_opengl = self._worker.renderer is not None
            if self.uses_opengl:
                return _with_shadows(self._worker.renderer.render(*request), request)
        except Exception:  # drivers and vispy fail in many ways
            logging.getLogger("shapescope").exception("OpenGL failed; drawing in software instead.")
            self._worker.renderer = None
            self.uses_opengl = False
        return render_in_software(*request)

    def _done(self, frame: QImage) -> None:
        self.drawn.emit(frame)
        self._draw_next()
