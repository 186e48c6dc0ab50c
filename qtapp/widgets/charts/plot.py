"""A chart's axes and layers, drawn by pyqtgraph."""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QImage, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QGraphicsItem

from shapescope.core.present.charts.chart import (
    Axis,
    Bars,
    Chart,
    Dots,
    Layer,
    Line,
    Raster,
    Texts,
    Whiskers,
)

from ...model.pictures import to_image
from ...theme import colour, for_theme


class _Box(pg.ViewBox):
    """The left button picks or, in a map, draws a rubber band. The others pan."""

    picked = Signal(QRectF, bool)

    def __init__(self) -> None:
        super().__init__(enableMenu=False, enableMouse=False, defaultPadding=0.04)
        self.banding = False

    def _pick(self, event: Any, start: QPointF) -> None:
        event.accept()
        area = QRectF(self.mapToView(start), self.mapToView(event.pos())).normalized()
        self.picked.emit(area, event.modifiers() != Qt.KeyboardModifier.NoModifier)

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton and not event.double():
            self._pick(event, event.pos())

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if event.button() != Qt.MouseButton.LeftButton or not self.banding:
            super().mouseDragEvent(event, axis)
        elif event.isFinish():
            self.rbScaleBox.hide()
            self._pick(event, event.buttonDownPos())
        else:
            event.accept()
            self.rbScaleBox.setPen(pg.mkPen(colour("mark")))
            self.updateScaleBox(event.buttonDownPos(), event.pos())


class _Image(pg.GraphicsObject):
    """Crisp cells when enlarged, and smoothed when there are more of them than pixels."""

    def __init__(self, picture: Raster) -> None:
        super().__init__()
        left, top, right, bottom = picture.box
        self._area = QRectF(left, top, right - left, bottom - top)
        self._image, self._smooth = to_image(for_theme(picture.rgba, picture.dark)), picture.smooth
        self._small = QImage()

    def boundingRect(self) -> QRectF:
        return self._area

    def paint(self, painter: QPainter, *_: object) -> None:
        size = painter.deviceTransform().mapRect(self._area).size().toSize()
        shrunk = 0 < size.width() < 2 * self._image.width() and size.height() > 0
        if shrunk and self._small.size() != size:
            ignore = Qt.AspectRatioMode.IgnoreAspectRatio
            smooth = Qt.TransformationMode.SmoothTransformation
            self._small = self._image.scaled(size, ignore, smooth)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self._smooth)
        painter.drawImage(self._area, self._small if shrunk else self._image)


class _Dots(pg.ScatterPlotItem):
    def mouseClickEvent(self, event: Any) -> None:
        """Pass a click on a dot to the view box, like any other click."""
        event.ignore()


def _items(layer: Layer, ratio: float) -> list[QGraphicsItem]:
    """pyqtgraph's pens count device pixels, of which there are `ratio` to one of ours."""
    match layer:
        case Raster():
            return [_Image(layer)]
        case Bars(x, heights, width, colours, lying, base):
            brushes = [colour(role) for role in colours]
            sides = {"x": x, "y0": base, "height": heights, "width": width}
            if lying:
                sides = {"x0": base, "y": x, "height": width, "width": heights}
            return [pg.BarGraphItem(**sides, brushes=brushes, pen=pg.mkPen(None))]
        case Whiskers(x, low, high, role):
            ends = np.column_stack([low, high]).ravel()
            pen = pg.mkPen(colour(role), width=1.5 * ratio)
            return [pg.PlotCurveItem(np.repeat(x, 2), ends, pen=pen, connect="pairs")]
        case Line(x, y, role, _, dashed, width):
            pen = pg.mkPen(colour(role), width=width * ratio, dash=[4, 3] if dashed else None)
            x, y = np.array(x), np.array(y)
            return [pg.PlotCurveItem(x, y, pen=pen, connect="finite", antialias=True)]
        case Dots(x, y, role, size, hollow=True):
            pens = pg.mkPen("k", width=4 * ratio), pg.mkPen(colour(role), width=2 * ratio)
            return [_Dots(x, y, size=size, brush=None, pen=pen, antialias=True) for pen in pens]
        case Dots(x, y, role, size, _, outlined):
            pen = pg.mkPen("w" if outlined else None)
            return [_Dots(x, y, size=size, brush=colour(role), pen=pen, antialias=True)]
        case Texts(x, y, texts, upright, role, anchor, boxed):
            ground = colour("paper")
            ground.setAlpha(225)
            fill = ground if boxed else None
            style = {"anchor": (anchor, 0.5), "angle": 90 * upright, "fill": fill}
            items = [pg.TextItem(text, colour(role), **style) for text in texts]
            for item, *place in zip(items, x, y):
                item.textItem.document().setDocumentMargin(1 if boxed else 4)
                item.setPos(*place)
            return items


