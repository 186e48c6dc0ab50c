"""A chart without axes, painted directly. Dozens of these follow the pointer within a frame."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QImage,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QPolygonF,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from shapescope.core.present.charts.chart import Bars, Chart, Layer, Line, Raster
from shapescope.core.present.tokens import MOTION_MILLISECONDS

from ...model.pictures import to_image
from ...theme import colour, colours, for_theme
from ..drawing import transition
from ..items.prose import draw_message

_ZOOM_A_NOTCH = 1.35
_CLICK_PIXELS = 4  # a pointer that moves less has clicked, and not dragged


def corners(area: QRectF) -> tuple[float, float, float, float]:
    return area.left(), area.top(), area.right(), area.bottom()


class Canvas(QWidget):
    """It paints rasters, bars and lines, and keeps them as a pixmap under `paint_marks`.

    The wheel zooms it down to `least_width` of the chart's units, if that is set and it
    `takes_wheel`. A drag draws a lasso if `has_lasso`, and otherwise pans, as the middle button
    always does. Signals give places in the chart's units, and whether to add to the selection.
    """

    pointed = Signal(object)
    clicked = Signal(QPointF, bool)
    lassoed = Signal(QPolygonF, bool)
    opened = Signal(QPointF)

    def __init__(self, *, has_lasso: bool = False) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self.message = ""
        self.least_width = 0.0
        self.takes_wheel = True
        self.zoom: QRectF | None = None
        self._has_lasso = has_lasso
        self._images: dict[Raster, QImage] = {}
        self._cached: tuple[object, QPixmap] | None = None
        self._path: list[QPointF] = []
        self._is_panning = False
        self._glide_from: QRectF | None = None
        self._glide = transition(self, MOTION_MILLISECONDS, self._end_glide)
        self.setMouseTracking(True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def sizeHint(self) -> QSize:
        return QSize(40, 24)

    def show_chart(self, chart: Chart | None, message: str = "") -> None:
        if not (chart and self.chart and (chart.x, chart.y) == (self.chart.x, self.chart.y)):
            self.zoom = None
        self.chart, self.message = chart, message
        self._images = {}
        self.setAccessibleName(chart.title if chart else message)
        self.update()

    def as_shown(self) -> Chart | None:
        """Return the chart with its zoom, for export."""
        if not (self.chart and self.zoom):
            return self.chart
        x = replace(self.chart.x, limits=(self.zoom.left(), self.zoom.right()))
        y = replace(self.chart.y, limits=(self.zoom.bottom(), self.zoom.top()))
        return replace(self.chart, x=x, y=y)

    @property
    def _whole(self) -> QRectF:
        """The limits, from the top left. A y axis that runs upwards has a negative height."""
        assert self.chart and self.chart.x.limits and self.chart.y.limits
        (left, right), (bottom, top) = self.chart.x.limits, self.chart.y.limits
        return QRectF(left, top, right - left, bottom - top)

    @property
    def _seen(self) -> QRectF:
        end = self.zoom or self._whole
        if not (start := self._glide_from):
            return end
        share = self._glide.currentValue()
        corner = start.topLeft() + (end.topLeft() - start.topLeft()) * share
        return QRectF(corner, start.size() + (end.size() - start.size()) * share)

    @property
    def area(self) -> QRectF:
        """The pixels that the chart fills. A square one keeps its shape."""
        if not (self.chart and self.chart.square):
            return QRectF(self.rect())
        size = self._whole.size().scaled(self.size().toSizeF(), Qt.AspectRatioMode.KeepAspectRatio)
        return QRectF(QPointF(), size)

    @property
    def to_pixels(self) -> QTransform:
        seen, area = self._seen, self.area
        moved = QTransform.fromTranslate(area.left(), area.top())
        scaled = moved.scale(area.width() / seen.width(), area.height() / seen.height())
        return scaled.translate(-seen.left(), -seen.top())

    def _place(self, pixel: QPointF) -> QPointF:
        return self.to_pixels.inverted()[0].map(pixel)

    def zoom_to(self, centre: QPointF, width: float, *, glide: bool = False) -> None:
        """Show so many units round the `centre`, as far as they lie within the chart."""
        whole = self._whole
        self._glide_from = self._seen if glide else None
        width = max(width, self.least_width)
        self.zoom = None
        if width < whole.width():
            self.zoom = QRectF(0, 0, width, width * whole.height() / whole.width())
            half_x, half_y = self.zoom.width() / 2, self.zoom.height() / 2
            x = min(max(centre.x(), whole.left() + half_x), whole.right() - half_x)
            y = min(max(centre.y(), whole.top() + half_y), whole.bottom() - half_y)
            self.zoom.moveCenter(QPointF(x, y))
        self._glide.stop()
        if glide:
            self._glide.start()
        self.update()

    def _end_glide(self) -> None:
        self._glide_from = None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if not self.chart:
                draw_message(painter, self.rect(), self.message)
                return
            painter.drawPixmap(0, 0, self._pixmap(self.chart))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipRect(self.area)
            self.paint_marks(painter)
            if self._is_lasso:
                fill = colour("mark")
                painter.setPen(QPen(fill, 1.5))
                fill.setAlpha(40)
                painter.setBrush(fill)
                painter.drawPolygon(self._path)

    def paint_marks(self, painter: QPainter) -> None:
        """Paint what changes often, in pixels."""

    def _pixmap(self, chart: Chart) -> QPixmap:
        ratio = self.devicePixelRatio()
        key = chart, self.size(), self._seen, ratio, colours["ink"]
        if self._cached and self._cached[0] == key:
            return self._cached[1]
        if self._cached and self._cached[0][-1] != colours["ink"]:  # type: ignore[index]
            self._images = {}
        pixmap = QPixmap(self.size() * ratio)
        pixmap.setDevicePixelRatio(ratio)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setClipRect(self.area)
            for layer in chart.layers:
                self._paint_layer(painter, layer, self.to_pixels)
        self._cached = key, pixmap
        return pixmap

    def _paint_layer(self, painter: QPainter, layer: Layer, to_pixels: QTransform) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, not isinstance(layer, Raster))
        match layer:
            case Raster(rgba, (left, top, right, bottom), smooth, dark):
                if layer not in self._images:
                    self._images[layer] = to_image(for_theme(rgba, dark))
                box = to_pixels.mapRect(QRectF(left, top, right - left, bottom - top))
                image, pixels = self._images[layer], (box.size() * self.devicePixelRatio()).toSize()
                if pixels.width() < 2 * image.width() and not pixels.isEmpty():
                    blending = Qt.TransformationMode.SmoothTransformation
                    image = image.scaled(pixels, Qt.AspectRatioMode.IgnoreAspectRatio, blending)
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
                painter.drawImage(box, image)
            case Bars(x, heights, width, roles):
                painter.setPen(Qt.PenStyle.NoPen)
                for middle, height, role in zip(x, heights, roles):
                    painter.setBrush(colour(role))
                    bar = to_pixels.mapRect(QRectF(middle - width / 2, 0, width, height))
                    painter.drawRoundedRect(bar, 2, 2)
            case Line(x, y, role, _, dashed, width):
                style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
                painter.setPen(QPen(colour(role), width, style))
                painter.drawPolyline([to_pixels.map(QPointF(*point)) for point in zip(x, y)])

    @property
    def _has_dragged(self) -> bool:
        return any((each - self._path[0]).manhattanLength() > _CLICK_PIXELS for each in self._path)

    @property
    def _is_lasso(self) -> bool:
        return not self._is_panning and self._has_dragged

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.chart and event.button() != Qt.MouseButton.RightButton:
            self._path = [event.position()]
            self._is_panning = not self._has_lasso or event.button() != Qt.MouseButton.LeftButton

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self.chart:
            return
        if not self._path:
            is_inside = self.area.contains(event.position())
            self.pointed.emit(self._place(event.position()) if is_inside else None)
            return
        if self._is_panning and self.zoom:
            step = self._place(self._path[-1]) - self._place(event.position())
            self.zoom_to(self.zoom.center() + step, self.zoom.width())
        self._path.append(event.position())
        self.pointed.emit(None)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not (self.chart and self._path):
            self._path = []
            return
        is_adding = event.modifiers() != Qt.KeyboardModifier.NoModifier
        places = list(map(self._place, self._path))
        is_lasso, has_dragged = self._is_lasso, self._has_dragged
        self._path = []
        self.update()
        if is_lasso:
            self.lassoed.emit(QPolygonF(places), is_adding)
        elif not has_dragged and self.area.contains(event.position()):
            self.clicked.emit(places[0], is_adding)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.chart and self.zoom:
            self.zoom_to(QPointF(), np.inf, glide=True)
        elif self.chart:
            self.opened.emit(self._place(event.position()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        """The place under the pointer stays there."""
        if not (self.chart and self.takes_wheel and self.least_width and event.angleDelta().y()):
            event.ignore()
            return
        seen, fixed = self.zoom or self._whole, self._place(event.position())
        width = max(
            seen.width() * _ZOOM_A_NOTCH ** (-event.angleDelta().y() / 120), self.least_width
        )
        self.zoom_to(fixed + (seen.center() - fixed) * (width / seen.width()), width)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(None)
