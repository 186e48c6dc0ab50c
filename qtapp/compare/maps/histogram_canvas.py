"""A space's histogram of distances, whose bars are linked to the cells that they count."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from shapescope.core.arrays import FloatArray, IntArray
from shapescope.core.mapping.maps import SpaceMap
from shapescope.core.present.maps.panels import Panel
from shapescope.core.wording import counted

from .linked import LinkedCanvas


class HistogramCanvas(LinkedCanvas):
    """A bar stands for the cells at both ends of its distances. A cell is marked at its mean."""

    _along: FloatArray  # each distance's place on the x axis

    def show_panel(self, name: str, panel: Panel | None) -> None:
        super().show_panel(name, panel)
        self._along = panel.along if panel and panel.along is not None else np.empty(0)

    def _counted(self, trained: SpaceMap, place: QPointF) -> IntArray:
        return np.flatnonzero(
            np.minimum(self._along.astype(int), trained.bins - 1) == int(place.x())
        )

    def cells_at(self, trained: SpaceMap, place: QPointF) -> list[int]:
        return list(np.unique(trained.som.grid.edges[self._counted(trained, place)]).tolist())

    def introduce(self, trained: SpaceMap, cells: list[int], rows: IntArray) -> None:
        title = f"{counted(len(cells), 'cell')} with {counted(len(rows), 'item')}"
        self.peek.show_beside(self, rows, title, "Each has a neighbouring cell at this distance.")

    def paint_marks(self, painter: QPainter) -> None:
        if not (self.trained and self.chart and self.chart.y.limits):
            return
        ends = self.trained.som.grid.edges.ravel()
        means = np.bincount(ends, np.repeat(self._along, 2)) / np.bincount(ends)
        height = 6 / self.height() * self.chart.y.limits[1]
        places = np.column_stack([means, np.full(len(means), height)])
        self.paint_dots(painter, places, 4, "mark")
        self.paint_rings(painter, places, self.hits("pointed"), 4, "pointer")
