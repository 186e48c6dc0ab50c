"""Drawing one card: a picture or a text, with the item's name, caption and mark."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from shapescope.core.arrays import IntArray
from shapescope.core.media.mesh.pieces.matches import PieceMatch
from shapescope.core.media.text.words import spans_of
from shapescope.core.model.collection import Collection
from shapescope.core.model.queries.answer import Answer, Grade
from shapescope.core.model.queries.query import Query
from shapescope.core.present.captions import caption, graded, has_captions
from shapescope.core.present.scenes.piece_pictures import ShownPiece
from shapescope.core.present.tokens import GAP

from ...model.facing_pictures import FacingPictures
from ...model.pictures import Pictures, QueryContext, Shown
from ...theme import colour
from ..drawing import draw_box
from ..table_view import Index
from .prose import draw_elided, draw_message, draw_prose

_FLAG = Qt.AlignmentFlag
_Line = tuple[str, str]  # a text and its colour
SMOOTH = QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform


@dataclass(frozen=True, eq=False)
class Cards:
    """Items as cards. With a `query`, they show its marks and offer more.

    The results of an `answer` from the place `start` on also show their grades. In texts, the
    `words` are marked. The matches of a `piece` show where it lies, and how well it fits.
    """

    collection: Collection = field(default_factory=Collection)
    rows: IntArray = field(default_factory=lambda: np.empty(0, np.int64))
    query: Query | None = None
    answer: Answer | None = None
    start: int = 0
    words: frozenset[str] = frozenset()
    piece: ShownPiece | None = None

    @classmethod
    def of(
        cls,
        answer: Answer,
        page: slice,
        words: frozenset[str] = frozenset(),
        piece: ShownPiece | None = None,
    ) -> "Cards":
        collection, rows = answer.study.collection, answer.rows[page]
        return cls(collection, rows, answer.query, answer, page.start, words, piece)

    def grade(self, place: int) -> Grade:
        return self.answer.grade(self.start + place) if self.answer else ""

    @property
    def context(self) -> QueryContext | None:
        """The question or piece whose passages or places the cards show."""
        return self.piece or ((self.answer.name, self.answer.query) if self.answer else None)

    @property
    def take_marks(self) -> bool:
        return bool(self.query and self.query.searches_spaces)


def match_line(match: PieceMatch) -> _Line:
    return (f"● {match.words}", "ink") if match.is_exact else (f"○ {match.words}", "muted")


def mark_areas(cards: Cards, card: QRect) -> dict[bool, QRect]:
    """Return the places of a card's good and bad marks. On a text they avoid the words."""
    if cards.collection.shows_texts:
        left = card.center().x() - 26 if has_captions(cards.collection) else card.right() - 52
        card = QRect(left, card.bottom() - 28, 52, 28)
    side = min(26, max(20, card.width() // 6))
    good = QRect(card.left() + 4, card.top() + 4, side, side)
    return {True: good, False: good.translated(card.width() - side - 8, 0)}


def _draw_marks(painter: QPainter, areas: dict[bool, QRect], mark: str, active: bool) -> None:
    for good, area in areas.items():
        role = "good" if good else "bad"
        marked = mark == role
        if marked or active:
            painter.setPen(QPen(colour(role), 1.2))
            painter.setBrush(colour(role if marked else "paper"))
            painter.drawEllipse(area)
            painter.setPen(colour("paper" if marked else role))
            painter.drawText(area, _FLAG.AlignCenter, "+" if good else "−")


class CardPainter(QStyledItemDelegate):
    def __init__(
        self, view: QListView, pictures: Pictures, markable: bool, facing: FacingPictures | None
    ) -> None:
        super().__init__(view)
        self._view = view
        self._pictures = pictures
        self._markable = markable
        self._facing = facing
        self.cards = Cards()
        self.has_captions = False
        self.face_height = 0

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._view.gridSize()

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        view = self._view
        state = option.state
        box = option.rect.adjusted(1, 1, -1, -1)
        cards, row = self.cards, int(self.cards.rows[index.row()])
        current = bool(state & QStyle.StateFlag.State_Selected)
        active = current or bool(state & QStyle.StateFlag.State_MouseOver)
        painter.save()
        painter.setRenderHints(SMOOTH)
        painter.setFont(option.font)
        if cards.grade(index.row()) == "original":
            draw_box(painter, box.adjusted(1, 1, -1, -1), "good", "tint" if active else "paper", 2)
        elif active or cards.collection.shows_texts:
            ground = "tint" if active else "ground"
            draw_box(painter, box, "accent" if current and view.hasFocus() else ground, ground)
        pixels = self.face_height * view.devicePixelRatio()
        seen = self._pictures.get(cards.collection, row, pixels, cards.context)
        if self._facing and cards.query and seen is not None and not cards.piece:
            seen = self._facing.get(cards.collection, row, pixels, cards.query) or seen
        lines = self._lines(index.row())
        if cards.collection.shows_texts:
            self._paint_text(painter, box, seen, lines)
        else:
            self._paint_picture(painter, box, seen, lines)
        if cards.query and cards.take_marks and self._markable:
            mark = cards.query.mark(cards.collection.ids[row])
            _draw_marks(painter, mark_areas(cards, option.rect), mark, active)
        painter.restore()

    def _lines(self, place: int) -> list[_Line]:
        """The item's name and its caption. The last of them tells a hit from a miss."""
        cards = self.cards
        collection, row = cards.collection, int(cards.rows[place])
        lines = [(collection.name(row), "muted" if cards.collection.shows_texts else "ink")]
        if self.has_captions:
            lines.append((caption(collection, row), "muted"))
        if grade := cards.grade(place):
            lines[-1] = graded(lines[-1][0], grade)
        if cards.piece:
            lines.append(match_line(cards.piece.matches[row]))
        return lines

    def _paint_picture(
        self, painter: QPainter, box: QRect, seen: Shown | None, lines: list[_Line]
    ) -> None:
        line = painter.fontMetrics().height()
        height = self.face_height - line if self.cards.piece else self.face_height
        frame = QRect(box.left() + 3, box.top() + 2, box.width() - 6, height)
        draw_face(painter, frame, seen)
        area = QRect(box.left() + 2, frame.bottom() + 2, box.width() - 4, line)
        for place, (text, role) in enumerate(lines):
            draw_elided(painter, area.translated(0, place * line), text, role=role)

    def _paint_text(
        self, painter: QPainter, box: QRect, seen: Shown | None, lines: list[_Line]
    ) -> None:
        """The name and the caption share the last line."""
        line = painter.fontMetrics().height()
        frame = box.adjusted(GAP, GAP - 2, -GAP, 0)
        frame.setHeight(self.face_height)
        draw_face(painter, frame, seen, self.cards.words)
        area = QRect(frame.left(), frame.bottom() + 3, frame.width(), line)
        if self.has_captions:
            text, role = lines[1]
            name, wide = (painter.fontMetrics().horizontalAdvance(each[0]) + 2 for each in lines)
            wide = min(wide, max(area.width() - name - GAP, area.width() // 2))
            draw_elided(painter, area.adjusted(area.width() - wide, 0, 0, 0), text, role=role)
            area.adjust(0, 0, -wide - GAP, 0)
        draw_elided(painter, area, lines[0][0], _FLAG.AlignLeft, lines[0][1])


def draw_face(
    painter: QPainter, frame: QRect, seen: Shown | None, words: frozenset[str] = frozenset()
) -> None:
    """A text fills the `frame`, and a picture the largest square in its middle."""
    if seen is None:  # it is still being drawn
        return
    if isinstance(seen, str):
        draw_prose(painter, frame, seen, spans_of(words, seen) if words else ())
    elif seen.isNull():
        draw_message(painter, frame, "no preview")
    else:
        square = QRect(QPoint(), QSize(1, 1) * min(frame.width(), frame.height()))
        square.moveCenter(frame.center())
        painter.drawImage(square, seen)
