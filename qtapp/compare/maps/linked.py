"""A canvas that shows the selection and the pointed items, and sets both."""

import math
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QColor, QHideEvent, QImage, QPainter, QPen

from shapescope.core.arrays import FloatArray, IntArray
from shapescope.core.mapping.maps import SpaceMap
from shapescope.core.present.maps.panels import Panel

from ...model.workbench import Workbench
from ...theme import colour
from ...widgets.charts.canvas import Canvas
from .peek import Peek

_LEAST_AREA = 0.4  # of the largest dot
_MARGIN = 2  # pixels round a mark, for its halo
_Look = tuple[str, str, bool]  # the roles of a mark and of its halo, and whether it is a ring


@lru_cache(512)
def _mark(radius: float, ink: str, halo: str, is_hollow: bool, ratio: float) -> QImage:
    """Return a dot or a ring, whose halo shows on any colour. Copying is faster than drawing."""
    reach = math.ceil(radius + _MARGIN)
    image = QImage(QSize(2 * reach, 2 * reach) * ratio, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(Qt.GlobalColor.transparent)
    width, centre = min(2.0, radius / 3), QPointF(reach, reach)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(halo), 2 * width if is_hollow else min(width, 1.2)))
        painter.setBrush(Qt.BrushStyle.NoBrush if is_hollow else QColor(ink))
        painter.drawEllipse(centre, radius, radius)
        if is_hollow:
            painter.setPen(QPen(QColor(ink), width))
            painter.drawEllipse(centre, radius, radius)
    return image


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
        """Paint a dot at the place of each cell that has selected items."""
        halo = "paper" if role == "ink" else "white"
        self._paint(painter, places, self.hits("rows"), largest, (role, halo, False))

    def paint_rings(
        self, painter: QPainter, places: FloatArray, hits: IntArray, largest: float, role: str
    ) -> None:
        """Paint a ring at the place of each cell that has `hits`."""
        self._paint(painter, places, hits, largest, (role, "white", True))

    def _paint(
        self, painter: QPainter, places: FloatArray, hits: IntArray, largest: float, look: _Look
    ) -> None:
        """A cell with more `hits` has a larger mark."""
        if not len(cells := np.flatnonzero(hits)):
            return
        shares = np.maximum(hits[cells] / hits.max(), _LEAST_AREA)
        radii = np.round(2 * largest * np.sqrt(shares)) / 2
        to_pixels, ratio, (role, halo, is_hollow) = self.to_pixels, self.devicePixelRatio(), look
        centres = places[cells] * (to_pixels.m11(), to_pixels.m22()) + (
            to_pixels.dx(),
            to_pixels.dy(),
        )
        corners = centres - np.ceil(radii + _MARGIN)[:, None]
        inks = colour(role).name(), colour(halo).name()
        for (x, y), radius in zip(corners.tolist(), radii.tolist()):
            painter.drawImage(QPointF(x, y), _mark(radius, *inks, is_hollow, ratio))

    def hideEvent(self, event: QHideEvent) -> None:
        self._point(None)
