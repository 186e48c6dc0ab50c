"""The groups of duplicates, each a line of pictures."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QRect, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QListView, QStyledItemDelegate, QStyleOptionViewItem

from shapescope.core.duplicates.grouping import Group
from shapescope.core.present.captions import size_words
from shapescope.core.present.tables.duplicate_tables import short_words
from shapescope.core.present.tokens import GAP

from ..model.workbench import Workbench
from ..widgets.drawing import draw_box
from ..widgets.items.card_painter import SMOOTH, draw_face
from ..widgets.items.prose import draw_elided
from ..widgets.table_view import Index

_FLAG = Qt.AlignmentFlag
_DECISIONS = {
    "open": ("", "muted"),
    "confirmed": ("✓ Confirmed", "good"),
    "rejected": ("✗ Rejected", "bad"),
}


class GroupList(QListView):
    """`member` is the place of the chosen item in the current group. Exact copies are one item."""

    moved = Signal()

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.bench = bench
        self.member = 1
        self._model = QStringListModel(self)
        self.groups: Sequence[Group] = ()
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setModel(self._model)
        self.setItemDelegate(_Painter(self))
        self.setUniformItemSizes(True)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAccessibleName("Groups of duplicates")
        self.selectionModel().currentChanged.connect(lambda: self._choose(1))
        bench.pictures.arrived.connect(self._repaint)

    @property
    def group(self) -> Group | None:
        index = self.currentIndex()
        return self.groups[index.row()] if index.isValid() else None

    def show_groups(self, groups: Sequence[Group]) -> None:
        """List the groups. The cursor stays on its group or, if that is gone, on its line."""
        before = self.group
        place = self.currentIndex().row()
        member = self.member
        scrolled = self.verticalScrollBar().value()
        self.groups = groups
        self._model.setStringList([f"{len(each.rows)} items, {each.decision}" for each in groups])
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)
        same = [n for n, group in enumerate(groups) if before and group.rows == before.rows]
        self.go_to(same[0] if same else place)
        self._choose(member if same else 1)

    def go_to(self, place: int) -> None:
        self.setCurrentIndex(self._model.index(min(max(place, 0), len(self.groups) - 1)))

    def _choose(self, member: int) -> None:
        self.member = max(0, min(member, len(self.group.members) - 1)) if self.group else 1
        self._repaint()
        self.moved.emit()

    def _repaint(self) -> None:
        self.viewport().update()

    def cells(self, index: Index) -> dict[int, QRect]:
        """Return the boxes of the members that fit: the first, and others up to the chosen one."""
        box, line = self.visualRect(index).adjusted(GAP, 0, -GAP, -GAP), self.fontMetrics().height()
        count = len(self.groups[index.row()].members)
        least = (14 if self.bench.study.collection.shows_texts else 9) * line
        across = max(2, box.width() // least)
        last = self.member if index == self.currentIndex() else 1
        start = max(1, last - across + 2)
        places = [0, *range(start, min(count, start + across - 1))]
        width, top = box.width() // len(places), box.top() + line + GAP
        return {
            place: QRect(box.left() + n * width, top, width, box.bottom() - top)
            for n, place in enumerate(places)
        }

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        index = self.indexAt(point)
        cells = self.cells(index) if index.isValid() else {}
        super().mousePressEvent(event)
        for place, cell in cells.items():
            if cell.contains(point):
                self._choose(place)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key())):
            self._choose(self.member + step)
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """The groups have no names to type."""


class _Painter(QStyledItemDelegate):
    def __init__(self, view: GroupList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        lines = 12 if self._view.bench.study.collection.has_pictures else 8
        return QSize(GAP, lines * self._view.fontMetrics().height() + 2 * GAP)

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        view, group = self._view, self._view.groups[index.row()]
        current, cells = index == view.currentIndex(), view.cells(index)
        box = option.rect.adjusted(1, 1, -2, -GAP // 2)
        painter.save()
        painter.setRenderHints(SMOOTH)
        edge = "accent" if current and view.hasFocus() else "line"
        draw_box(painter, box, edge, "tint" if current else "paper")
        heading = box.adjusted(GAP, GAP // 2, -GAP, 0)
        shown = "" if len(cells) == len(group.members) else f", {len(cells)} shown"
        words, role = _DECISIONS[group.decision]
        draw_elided(painter, heading, f"{len(group.rows):,} items{shown}", _FLAG.AlignLeft, "muted")
        draw_elided(painter, heading, words, _FLAG.AlignRight, role)
        painter.setOpacity(0.45 if group.decision == "rejected" else 1)
        for place, cell in cells.items():
            if current and place == view.member and len(group.members) > 1:
                draw_box(painter, cell, "accent", "paper")
            self._paint_member(painter, cell.adjusted(4, 3, -4, -2), group, place)
        painter.restore()

    def _paint_member(self, painter: QPainter, cell: QRect, group: Group, place: int) -> None:
        bench = self._view.bench
        row = group.members[place][0]
        metrics = painter.fontMetrics()
        collection, line = bench.study.collection, metrics.height()
        relation = short_words(group.matches[place - 1]) if place else ""
        if (count := len(group.members[place])) > 1:
            relation = ", ".join(filter(None, [f"{count:,} identical", relation]))
        name = collection.ids[row] if collection.folder else collection.name(row)
        lines = [(name, "ink"), (relation or "first", "accent" if relation else "muted")]
        if size := collection.size(row):
            lines.append((size_words(size), "muted"))
        room = cell.adjusted(0, 0, 0, -len(lines) * line)
        seen = bench.pictures.get(collection, row, room.height() * self._view.devicePixelRatio())
        draw_face(painter, room, seen)
        side = _FLAG.AlignLeft if collection.shows_texts else _FLAG.AlignHCenter
        for number, (text, role) in enumerate(lines):
            area = QRect(cell.left(), room.bottom() + number * line, cell.width(), line)
            draw_elided(painter, area, text, side, role)
