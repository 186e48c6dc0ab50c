"""The first screen where spaces fall into camps: a row of results from each, to choose from."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QWidget

from shapescope.core.evaluation.judging.item_judging import CANDIDATES, Question
from shapescope.core.evaluation.verdict.camps import MOST_CAMPS
from shapescope.core.present.tokens import GAP

from ..model.workbench import Workbench
from ..widgets.controls import button, column, row, styled
from .tile import Tile


class ChoiceRow(QFrame):
    """A click anywhere on it chooses it, except on a sound, which plays."""

    chosen = Signal()

    def __init__(self, bench: Workbench, number: int) -> None:
        super().__init__()
        self.tiles = [Tile(bench) for _ in range(CANDIDATES // 2)]
        self.button = button("Like these", self.chosen.emit, f"Or press {number}.", "primary")
        self.button.setAccessibleName(f"Like the results in row {number}")
        for tile in self.tiles:
            tile.clicked.connect(self.chosen)
        parts = row(*((tile, 1) for tile in self.tiles), self.button, margin=GAP, gap=GAP // 2)
        styled(self, "choice").setLayout(parts)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.chosen.emit()


class Choices(QWidget):
    """`chosen` gives the place of the row."""

    chosen = Signal(int)

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self.rows = [ChoiceRow(bench, place + 1) for place in range(MOST_CAMPS)]
        for place, each in enumerate(self.rows):
            each.chosen.connect(partial(self.chosen.emit, place))
        self.setLayout(column(*((each, 1) for each in self.rows)))

    def show_question(self, question: Question, faces: dict[str, str]) -> None:
        collection = self._bench.study.collection
        for place, each in enumerate(self.rows):
            names = question.choices[place] if place < len(question.choices) else ()
            each.setVisible(bool(names))
            for number, tile in enumerate(each.tiles):
                tile.setVisible(number < len(names))
                if number < len(names):
                    tile.show_item(collection.row(names[number]), face=faces.get(names[number]))
