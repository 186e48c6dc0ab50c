"""Drawing an atlas: its background and regions, the items' tiles, their marks, and the names."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QPainter,
    QPen,
    QPixmap,
    QPixmapCache,
    QPolygonF,
    QTransform,
)

from shapescope.core.algorithms.som.atlas import Tiles
from shapescope.core.algorithms.som.regions import cell_shape, outline
from shapescope.core.arrays import ByteArray, FloatArray, IntArray
from shapescope.core.mapping.atlas import Exploration, name_places
from shapescope.core.present.charts.score_charts import shortened
from shapescope.core.present.colours import LIGHT, class_colour
from shapescope.core.present.maps.atlas_charts import TINT

from ..model.pictures import to_image
from ..model.workbench import Workbench
from ..theme import colour
from ..widgets.items.prose import draw_prose

_HINT = QPainter.RenderHint
_CACHED_KILOBYTES = 48_000
_RULED = 110  # the size in pixels from which cells get a border
_MOST_RULED = 1000  # a map with more cells gets no borders


@dataclass(frozen=True)
class Camera:
    """A scale in pixels per cell, with the map's origin at the pixel (x, y)."""

    scale: float
    x: float
    y: float

    def pixels(self, places: FloatArray) -> FloatArray:
        return places * self.scale + (self.x, self.y)

    def place(self, pixel: QPointF) -> FloatArray:
        return np.array([pixel.x() - self.x, pixel.y() - self.y]) / self.scale

    @property
    def transform(self) -> QTransform:
        return QTransform(self.scale, 0, 0, self.scale, self.x, self.y)


