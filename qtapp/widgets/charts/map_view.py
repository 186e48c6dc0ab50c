"""A map in which cells can be pointed at and picked."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QShowEvent

from shapescope.core.mapping.maps import SpaceMap
from shapescope.core.present.charts.chart import Chart, Layer
from shapescope.core.present.maps.map_charts import MODES, describe_cell, item_marks, item_ring

from ...model.workbench import Workbench
from .chart_view import ChartView


class MapView(ChartView):
    """Picking cells selects their items. If `lit`, the selected items are marked, and the
    current one has a ring. A double click opens the map of a `space` in the explorer."""

    def __init__(self, bench: Workbench, *, titled: bool = False, lit: bool = True) -> None:
        super().__init__(titled=titled, zoomable=True)
        self._bench = bench
        self.trained: SpaceMap | None = None
        self._lit, self.space = lit, ""
        self.opened.connect(self._open)
        self.picked.connect(self._pick)
        bench.selection.rows_changed.connect(self._light)
        bench.selection.current_changed.connect(self._light)
        bench.document.changed.connect(self._forget_map)

    def show_map(
        self, chart: Chart, trained: SpaceMap, marks: Sequence[Layer] = (), mode: str = MODES[0]
    ) -> None:
        self.trained = trained
        self.describe = partial(describe_cell, self._bench.study.collection, trained, mode)
        self.show_chart(chart, marks)
        self._light()

    def _open(self) -> None:
        if self.space:
            self._bench.selection.explore(self.space)

    def _forget_map(self) -> None:
        """Forget the map, whose rows belong to the previous study."""
        self.trained = None

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._light()

    def _light(self) -> None:
        if self.trained and self._lit and self.isVisible():
            selection, grid, marks = self._bench.selection, self.trained.som.grid, []
            if selection.current is not None:
                marks.append(item_ring(grid, self.trained.cells_of(np.array([selection.current]))))
            if len(cells := self.trained.cells_of(selection.rows)):
                marks.append(item_marks(grid, cells, largest=11))
            self.mark(marks)

    def _pick(self, area: QRectF, adding: bool) -> None:
        if self.trained:
            selection = self._bench.selection
            cells = self.trained.som.grid.cells_in(
                area.left(), area.top(), area.right(), area.bottom()
            )
            rows = self.trained.rows_in(cells)
            selection.select(np.union1d(selection.rows, rows) if adding else rows)
