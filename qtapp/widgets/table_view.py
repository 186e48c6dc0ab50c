"""A table whose headers explain their scores."""

from collections.abc import Collection
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QTableView

from shapescope.core.present.glossary import GLOSSARY
from shapescope.core.tables.writing import Table, shown
from shapescope.core.wording import natural_key

from ..theme import GAP, colour
from .controls import tip_text

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_ROLE = Qt.ItemDataRole


class _Model(QAbstractTableModel):
    """Line i shows the table's row `order[i]`."""

    table = Table("", [], [])
    order: list[int] = []  # noqa: RUF012
    sorting: tuple[int, bool] | None = None  # a column, and whether it descends

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.order)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.table.headers)

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        words = not self.table.rows or isinstance(self.table.rows[0][column], str)
        side = Qt.AlignmentFlag.AlignLeft if words else Qt.AlignmentFlag.AlignRight
        return side | Qt.AlignmentFlag.AlignVCenter

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        if role == _ROLE.TextAlignmentRole:
            return self._alignment(index.column())
        if (self.order[index.row()], index.column()) in self.table.best:
            if role == _ROLE.ForegroundRole:
                return colour("accent")
            if role == _ROLE.BackgroundRole:
                return colour("tint")
        if role not in (_ROLE.DisplayRole, _ROLE.ToolTipRole):
            return None
        text = shown(self.table.rows[self.order[index.row()]][index.column()])
        meaning = GLOSSARY.get(self.table.headers[index.column()])
        return text if role == _ROLE.DisplayRole else tip_text(meaning or text)

    def caption(self, header: str) -> str:
        """A table of many scores fits better with its headers on two lines."""
        return (
            header.replace(" ", "\n") if header in GLOSSARY and self.columnCount() > 10 else header
        )

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Vertical or section >= len(self.table.headers):
            return None
        if role == _ROLE.TextAlignmentRole:
            return self._alignment(section)
        header = self.table.headers[section]
        arrows = {(section, False): " ▲", (section, True): " ▼"}
        texts: dict[int, str] = {
            _ROLE.DisplayRole: self.caption(header) + arrows.get(self.sorting or (-1, False), ""),
            _ROLE.ToolTipRole: tip_text(GLOSSARY.get(header, "")),
        }
        return texts.get(role)


class TableView(QTableView):
    """Signals and methods count the table's own rows, however the user has sorted them."""

    chosen = Signal(int)
    selected = Signal(list)

    def __init__(self, *, several: bool = False) -> None:
        super().__init__()
        self._model = _Model(self)
        self._quiet = False
        self._widths: list[int] = []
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
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().sectionClicked.connect(self._sort_by)
        for signal in (self.clicked, self.activated):
            signal.connect(self._choose)
        self.selectionModel().selectionChanged.connect(self._tell_selection)

    @property
    def table(self) -> Table:
        return self._model.table

    def as_shown(self) -> Table:
        return Table(
            self.table.title, self.table.headers, [self.table.rows[i] for i in self._model.order]
        )

    def show_table(self, table: Table) -> None:
        if list(table.headers) != list(self.table.headers):
            self._model.sorting = None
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
        measure, some = self.fontMetrics().horizontalAdvance, table.rows[:: len(order) // 60 + 1]
        across = Qt.Orientation.Horizontal
        captions = [self._model.headerData(i, across) for i in range(len(table.headers))]
        texts = ["\n".join(map(shown, cells)) for cells in zip(captions, *some)]
        self._widths = [min(260, max(map(measure, text.split("\n"))) + 11) for text in texts]
        self._spread()

    def clear(self) -> None:
        self.show_table(Table("", [], []))

    def fit_height(self, rows: int) -> None:
        self.setFixedHeight(22 * rows + 26)

    def _spread(self) -> None:
        """Spare room is shared out. If a little is lacking, the first column shrinks."""
        spare = self.viewport().width() - sum(self._widths)
        for column, width in enumerate(self._widths):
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
        self.show_table(self.table)
        self.select(set(rows))

    def _choose(self, index: QModelIndex) -> None:
        self.chosen.emit(self._model.order[index.row()])

    def _tell_selection(self) -> None:
        if not self._quiet:
            self.selected.emit(self._selected_rows())