class Plot(pg.GraphicsView):
    """In a `zoomable` plot the wheel zooms, and a double click shows everything again or, if it
    does already, asks for the plot to be `opened`."""

    pointed = Signal(object)
    opened = Signal()

    def __init__(self, zoomable: bool) -> None:
        super().__init__(background=None)
        self._zoomable, self.zoomed = zoomable, False
        self._chart: Chart | None = None
        self._drawn: dict[Layer, list[QGraphicsItem]] = {}
        self._marks: Sequence[Layer] = ()
        self._axes: list[Any] = []
        self.box = _Box()
        self.box.banding = zoomable
        self.box.setMouseEnabled(zoomable, zoomable)
        self._grid = pg.GraphicsLayout()
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(0)
        self._grid.addItem(self.box, 0, 1)
        self.setCentralItem(self._grid)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)

    def sizeHint(self) -> QSize:
        return QSize(120, 80)

    def minimumSizeHint(self) -> QSize:
        return QSize(40, 40)

    def draw(self, chart: Chart, marks: Sequence[Layer], *, afresh: bool = False) -> None:
        """Only the layers that were not there before are made, so marks come and go at once."""
        layers, self._marks = [*chart.layers, *marks], marks
        for layer in [layer for layer in self._drawn if afresh or layer not in layers]:
            for item in self._drawn.pop(layer):
                self.box.removeItem(item)
        for height, layer in enumerate(layers):
            if layer not in self._drawn:
                self._drawn[layer] = _items(layer, self.devicePixelRatio())
                for item in self._drawn[layer]:
                    if isinstance(item, pg.TextItem):
                        item.setFont(self._small_font())
                    self.box.addItem(item, ignoreBounds=layer in marks)
            for item in self._drawn[layer]:
                item.setZValue(height)
        before, self._chart = self._chart, chart
        moved = not before or (before.x, before.y) != (chart.x, chart.y)
        if moved or afresh:
            self._lay_out(chart)
        if moved or not self.zoomed:
            self.fit()

    def _small_font(self) -> Any:
        font = self.font()
        font.setPixelSize(max(font.pixelSize() - 1, 9))
        return font

    def _lay_out(self, chart: Chart) -> None:
        if (chart.x.shown or chart.y.shown) and not self._axes:
            self._axes = [
                pg.AxisItem(side, linkView=self.box, maxTickLength=3) for side in ("bottom", "left")
            ]
            for drawn in self._axes:  # only now: on a labelled axis, this call rescales the ticks
                drawn.enableAutoSIPrefix(False)
            self._grid.addItem(self._axes[0], 1, 1)
            self._grid.addItem(self._axes[1], 0, 0)
            self._grid.setContentsMargins(0, 6, 6, 0)
        for drawn, axis in zip(self._axes, (chart.x, chart.y)):
            self._style(drawn, axis)
        self.box.invertY(bool(chart.y.limits and chart.y.limits[0] > chart.y.limits[1]))
        self.box.setAspectLocked(chart.square)

    def _style(self, drawn: Any, axis: Axis) -> None:
        font = self._small_font()
        drawn.setVisible(axis.shown)
        drawn.setPen(colour("line"))
        drawn.setTextPen(colour("muted"))
        drawn.setStyle(tickFont=font, maxTextLevel=1, maxTickLevel=1, hideOverlappingLabels=False)
        drawn.setTicks(None if axis.ticks is None else [list(axis.ticks)])
        drawn.label.setFont(font)
        drawn.setLabel(html.escape(axis.label) or None, color=colour("muted").name())
        if drawn.orientation == "bottom":
            height = (font.pixelSize() + 4) * (1 + bool(axis.label)) + 3
            drawn.setHeight(height if axis.shown else 0)
        elif axis.ticks:
            widest = max(QFontMetrics(font).horizontalAdvance(text) for _, text in axis.ticks)
            drawn.setWidth(widest + 12 + 2 * font.pixelSize() * bool(axis.label))
        else:
            drawn.setWidth(None if axis.shown else 0)

    def fit(self) -> None:
        self.zoomed = False
        if self._chart and self._chart.x.limits and self._chart.y.limits:
            self.box.setRange(xRange=self._chart.x.limits, yRange=self._chart.y.limits, padding=0)
        else:
            self.box.enableAutoRange()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event and not self.zoomed:
            self.fit()

    def changeEvent(self, event: QEvent) -> None:
        """Its own font changes after its parent's, as when a presentation ends."""
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange and getattr(self, "_chart", None):
            assert self._chart
            self.draw(self._chart, self._marks, afresh=True)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not (self._zoomable and event.angleDelta().y() and self._chart and self._chart.x.limits):
            event.ignore()
            return
        self.zoomed = True
        super().wheelEvent(event)
        (left, right), limits = self.box.viewRange()[0], self._chart.x.limits
        if event.angleDelta().y() < 0 and right - left > abs(limits[1] - limits[0]):
            self.fit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self.zoomed:
            self.opened.emit()
        self.fit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self.pointed.emit(self.box.mapSceneToView(self.mapToScene(event.position().toPoint())))

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.pointed.emit(None)
