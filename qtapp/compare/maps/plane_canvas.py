"""All of a space's component planes, which zoom down to one."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QCursor, QPainter
from PySide6.QtWidgets import QToolTip

from shapescope.core.mapping.maps import SpaceMap
from shapescope.core.present.maps.panels import Panel
from shapescope.core.present.maps.plane_charts import PlaneArray

from ...model.workbench import Workbench
from ...widgets.charts.canvas import corners
from ...widgets.controls import tip_text
from .linked import LinkedCanvas
from .peek import Peek

_CELL_PIXELS = 6  # from this size on, the planes' cells are linked to the maps


class PlaneCanvas(LinkedCanvas):
    """Pointing names a component, and a click inspects it."""

    def __init__(self, bench: Workbench, peek: Peek, kind: str) -> None:
        super().__init__(bench, peek, kind)
        self.array: PlaneArray | None = None
        self.pointed.connect(self._name_component)

    def show_panel(self, name: str, panel: Panel | None) -> None:
        super().show_panel(name, panel)
        self.array = panel.planes if panel else None
        if self.array and self.chart:
            (width, height), area = self.array.pitch, self.area
            self.least_width = max(width + 1, (height + 1) * area.width() / max(area.height(), 1))

    def _component_at(self, place: QPointF | None) -> int | None:
        if place is None or not self.array:
            return None
        found = self.array.components_in(place.x(), place.y(), place.x(), place.y())
        return int(found[0]) if len(found) else None

    def _name_component(self, place: QPointF | None) -> None:
        words = ""
        if self.array and (component := self._component_at(place)) is not None:
            words = self.array.about(self.bench.study.space(self.name).components, component)
        QToolTip.showText(QCursor.pos(), tip_text(words), self)

    def cells_at(self, trained: SpaceMap, place: QPointF) -> list[int]:
        component, grid = self._component_at(place), trained.som.grid
        if not self.array or component is None or self.to_pixels.m11() < _CELL_PIXELS:
            return []
        left, top, *_ = self.array.box_of(component)
        if place.x() < left or place.y() < top:
            return []
        return [int(place.y() - top) * grid.columns + int(place.x() - left)]

    def pick(self, place: QPointF, is_adding: bool) -> None:
        if (component := self._component_at(place)) is not None:
            self.bench.selection.inspect(self.name, component)

    def paint_marks(self, painter: QPainter) -> None:
        side = self.to_pixels.m11()
        if not (self.trained and self.array and side >= _CELL_PIXELS):
            return
        seen = self.to_pixels.inverted()[0].mapRect(QRectF(self.area))
        radius = min(0.46 * side, 14)
        for component in self.array.components_in(*corners(seen)).tolist():
            places = self.array.cell_places(component)
            self.paint_dots(painter, places, 0.55 * radius, "mark")
            self.paint_rings(painter, places, self.hits("pointed"), radius, "pointer")
