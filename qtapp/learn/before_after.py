"""The maps of a space before and after learning, beside the queries that changed most."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from shapescope.core.arrays import FloatArray, IntArray
from shapescope.core.mapping.maps import SpaceMap
from shapescope.core.present.learning.effect import Effect
from shapescope.core.present.maps.map_charts import cell_contents
from shapescope.core.present.maps.panels import U_MATRIX, WORKS
from shapescope.core.present.tokens import GAP
from shapescope.core.wording import counted

from ..compare.maps.linked import LinkedCanvas
from ..compare.maps.map_canvas import MapCanvas
from ..compare.maps.parts import LINE, Legend, RowHeading, map_aspect
from ..compare.maps.peek import Peek
from ..model.workbench import Workbench
from ..theme import sized
from ..widgets.controls import tip
from ..widgets.drawing import draw_box
from ..widgets.exportable import ShownFigure
from ..widgets.items.paired_results import PairedResults
from ..widgets.items.prose import draw_elided

_TIMES = ("Before", "After")
_AWAITED = "The queries that gain most will be here.", "Those that lose most will be here."
_AWAITED_UNGRADED = ("The queries that change most will be here.",)
_TITLE, _HEADING, _LEGEND, _GUTTER = 7 * GAP // 2, 3 * GAP, 2 * LINE + GAP, 3 * GAP
_MAPS_SHARE, _BESIDE_TEXTS = 0.64, 0.52  # of the width, at most
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


class _Title(QWidget):
    """Before or After, with the space's score and its name."""

    def __init__(self, time: str) -> None:
        super().__init__()
        self._time = time
        self.name = self.figure = ""

    def paintEvent(self, event: QPaintEvent) -> None:
        large, rest = sized(self.font(), "large", bold=True), self.rect()
        parts = [(self._time, large, "ink"), (self.figure, large, "muted")]
        with QPainter(self) as painter:
            for text, font, role in [*parts, (self.name, self.font(), "muted")]:
                if text:
                    painter.setFont(font)
                    draw_elided(painter, rest, text, _LEFT, role)
                    rest.adjust(painter.fontMetrics().horizontalAdvance(text) + GAP, 0, 0, 0)


class _Map(MapCanvas):
    """One of an `Effect`'s maps, which are not the comparison's."""

    effect: Effect | None = None

    def show_effect(self, effect: Effect | None, place: int, message: str) -> None:
        self._point(None)
        self.effect, self.trained, self._hits = effect, None, {}
        if effect and place < len(effect.maps):
            self.name, self.trained = list(effect.maps.items())[place]
            self.show_chart(effect.charts[self.kind][place])
        else:
            self.show_chart(None, message)

    def introduce(self, trained: SpaceMap, cells: list[int], rows: IntArray) -> None:
        assert self.effect
        works, detail = self.effect.works, ""
        contents = cell_contents(self.bench.study.collection, rows, U_MATRIX)
        is_here = trained.cells_of(works.scores.rows) == cells[0]
        if self.effect.changes and is_here.any():
            before, after = (works.scores.values[name][is_here].mean() for name in self.effect.maps)
            measure = self.effect.changes.task.measure
            detail = f"Their {measure}: {before:.0%} before, {after:.0%} after"
            if not self.effect.changes.is_graded:
                detail = f"They kept {after:.0%} of their neighbours"
        title = ": ".join(filter(None, [counted(len(rows), "item"), contents]))
        self.peek.show_beside(self, rows, title, detail)

    def select(self, rows: IntArray, is_adding: bool) -> None:
        LinkedCanvas.select(self, rows, is_adding)

    def paint_rings(
        self, painter: QPainter, places: FloatArray, hits: IntArray, largest: float, role: str
    ) -> None:
        """No viewer here shows Compare's example item, so nothing would explain its ring."""
        if role != "mark" or not self.bench.selection.is_example:
            super().paint_rings(painter, places, hits, largest, role)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.chart:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                draw_box(painter, self.rect().adjusted(1, 1, -1, -1), "ground", "ground")
        super().paintEvent(event)


