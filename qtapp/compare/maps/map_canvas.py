"""A space's map, with the selection on it. Its items appear on pointing and on zooming in."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPolygonF

from shapescope.core.arrays import IntArray
from shapescope.core.mapping.maps import SpaceMap
from shapescope.core.present.charts.chart import Chart
from shapescope.core.present.maps.map_charts import cell_contents, item_marks
from shapescope.core.present.maps.panels import DIFFERENCE, U_MATRIX
from shapescope.core.present.maps.score_maps import describe_scores
from shapescope.core.wording import counted

from ...model.workbench import Workbench
from ...theme import sized
from ...widgets.charts.canvas import corners
from ...widgets.drawing import draw_box
from ...widgets.items.card_painter import SMOOTH, draw_face
from .linked import LinkedCanvas
from .peek import Peek, spread

_PICTURE_PIXELS, _TEXT_PIXELS = 40, 90  # the least side at which an item can be made out
_ITEM_SHARE = 0.8  # of a cell's side; the ridges stay in view between the items


class MapCanvas(LinkedCanvas):
    """A click or a lasso selects cells, and a double click opens the map in the explorer."""

    def __init__(self, bench: Workbench, peek: Peek, kind: str) -> None:
        super().__init__(bench, peek, kind, has_lasso=True)
        self.least_width = 1.5
        self.lassoed.connect(self._take_lasso)
        self.opened.connect(lambda: bench.selection.explore(self.name))
        bench.pictures.arrived.connect(self._show_new_pictures)

    @property
    def _other(self) -> str:
        return self.bench.panels.reference if self.kind == DIFFERENCE else ""

    def cells_at(self, trained: SpaceMap, place: QPointF) -> list[int]:
        cell = trained.som.grid.cell_at(place.x(), place.y())
        return [] if cell is None else [cell]

    def introduce(self, trained: SpaceMap, cells: list[int], rows: IntArray) -> None:
        works, comparison = self.bench.panels.works, self.bench.analysis.comparison
        mode = self.bench.panels.style.mode if self.kind == U_MATRIX else U_MATRIX
        contents = cell_contents(self.bench.study.collection, rows, mode)
        detail = ""
        if works and comparison:
            detail = describe_scores(
                trained, works, comparison.ranking, self.name, self._other, cells[0]
            )
            if self.kind != U_MATRIX:
                contents = works.groups_of(rows)
        title = ": ".join(filter(None, [counted(len(rows), "item"), contents]))
        self.peek.show_beside(self, rows, title, detail)

    def pick(self, place: QPointF, is_adding: bool) -> None:
        """Where the space loses, a click takes the whole region."""
        trained, works = self.trained, self.bench.panels.works
        if trained and works and self._other and (cells := self.cells_at(trained, place)):
            region = works.losing_region(trained, self.name, self._other, cells[0])
            self.select(trained.rows_in(region), is_adding)
        else:
            super().pick(place, is_adding)

    def _take_lasso(self, outline: QPolygonF, is_adding: bool) -> None:
        """It takes the cells whose centres it encloses, and those that it passes over."""
        if trained := self.trained:
            grid, rule = trained.som.grid, Qt.FillRule.WindingFill
            cells = [
                cell
                for cell, (x, y) in enumerate(grid.positions.tolist())
                if outline.containsPoint(QPointF(x, y), rule)
            ]
            cells = cells or [
                c for point in outline.toList() for c in self.cells_at(trained, point)
            ]
            self.select(trained.rows_in(cells), is_adding)

    def select(self, rows: IntArray, is_adding: bool) -> None:
        """On a map of scores, the worst query comes first."""
        selection, works = self.bench.selection, self.bench.panels.works
        if self.kind == U_MATRIX or not works:
            super().select(rows, is_adding)
            return
        rows = np.union1d(selection.rows, rows) if is_adding else rows
        order = f"Worst in {self.name} first"
        selection.select_ranked(works.worst_first(rows, self.name, self._other), order)

    def as_shown(self) -> Chart | None:
        chart, trained = super().as_shown(), self.trained
        if chart and trained and len(cells := trained.cells_of(self.bench.selection.rows)):
            return chart.adding(item_marks(trained.som.grid, cells, self._mark, largest=7))
        return chart

    @property
    def _mark(self) -> str:
        return "mark" if self.kind == U_MATRIX else "ink"

    def _show_new_pictures(self) -> None:
        if self.zoom:
            self.update()

    def paint_marks(self, painter: QPainter) -> None:
        if not (trained := self.trained):
            return
        side, places = self.to_pixels.m11(), trained.som.grid.positions
        radius = min((0.34 if self.kind == U_MATRIX else 0.42) * side, 14)
        least = _TEXT_PIXELS if self.bench.study.collection.shows_texts else _PICTURE_PIXELS
        if self.zoom and (most := int(_ITEM_SHARE * side / least)):
            self._paint_items(painter, trained, most)
            places, radius = places - _ITEM_SHARE / 2, 8  # at the corner, beside the items
        if (current := self.bench.selection.current) is not None:
            own = np.bincount(trained.cells_of(np.array([current])))
            self.paint_rings(painter, places, own, radius, "mark")
        self.paint_dots(painter, places, max(0.65 * radius, 4), self._mark)
        self.paint_rings(painter, places, self.hits("pointed"), radius, "pointer")

    def _paint_items(self, painter: QPainter, trained: SpaceMap, most: int) -> None:
        """Paint up to `most` times `most` items in each cell that is in view."""
        assert self.zoom
        collection, grid = self.bench.study.collection, trained.som.grid
        painter.setRenderHints(SMOOTH)
        painter.setFont(sized(self.font(), "small"))
        for cell in grid.cells_in(*corners(self.zoom.adjusted(-0.5, -0.5, 0.5, 0.5))).tolist():
            rows = spread(trained.rows_in([cell]), most * most).tolist()
            across = math.ceil(math.sqrt(len(rows)))
            left, top = grid.positions[cell] - _ITEM_SHARE / 2
            for place, row in enumerate(rows):
                step, (down, right) = _ITEM_SHARE / across, divmod(place, across)
                area = QRectF(left + right * step, top + down * step, step, step)
                frame = self.to_pixels.mapRect(area).toRect().adjusted(1, 1, -1, -1)
                draw_box(painter, frame, "paper", "paper")
                seen = self.bench.pictures.get(collection, row, frame.height())
                draw_face(painter, frame.adjusted(3, 3, -3, -3), seen)
