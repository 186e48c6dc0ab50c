"""A space's U-matrix beside that of its smaller version."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QCursor, QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import QToolTip, QWidget

from shapescope.core.arrays import IntArray
from shapescope.core.mapping.maps import SpaceMap
from shapescope.core.present.charts.chart import Chart
from shapescope.core.present.maps.map_charts import MODES, describe_cell, u_matrix_chart
from shapescope.core.present.tokens import GAP

from ..model.workbench import Workbench
from ..theme import colour
from ..widgets.charts.canvas import Canvas
from ..widgets.controls import Name, column, label, row, tip, tip_text
from ..widgets.exportable import ShownFigure

_READING = "The U-matrix: like items lie together, and dark ridges part the groups."
_UNIFORMITY = "How uneven the distances between neighbouring cells are. Lower is said to be better."


class Drawn(NamedTuple):
    """A `trained` map with its `chart`, and a `caption` once all its seeds are trained."""

    trained: SpaceMap
    chart: Chart
    caption: str


def drawn(title: str, trained: SpaceMap, seeds: int) -> Drawn:
    """On a worker thread."""
    is_whole = len(trained.trials) == seeds
    caption = f"Uniformity {trained.uniformities.mean():.2f}" if is_whole else ""
    return Drawn(trained, u_matrix_chart(title, trained), caption)


class _Map(Canvas):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.trained: SpaceMap | None = None
        self.rows: IntArray = np.empty(0, np.int64)
        self.title, self.caption = tip(label(title, "heading"), _READING), Name(role="small")

    def show_map(self, found: Drawn | None, message: str = "") -> None:
        self.trained = found.trained if found else None
        self.show_chart(found.chart if found else None, message)
        self.caption.setText(found.caption if found else "")
        tip(self.caption, _UNIFORMITY)

    def paint_marks(self, painter: QPainter) -> None:
        if self.trained:
            painter.setPen(QPen(colour("white"), 1))
            painter.setBrush(colour("mark"))
            cells = np.unique(self.trained.cells_of(self.rows))
            for x, y in self.trained.som.grid.positions[cells].tolist():
                painter.drawEllipse(self.to_pixels.map(QPointF(x, y)), 3.5, 3.5)


class MapPair(QWidget):
    """Pointing at a cell of one map marks its items on both."""

    def __init__(self, bench: Workbench, *, is_stacked: bool = False) -> None:
        super().__init__()
        self._bench, self._is_stacked = bench, is_stacked
        self.before, self.after = self._maps = _Map("U-matrix before"), _Map("After")
        parts = [(column(m.title, (m, 1), m.caption, gap=2), 1) for m in self._maps]
        self.setLayout(column(*parts) if is_stacked else row(*parts))
        for each in self._maps:
            each.pointed.connect(lambda place, each=each: self._point(each.trained, place))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if not self._is_stacked:
            for each in self._maps:
                each.setFixedHeight(3 * (self.width() - GAP) // 8)

    def clear(self) -> None:
        for each in self._maps:
            each.show_map(None)

    def _point(self, trained: SpaceMap | None, place: QPointF | None) -> None:
        rows, words = self.before.rows[:0], ""
        if trained and place is not None:
            x, y = place.x(), place.y()
            words = describe_cell(self._bench.study.collection, trained, MODES[0], x, y)
            rows = trained.rows_in(trained.som.grid.cells_in(x, y, x, y))
        QToolTip.showText(QCursor.pos(), tip_text(words), self)
        for each in self._maps:
            each.rows = rows
            each.update()

    def as_figure(self) -> ShownFigure | None:
        charts = [each.chart for each in self._maps if each.chart]
        return ShownFigure("U-matrix, before and after", charts, 2) if charts else None
