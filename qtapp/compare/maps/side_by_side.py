"""A few spaces in columns, with a row for each way of seeing them."""

from functools import partial
from itertools import product

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QWidget

from shapescope.core.present.maps.panels import HISTOGRAM, PLANES, ROWS, U_MATRIX, WORKS
from shapescope.core.present.tokens import GAP

from ...model.workbench import Workbench
from ...widgets.controls import tip
from ...widgets.drawing import best_grid
from ...widgets.exportable import ShownFigure
from ...widgets.lazy_view import LazyView
from .options import ShowButton, add_choices
from .parts import LINE, Legend, Picture, RowHeading, map_aspect
from .peek import Peek
from .title import ColumnTitle, figure_title

ALL_ROWS = "All rows"
LEAST_WIDTH = 35 * GAP  # of a column, before one more is added
GUTTER = 3 * GAP // 2
_FEWEST, _MOST = 3, 5
_TITLE, _HEADING, _HISTOGRAM, _LEGEND = 3 * GAP, 5 * GAP // 2, 7 * GAP // 2, 2 * LINE + 2
_LEAST_PLANES = 0.13  # of the height


class Column:
    def __init__(self, parent: QWidget, bench: Workbench, peek: Peek) -> None:
        self.title = ColumnTitle(parent, bench)
        self.pictures = {kind: Picture(parent, bench, peek, kind) for kind in ROWS}

    @property
    def name(self) -> str:
        return self.title.name

    def hide(self) -> None:
        self.title.hide()
        for picture in self.pictures.values():
            picture.place(None)


