"""The maps of a descriptor's variants or versions, with empty places for those still to come."""

import math
from collections.abc import Mapping

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QWidget

from shapescope.core.present.maps.first_look import FirstLook
from shapescope.core.present.maps.panels import WORKS
from shapescope.core.present.tokens import GAP, RADIUS

from ..compare.maps.parts import Picture, map_aspect
from ..compare.maps.peek import Peek
from ..compare.maps.title import score_words
from ..model.workbench import Workbench
from ..theme import colour, sized
from ..widgets.charts.canvas import Canvas
from ..widgets.drawing import best_grid
from ..widgets.exportable import ShownFigure
from ..widgets.items.prose import draw_elided

_TITLE, _GUTTER = 3 * GAP, 3 * GAP // 2
_FEWEST_PLACES = 2  # so that a second map does not move the first
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


class Gallery(QWidget):
    """Each of its `titles` has a space's name, or "" for an empty place. A click chooses one."""

    def __init__(self, bench: Workbench, peek: Peek) -> None:
        super().__init__()
        self._bench = bench
        self._peek = peek
        self.kind = WORKS
        self.titles: dict[str, str] = {}
        self.pictures: dict[str, Picture] = {}
        self.places: dict[str, QRect] = {}
        self.sample = Canvas()
        self.sample.setParent(self)
        self._best = ""
        self._across = 1
        self._look: FirstLook | None = None
        bench.selection.space_changed.connect(self.update)

    def show_spaces(
        self, titles: Mapping[str, str], kind: str, best: str, look: FirstLook | None
    ) -> None:
        """A first `look` stands in for its space, until that has its own map."""
        kept = {n: p for n, p in self.pictures.items() if n in titles.values() and p.kind == kind}
        for name in self.pictures.keys() - kept.keys():
            for part in (self.pictures[name].canvas, self.pictures[name].caption):
                part.hide()
                part.deleteLater()
        self.pictures = {
            name: kept.get(name) or Picture(self, self._bench, self._peek, kind)
            for name in filter(None, titles.values())
        }
        self.titles = dict(titles)
        self.kind = kind
        self._best = best
        self._look = look
        self._lay_out()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def _lay_out(self) -> None:
        count, aspect = max(len(self.titles), _FEWEST_PLACES), map_aspect(self._bench)
        self._across = across = best_grid(self, count, aspect, _TITLE + _GUTTER)[0]
        pitch = (self.width() + _GUTTER) // across
        tallest = (self.height() + _GUTTER) // math.ceil(count / across) - _GUTTER - _TITLE
        width = max(min(pitch - _GUTTER, int(tallest * aspect)), 1)
        height = int(width / aspect)
        self.places = {}
        self.sample.hide()
        for place, (title, name) in enumerate(self.titles.items()):
            line, along = divmod(place, across)
            top = line * (height + _TITLE + _GUTTER) + _TITLE
            area = self.places[title] = QRect(along * pitch, top, width, height)
            if self._look and name == self._look.name:
                self.pictures[name].place(None)
                self.sample.show_chart(self._look.chart)
                self.sample.setGeometry(area)
                self.sample.show()
            elif name:
                self._fill(name, area)
        self.update()

    def _fill(self, name: str, area: QRect) -> None:
        """A map stays in view while the spaces are compared again."""
        picture = self.pictures[name]
        picture.place(area)
        picture.canvas.takes_wheel = False
        if self._bench.panels.get(
            self.kind, name, area.width() / max(area.height(), 1), self.pictures
        ):
            picture.show_space(name, self.pictures)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for title, area in self.places.items():
                name = self.titles[title]
                is_sample = bool(self._look and name == self._look.name)
                if not (is_sample or (name and self.pictures[name].canvas.chart)):
                    painter.setPen(QPen(colour("line"), 1.5, Qt.PenStyle.DashLine))
                    painter.drawRoundedRect(QRectF(area).adjusted(1, 1, -1, -1), RADIUS, RADIUS)
                score = "on a sample" if is_sample else score_words(self._bench, name)
                self._paint_title(painter, _above(area), title, score)

    def _paint_title(self, painter: QPainter, area: QRect, title: str, score: str) -> None:
        name = self.titles[title]
        painter.setFont(sized(self.font(), "body", bold=True))
        length = painter.fontMetrics().horizontalAdvance
        width = min(length(title) + 2, area.width() - length(score) - GAP)
        role = "accent" if name == self._bench.selection.space else "ink" if name else "faint"
        draw_elided(painter, QRect(area.left(), area.top(), width, _TITLE), title, _LEFT, role)
        painter.setPen(colour("accent" if name == self._best else "muted"))
        painter.drawText(area.adjusted(width + GAP // 2, 0, 0, 0), _LEFT, score)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for title, area in self.places.items():
            is_hit = _above(area).contains(event.position().toPoint())
            if is_hit and self.titles[title] in self._bench.study.names:
                self._bench.selection.choose_space(self.titles[title])
                return

    def as_figure(self) -> ShownFigure | None:
        charts = [
            self.pictures[name].as_shown(f"{title}, {score_words(self._bench, name)}")
            for title, name in self.titles.items()
            if name
        ]
        is_drawn = any(chart.layers for chart in charts)
        return ShownFigure(self.kind, charts, self._across) if is_drawn else None


def _above(area: QRect) -> QRect:
    return QRect(area.left(), area.top() - _TITLE, area.width(), _TITLE)
