"""One atlas that can be zoomed, panned and picked from."""

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QToolTip, QWidget

from shapescope.core.algorithms.som.atlas import Tiles
from shapescope.core.arrays import BoolArray, FloatArray, IntArray, sample_rows
from shapescope.core.mapping.atlas import Exploration
from shapescope.core.present.captions import item_details
from shapescope.core.present.colours import class_colour
from shapescope.core.present.maps.map_charts import BY_COLUMN, MODES, describe_cell

from ..model.workbench import Workbench
from ..theme import colour
from ..widgets.controls import tip_text
from ..widgets.drawing import transition
from ..widgets.items.prose import draw_message
from .painter import (
    Background,
    Camera,
    forget_tiles,
    paint_dots,
    paint_frames,
    paint_ring,
    paint_tiles,
)

# The least pixels of a tile: of one that a cell has to itself, of one among several, and of a text.
_ALONE = 28
_AMONG = 58
_TEXT = 100
_MOST_DOTS = 1500
_MOVE_MILLISECONDS = 900
_KEY = Qt.Key
_MODIFIER = Qt.KeyboardModifier
_STEPS = {
    _KEY.Key_Left: (80, 0),
    _KEY.Key_Right: (-80, 0),
    _KEY.Key_Up: (0, 80),
    _KEY.Key_Down: (0, -80),
}
# Three steps about triple the scale. The factor for 0 is so small that it shows the whole map.
_ZOOMS = {_KEY.Key_Plus: 1.5, _KEY.Key_Equal: 1.5, _KEY.Key_Minus: 1 / 1.5, _KEY.Key_0: 1e-9}


