"""A table whose headers explain their scores."""

from collections.abc import Collection, Mapping
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from shapescope.core.present.glossary import GLOSSARY
from shapescope.core.present.tables.score_columns import Look
from shapescope.core.present.tokens import GAP
from shapescope.core.tables.writing import Table
from shapescope.core.wording import natural_key

from ..theme import colour, sized
from .controls import tip_text

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_ROLE = Qt.ItemDataRole
_PADDING = 4  # at either side of a cell's text


class _Model(QAbstractTableModel):
    """Line i shows the table's row `order[i]`."""

    table = Table("", [], [])
    order: list[int] = []  # noqa: RUF012
    looks: Mapping[str, Look] = {}
    sorting: tuple[int, bool] | None = None  # a column, and whether it descends

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.order)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.table.headers)

    def look(self, column: int) -> Look:
        header = self.table.headers[column]
        return self.looks.get(header, Look(header))

    def text(self, row: int, column: int) -> str:
        cell = self.table.rows[row][column]
        if isinstance(cell, str):
            return cell
        return "–" if cell is None else self.look(column).write(cell)

    def alignment(self, column: int) -> Qt.AlignmentFlag:
        words = not self.table.rows or isinstance(self.table.rows[0][column], str)
        side = Qt.AlignmentFlag.AlignLeft if words else Qt.AlignmentFlag.AlignRight
        return side | Qt.AlignmentFlag.AlignVCenter

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        if role == _ROLE.TextAlignmentRole:
            return self.alignment(index.column())
        if (self.order[index.row()], index.column()) in self.table.best:
            if role == _ROLE.ForegroundRole:
                return colour("accent")
            if role == _ROLE.BackgroundRole:
                return colour("tint")
        if role not in (_ROLE.DisplayRole, _ROLE.ToolTipRole):
            return None
        text = self.text(self.order[index.row()], index.column())
        meaning = GLOSSARY.get(self.table.headers[index.column()])
        return text if role == _ROLE.DisplayRole else tip_text(meaning or text)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Vertical or section >= len(self.table.headers):
            return None
        arrows = {(section, False): " ▲", (section, True): " ▼"}
        texts: dict[int, str] = {
            _ROLE.DisplayRole: self.look(section).title
            + arrows.get(self.sorting or (-1, False), ""),
            _ROLE.ToolTipRole: tip_text(GLOSSARY.get(self.table.headers[section], "")),
        }
        return texts.get(role)


class _Header(QHeaderView):
    """Each column's title, with its smaller lines below it."""

    def __init__(self, model: _Model) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._model = model
        self.setSectionsClickable(True)

    def _lines(self, column: int) -> list[tuple[str, QFont, str]]:
        """Return each line's text, font and colour."""
        title = self._model.headerData(column, self.orientation(), _ROLE.DisplayRole)
        small = sized(self.font(), "small")
        below = [(line, small, "muted") for line in self._model.look(column).below]
        return [(title, sized(self.font(), "body", bold=True), "ink"), *below]

    def sectionSizeFromContents(self, column: int) -> QSize:
        sizes = [QFontMetrics(font).size(0, text) for text, font, _ in self._lines(column)]
        return QSize(max(s.width() for s in sizes), sum(s.height() for s in sizes) + GAP)

    def paintSection(self, painter: QPainter, rect: QRect, column: int) -> None:
        painter.fillRect(rect.left(), rect.bottom(), rect.width(), 1, colour("line"))
        line = rect.adjusted(_PADDING, GAP // 2, -_PADDING, 0)
        for text, font, role in self._lines(column):
            metrics = QFontMetrics(font)
            line.setHeight(metrics.height())
            painter.setFont(font)
            painter.setPen(colour(role))
            fitting = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, line.width())
            painter.drawText(line, self._model.alignment(column), fitting)
            line.translate(0, line.height())


