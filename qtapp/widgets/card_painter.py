"""Drawing one card: a picture or a text, with the item's name, caption and distance."""

from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from shapescope.core.media.text.words import spans_of
from shapescope.core.reporting.captions import caption, size_words
from shapescope.core.reporting.tables import shown

from ..model.pictures import Shown
from ..theme import GAP, colour
from .prose import draw_prose
from .table_view import Index

if TYPE_CHECKING:
    from .cards import CardList

_FLAG = Qt.AlignmentFlag
_Line = tuple[str, str]  # a text and its colour
_SMOOTH = QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform


def mark_areas(card: QRect) -> dict[bool, QRect]:
    side = max(20, card.width() // 6)
    good = QRect(card.left() + 4, card.top() + 4, side, side)
    return {True: good, False: good.translated(card.width() - side - 8, 0)}


def _draw_marks(painter: QPainter, box: QRect, mark: str, active: bool) -> None:
    for good, area in mark_areas(box).items():
        role = "good" if good else "bad"
        marked = mark == role
        if marked or active:
            painter.setPen(QPen(colour(role), 1.2))
            painter.setBrush(colour(role if marked else "paper"))
            painter.drawEllipse(area)
            painter.setPen(colour("paper" if marked else role))
            painter.drawText(area, _FLAG.AlignCenter, "+" if good else "−")


class CardPainter(QStyledItemDelegate):
    def __init__(self, view: "CardList") -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._view.gridSize()

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        view, state, box = self._view, option.state, option.rect.adjusted(1, 1, -1, -1)
        cards, row = view.cards, int(view.cards.rows[index.row()])
        current = bool(state & QStyle.StateFlag.State_Selected)
        active = current or bool(state & QStyle.StateFlag.State_MouseOver)
        painter.save()
        painter.setRenderHints(_SMOOTH)
        painter.setFont(option.font)
        if active or cards.are_texts:
            ground = "tint" if active else "ground"
            painter.setPen(colour("accent" if current and view.hasFocus() else ground))
            painter.setBrush(colour(ground))
            painter.drawRoundedRect(box.adjusted(1, 1, -1, -1) if cards.are_texts else box, 5, 5)
        seen = view.pictures.get(cards.collection, row, view.face_height * view.devicePixelRatio())
        lines = self._lines(index.row())
        if cards.are_texts:
            self._paint_text(painter, box, seen, lines)
        else:
            self._paint_picture(painter, box, seen, lines)
        if cards.query and view.markable:
            mark = cards.query.mark(cards.collection.ids[row])
            _draw_marks(painter, view.mark_box(option.rect), mark, active)
        painter.restore()

    def _lines(self, place: int) -> list[_Line]:
        """The item's name, its caption, a mesh's size, and its distance."""
        cards = self._view.cards
        collection, query, row = cards.collection, cards.query, int(cards.rows[place])
        wanted = query.label(collection) if query and cards.distances is not None else ""
        mark, role = ("✓ ", "good") if collection.label(row) == wanted else ("✗ ", "bad")
        if cards.complete is not None and place >= cards.complete:  # no miss, as no hit is left
            wanted = ""
        role = role if wanted else "muted"
        lines = [(collection.name(row), "muted" if cards.are_texts else "ink")]
        if self._view.has_captions:
            is_class = collection.caption_column is collection.label_column
            lines.append((caption(collection, row), role if is_class else "muted"))
        if collection.size_columns:
            lines.append((size_words(collection.size(row)), "muted"))
        if cards.distances is not None and query and (marked := query.mark(collection.ids[row])):
            lines.append((f"marked {marked}", marked))
        elif cards.distances is not None:
            gap = float(cards.distances[place])
            if gap <= 1e-5 * float(cards.distances.max()):  # the rounding of a copy's 0
                gap = 0.0
            figure = f"{gap:.0f}" if (cards.distances % 1 == 0).all() else shown(gap)  # bits
            lines.append((mark + figure if wanted else figure, role))
        return lines

    def _paint_picture(
        self, painter: QPainter, box: QRect, seen: Shown | None, lines: list[_Line]
    ) -> None:
        side, line = self._view.face_height, painter.fontMetrics().height()
        frame = QRect(box.center().x() - side // 2, box.top() + 2, side, side)
        if seen is not None:
            draw_face(painter, frame, seen)
        area = QRect(box.left() + 2, frame.bottom() + 2, box.width() - 4, line)
        if self._view.name_lines > 1:
            draw_prose(painter, area.adjusted(0, 0, 0, line), lines[0][0], centred=True)
        else:
            _draw_line(painter, area, lines[0], _FLAG.AlignCenter)
        for place, each in enumerate(lines[1:], self._view.name_lines):
            _draw_line(painter, area.translated(0, place * line), each, _FLAG.AlignCenter)

    def _paint_text(
        self, painter: QPainter, box: QRect, seen: Shown | None, lines: list[_Line]
    ) -> None:
        """The name and the distance share the last line, below the caption."""
        line, view = painter.fontMetrics().height(), self._view
        frame = QRect(
            box.left() + GAP, box.top() + GAP - 2, box.width() - 2 * GAP, view.face_height
        )
        if seen is not None:
            draw_face(painter, frame, seen, view.cards.words)
        area = QRect(frame.left(), frame.bottom() + 3, frame.width(), line)
        if view.has_captions:
            _draw_line(painter, area, lines[1], _FLAG.AlignLeft)
            area.translate(0, line)
        if view.cards.distances is not None:
            _draw_line(painter, area, lines[-1], _FLAG.AlignRight)
            area.adjust(0, 0, -painter.fontMetrics().horizontalAdvance(lines[-1][0]) - GAP, 0)
        _draw_line(painter, area, lines[0], _FLAG.AlignLeft)


def _draw_line(painter: QPainter, area: QRect, line: _Line, side: Qt.AlignmentFlag) -> None:
    """A line that is a little too long is set narrower, and then cut short."""
    font, wanted = painter.font(), painter.fontMetrics().horizontalAdvance(line[0])
    painter.save()
    if area.width() < wanted < 1.2 * area.width():
        font.setStretch(100 * area.width() // wanted - 2)
        painter.setFont(font)
    painter.setPen(colour(line[1]))
    text = painter.fontMetrics().elidedText(line[0], Qt.TextElideMode.ElideRight, area.width())
    painter.drawText(area, side | Qt.TextFlag.TextSingleLine, text)
    painter.restore()


def draw_face(
    painter: QPainter, frame: QRect, seen: Shown, words: frozenset[str] = frozenset()
) -> None:
    if isinstance(seen, str):
        draw_prose(painter, frame, seen, spans_of(words, seen) if words else ())
    elif seen.isNull():
        painter.setPen(colour("muted"))
        painter.drawText(frame, _FLAG.AlignCenter, "no preview")
    else:
        painter.drawImage(frame, seen)
