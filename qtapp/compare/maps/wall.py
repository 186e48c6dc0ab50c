"""Every space as a tile, on a wall that wraps and zooms."""

import math
from functools import partial

from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QScrollArea, QSlider, QToolTip, QWidget

from shapescope.core.present.charts.score_charts import score_kinds, scores
from shapescope.core.present.maps.panels import DIFFERENCE, HISTOGRAM, PLANES, U_MATRIX, WORKS
from shapescope.core.present.tokens import GAP

from ...model.workbench import Workbench
from ...theme import colour, sized
from ...widgets.controls import button, column, label, panel, row, styled, tip, tip_text
from ...widgets.drawing import best_grid
from ...widgets.exportable import ShownFigure
from ...widgets.lazy_view import LazyView
from .options import ShowButton
from .parts import LINE, Legend, Picture, RowHeading, map_aspect
from .peek import Peek
from .title import draw_title, figure_title

KINDS = (WORKS, U_MATRIX, HISTOGRAM, PLANES, DIFFERENCE)
_TITLE, _GUTTER = 5 * GAP // 2, 3 * GAP // 2
_LEAST_WIDTH = 14 * GAP
_CAPTIONED_WIDTH = 28 * GAP  # a narrower tile has its sentence in a tooltip


class Tile(QWidget):
    """A click on its title chooses the space."""

    def __init__(self, parent: QWidget, bench: Workbench, peek: Peek, name: str, kind: str) -> None:
        super().__init__(parent)
        self._bench = bench
        self.name = name
        self.hint = name
        self.picture = Picture(self, bench, peek, kind)
        canvas = self.picture.canvas
        canvas.takes_wheel = False
        canvas.clicked.connect(self._show_results)
        canvas.lassoed.connect(self._show_results)
        bench.selection.space_changed.connect(self.update)

    def _show_results(self) -> None:
        self._bench.lineup.show_results_of(self._bench.panels.reference, self.name)

    def fit(self, area: QRect, words_height: int) -> None:
        self.setGeometry(area)
        canvas = QRect(0, _TITLE, area.width(), area.height() - _TITLE - words_height)
        self.picture.place(canvas, QRect(0, canvas.bottom() + 1, area.width(), words_height))
        self.show()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if event.rect().top() >= _TITLE:  # only the picture has changed
            return
        with QPainter(self) as painter:
            area = QRect(0, 0, self.width(), _TITLE)
            if self.name == self._bench.selection.space:
                painter.fillRect(area, colour("tint"))
            painter.setFont(sized(self.font(), "body", bold=True))
            draw_title(painter, area, self._bench, self.name)

    def event(self, event: QEvent) -> bool:
        """Only the title has a tooltip, since the picture shows its items."""
        if isinstance(event, QHelpEvent):
            if event.pos().y() < _TITLE:
                QToolTip.showText(event.globalPos(), tip_text(self.hint), self)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._bench.selection.choose_space(self.name)


class _Area(QScrollArea):
    """With Ctrl, the wheel moves the `zoom`."""

    def __init__(self, zoom: QSlider) -> None:
        super().__init__()
        self._zoom = zoom

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._zoom.setValue(self._zoom.value() + round(event.angleDelta().y() / 120))
        else:
            super().wheelEvent(event)


