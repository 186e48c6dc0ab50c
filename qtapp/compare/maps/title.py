"""A space's name and score, above its pictures."""

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QWidget

from shapescope.core.present.tokens import GAP

from ...model.workbench import Workbench
from ...theme import colour, sized
from ...widgets.items.prose import draw_elided

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


def score_words(bench: Workbench, name: str) -> str:
    """Return the score as it stands above a space's pictures, or "" while there is none."""
    ranking = bench.analysis.ranking
    return ranking.figure(ranking.scores[name][0]) if ranking and name in ranking.scores else ""


def figure_title(bench: Workbench, name: str) -> str:
    return ", ".join(filter(None, [name, score_words(bench, name)]))


def draw_title(
    painter: QPainter, area: QRect, bench: Workbench, name: str, aside: str = ""
) -> None:
    """Draw the name and the score, and an `aside` in small type if that has room."""
    ranking, score = bench.analysis.ranking, score_words(bench, name)
    length = painter.fontMetrics().horizontalAdvance
    named = min(length(name) + 2, area.width() - length(score) - GAP // 2)
    draw_elided(painter, QRect(area.topLeft(), QSize(named, area.height())), name, _LEFT)
    rest = area.adjusted(named + GAP // 2, 0, 0, 0)
    painter.setPen(colour("accent" if ranking and name in ranking.contenders else "muted"))
    painter.drawText(rest, _LEFT, score)
    rest.adjust(length(score) + GAP, 2, 0, 0)
    painter.setFont(sized(painter.font(), "small"))
    if painter.fontMetrics().horizontalAdvance(aside) <= rest.width():
        painter.setPen(colour("muted"))
        painter.drawText(rest, _LEFT, aside)


class ColumnTitle(QAbstractButton):
    """The title of a column, which opens that column's menu."""

    def __init__(self, parent: QWidget, bench: Workbench) -> None:
        super().__init__(parent)
        self._bench = bench
        self.name = ""
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    @property
    def aside(self) -> str:
        ranking, is_pinned = self._bench.analysis.ranking, self.name in self._bench.lineup.pinned
        words = [ranking.place_words(self.name) if ranking else "", "pinned" if is_pinned else ""]
        return f"{', '.join(filter(None, words))}  ▾"

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.underMouse() or self.hasFocus():
                painter.fillRect(self.rect(), colour("tint"))
            painter.setFont(sized(self.font(), "large", bold=True))
            draw_title(painter, self.rect(), self._bench, self.name, self.aside)