class TableView(QTableView):
    """Signals and methods count the table's own rows, however the user has sorted them."""

    chosen = Signal(int)
    selected = Signal(list)

    def __init__(self, *, several: bool = False) -> None:
        super().__init__()
        self._model = _Model(self)
        self._quiet = False
        self._hidden: Collection[str] = ()
        self._widths: dict[int, int] = {}  # of the columns in view
        self._header = _Header(self._model)
        self.setHorizontalHeader(self._header)
        self.setModel(self._model)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(
            self.SelectionMode["ExtendedSelection" if several else "SingleSelection"]
        )
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(2 * GAP)
        self.verticalHeader().setDefaultSectionSize(22)
        self._header.sectionClicked.connect(self._sort_by)
        for signal in (self.clicked, self.activated):
            signal.connect(self._choose)
        self.selectionModel().selectionChanged.connect(self._tell_selection)

    @property
    def table(self) -> Table:
        return self._model.table

    def as_shown(self) -> Table:
        """For export: in the order shown, with every column, its own header and its numbers."""
        return Table(
            self.table.title, self.table.headers, [self.table.rows[i] for i in self._model.order]
        )

    def show_table(
        self, table: Table, looks: Mapping[str, Look] | None = None, hidden: Collection[str] = ()
    ) -> None:
        """Some columns may have their own `looks`, and some be `hidden`."""
        if list(table.headers) != list(self.table.headers):
            self._model.sorting = None
        self._model.looks, self._hidden = looks or {}, hidden
        self._fill(table)

    def _fill(self, table: Table) -> None:
        order = list(range(len(table.rows)))
        if self._model.sorting:
            column, descending = self._model.sorting
            cells = [row[column] for row in table.rows]
            keys: list[Any] = [natural_key(c) if isinstance(c, str) else c for c in cells]
            known = (line for line in order if cells[line] is not None)
            unknown = [line for line in order if cells[line] is None]
            order = sorted(known, key=keys.__getitem__, reverse=descending) + unknown
        self._model.beginResetModel()
        self._model.table, self._model.order = table, order
        self._model.endResetModel()
        self.setAccessibleName(table.title)
        self.ensurePolished()
        self._widths = {}
        for column, header in enumerate(table.headers):
            self.setColumnHidden(column, header in self._hidden)
            if header not in self._hidden:
                self._widths[column] = self._needed_width(column)
        self._spread()

    def _needed_width(self, column: int) -> int:
        """Judged by the header and some sixty cells."""
        count = len(self.table.rows)
        texts = [self._model.text(row, column) for row in range(0, count, count // 60 + 1)]
        widest = max(map(self.fontMetrics().horizontalAdvance, texts), default=0)
        return min(260, max(widest, self._header.sectionSizeHint(column))) + 3 * _PADDING

    def clear(self) -> None:
        self.show_table(Table("", [], []))

    def _spread(self) -> None:
        """Spare room is shared out. If a little is lacking, the first column shrinks."""
        spare = self.viewport().width() - sum(self._widths.values())
        for column, width in self._widths.items():
            lacking = column == 0 and 0 < -spare <= width - 12 * GAP
            extra = spare if lacking else min(max(spare, 0) // len(self._widths), 8 * GAP)
            self.setColumnWidth(column, width + extra)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._spread()

    def select(self, rows: Collection[int]) -> None:
        """Select rows without emitting `selected`."""
        lines = [i for i, row in enumerate(self._model.order) if row in rows]
        picked = QItemSelection()
        present, last = set(lines), self._model.columnCount() - 1
        starts = (line for line in lines if line - 1 not in present)
        for start, end in zip(starts, (line for line in lines if line + 1 not in present)):
            picked.select(self._model.index(start, 0), self._model.index(end, last))
        self._quiet = True
        self.selectionModel().select(picked, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._quiet = False
        if len(lines) == 1:
            self.scrollTo(self._model.index(lines[0], 0))

    def _selected_rows(self) -> list[int]:
        spans = self.selectionModel().selection()
        return [
            self._model.order[i]
            for n in range(spans.count())
            for i in range(spans.at(n).top(), spans.at(n).bottom() + 1)
        ]

    def _sort_by(self, column: int) -> None:
        rows = self._selected_rows()
        self._model.sorting = (column, self._model.sorting == (column, False))
        self._fill(self.table)
        self.select(set(rows))

    def _choose(self, index: QModelIndex) -> None:
        self.chosen.emit(self._model.order[index.row()])

    def _tell_selection(self) -> None:
        if not self._quiet:
            self.selected.emit(self._selected_rows())