class AtlasView(QWidget):
    """`asked` gives the collection's row of an item to query by. One group may be `lit`."""

    asked = Signal(int)

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self.background: Background | None = None
        self.message = ""
        self.lit: int | None = None
        self.zoom = 1.0
        self._shift = np.zeros(2)  # in cells, so that it holds at any size
        self._selected: BoolArray = np.empty(0, bool)
        self._dots: IntArray = np.empty(0, int)
        self._pressed: QPointF | None = None
        self._pointer = QPointF()
        self._dragged = False
        self._banding = False
        self._before: Background | None = None
        self.moving = transition(self, _MOVE_MILLISECONDS, self._arrive)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setAccessibleName("Atlas")
        self.setMinimumSize(120, 90)
        bench.pictures.arrived.connect(self.update)
        bench.selection.rows_changed.connect(self._mark)
        bench.selection.current_changed.connect(self.update)
        bench.document.changed.connect(lambda: self.say(""))

    @property
    def found(self) -> Exploration:
        assert self.background
        return self.background.found

    def say(self, message: str) -> None:
        self.moving.stop()
        self.background = self._before = None
        self.message = message
        forget_tiles()
        self.update()

    def show_background(self, background: Background) -> None:
        """The items of another map move over from where they were."""
        before = self.background
        self.background = background
        if not before or before.found.trained is not background.found.trained:
            self.frame(None)
            self.moving.stop()
            self._before = None
            if before and np.array_equal(before.found.trained.rows, background.found.trained.rows):
                self._before = before
                self.moving.start()
        self._mark()

    def _arrive(self) -> None:
        self._before = None
        self.update()

    def _mark(self) -> None:
        if self.background:
            self._selected = self.found.among(self._bench.selection.rows)
            chosen = np.flatnonzero(self._selected)
            self._dots = chosen[sample_rows(len(chosen), _MOST_DOTS)]
        self.update()

    def _extent(self) -> FloatArray:
        return np.array(self.found.atlas.box[2:]) + 0.5

    def _fitting_scale(self) -> float:
        return float((np.array([self.width() - 2, self.height() - 2]) / self._extent()).min())

    @property
    def camera(self) -> Camera:
        scale, room = self._fitting_scale() * self.zoom, np.array([self.width(), self.height()])
        spare = np.maximum(scale * self._extent() - room, 0) / 2
        shift = np.clip(scale * self._shift, -spare, spare)
        x, y = room / 2 + shift - scale * (self._extent() / 2 - 0.5)
        return Camera(scale, round(x), round(y))

    @property
    def framing(self) -> tuple[float, float, float] | None:
        """The shift and the zoom, unless the whole map is in view."""
        across, down = self._shift.tolist()
        return (across, down, float(self.zoom)) if self.zoom > 1 else None

    def frame(self, framing: tuple[float, float, float] | None) -> None:
        *shift, zoom = framing or (0, 0, 1)
        self._shift = np.array(shift, float)
        self.zoom = max(zoom, 1.0)
        self.update()

    def _least_tile(self) -> int:
        return _TEXT if self._bench.study.collection.shows_texts else _AMONG

    def tiles(self) -> Tiles:
        """Return the tiles that are in view."""
        camera, least = self.camera, self._least_tile()
        side = least / camera.scale
        if side > 1 and least == _AMONG:
            side = max(1, _ALONE / camera.scale)
        left, top = camera.place(QPointF()).tolist()
        right, bottom = camera.place(QPointF(self.width(), self.height())).tolist()
        return self.found.atlas.tiles(side, (left, top, right, bottom))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour("paper"))
            font = self.font()
            font.setPixelSize(font.pixelSize() - 1)
            if not self.background:
                draw_message(painter, self.rect(), self.message)
                return
            painter.setFont(font)
            if self._before:
                self._paint_move(painter, self._before, self.background, self.moving.currentValue())
            else:
                self._paint(painter, self.background)

    def _paint(self, painter: QPainter, background: Background) -> None:
        found = background.found
        camera = self.camera
        tiles = self.tiles()
        rows, current = found.trained.rows, self._bench.selection.current
        background.paint(painter, camera, self.lit)
        paint_tiles(painter, self._bench, rows[tiles.items], tiles, camera)
        chosen = self._selected[tiles.items]
        paint_frames(painter, tiles.only(chosen), camera, "mark", 2)
        hidden = np.setdiff1d(self._dots, tiles.items)
        paint_dots(painter, camera.pixels(found.atlas.places[hidden]), "mark", 7)
        corners = camera.pixels(np.reshape(found.atlas.box, (2, 2)))
        land = QRectF(QPointF(*corners[0]), QPointF(*corners[1])).intersected(QRectF(self.rect()))
        background.paint_names(painter, camera, land, tiles, self.lit)
        for item in np.flatnonzero(rows == current).tolist() if current is not None else ():
            paint_frames(painter, tiles.only(tiles.items == item), camera, "accent", 3)
            if item not in tiles.items:
                paint_ring(painter, camera.pixels(found.atlas.places[item]))
        if self._banding and self._pressed:
            painter.setPen(colour("mark"))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(QRectF(self._pressed, self._pointer))

    def _paint_move(
        self, painter: QPainter, before: Background, after: Background, share: float
    ) -> None:
        """Fade between the backgrounds, and move the items as dots in their old colours."""
        camera, tiles = self.camera, self.tiles()
        (before if share < 0.5 else after).paint(painter, camera, self.lit)
        veil = colour("paper")
        veil.setAlphaF(0.85 * min(1, 4 * min(share, 1 - share)))
        painter.fillRect(self.rect(), veil)
        start, end = before.found.atlas.places, after.found.atlas.places
        some = sample_rows(len(end), _MOST_DOTS)
        pixels = camera.pixels(start[some] + share * (end[some] - start[some]))
        codes = before.found.codes[some]
        for code in np.unique(codes).tolist():
            paint_dots(
                painter, pixels[codes == code], class_colour(code) if code >= 0 else "muted", 8
            )
        origins = start[tiles.items]
        flying = tiles._replace(centres=origins + share * (tiles.centres - origins))
        painter.setOpacity(share**2)
        rows = after.found.trained.rows[tiles.items]
        paint_tiles(painter, self._bench, rows, flying, camera)
        painter.setOpacity(1)
        moved = start[self._dots] + share * (end[self._dots] - start[self._dots])
        paint_dots(painter, camera.pixels(moved), "mark", 9)

    def item_at(self, point: QPoint) -> int | None:
        """The collection's row of the tile at that point of the screen."""
        if not self.background:
            return None
        tiles, place = self.tiles(), self.camera.place(QPointF(self.mapFromGlobal(point)))
        inside = np.abs(tiles.centres - place).max(axis=1) <= tiles.sides / 2
        return int(self.found.trained.rows[tiles.items[inside.argmax()]]) if inside.any() else None

    def _move(self, factor: float, about: QPointF, step: tuple[float, float] = (0, 0)) -> None:
        """Zoom by `factor` with the pixel `about` held still, and then pan by `step`."""
        if not self.background:
            return
        camera, fitting = self.camera, self._fitting_scale()
        closest = max(1, 2.5 * self._least_tile() * self.found.atlas.finest / fitting)
        held = camera.place(about)
        self.zoom = min(closest, max(1.0, self.zoom * factor))
        pointer = np.array([about.x() - self.width() / 2, about.y() - self.height() / 2])
        self._shift = (pointer + step) / (fitting * self.zoom) - (held - self._extent() / 2 + 0.5)
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._move(1.0025 ** event.angleDelta().y(), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, middle = Qt.Key(event.key()), QPointF(self.rect().center())
        if key in _STEPS or key in _ZOOMS:
            self._move(_ZOOMS.get(key, 1), middle, _STEPS.get(key, (0, 0)))
        else:
            event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.RightButton:
            self._pressed = self._pointer = event.position()
            self._dragged = False
            self._banding = bool(event.modifiers() & _MODIFIER.ShiftModifier)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is not None:
            moved = event.position() - self._pointer
            self._pointer = event.position()
            self._dragged |= (self._pointer - self._pressed).manhattanLength() > 4
            if not self._banding:
                self._move(1, self._pointer, (moved.x(), moved.y()))
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed = self._pressed
        self._pressed = None
        if pressed is None or not self.background or (self._dragged and not self._banding):
            return
        found, selection = self.found, self._bench.selection
        ends = np.array([self.camera.place(pressed), self.camera.place(event.position())])
        item = None if self._dragged else self.item_at(event.globalPosition().toPoint())
        if self._dragged:
            places = found.atlas.places
            inside = ((places >= ends.min(axis=0)) & (places <= ends.max(axis=0))).all(axis=1)
            rows = found.trained.rows[inside]
        else:
            rows = self._rows_clicked(item, ends[1])
        adding = event.modifiers() & _MODIFIER.ControlModifier
        selection.select(np.union1d(selection.rows, rows) if adding else rows, item)

    def _rows_clicked(self, item: int | None, place: FloatArray) -> IntArray:
        """Return the item if all items of its cell have tiles, or else the whole cell."""
        trained = self.found.trained
        if item is None:
            cell = trained.som.grid.cell_at(*place)
            return trained.rows_in([] if cell is None else [cell])
        mates = trained.rows_in(trained.cells_of(np.array([item])))
        all_shown = self.camera.scale >= self._least_tile() * np.ceil(len(mates) ** 0.5)
        return np.array([item]) if all_shown else mates

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (item := self.item_at(event.globalPosition().toPoint())) is not None:
            self.asked.emit(item)

    def describe(self, point: QPoint) -> str:
        collection = self._bench.study.collection
        found = self.found
        item = self.item_at(point)
        mode = BY_COLUMN + found.by if found.by else MODES[0]
        x, y = self.camera.place(QPointF(self.mapFromGlobal(point)))
        details = [] if item is None else [*item_details(collection, item), ""]
        return "\n".join([*details, describe_cell(collection, found.trained, mode, x, y)]).strip()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.background:
            QToolTip.showText(event.globalPos(), tip_text(self.describe(event.globalPos())), self)
            return True
        return super().event(event)
