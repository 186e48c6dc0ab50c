"""A change of the query, and its strength."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider, QWidget

from shapescope.core.present.tokens import GAP

from ..model.retrieval.query_changes import STEPS, QueryChanges
from .controls import Choice, row, tip


class ChangeSlider(QWidget):
    """The slider shows once a change is chosen."""

    def __init__(self, changes: QueryChanges) -> None:
        super().__init__()
        self._changes = changes
        self.kind = Choice(
            ["Unchanged"],
            self._choose,
            "Change the query, and see whether the original is still found (X).",
        )
        self.kind.setAccessibleName("Change the query")
        self.kind.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.strength = tip(QSlider(Qt.Orientation.Horizontal), "Weaker or stronger (, and .).")
        self.strength.setAccessibleName("Strength of the change")
        self.strength.setMinimumWidth(18 * GAP)
        self.strength.valueChanged.connect(self._move)
        self.setLayout(row(self.kind, (self.strength, 1)))
        changes.changed.connect(self._follow)
        self._follow()

    def _choose(self) -> None:
        self._changes.choose([None, *self._changes.offered][self.kind.currentIndex()])

    def _move(self, value: int) -> None:
        self._changes.move_to(value * STEPS // self.strength.maximum())

    def _follow(self) -> None:
        change, offered = self._changes.change, self._changes.offered
        titles = ["Unchanged", *(each.title for each in offered)]
        if titles != self.kind.texts:
            self.kind.offer(titles)
        self.kind.show_value(change.title if change else "")
        self.kind.setVisible(bool(offered))
        self.setEnabled(self._changes.original is not None)
        self.strength.setVisible(bool(change))
        most = STEPS if change and len(change.strengths) > 1 else 1
        with QSignalBlocker(self.strength):
            self.strength.setRange(0, most)
            self.strength.setSingleStep(max(1, most // 20))
            self.strength.setPageStep(max(1, most // 5))
            self.strength.setValue(self._changes.step * most // STEPS)
