"""The selected items in one line, from which one is picked."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QScrollBar, QWidget

from shapescope.core.present.tokens import GAP
from shapescope.core.wording import counted

from ...model.workbench import Workbench
from ...widgets.controls import Name, column, label, row
from ...widgets.items.card_painter import Cards
from ...widgets.items.faces import Faces, face_grid

_ACROSS = 5


class SelectionStrip(QWidget):
    """It keeps its height while nothing is selected, and then says how to select."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self.title, self.order = label(role="heading"), Name(role="small")
        self.faces = Faces(bench.pictures, _ACROSS)
        self.scroll_bar = QScrollBar(Qt.Orientation.Horizontal)
        self.order.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.title.setFixedHeight(3 * GAP)
        self.setLayout(column(row(self.title, (self.order, 1)), self.faces, self.scroll_bar, gap=0))
        self.scroll_bar.valueChanged.connect(self._show_page)
        self.faces.pointed.connect(bench.selection.point)
        self.faces.looked.connect(bench.selection.look_at)
        bench.selection.rows_changed.connect(self._list)
        bench.selection.current_changed.connect(self._show_page)
        bench.document.changed.connect(self._list)

    def _list(self) -> None:
        selection = self._bench.selection
        count, pitch = face_grid(self._bench.study.collection, self.width(), _ACROSS)
        is_empty = not len(selection.rows)
        self.title.setText("Other items" if is_empty else counted(len(selection.rows), "item"))
        self.order.setText(selection.ranked[1] if selection.ranked else "")
        self.faces.message = "Click a cell on any map, or draw round several." if is_empty else ""
        self.faces.setFixedHeight(pitch)
        self.scroll_bar.setPageStep(count)
        self.scroll_bar.setRange(0, max(len(selection.rows) - count, 0))
        self.scroll_bar.setEnabled(self.scroll_bar.maximum() > 0)
        self.scroll_bar.setValue(0)
        self._show_page()

    def _show_page(self) -> None:
        selection, start = self._bench.selection, self.scroll_bar.value()
        rows = selection.ranked[0] if selection.ranked else selection.rows
        page = rows[start : start + self.scroll_bar.pageStep()]
        self.faces.current = selection.current
        self.faces.show_cards(Cards(self._bench.study.collection, page))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._list()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.scroll_bar.event(event)
