"""Items as cards with thumbnails, in a list that draws only what can be seen."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractListModel, QModelIndex, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QListView

from shapescope.core.model.collection import Collection
from shapescope.core.present.captions import has_captions, item_details
from shapescope.core.present.tokens import GAP

from ...model.facing_pictures import FacingPictures
from ...model.pictures import Pictures
from ..controls import tip_text
from ..table_view import Index
from .card_painter import CardPainter, Cards, mark_areas

__all__ = ["CardList", "Cards", "card_height", "card_width"]

_ROOT = QModelIndex()
_FETCH = 1000


class _Model(QAbstractListModel):
    """Qt lays out every row that it is told of, so long lists grow as they are scrolled."""

    cards, count = Cards(), 0

    def rowCount(self, parent: Index = _ROOT) -> int:
        return self.count

    def canFetchMore(self, parent: Index) -> bool:
        return self.count < len(self.cards.rows)

    def fetchMore(self, parent: Index) -> None:
        count = min(self.count + _FETCH, len(self.cards.rows))
        self.beginInsertRows(_ROOT, self.count, count - 1)
        self.count = count
        self.endInsertRows()

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleTextRole):
            return None
        details = item_details(self.cards.collection, int(self.cards.rows[index.row()]))
        answer, place = self.cards.answer, self.cards.start + index.row()
        distance = f"Distance {answer.distances[place]:.4g}" if answer else ""
        if piece := self.cards.piece:
            distance = piece.matches[int(self.cards.rows[index.row()])].words.capitalize()
        text = "\n".join(filter(None, [*details, distance]))
        return tip_text(text) if role == Qt.ItemDataRole.ToolTipRole else text


def card_width(collection: Collection, line: int) -> int:
    """Return the least readable width of a card, for the height of a `line` of text."""
    return (9 if collection.shows_texts else 6) * line


def card_height(collection: Collection, width: int, line: int) -> int:
    return _face_height(collection, width, line) + _below(collection, line)


def _face_height(collection: Collection, width: int, line: int) -> int:
    if collection.shows_texts:
        return (2 if width > 36 * line else 4) * line
    return min(width - GAP, 14 * line)


def _below(collection: Collection, line: int) -> int:
    return line + 2 * GAP if collection.shows_texts else (1 + has_captions(collection)) * line + GAP


class CardList(QListView):
    """Signals give rows of the collection. A `strip` has `lines` of `across` cards each."""

    looked = Signal(int)
    asked = Signal(int)
    marked = Signal(int, bool)
    left = Signal(int)

    def __init__(
        self,
        pictures: Pictures,
        *,
        strip: bool = False,
        markable: bool = False,
        facing: FacingPictures | None = None,
    ) -> None:
        super().__init__()
        self.markable, self._strip = markable, strip
        self.across = 6
        self.lines = 1
        self.least_height = 0
        self._model = _Model(self)
        self._painter = CardPainter(self, pictures, markable, facing)
        self.setModel(self._model)
        self.setItemDelegate(self._painter)
        self.setFlow(self.Flow.LeftToRight)
        self.setWrapping(not strip)
        self.setUniformItemSizes(True)
        self.setResizeMode(self.ResizeMode.Adjust)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(
            Qt.ScrollBarPolicy["ScrollBarAlwaysOff" if strip else "ScrollBarAsNeeded"]
        )
        self.setMouseTracking(True)
        self.selectionModel().currentChanged.connect(self._look)
        self.clicked.connect(self._look)
        self.doubleClicked.connect(self._ask)
        pictures.arrived.connect(self._repaint)
        if facing:
            facing.arrived.connect(self._repaint)

    @property
    def cards(self) -> Cards:
        return self._model.cards

    def show_cards(self, cards: Cards) -> None:
        model = self._model
        same_items = cards.collection is self.cards.collection
        if same_items and np.array_equal(cards.rows, self.cards.rows):
            model.cards = cards
        else:
            model.beginResetModel()
            model.cards = cards
            model.count = min(len(cards.rows), _FETCH)
            model.endResetModel()
        self._painter.cards = cards
        self._painter.has_captions = has_captions(cards.collection)
        self._measure()
        self._repaint()

    def go_to(self, place: int) -> None:
        if self._model.count:
            self.setCurrentIndex(self._model.index(min(max(place, 0), self._model.count - 1)))

    def _measure(self) -> None:
        room, line = self.width() - (1 if self._strip else 12), self.fontMetrics().height()
        painter = self._painter
        narrowest = card_width(self.cards.collection, line)
        if self.cards.collection.shows_texts:  # a list has the room for longer lines
            narrowest = 3 * narrowest // 2
        width = max(room // (self.across if self._strip else max(1, room // narrowest)), 4 * GAP)
        painter.face_height = _face_height(self.cards.collection, width, line)
        height = card_height(self.cards.collection, width, line)
        size = QSize(width, max(height, self.least_height))
        if self.cards.piece:  # their row has chosen how large they are
            size.setHeight(self.least_height)
        painter.face_height += size.height() - height
        if size != self.gridSize():
            self.setGridSize(size)
        if self._strip:
            self.setWrapping(self.lines > 1)
            self.setFixedHeight(self.lines * size.height())

    def item_at(self, point: QPoint) -> int | None:
        """The collection's row of the card at that point of the screen."""
        index = self.indexAt(self.viewport().mapFromGlobal(point))
        return self._row(index) if index.isValid() else None

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._measure()

    def _repaint(self) -> None:
        self.viewport().update()

    def _row(self, index: QModelIndex) -> int:
        return int(self.cards.rows[index.row()])

    def _look(self, index: QModelIndex) -> None:
        if index.isValid():
            self.looked.emit(self._row(index))

    def _ask(self, index: QModelIndex) -> None:
        self.asked.emit(self._row(index))

    def _mark_at(self, point: QPoint) -> bool:
        index = self.indexAt(point)
        if self.markable and self.cards.take_marks and index.isValid():
            for good, area in mark_areas(self.cards, self.visualRect(index)).items():
                if area.contains(point):
                    self.marked.emit(self._row(index), good)
                    return True
        return False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self._mark_at(event.position().toPoint()):
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self._mark_at(event.position().toPoint()):
            super().mouseDoubleClickEvent(event)

    def _leaves(self, key: int, place: int) -> bool:
        """Whether that key moves out of the strip's first or last line."""
        line = max(place, 0) // self.across
        return (key, line) in ((Qt.Key.Key_Up, 0), (Qt.Key.Key_Down, self.lines - 1))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, index = event.key(), self.currentIndex()
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and index.isValid():
            self._ask(index)
        elif key in (Qt.Key.Key_G, Qt.Key.Key_B) and index.isValid() and self.markable:
            self.marked.emit(self._row(index), key == Qt.Key.Key_G)
        elif self._strip and self._leaves(key, index.row()):
            self.left.emit(1 if key == Qt.Key.Key_Down else -1)
        elif key in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown) and self._strip:
            event.ignore()
        else:
            super().keyPressEvent(event)
