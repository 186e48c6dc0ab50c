"""The items under the pointer, on a card that leaves their map free."""

import math

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFrame, QWidget

from shapescope.core.arrays import IntArray
from shapescope.core.present.tokens import GAP

from ...model.workbench import Workbench
from ...widgets.controls import Name, column, styled
from ...widgets.items.card_painter import Cards
from ...widgets.items.faces import Faces, face_grid

_WIDTH = 38 * GAP
_PICTURES, _TEXTS = 5, 2


def spread(rows: IntArray, count: int) -> IntArray:
    """Return up to `count` of the rows, from all over the list, which is often sorted by class."""
    return rows[np.linspace(0, len(rows) - 1, min(count, len(rows))).astype(int)]


class Peek(QFrame):
    def __init__(self, bench: Workbench, parent: QWidget) -> None:
        super().__init__(parent)
        self._bench = bench
        self.title, self.detail = Name(), Name(role="small")
        self.faces = Faces(bench.pictures, _PICTURES)
        parts = column(self.title, self.detail, self.faces, margin=GAP, gap=2)
        styled(self, "popup").setLayout(parts)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFixedWidth(_WIDTH)
        self.hide()

    def show_beside(self, view: QWidget, rows: IntArray, title: str, detail: str) -> None:
        """Show the card above the `view`, or below it if that lies low and leaves room."""
        collection, window = self._bench.study.collection, view.window()
        across, pitch = face_grid(collection, _WIDTH - 2 * GAP - 2, _PICTURES)
        some = spread(rows, _TEXTS if collection.shows_texts else _PICTURES)
        self.setParent(window)
        self.title.setText(title)
        self.detail.setText(detail)
        self.detail.setVisible(bool(detail))
        self.faces.show_cards(Cards(collection, some))
        self.faces.setFixedHeight(math.ceil(len(some) / across) * pitch)
        self.adjustSize()
        corner = view.mapTo(window, QPoint())
        above, below = corner.y() - self.height() - 4, corner.y() + view.height() + 4
        is_low = corner.y() > window.height() / 3 and below + self.height() < window.height()
        left = corner.x() + (view.width() - _WIDTH) // 2
        self.move(min(max(left, 0), window.width() - _WIDTH), below if is_low else max(above, 0))
        self.raise_()
        self.show()
