"""Drawing one space in the list: its small map, its name, and its score as a figure and a bar."""

from typing import Any

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QWidget

from shapescope.core.evaluation.verdict.ranking import Ranking
from shapescope.core.present.charts.chart import Raster
from shapescope.core.present.maps.panels import WORKS
from shapescope.core.present.tokens import GAP

from ..model.pictures import to_image
from ..model.workbench import Workbench
from ..theme import colour, sized
from ..widgets.drawing import draw_box
from ..widgets.items.card_painter import SMOOTH
from ..widgets.items.prose import draw_elided
from ..widgets.table_view import Index

NAME = Qt.ItemDataRole.UserRole
SHARE = NAME + 1  # what a fusion combines, which stands in place of its bar
SHORT = NAME + 2  # a variant's name without that of the descriptor above it
_HEIGHT, _TITLE_HEIGHT = 38, 3 * GAP
_MAP = QSize(5 * GAP, 30)
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def tick_area(row: QRect) -> QRect:
    return QRect(row.right() - 19, row.bottom() - 18, 18, 18)


class SpaceRow(QStyledItemDelegate):
    """The spaces that stand side by side are tinted, while that view `is_lined_up`.

    The tick shows under the pointer, and wherever it is missing.
    """

    def __init__(self, parent: QWidget, bench: Workbench) -> None:
        super().__init__(parent)
        self._bench = bench
        self._maps: dict[str, tuple[Raster, QImage]] = {}
        self.is_lined_up = False

    def sizeHint(self, option: Any, index: Index) -> QSize:
        return QSize(0, _HEIGHT if index.data(NAME) else _TITLE_HEIGHT)

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        painter.save()
        painter.setRenderHints(SMOOTH)
        if name := index.data(NAME):
            self._paint_space(painter, option, name, index)
        else:
            painter.setFont(sized(option.font, "small"))
            draw_elided(
                painter, option.rect.adjusted(4, 2, 0, 0), index.data() or "", _LEFT, "muted"
            )
        painter.restore()

    def _paint_space(self, painter: QPainter, option: Any, name: str, index: Index) -> None:
        share = index.data(SHARE) or ""
        bench, box = self._bench, option.rect.adjusted(0, 1, -1, -1)
        ranking, is_ticked = bench.analysis.ranking, name not in bench.selection.hidden
        is_chosen = bool(option.state & QStyle.StateFlag.State_Selected)
        is_pointed = bool(option.state & QStyle.StateFlag.State_MouseOver)
        is_in_view = self.is_lined_up and name in bench.lineup.names
        if is_chosen or is_in_view:
            draw_box(painter, box, "soft" if is_chosen else "tint", "tint")
        self._paint_map(painter, QRect(box.left() + 4, box.top() + 3, *_MAP.toTuple()), name)
        words = QRect(box.left() + _MAP.width() + 12, box.top() + 3, 0, 17)
        words.setRight(box.right() - 6)
        bar = QRect(words.left(), words.bottom() + 5, words.width(), 4)
        if is_pointed or not is_ticked:
            self._paint_tick(painter, tick_area(option.rect).adjusted(3, 3, -3, -3), is_ticked)
            bar.setWidth(bar.width() - 2 * GAP)
        if ranking and name in ranking.scores:
            figure = ranking.figure(ranking.scores[name][0])
            painter.setFont(sized(option.font, "small"))
            painter.setPen(colour("muted"))
            painter.drawText(words, _RIGHT, figure)
            words.setWidth(words.width() - painter.fontMetrics().horizontalAdvance(figure) - 4)
            if not share:
                self._paint_bar(painter, bar, ranking, name)
        painter.setFont(sized(option.font, "small"))
        draw_elided(painter, bar.adjusted(0, -5, 0, 5), share, _LEFT, "muted")
        painter.setFont(sized(option.font, "body", bold=is_chosen))
        draw_elided(
            painter, words, index.data(SHORT) or name, _LEFT, "ink" if is_ticked else "faint"
        )

    def _paint_map(self, painter: QPainter, area: QRect, name: str) -> None:
        panel = self._bench.panels.get(WORKS, name) if self._bench.analysis.ranking else None
        picture = panel.chart.layers[0] if panel and panel.chart else None
        painter.fillRect(area, colour("paper" if picture else "line"))
        if isinstance(picture, Raster):
            if name not in self._maps or self._maps[name][0] is not picture:
                shape = Qt.AspectRatioMode.KeepAspectRatio
                smooth = Qt.TransformationMode.SmoothTransformation
                self._maps[name] = picture, to_image(picture.rgba).scaled(_MAP * 2, shape, smooth)
            image = self._maps[name][1]
            painter.drawImage(QRect(area.topLeft(), image.size() / 2), image)

    def _paint_bar(self, painter: QPainter, area: QRect, ranking: Ranking, name: str) -> None:
        top = max(score[0] for score in ranking.scores.values()) or 1
        role = "accent" if name in ranking.contenders else "strong"
        painter.setPen(Qt.PenStyle.NoPen)
        for fill, share in (("line", 1.0), (role, ranking.scores[name][0] / top)):
            painter.setBrush(colour(fill))
            length = max(share, 0) * area.width()
            painter.drawRoundedRect(QRectF(area.left(), area.top(), length, area.height()), 2, 2)

    def _paint_tick(self, painter: QPainter, area: QRect, is_ticked: bool) -> None:
        painter.setPen(colour("accent" if is_ticked else "muted"))
        painter.setBrush(colour("accent" if is_ticked else "paper"))
        painter.drawRoundedRect(QRectF(area), 3, 3)
        if is_ticked:
            painter.setFont(sized(painter.font(), "small", bold=True))
            painter.setPen(colour("paper"))
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter, "✓")
