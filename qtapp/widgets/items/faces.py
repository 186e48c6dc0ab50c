"""A few items in a grid, without their names."""

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from shapescope.core.model.collection import Collection
from shapescope.core.present.captions import graded, item_details
from shapescope.core.present.tokens import GAP

from ...model.pictures import Pictures
from ...theme import colour, sized
from ..controls import tip
from ..drawing import draw_box
from .card_painter import SMOOTH, Cards, draw_face
from .prose import draw_message

_SPACING = GAP // 2
_ACROSS = 3
_TEXT_HEIGHT = 38


def face_grid(collection: Collection, width: int, across: int = _ACROSS) -> tuple[int, int]:
    """Return how many faces stand across, and the height of a line of them with its spacing."""
    if collection.shows_texts:
        return 1, _TEXT_HEIGHT + _SPACING
    return across, (width + _SPACING) // across


class Faces(QWidget):
    """Results that are known to be right or wrong are marked, and the `current` item is framed.

    Signals give rows.
    """

    pointed = Signal(object)
    looked = Signal(int)
    asked = Signal(int)

    def __init__(self, pictures: Pictures, across: int = _ACROSS) -> None:
        super().__init__()
        self._pictures = pictures
        self.across = across
        self._pressed: int | None = None
        self.cards = Cards()
        self.current: int | None = None
        self.message = ""
        self.setMouseTracking(True)
        pictures.arrived.connect(self.update)

    def show_cards(self, cards: Cards) -> None:
        self.cards = cards
        self.update()

    def areas(self) -> list[QRect]:
        across, pitch = face_grid(self.cards.collection, self.width(), self.across)
        wide = (self.width() + _SPACING) // across
        return [
            QRect(place % across * wide, place // across * pitch, wide - _SPACING, pitch - _SPACING)
            for place in range(len(self.cards.rows))
        ]

    def paintEvent(self, event: QPaintEvent) -> None:
        cards = self.cards
        with QPainter(self) as painter:
            painter.setRenderHints(SMOOTH)
            painter.setFont(sized(self.font(), "small"))
            draw_message(painter, self.rect(), self.message)
            for place, area in enumerate(self.areas()):
                sign, role = graded("", cards.grade(place))
                ground = "missed" if role == "bad" else "ground"
                row = int(cards.rows[place])
                draw_box(painter, area, "accent" if row == self.current else ground, ground)
                pixels = area.height() * self.devicePixelRatio()
                seen = self._pictures.get(cards.collection, row, pixels, cards.context)
                margins = (6, 5, -16, -3) if isinstance(seen, str) else (3, 3, -3, -3)
                draw_face(painter, area.adjusted(*margins), seen)
                if role:
                    self._paint_sign(painter, area, sign[0], role)

    def _paint_sign(self, painter: QPainter, area: QRect, sign: str, role: str) -> None:
        badge = QRect(area.right() - 15, area.top() + 2, 14, 14)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour("paper"))
        painter.drawEllipse(badge)
        painter.setPen(colour(role))
        painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, sign)

    def item_at(self, on_screen: QPoint) -> int | None:
        point, rows = self.mapFromGlobal(on_screen), self.cards.rows.tolist()
        return next((row for row, area in zip(rows, self.areas()) if area.contains(point)), None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        row = self.item_at(event.globalPosition().toPoint())
        tip(self, "" if row is None else "\n".join(item_details(self.cards.collection, row)))
        self.pointed.emit(None if row is None else np.array([row]))

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self.item_at(event.globalPosition().toPoint())
        if self._pressed is not None and event.button() == Qt.MouseButton.LeftButton:
            self.looked.emit(self._pressed)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The first click may have brought other items here."""
        if self._pressed is not None:
            self.asked.emit(self._pressed)