class Wall(LazyView):
    """At its smallest it shows as many tiles as can be read."""

    uniformity_wanted = Signal()

    def __init__(self, bench: Workbench, peek: Peek) -> None:
        super().__init__(bench)
        self._peek = peek
        self.tiles: dict[str, Tile] = {}
        self.across = 1
        self.switch = ShowButton(bench, KINDS, self.invalidate, order="")
        self.heading, self.legend = RowHeading(self, bench), Legend(self, bench, peek)
        self.zoom = tip(QSlider(Qt.Orientation.Horizontal), "The tiles' size (Ctrl and the wheel).")
        self.zoom.setAccessibleName("Size")
        self.zoom.setFixedWidth(12 * GAP)
        self.zoom.setPageStep(1)
        self.zoom.valueChanged.connect(self.invalidate)
        self.chart_link = button(
            "Uniformity against quality", self.uniformity_wanted.emit, role="link"
        )
        self._sheet = styled(QWidget(), "sheet")
        self.area = _Area(self.zoom)
        self.area.setWidget(self._sheet)
        self.area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.heading.setFixedHeight(_TITLE)
        foot = panel(row((self.legend, 1), self.chart_link, label("Size", "muted"), self.zoom))
        foot.setFixedHeight(4 * GAP)
        self.setLayout(column(self.heading, (self.area, 1), foot, gap=GAP // 2))
        bench.panels.changed.connect(self.invalidate)
        bench.panels.arrived.connect(self._fill)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.invalidate()

    def bring(self, name: str) -> None:
        if name in self.tiles:
            self.area.ensureWidgetVisible(self.tiles[name], 0, 0)
            self.bench.lineup.show_results_of(self.bench.panels.reference, name)

    def refresh(self) -> None:
        comparison, kind = self.bench.analysis.comparison, self.switch.kind
        names = list(comparison.ranking.estimates) if comparison else []
        order = self.switch.order
        if comparison and comparison.has_all_maps and order in score_kinds(comparison.ranking):
            names = list(scores(comparison, order).names)
        kept = {n: t for n, t in self.tiles.items() if n in names and t.picture.kind == kind}
        for name in self.tiles.keys() - kept.keys():
            self.tiles[name].hide()
            self.tiles[name].deleteLater()
        made = partial(Tile, self._sheet, self.bench, self._peek)
        self.tiles = {name: kept.get(name) or made(name, kind) for name in names}
        self._lay_out(kind)
        self._fill(*names)

    def _lay_out(self, kind: str) -> None:
        count, aspect = max(len(self.tiles), 1), map_aspect(self.bench)
        room = self.area.width() - GAP - 2  # a scroll bar may come
        words_height = {HISTOGRAM: LINE, PLANES: 2 * LINE}.get(kind, 0)
        fitting = best_grid(self.area, count, aspect, _TITLE + words_height + _GUTTER)[0]
        fitting = max(1, min(fitting, (room + _GUTTER) // (_LEAST_WIDTH + _GUTTER)))
        if self.tiles:
            self.zoom.setMaximum(fitting - 1)
        self.across = max(1, fitting - self.zoom.value())
        down, pitch = math.ceil(count / self.across), (room + _GUTTER) // self.across
        if kind in (WORKS, DIFFERENCE) and self.zoom.value() and pitch > _CAPTIONED_WIDTH:
            words_height = 2 * LINE
        in_view = 1 if self.zoom.value() else down
        tallest = (self.area.height() + _GUTTER) // in_view - _GUTTER - _TITLE - words_height
        width = min(pitch - _GUTTER, max(int(tallest * aspect), _LEAST_WIDTH))
        step = _TITLE + int(width / aspect) + words_height + _GUTTER
        for place, tile in enumerate(self.tiles.values()):
            line, along = divmod(place, self.across)
            tile.fit(QRect(along * pitch, line * step, width, step - _GUTTER), words_height)
        self._sheet.resize(room, down * step - _GUTTER)

    def _fill(self, *names: str) -> None:
        if not self.isVisible():
            return
        for tile in (self.tiles[name] for name in names if name in self.tiles):
            tile.picture.show_space(tile.name, self.tiles)
            tile.hint = f"{tile.name}\n{tile.picture.caption.text()}".strip()
        kind = self.switch.kind
        charts = [chart for tile in self.tiles.values() if (chart := tile.picture.canvas.chart)]
        self.heading.describe(kind, charts)
        self.legend.show_row(kind, charts)

    def as_figure(self) -> ShownFigure | None:
        charts = [t.picture.as_shown(figure_title(self.bench, n)) for n, t in self.tiles.items()]
        is_drawn = any(chart.layers for chart in charts)
        return ShownFigure(self.switch.kind, charts, self.across) if is_drawn else None