class SideBySide(LazyView):
    """Its `switch` chooses all rows, or one that takes the whole height."""

    def __init__(self, bench: Workbench, peek: Peek) -> None:
        super().__init__(bench)
        self.switch = ShowButton(bench, (ALL_ROWS, *ROWS), self.invalidate)
        self.headings = {kind: RowHeading(self, bench) for kind in ROWS}
        self.legend = Legend(self, bench, peek)
        self.menu = QMenu(self)
        self._columns = [Column(self, bench, peek) for _ in range(_MOST)]
        for each in self._columns:
            each.title.clicked.connect(partial(self._offer, each))
        bench.panels.changed.connect(self.invalidate)
        bench.panels.arrived.connect(self._take_panel)
        bench.lineup.changed.connect(self.invalidate)

    @property
    def columns(self) -> list[Column]:
        return self._columns[: len(self.bench.lineup.names)]

    @property
    def _kinds(self) -> tuple[str, ...]:
        return ROWS if self.switch.kind == ALL_ROWS else (self.switch.kind,)

    def minimumSizeHint(self) -> QSize:
        return QSize(60 * GAP, 55 * GAP)

    def resizeEvent(self, event: QResizeEvent) -> None:
        fitting = (self.width() + GUTTER) // (LEAST_WIDTH + GUTTER)
        self.bench.lineup.make_room(min(max(fitting, _FEWEST), _MOST))
        self.invalidate()

    def refresh(self) -> None:
        columns = self.columns
        for each in self._columns[len(columns) :]:
            each.hide()
        for each, name in zip(columns, self.bench.lineup.names):
            each.title.name = name
            each.title.setAccessibleName(name)
            tip(each.title, self.bench.study.space(name).summary).show()
            each.title.update()
        for kind, heading in self.headings.items():
            heading.setVisible(bool(columns) and kind in self._kinds)
        if self.switch.kind == ALL_ROWS:
            self._lay_out_rows(columns)
        else:
            self._lay_out_row(columns, self.switch.kind)
        self._fill()

    def _lay_out_rows(self, columns: list[Column]) -> None:
        """The two maps are as large as leaves the planes their share of the height."""
        count, aspect = max(len(columns), 1), map_aspect(self.bench)
        words = _TITLE + 4 * _HEADING + _HISTOGRAM + 3 * LINE + _LEGEND + 2 * GAP
        tallest = (self.height() * (1 - _LEAST_PLANES) - words) / 2
        pitch = (self.width() + GUTTER) // count
        width = max(min(pitch - GUTTER, int(tallest * aspect)), 8 * GAP)
        tall = round(width / aspect)
        heights = {U_MATRIX: tall, HISTOGRAM: _HISTOGRAM, WORKS: tall}
        heights[PLANES] = self.height() - words - 2 * tall
        pitch = min(pitch, width + 8 * GAP)
        span = min(self.width(), max((count - 1) * pitch + width, 3 * LEAST_WIDTH))
        for place, each in enumerate(columns):
            each.title.setGeometry(place * pitch, 0, width, _TITLE)
        top = _TITLE
        for kind in ROWS:
            self.headings[kind].setGeometry(0, top, span, _HEADING)
            top += _HEADING
            words_height = {WORKS: 2 * LINE, PLANES: LINE}.get(kind, 0)
            for place, each in enumerate(columns):
                area = QRect(place * pitch, top, width, heights[kind])
                words_area = QRect(area.left(), area.bottom() + 1, pitch - GUTTER, words_height)
                if kind == HISTOGRAM:
                    area.setWidth(width - 10 * GAP)
                    words_area = QRect(area.right() + GAP, top, 9 * GAP + GUTTER // 2, _HISTOGRAM)
                if kind == PLANES:
                    words_area.moveTop(top - GAP // 2)
                    area.translate(0, LINE - 2)
                each.pictures[kind].place(area, words_area if kind != U_MATRIX else None)
            top += heights[kind] + words_height + GAP // 2
            if kind == WORKS:
                self.legend.setGeometry(0, top - 2, span, _LEGEND)
                top += _LEGEND
        self.legend.lines = 2

    def _lay_out_row(self, columns: list[Column], kind: str) -> None:
        """Maps wrap into the grid that makes them largest. Planes fill whole columns."""
        self.headings[kind].setGeometry(0, 0, self.width(), _HEADING)
        self.legend.lines = 4
        has_legend = kind == WORKS or (kind == U_MATRIX and self.bench.panels.style.mode != kind)
        bottom = self.height() - (2 * _LEGEND if has_legend else 0)
        self.legend.setGeometry(0, bottom, self.width(), 2 * _LEGEND)
        count, aspect = max(len(columns), 1), map_aspect(self.bench)
        words_height = 0 if kind == U_MATRIX else 2 * LINE
        below = _TITLE + words_height + GAP
        across, down = (count, 1) if kind == PLANES else best_grid(self, count, aspect, below)
        pitch, step = (self.width() + GUTTER) // across, (bottom - _HEADING) // down
        size = QSize(pitch - GUTTER, step - below)
        if kind != PLANES:
            size = QSize(min(size.width(), int(size.height() * aspect)), 0)
            size.setHeight(round(size.width() / aspect))
        for place, each in enumerate(columns):
            left, top = place % across * pitch, _HEADING + place // across * (size.height() + below)
            each.title.setGeometry(left, top, size.width(), _TITLE)
            area = QRect(left, top + _TITLE, size.width(), size.height())
            words_area = QRect(left, area.bottom() + 1, size.width(), words_height)
            if kind == PLANES:  # an array may end well above the bottom
                words_area = QRect(left, area.top(), size.width(), LINE + GAP // 2)
                area.translate(0, words_area.height())
            for other, picture in each.pictures.items():
                picture.place(*((area, words_area) if other == kind else (None, None)))

    def _take_panel(self, name: str) -> None:
        if any(each.name == name for each in self.columns):
            self._fill()

    def _fill(self) -> None:
        if not self.isVisible():
            return
        columns, names = self.columns, self.bench.lineup.names
        legend_row = WORKS if self.switch.kind == ALL_ROWS else self.switch.kind
        for kind in self._kinds:
            for each in columns:
                each.pictures[kind].show_space(each.name, names)
            charts = [chart for each in columns if (chart := each.pictures[kind].canvas.chart)]
            self.headings[kind].describe(kind, charts, with_legend=kind == U_MATRIX != legend_row)
            if kind == legend_row:
                self.legend.show_row(kind, charts)

    def _offer(self, column: Column) -> None:
        lineup, comparison, name = self.bench.lineup, self.bench.analysis.comparison, column.name
        if not comparison:
            return
        menu, place = self.menu, lineup.names.index(name)
        menu.clear()
        names = {figure_title(self.bench, each): each for each in comparison.ranking.estimates}
        add_choices(menu.addMenu("Swap For"), names, name, partial(lineup.swap, name))
        menu.addAction(
            "Unpin" if name in lineup.pinned else "Pin", partial(lineup.toggle_pin, name)
        )
        for text, step in (("Move Left", -1), ("Move Right", 1)):
            if 0 <= place + step < len(lineup.names):
                menu.addAction(text, partial(lineup.move, name, place + step))
        if lineup.is_arranged:
            menu.addAction("Back to the Best, Middling and Weakest", lineup.reset)
        menu.addSeparator()
        menu.addAction("Open Its Map", partial(self.bench.selection.explore, name))
        menu.addAction("Inspect Its Components", partial(self.bench.selection.inspect, name, -1))
        menu.popup(column.title.mapToGlobal(column.title.rect().bottomLeft()))

    def as_figure(self) -> ShownFigure | None:
        columns, kinds = self.columns, self._kinds
        charts = []
        for kind, each in product(kinds, columns):
            title = figure_title(self.bench, each.name) if kind == kinds[0] else ""
            row = (
                "" if kind == HISTOGRAM else self.headings[kind].title.text()
            )  # its caption says it
            charts.append(each.pictures[kind].as_shown("\n".join(filter(None, [title, row]))))
        is_drawn = charts and all(chart.layers for chart in charts[: len(columns)])
        return ShownFigure("Side by side", charts, len(columns)) if is_drawn else None
