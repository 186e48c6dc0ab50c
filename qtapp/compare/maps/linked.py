"""A canvas that shows the selection and the pointed items, and sets both."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QHideEvent, QPainter, QPen

from shapescope.core.arrays import FloatArray, IntArray
from shapescope.core.mapping.maps import SpaceMap
from shapescope.core.present.maps.panels import Panel

from ...model.workbench import Workbench
from ...theme import colour
from ...widgets.charts.canvas import Canvas
from .peek import Peek

_LEAST_AREA = 0.4  # of the largest dot


class LinkedCanvas(Canvas):
    """One `kind` of panel of the space `name`. A subclass says which cells lie at a place."""

    def __init__(self, bench: Workbench, peek: Peek, kind: str, *, has_lasso: bool = False) -> None:
        super().__init__(has_lasso=has_lasso)
        self.bench = bench
        self.peek = peek
        self.kind = kind
        self.name = ""
        self.trained: SpaceMap | None = None
        self._cells: list[int] = []
        self._hits: dict[str, tuple[object, IntArray]] = {}
        selection = bench.selection
        for signal in (
            selection.rows_changed,
            selection.pointed_changed,
            selection.current_changed,
        ):
            signal.connect(self.update)
        self.pointed.connect(self._point)
        self.clicked.connect(self.pick)

    def show_panel(self, name: str, panel: Panel | None) -> None:
        comparison = self.bench.analysis.comparison
        chart = panel.chart if panel else None
        if name != self.name:
            self.zoom = None
        if chart is not self.chart or not chart:
            self._point(None)
            self.name, self._hits = name, {}
            self.trained = comparison.maps[name] if comparison and chart else None
            self.show_chart(chart, panel.caption if panel else "")

    def cells_at(self, trained: SpaceMap, place: QPointF) -> list[int]:
        raise NotImplementedError

    def introduce(self, trained: SpaceMap, cells: list[int], rows: IntArray) -> None:
        """Tell the user about the cells under the pointer."""

    def hits(self, which: str) -> IntArray:
        """Return each cell's count of the selection's `rows`, or of those that are `pointed`."""
        assert self.trained
        rows = getattr(self.bench.selection, which)
        if which not in self._hits or self._hits[which][0] is not rows:
            counts = np.bincount(self.trained.cells_of(rows), minlength=self.trained.som.grid.size)
            self._hits[which] = rows, counts
        return self._hits[which][1]

    def _point(self, place: QPointF | None) -> None:
        trained = self.trained
        cells = self.cells_at(trained, place) if trained and place is not None else []
        if cells == self._cells:
            return
        self._cells = cells
        if trained and cells:
            rows = trained.rows_in(cells)
            self.bench.selection.point(rows)
            self.introduce(trained, cells, rows)
        else:
            self.bench.selection.point(None)
            self.peek.hide()

    def pick(self, place: QPointF, is_adding: bool) -> None:
        if self.trained:
            self.select(self.trained.rows_in(self.cells_at(self.trained, place)), is_adding)

    def select(self, rows: IntArray, is_adding: bool) -> None:
        selection = self.bench.selection
        selection.select(np.union1d(selection.rows, rows) if is_adding else rows)

    def paint_dots(self, painter: QPainter, places: FloatArray, largest: float, role: str) -> None:
        """Paint a dot at the place of each cell that has selected items, larger for more."""
        hits, to_pixels = self.hits("rows"), self.to_pixels
        cells = np.flatnonzero(hits)
        radii = largest * np.sqrt(np.maximum(hits[cells] / max(hits.max(), 4), _LEAST_AREA))
        painter.setPen(QPen(colour("paper" if role == "ink" else "white"), min(1.2, largest / 4)))
        painter.setBrush(colour(role))
        for (x, y), radius in zip(places[cells].tolist(), radii.tolist()):
            painter.drawEllipse(to_pixels.map(QPointF(x, y)), radius, radius)

    def paint_rings(self, painter: QPainter, places: FloatArray, radius: float, role: str) -> None:
        """Paint rings with a halo, which show on any colour."""
        to_pixels, width = self.to_pixels, min(2.0, radius / 3)
        centres = [to_pixels.map(QPointF(x, y)) for x, y in places.tolist()]
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for pen in (QPen(colour("white"), 2 * width), QPen(colour(role), width)):
            painter.setPen(pen)
            for centre in centres:
                painter.drawEllipse(centre, radius, radius)

    def hideEvent(self, event: QHideEvent) -> None:
        self._point(None)
