"""Each contender's chance of being the best, as bars."""

from collections.abc import Mapping

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ..theme import GAP, colour
from ..widgets.prose import draw_elided

_MOST = 5


class Chances(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.chances: dict[str, float] = {}
        self.setAccessibleName("Chance of being the best")

    def show_chances(self, chances: Mapping[str, float]) -> None:
        likeliest = sorted(chances, key=lambda name: -chances[name])[:_MOST]
        self.chances = {name: chances[name] for name in likeliest}
        self.setAccessibleDescription(", ".join(f"{n} {c:.0%}" for n, c in self.chances.items()))
        self.updateGeometry()
        self.update()

    def _step(self) -> int:
        return self.fontMetrics().height() + GAP + 4

    def minimumSizeHint(self) -> QSize:
        return QSize(10 * GAP, len(self.chances) * self._step())

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics = self.fontMetrics()
        with QPainter(self) as painter:
            for place, (name, chance) in enumerate(self.chances.items()):
                line = QRect(0, place * self._step(), self.width(), metrics.height())
                share = "> 99%" if chance > 0.99 else "< 1%" if chance < 0.01 else f"{chance:.0%}"
                painter.setPen(colour("ink"))
                draw_elided(
                    painter, line.adjusted(0, 0, -6 * GAP, 0), name, Qt.AlignmentFlag.AlignLeft
                )
                painter.drawText(line, Qt.AlignmentFlag.AlignRight, share)
                bar = QRect(0, line.bottom() + 2, self.width(), 4)
                painter.fillRect(bar, colour("line"))
                bar.setWidth(round(chance * bar.width()))
                painter.fillRect(bar, colour("accent"))
