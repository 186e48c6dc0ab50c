"""What a chart's colours mean."""

from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from shapescope.core.present.charts.chart import Chart, ColourBar, Dots, Line
from shapescope.core.present.charts.score_charts import shortened
from shapescope.core.present.tokens import GAP

from ...model.pictures import to_image
from ...theme import colour, for_theme
from ..controls import tip

_LONGEST_BAR = 200
_LETTERS = 24


class _Entry(NamedTuple):
    name: str
    colour: str
    line: Line | None = None

    @property
    def text(self) -> str:
        return shortened(self.name, _LETTERS)

    @property
    def indent(self) -> int:
        return 20 if self.line else 12


class Key(QWidget):
    """The colour bar, or else the legend and the labelled lines and dots, on up to `lines` lines.

    `pointed` and `picked` give an entry's name, or "" for none.
    """

    pointed = Signal(str)
    picked = Signal(str)

    def __init__(self, lines: int = 4) -> None:
        super().__init__()
        self.lines = lines
        self.bar: ColourBar | None = None
        self.entries: list[_Entry] = []
        self.setMouseTracking(True)

    def show_chart(self, chart: Chart | None, *, with_bar: bool = True) -> None:
        self.bar = chart.colour_bar if chart and with_bar else None
        self.entries = []
        if chart and not self.bar:
            self.entries = [_Entry(*each) for each in chart.legend] + [
                _Entry(layer.label, layer.colour, layer if isinstance(layer, Line) else None)
                for layer in chart.layers
                if isinstance(layer, Line | Dots) and layer.label
            ]
        self.fit()

    def placed(self) -> list[tuple[_Entry, QRect]]:
        """Return the entries that have room. The last may be a count of those that have none."""
        metrics, placed, x, line = self.fontMetrics(), list[tuple[_Entry, QRect]](), 0, 0
        for number, entry in enumerate(self.entries):
            width = entry.indent + metrics.horizontalAdvance(entry.text)
            if x and x + width > self.width() and line + 1 < self.lines:
                x, line = 0, line + 1
            area = QRect(x, line * (metrics.height() + 1), width, metrics.height())
            rest = _Entry(f"and {len(self.entries) - number:,} more", "")
            spare = metrics.horizontalAdvance(rest.name) + GAP if entry != self.entries[-1] else 0
            if x and line + 1 == self.lines and x + width + spare > self.width():
                return [*placed, (rest, area)]
            placed.append((entry, area))
            x += width + 3 * GAP // 2
        return placed

    def fit(self) -> None:
        placed = self.placed()
        bar_height = self.fontMetrics().height() if self.bar else 0
        self.setFixedHeight(placed[-1][1].bottom() + 1 if placed else bar_height)
        is_cut = placed and not placed[-1][0].colour
        tip(self, "Point at a cell to read its group." if is_cut else "").update()

    def resizeEvent(self, event: object) -> None:
        self.fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.bar:
                self._paint_bar(painter, self.bar)
            for entry, area in self.placed():
                self._paint_entry(painter, entry, area)

    def _paint_bar(self, painter: QPainter, bar: ColourBar) -> None:
        metrics = self.fontMetrics()
        high = f"{bar.high} {bar.label}".strip()
        before, after = (metrics.horizontalAdvance(text) + GAP // 2 for text in (bar.low, high))
        width = min(self.width() - before - after, _LONGEST_BAR)
        left = (self.width() - before - width - after) // 2
        painter.setPen(colour("muted"))
        painter.drawText(left, metrics.ascent(), bar.low)
        painter.drawText(left + before + width + GAP // 2, metrics.ascent(), high)
        strip = QRectF(left + before, metrics.height() // 2 - 3, width, 6)
        painter.drawImage(strip, to_image(for_theme(bar.colours, bar.dark)[None]))

    def _paint_entry(self, painter: QPainter, entry: _Entry, area: QRect) -> None:
        left, middle = area.left(), area.top() + area.height() // 2
        painter.setPen(colour("muted"))
        base = area.top() + self.fontMetrics().ascent()
        painter.drawText(left + (entry.indent if entry.colour else 0), base, entry.text)
        if entry.line:
            style = Qt.PenStyle.DotLine if entry.line.dashed else Qt.PenStyle.SolidLine
            painter.setPen(QPen(colour(entry.colour), 2, style))
            painter.drawLine(left + 1, middle, left + 15, middle)
        elif entry.colour:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour(entry.colour))
            painter.drawEllipse(QPointF(left + 4, middle + 0.5), 4, 4)

    def _name_at(self, event: QMouseEvent) -> str:
        point = event.position().toPoint()
        return next((e.name for e, area in self.placed() if e.colour and area.contains(point)), "")

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointed.emit(self._name_at(event))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.picked.emit(self._name_at(event))

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit("")
