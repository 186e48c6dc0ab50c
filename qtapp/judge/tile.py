"""One item of a screen, large, and with nothing that names it or its class."""

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from shapescope.core.present.tokens import GAP, TYPE

from ..model.pictures import Shown
from ..model.workbench import Workbench
from ..theme import colour
from ..widgets.controls import tip
from ..widgets.drawing import draw_box
from ..widgets.items.card_painter import SMOOTH, draw_face
from ..widgets.items.prose import draw_elided

_CENTRED = Qt.AlignmentFlag.AlignCenter
_LETTER = 0.85  # a letter's area in wrapped text, as a share of the font size squared


class Tile(QAbstractButton):
    """A candidate that can be marked has the `key` that does so.

    `played` is a click on a sound's own button, or anywhere on the query.
    """

    played = Signal()

    def __init__(self, bench: Workbench, key: str = "", *, is_query: bool = False) -> None:
        super().__init__()
        self._bench, self._key = bench, key
        self._is_query = is_query
        self.row: int | None = None
        self.face: Shown | None = None
        self.verb = "Alike"
        self.setCheckable(bool(key))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if key else Qt.FocusPolicy.NoFocus)
        self.setAccessibleName("Query" if is_query else f"Candidate {key}".strip())
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        if key:
            self.setCursor(Qt.CursorShape.PointingHandCursor)
        bench.pictures.arrived.connect(self.update)

    def sizeHint(self) -> QSize:
        return QSize(10 * GAP, 10 * GAP)

    def show_item(self, row: int | None, marked: bool = False, face: Shown | None = None) -> None:
        """A `face` is shown in place of the item's own, or stands for a query from outside."""
        self.row, self.face = row, face
        tip(self, face if isinstance(face, str) else "")
        self.setChecked(marked)
        self.update()

    def _bar(self) -> QRect:
        side = self.fontMetrics().height() + GAP
        return QRect(GAP, GAP, self.width() - 2 * GAP, side)

    def _play_area(self) -> QRect:
        bar = self._bar()
        area = QRect(bar.right() - 8 * GAP, bar.top(), 8 * GAP, bar.height())
        return area if self._bench.display.plays else QRect()

    def _seen(self, side: int) -> Shown | None:
        collection = self._bench.study.collection
        if self.face is not None or self.row is None or self.row >= len(collection):
            return self.face
        return self._bench.pictures.get(collection, self.row, side * self.devicePixelRatio())

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.row is None and self.face is None:
            return
        marked, bar = self.isChecked(), self._bar()
        has_bar = self._key or self._is_query or self._bench.display.plays
        room = self.rect().adjusted(GAP, bar.bottom() + GAP // 2 if has_bar else GAP, -GAP, -GAP)
        with QPainter(self) as painter:
            painter.setRenderHints(SMOOTH)
            edge = "good" if marked else "accent" if self.hasFocus() else "line"
            fill = "tint" if self._is_query else "paper"
            if has_bar or self._bench.study.collection.shows_texts:
                box = self.rect().adjusted(2, 2, -2, -2)
                draw_box(painter, box, edge, fill, 3 if marked else 1)
            self._paint_bar(painter, bar)
            seen = self._seen(min(room.width(), room.height()))
            if isinstance(seen, str):
                room, font = room.adjusted(2, 2, -2, 0), self.font()
                fitting = abs(room.width() * room.height() / _LETTER / (len(seen) + 1)) ** 0.5
                font.setPixelSize(max(TYPE["body"], min(TYPE["headline"], int(fitting))))
                painter.setFont(font)
            draw_face(painter, room, seen)

    def _paint_bar(self, painter: QPainter, bar: QRect) -> None:
        marked, badge = self.isChecked(), QRect(bar.topLeft(), QSize(1, 1) * bar.height())
        if self._key:
            painter.setPen(QPen(colour("accent"), 2) if self.hasFocus() else Qt.PenStyle.NoPen)
            painter.setBrush(colour("good" if marked else "ground"))
            painter.drawEllipse(badge)
            painter.setPen(colour("paper" if marked else "ink"))
            painter.drawText(badge, _CENTRED, self._key)
        words, side = bar.adjusted(badge.width() + GAP, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter
        if self._is_query:
            draw_elided(painter, bar.adjusted(2, 0, 0, 0), "Query", side, "muted")
        elif marked:
            draw_elided(painter, words, f"✓ {self.verb}", side, "good")
        draw_elided(painter, self._play_area(), "▶ Play", role="accent")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._play_area().contains(event.position().toPoint()) or self._is_query:
            self.played.emit()
        else:
            super().mousePressEvent(event)