class Background:
    """The ridges and regions of one exploration, ready to be drawn at any zoom."""

    def __init__(self, found: Exploration, ridges: ByteArray) -> None:
        """Prepare the shapes to draw. This may run on a worker thread."""
        grid = found.trained.som.grid
        self.found = found
        self._ridges = to_image(ridges)
        self._names = name_places(found)
        cell = QPolygonF([QPointF(*corner) for corner in cell_shape(grid)])
        places = [grid.positions[cells].tolist() for _, cells in found.regions]
        self._cells = [[cell.translated(x, y) for x, y in region] for region in places]
        apart = np.arange(grid.size) if grid.size <= _MOST_RULED else np.empty(0, int)
        self._rules = [
            QLineF(*side.ravel()) for cell in apart for side in outline(grid, apart[[cell]])
        ]
        self._sides = [
            [QLineF(*side.ravel()) for side in outline(grid, cells)] for _, cells in found.regions
        ]

    def paint(self, painter: QPainter, camera: Camera, lit: int | None) -> None:
        """If one group is `lit`, the others lose their tint."""
        left, top, right, bottom = self.found.atlas.box
        area = QRectF(left, top, right - left, bottom - top)
        painter.save()
        painter.setTransform(camera.transform, combine=True)
        painter.setRenderHint(_HINT.SmoothPixmapTransform)
        painter.fillRect(area, colour("land"))
        painter.drawImage(area, self._ridges)
        painter.setPen(Qt.PenStyle.NoPen)
        shown = [i for i, region in enumerate(self.found.regions) if lit in (None, region.code)]
        for number in shown:
            tint = colour(class_colour(self.found.regions[number].code))
            tint.setAlphaF(TINT)
            painter.setBrush(tint)
            for cell in self._cells[number]:
                painter.drawConvexPolygon(cell)
        painter.setRenderHint(_HINT.Antialiasing, self.found.trained.som.grid.hexagonal)
        if camera.scale > _RULED:
            painter.setPen(QPen(colour("line"), 0))
            painter.drawLines(self._rules)
        for number in reversed(shown):
            pen = QPen(colour(class_colour(self.found.regions[number].code)), 2)
            pen.setCosmetic(True)
            painter.setPen(pen)
            painter.drawLines(self._sides[number])
        painter.restore()

    def paint_names(
        self, painter: QPainter, camera: Camera, room: QRectF, tiles: Tiles, lit: int | None
    ) -> None:
        """Large regions are named first, and a name that would cover another is left out."""
        painter.setRenderHint(_HINT.Antialiasing)
        metrics, taken = painter.fontMetrics(), list[QRectF]()
        places = self._names.copy()
        if len(tiles.sides) and tiles.sides[0] > 1:  # between the tiles, which span several cells
            gaps = np.unique(tiles.centres[:, 1]) + tiles.sides[0] / 2
            places[:, 1] = gaps[np.abs(places[:, 1:] - gaps).argmin(axis=1)]
        for region, (x, y) in zip(self.found.regions, camera.pixels(places).tolist()):
            if lit not in (None, region.code) or not room.adjusted(-9, -9, 9, 9).contains(x, y):
                continue
            name = shortened(" ".join(self.found.names[region.code].split()), 24)
            box = QRectF(0, 0, metrics.horizontalAdvance(name) + 8, metrics.height())
            box.moveLeft(min(max(x - box.width() / 2, room.left()), room.right() - box.width()))
            box.moveBottom(min(y + 3, room.bottom()))
            if not any(box.intersects(other) for other in taken):
                taken.append(box)
                own = colour(class_colour(region.code))
                painter.setPen(own)
                painter.setBrush(
                    QColor(*((255 + part) // 2 for part in (own.red(), own.green(), own.blue())))
                )
                painter.drawRoundedRect(box, 3, 3)
                painter.setPen(colour(LIGHT["ink"]))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, name)


def paint_tiles(
    painter: QPainter, bench: Workbench, rows: IntArray, at: Tiles, camera: Camera
) -> None:
    """Each tile is cached as it was drawn, so that panning only copies them."""
    sides = np.minimum(bench.display.tile_share * at.sides * camera.scale, 400).astype(int)
    corners = np.round(camera.pixels(at.centres) - sides[:, None] / 2).astype(int)
    ratio, font = painter.device().devicePixelRatio(), painter.font()
    look = f"{id(bench)} {ratio} {font.pixelSize()} {colour('ink').name()}"
    QPixmapCache.setCacheLimit(round(_CACHED_KILOBYTES * ratio**2))
    for row, (x, y), side in zip(rows.tolist(), corners.tolist(), sides.tolist()):
        key, tile = f"{look} {row} {side}", QPixmap()
        if not QPixmapCache.find(key, tile) or tile.isNull():
            QPixmapCache.insert(key, tile := _tile(bench, row, side, ratio, font))
        painter.drawPixmap(x, y, tile)


def forget_tiles() -> None:
    QPixmapCache.clear()


def _blank(side: int, ratio: float) -> QPixmap:
    blank = QPixmap(round(side * ratio), round(side * ratio))
    blank.setDevicePixelRatio(ratio)
    blank.fill(Qt.GlobalColor.transparent)
    return blank


def _tile(bench: Workbench, row: int, side: int, ratio: float, font: QFont) -> QPixmap:
    """Return a null pixmap while the picture is being drawn."""
    seen = bench.pictures.get(bench.study.collection, row, side * ratio)
    if seen is None or side < 1:
        return QPixmap()
    if not (isinstance(seen, str) or seen.isNull()):
        image = seen.scaledToWidth(round(side * ratio), Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio)
        return QPixmap.fromImage(image)
    text = seen if isinstance(seen, str) else bench.study.collection.name(row)
    ground = colour("paper")
    ground.setAlpha(150)
    with QPainter(tile := _blank(side, ratio)) as painter:
        painter.setRenderHint(_HINT.Antialiasing)
        painter.setFont(font)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(ground)
        painter.drawRoundedRect(QRect(1, 1, side - 2, side - 10), 4, 4)
        draw_prose(painter, QRect(5, 4, side - 10, side - 15), text)
    return tile


def paint_dots(painter: QPainter, pixels: FloatArray, fill: str, size: float) -> None:
    """Copies of one small picture, which is many times quicker than drawing each."""
    side = int(size) + 3
    with QPainter(dot := _blank(side, painter.device().devicePixelRatio())) as small:
        small.setRenderHint(_HINT.Antialiasing)
        small.setPen(QPen(colour("white"), 1))
        small.setBrush(colour(fill))
        small.drawEllipse(QPointF(side / 2, side / 2), size / 2, size / 2)
    for x, y in np.round(pixels - side / 2).astype(int).tolist():
        painter.drawPixmap(x, y, dot)


def paint_frames(painter: QPainter, at: Tiles, camera: Camera, role: str, width: float) -> None:
    painter.setRenderHint(_HINT.Antialiasing, False)
    painter.setPen(QPen(colour(role), width))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for (x, y), side in zip(camera.pixels(at.centres).tolist(), (at.sides * camera.scale).tolist()):
        painter.drawRect(QRectF(x - side / 2, y - side / 2, side, side).adjusted(2, 2, -2, -2))


def paint_ring(painter: QPainter, pixel: FloatArray) -> None:
    painter.setRenderHint(_HINT.Antialiasing)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for role, width in (("#000000", 4), ("white", 2)):
        painter.setPen(QPen(colour(role), width))
        painter.drawEllipse(QPointF(*pixel), 9, 9)
