"""A view that does its work only while it can be seen."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ..model.workbench import Workbench


class LazyView(QWidget):
    """`refresh` runs after `invalidate`, or a change of study, as soon as the view is visible."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.bench = bench
        self._stale = True
        bench.document.changed.connect(self.invalidate)

    def invalidate(self) -> None:
        self._stale = not (self.isVisible() and self.bench.study.spaces)
        if not self._stale:
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self.invalidate()

    def refresh(self) -> None:
        raise NotImplementedError
