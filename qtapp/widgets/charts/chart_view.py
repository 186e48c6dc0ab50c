"""A chart with its title, key and colour bar, or the reason why there is none."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QCursor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from shapescope.core.present.charts.chart import Chart, Dots, Layer, Line

from ...model.pictures import to_image
from ...theme import GAP, colour, colours, for_theme
from ..controls import column, hint_label, label, tip_text
from .plot import Plot


class _Key(QWidget):
    """The colour bar, or the labelled lines and dots, in as many rows as they need."""

    def __init__(self) -> None:
        super().__init__()
        self.chart: Chart | None = None

    def _entries(self) -> list[tuple[Line | Dots, int, int]]:
        entries, x, y, metrics = [], 0, 0, self.fontMetrics()
        for layer in self.chart.layers if self.chart else []:
            if isinstance(layer, Line | Dots) and layer.label:
                width = metrics.horizontalAdvance(layer.label) + 4 * GAP
                if x and x + width - GAP > self.width():
                    x, y = 0, y + metrics.height() + 2
                entries.append((layer, x, y))
                x += width
        return entries

    def fit(self) -> None:
        entries, line = self._entries(), self.fontMetrics().height()
        bar = bool(self.chart and self.chart.colour_bar)
        self.setFixedHeight(entries[-1][2] + line if entries else line * bar)
        self.setVisible(bool(entries) or bar)
        self.update()

    def resizeEvent(self, event: object) -> None:
        self.fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint(painter)

    def _paint(self, painter: QPainter) -> None:
        metrics = self.fontMetrics()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(colour("muted"))
        middle, base = metrics.height() // 2, metrics.ascent()
        if self.chart and (bar := self.chart.colour_bar):
            high = f"{bar.high} {bar.label}".strip()
            before, after = (metrics.horizontalAdvance(text) + GAP // 2 for text in (bar.low, high))
            width = min(self.width() - before - after, 200)
            left = (self.width() - before - width - after) // 2
            painter.drawText(left, base, bar.low)
            painter.drawImage(
                QRectF(left + before, middle - 3, width, 6),
                to_image(for_theme(bar.colours, bar.dark)[None]),
            )
            painter.drawText(left + before + width + GAP // 2, base, high)
        for layer, x, y in self._entries():
            painter.setPen(colour("muted"))
            painter.drawText(x + 20, y + base, layer.label)
            if isinstance(layer, Line):
                style = Qt.PenStyle.DotLine if layer.dashed else Qt.PenStyle.SolidLine
                painter.setPen(QPen(colour(layer.colour), 2, style))
                painter.drawLine(x + 1, y + middle, x + 15, y + middle)
            else:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(colour(layer.colour))
                painter.drawEllipse(QPointF(x + 10, y + middle), 4, 4)


class ChartView(QWidget):
    """`picked` gives an area in the chart's units, empty for a click, and whether to add to the
    selection. `describe` may be set to explain the place under the pointer, and `for_print` to give
    a fuller chart for export."""

    picked = Signal(QRectF, bool)
    opened = Signal()

    def __init__(self, *, titled: bool = True, zoomable: bool = False) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self.plot: Plot | None = None
        self.describe: Callable[[float, float], str] | None = None
        self.for_print: Callable[[], Chart | None] = lambda: None
        self._marks: Sequence[Layer] = ()
        self._titled, self._zoomable, self._look = titled, zoomable, self._current_look()
        self._title, self._key = label(role="heading", wrap=True), _Key()
        self.message = hint_label(centred=True)
        self._layout = column(self._title, (self.message, 1), self._key, gap=2)
        self.setLayout(self._layout)
        self.say("")

    def sizeHint(self) -> QSize:
        return QSize(120, 80)

    def hasHeightForWidth(self) -> bool:
        return False

    def say(self, text: str) -> None:
        self.chart = None
        self.message.setText(text)
        self._arrange()

    def show_chart(self, chart: Chart, marks: Sequence[Layer] = ()) -> None:
        if not self.plot:
            self.plot = Plot(self._zoomable)
            self.plot.box.picked.connect(self.picked)
            self.plot.opened.connect(self.opened)
            self.plot.pointed.connect(self._point)
            self._layout.insertWidget(1, self.plot, 1)
            self.plot.ensurePolished()
        self.chart = chart
        self.setAccessibleName(chart.title)
        self._title.setText(chart.title)
        self._arrange()
        self.mark(marks)

    def mark(self, marks: Sequence[Layer]) -> None:
        self._marks = marks
        if self.plot and self.chart:
            self.plot.draw(self.chart, marks)

    def as_shown(self) -> Chart:
        """With its marks and its zoom, for export."""
        assert self.chart and self.plot
        chart = self.for_print() or self.chart.adding(*self._marks)
        if not self.plot.zoomed:
            return chart
        (left, right), (top, bottom) = self.plot.box.viewRange()
        x, y = replace(chart.x, limits=(left, right)), replace(chart.y, limits=(bottom, top))
        return replace(chart, x=x, y=y)

    def _arrange(self) -> None:
        drawn = self.chart is not None
        self._title.setVisible(drawn and self._titled)
        self.message.setVisible(not drawn)
        self._key.chart = self.chart
        self._key.fit()
        if self.plot:
            self.plot.setVisible(drawn)

    def _point(self, place: QPointF | None) -> None:
        if self.describe and self.chart:
            text = "" if place is None else self.describe(place.x(), place.y())
            QToolTip.showText(QCursor.pos(), tip_text(text), self)

    def _current_look(self) -> tuple[str, int]:
        return colours["ink"], self.font().pixelSize()

    def changeEvent(self, event: QEvent) -> None:
        restyled = event.type() in (QEvent.Type.StyleChange, QEvent.Type.FontChange)
        if restyled and self._look != self._current_look():
            self._look = self._current_look()
            if self.plot and self.chart:
                self.plot.draw(self.chart, self._marks, afresh=True)
                self._key.fit()
