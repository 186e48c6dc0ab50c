"""A chart with its title, key and colour bar, or the reason why there is none."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Signal
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QToolTip, QWidget

from shapescope.core.present.charts.chart import Chart, Layer

from ...theme import colours
from ..controls import column, hint_label, label, tip_text
from .key import Key
from .plot import Plot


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
        self._title, self._key = label(role="heading", wrap=True), Key()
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
        self._key.show_chart(self.chart)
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
