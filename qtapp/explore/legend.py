"""The groups of an atlas, with their colours and sizes."""

import numpy as np
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from shapescope.core.mapping.atlas import Exploration
from shapescope.core.present.charts.score_charts import shortened
from shapescope.core.present.colours import class_colour

from ..theme import colour
from ..widgets.controls import tip_text

_MOST = 300
_CODE = Qt.ItemDataRole.UserRole


class Legend(QListWidget):
    """The largest groups first. `picked` gives the code of the one that was clicked."""

    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._shown: list[tuple[int, str]] = []
        self.setAccessibleName("Legend")
        self.setIconSize(QSize(10, 10))
        self.setResizeMode(self.ResizeMode.Adjust)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for signal in (self.itemClicked, self.itemActivated):
            signal.connect(lambda item: self.picked.emit(item.data(_CODE)))

    def show_groups(self, found: Exploration) -> None:
        sizes = np.bincount(found.codes + 1)[1:]
        codes = np.argsort(-sizes, kind="stable")[: min(_MOST, np.count_nonzero(sizes))].tolist()
        shown = [(code, f"{shortened(found.names[code], 22)}  {sizes[code]:,}") for code in codes]
        if shown == self._shown:
            return
        self._shown = shown
        self.clear()
        for code, text in shown:
            swatch = QPixmap(10, 10)
            swatch.fill(colour(class_colour(code)))
            icon = QIcon(swatch)
            icon.addPixmap(swatch, QIcon.Mode.Selected)
            item = QListWidgetItem(icon, text, self)
            item.setData(_CODE, code)
            item.setToolTip(tip_text(found.names[code]))

    def set_horizontal(self, horizontal: bool) -> None:
        """Lay the entries out in rows, for a place below the maps, or else in one column."""
        self.setFlow(self.Flow.LeftToRight if horizontal else self.Flow.TopToBottom)
        self.setWrapping(horizontal)
        self.setSpacing(2 if horizontal else 1)
