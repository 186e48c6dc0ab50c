"""A space's component planes in groups, with what a plan has removed and what each group costs."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QCursor,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPen,
    QPolygonF,
    QResizeEvent,
)
from PySide6.QtWidgets import QToolTip

from shapescope.core.arrays import IntArray
from shapescope.core.comparison.plan_trials import Cost
from shapescope.core.present.charts.chart import Texts
from shapescope.core.present.maps.plane_sheet import HEADING, Sheet, Tiles
from shapescope.core.present.plan_words import in_points
from shapescope.core.present.tokens import GAP

from ..theme import colour, sized
from ..widgets.charts.canvas import Canvas, corners
from ..widgets.controls import tip_text
from ..widgets.exportable import ShownFigure
from ..widgets.items.prose import draw_elided

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_TITLE = "Component planes"


class Planes(Canvas):
    """A click on a plane or a heading gives its components as `toggled`. A drag, or a click with
    Ctrl, changes those that are `chosen`. The wheel zooms.

    `sums` has the size of each component's group in the plan, and `costs` those known so far.
    """

    toggled = Signal(object)
    chosen_changed = Signal()

    def __init__(self, describe: Callable[[int], str]) -> None:
        super().__init__(has_lasso=True)
        self._describe = describe
        self.sheet: Sheet | None = None
        self.sums: IntArray = np.empty(0, np.int64)
        self.costs: list[Cost | None] = []
        self.chosen: frozenset[int] = frozenset()
        self.as_repeats = False  # whether each chosen one was chosen for following a partner
        self._pointed: IntArray = self.sums
        self.least_width = 8 * GAP
        self.setMinimumSize(40 * GAP, 24 * GAP)
        self.clicked.connect(self._click)
        self.lassoed.connect(self._take_lasso)
        self.pointed.connect(self._point)

    def say(self, text: str) -> None:
        self.sheet, self._pointed = None, self.sums[:0]
        self.show_chart(None, text)
        self.choose(frozenset())

    def show_tiles(self, tiles: Tiles, sums: IntArray) -> None:
        self.sheet = Sheet(tiles, self.width(), self.height())
        self.show_plan(sums)

    def show_plan(self, sums: IntArray) -> None:
        """The costs go at once, since they belong to the plan before."""
        self.sums, self.costs = sums, []
        self._draw()

    def add_cost(self, cost: Cost | None) -> None:
        self.costs.append(cost)
        self.update()

    def _draw(self) -> None:
        if self.sheet:
            self.show_chart(self.sheet.chart(_TITLE, self.sums == 0))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.sheet:
            self.sheet = Sheet(self.sheet.tiles, self.width(), self.height())
            self._draw()

    def choose(self, chosen: frozenset[int], *, as_repeats: bool = False) -> None:
        self.chosen, self.as_repeats = chosen, as_repeats and bool(chosen)
        self.update()
        self.chosen_changed.emit()

    def _at(self, place: QPointF | None) -> IntArray:
        if not self.sheet or place is None:
            return self.sums[:0]
        if (number := self.sheet.heading_at(place.x(), place.y())) is not None:
            return self.sheet.tiles.groups[number].members
        return self.sheet.components_in(place.x(), place.y(), place.x(), place.y())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """A quick second click is one more click."""
        self.mousePressEvent(event)

    def _click(self, place: QPointF, is_adding: bool) -> None:
        found = frozenset(self._at(place).tolist())
        if is_adding:
            self.choose(self.chosen - found if found <= self.chosen else self.chosen | found)
        elif self.chosen:
            self.choose(frozenset())
        elif found:
            self.toggled.emit(found)

    def _take_lasso(self, outline: QPolygonF, is_adding: bool) -> None:
        """It takes the planes that it encloses or passes over."""
        if not self.sheet:
            return
        stroke = QPainterPath()
        stroke.addPolygon(outline)
        near = self.sheet.components_in(*corners(outline.boundingRect())).tolist()
        found = frozenset(each for each in near if stroke.intersects(self._box(each)))
        self.choose(self.chosen | found if is_adding else found)

    def _point(self, place: QPointF | None) -> None:
        found = self._at(place)
        if np.array_equal(found, self._pointed):
            return
        self._pointed, words = found, ""
        if len(found) == 1:
            words = self._describe(int(found[0]))
        elif len(found):
            left = np.count_nonzero(self.sums[found])
            words = f"Remove these {left:,}" if left else f"Put these {len(found):,} back"
        QToolTip.showText(QCursor.pos(), tip_text(words), self)
        self.setCursor(Qt.CursorShape.PointingHandCursor if words else Qt.CursorShape.ArrowCursor)
        self.update()

    def _box(self, component: int) -> QRectF:
        """Return a plane's area, without the gap to the next."""
        assert self.sheet
        left, top, right, bottom = self.sheet.boxes[component].tolist()
        return QRectF(left, top, right - left - self.sheet.scale, bottom - top - self.sheet.scale)

    def _headings(self) -> list[tuple[str, str, str]]:
        """Return each group's title, its cost, and the role of the cost's colour."""
        assert self.sheet
        headings = []
        for number, (title, _) in enumerate(self.sheet.tiles.groups):
            cost = self.costs[number] if number < len(self.costs) else None
            role = "muted" if not (cost and cost.is_sure) else "good" if cost.gain > 0 else "bad"
            headings.append((title, in_points(cost.gain) if cost else "", role))
        return headings

    def paint_marks(self, painter: QPainter) -> None:
        if not self.sheet:
            return
        painter.setFont(sized(self.font(), "small"))
        to_pixels, groups = self.to_pixels, self.sheet.tiles.groups
        for group, block, (title, cost, role) in zip(groups, self.sheet.blocks, self._headings()):
            area = QRectF(block.left, block.top, block.width - self.sheet.scale, HEADING)
            line = to_pixels.mapRect(area).toRect()
            line.setTop(line.bottom() - HEADING)
            advance = painter.fontMetrics().horizontalAdvance
            wide = min(advance(title) + 2, line.width() - advance(max(cost, "−0.0", key=len)) - 6)
            ink = "ink" if self.sums[group.members].any() else "faint"
            draw_elided(painter, line.adjusted(0, 0, wide - line.width(), 0), title, _LEFT, ink)
            draw_elided(painter, line.adjusted(wide + GAP // 2, 0, GAP, 0), cost, _LEFT, role)
        self._paint_sums(painter)
        looks = (self.chosen, "mark", 90), (self._pointed.tolist(), "accent", 0)
        for components, role, alpha in looks:
            fill = colour(role)
            fill.setAlpha(alpha)
            painter.setBrush(fill)
            painter.setPen(QPen(colour(role), min(max(self.sheet.scale * to_pixels.m11(), 1), 3)))
            painter.drawRects([to_pixels.mapRect(self._box(each)) for each in components])

    def _paint_sums(self, painter: QPainter) -> None:
        """A plane that is summed with others has a dot in its corner."""
        assert self.sheet
        summed, to_pixels = self.sheet.boxes[self.sums > 1], self.to_pixels
        side = min(max(self.sheet.scale * to_pixels.m11() * 2, 2), GAP)
        dots = QPolygonF([QPointF(x, y) for x, y in summed[:, :2].tolist()])
        painter.setPen(QPen(colour("white"), side, c=Qt.PenCapStyle.RoundCap))
        painter.drawPoints(to_pixels.map(dots).translated(0.8 * side, 0.8 * side))

    def as_figure(self) -> ShownFigure | None:
        if not (self.sheet and (chart := self.as_shown())):
            return None
        x, y = np.array(self.sheet.blocks)[:, :2].T
        words = [f"{title} {cost}" for title, cost, _ in self._headings()]
        titles = Texts(x, y + HEADING / 2, words, pitch=11 * GAP)
        return ShownFigure(_TITLE, [chart.adding(titles)], 1)