class _Legend(Legend):
    effect: Effect | None = None

    def _rows(self, name: str) -> IntArray:
        return self.effect.works.rows_of(name) if self.effect else self._bench.selection.rows[:0]


class BeforeAfter(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self.peek = Peek(bench, self)
        self.titles = [_Title(time) for time in _TIMES]
        self.headings = {kind: RowHeading(self, bench) for kind in (U_MATRIX, WORKS)}
        self.maps = {kind: [_Map(bench, self.peek, kind) for _ in _TIMES] for kind in self.headings}
        self.legend = _Legend(self, bench, self.peek)
        self.results = PairedResults(bench, _TIMES)
        for part in (*self.titles, *self.maps[U_MATRIX], *self.maps[WORKS], self.results):
            part.setParent(self)
        self._stack_results(gains_first=True)

    def _stack_results(self, *, gains_first: bool) -> None:
        layout, directions = self.results.layout(), QBoxLayout.Direction
        assert isinstance(layout, QBoxLayout)
        layout.setDirection(directions.TopToBottom if gains_first else directions.BottomToTop)
        layout.setSpacing(GAP)

    def show_effect(self, effect: Effect | None, message: str) -> None:
        """The `message` stands in the place of each map that is missing."""
        names = list(effect.maps) if effect else []
        for title, name in zip(self.titles, [*names, "", ""]):
            title.name, title.figure = name, effect.figures.get(name, "") if effect else ""
            title.update()
        for kind, heading in self.headings.items():
            for place, canvas in enumerate(self.maps[kind]):
                canvas.show_effect(effect, place, message)
            heading.setVisible(bool(effect))
            if effect:
                words = effect.headings[kind]
                tip(heading.title, words.meaning).setText(words.title)
                heading.reading.setText(words.reading)
                heading.key.setFixedWidth(26 * GAP)
                heading.key.show_chart(words.key)
        self.legend.effect = effect
        self.legend.show_row(WORKS, effect.charts[WORKS] if effect else [])
        if changes := effect and effect.changes:
            self._stack_results(gains_first=not changes.is_graded or changes.gains.mean() >= 0)
            self.results.show_changes(changes)
        elif effect:
            self._stack_results(gains_first=True)
            self.results.say(*(_AWAITED if effect.figures else _AWAITED_UNGRADED))
        else:
            self.results.say("")
        self._lay_out()

    def minimumSizeHint(self) -> QSize:
        return QSize(80 * GAP, 50 * GAP)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def _lay_out(self) -> None:
        aspect = map_aspect(self._bench)
        tallest = (self.height() - _TITLE - 2 * _HEADING - _LEGEND - GAP) / 2
        share = _BESIDE_TEXTS if self._bench.study.collection.shows_texts else _MAPS_SHARE
        width = int(min((share * self.width() - _GUTTER) / 2, tallest * aspect))
        height, span, top = round(width / aspect), 2 * width + _GUTTER, _TITLE
        for place, title in enumerate(self.titles):
            title.setGeometry(place * (width + _GUTTER), 0, width, _TITLE)
        for kind, heading in self.headings.items():
            heading.setGeometry(0, top, span, _HEADING)
            for place, canvas in enumerate(self.maps[kind]):
                canvas.setGeometry(place * (width + _GUTTER), top + _HEADING, width, height)
            top += _HEADING + height + GAP // 2
        self.legend.setGeometry(0, top, span, _LEGEND)
        left = span + 3 * GAP
        self.results.setGeometry(left, 0, self.width() - left, self.height())

    def as_figure(self) -> ShownFigure | None:
        charts = [chart for two in self.maps.values() for each in two if (chart := each.as_shown())]
        return ShownFigure("Before and after", charts, 2) if len(charts) == 4 else None
