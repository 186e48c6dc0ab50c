"""A space's quality against its bytes, with points that can be picked."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Signal
from PySide6.QtWidgets import QWidget

from shapescope.core.algorithms.distances.encoding import PRECISIONS
from shapescope.core.evaluation.relevance import NO_QUERIES
from shapescope.core.present.charts.chart import Dots
from shapescope.core.present.charts.size_charts import drawn_points, place_of, trade_off_chart
from shapescope.core.progress import Progress
from shapescope.core.transforms.shrink.size_curve import Point, TradeOff, trade_off_in_steps

from ..model.workbench import Workbench
from ..widgets.charts.chart_view import ChartView
from ..widgets.controls import Choice, Name, column, fold, form, panel, row
from ..widgets.space_choice import chosen_parent


class SizeCurve(QWidget):
    """`picked` gives a point of the trade-off that was `found`, which grows until `finished`."""

    picked = Signal(object)
    changed = Signal()

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self.found: TradeOff | None = None
        self.finished = False
        self._measured: tuple[object, ...] = ()
        self._marked: Point | None = None
        self.view = ChartView(titled=False)
        self._title = Name()
        precisions = {"Best precision": ""} | {name: name for name in PRECISIONS}
        self.precision = Choice(precisions, self._draw, "How each component is stored.")
        self.purpose = Choice((), self.measure, "What a smaller size is to keep.")
        options = panel(form({"Keep": self.purpose, "Stored as": self.precision}))
        self.options = fold("Options", options)
        self.setLayout(column(row((self._title, 1), self.options), options, (self.view, 1), gap=2))
        self.view.picked.connect(self._pick)
        self.view.describe = self._explain
        bench.document.changed.connect(self._interrupt)
        bench.tasks.stopped.connect(self._interrupt)

    def _interrupt(self) -> None:
        if not self.finished:
            self._measured = ()

    def measure(self) -> None:
        study, labelled = self._bench.document.study, self._bench.analysis.use_labels
        sets = {f"Queries: {each.name}": each.name for each in study.query_sets}
        self.purpose.offer({"Any search": None, "Classes only": ""} | sets)
        space, queries = chosen_parent(self._bench), self.purpose.value
        query_set = study.query_set(queries) if queries else queries
        wanted = (space, study.collection.label_column, study.likenesses, labelled, query_set)
        if wanted == self._measured:
            return
        self._measured = wanted
        self._say("Trying each method at each size…")

        def work(progress: Progress) -> None:
            for step in trade_off_in_steps(
                study,
                space.name,
                use_labels=labelled,
                queries=queries or NO_QUERIES,
                classes_only=queries == "",
                progress=progress,
            ):
                self._bench.tasks.deliver(progress, partial(self._grow, step))

        self._bench.compute(
            "sizes", work, self._end, self._say, lane="sizes", title="Trying sizes", unasked=True
        )

    def _say(self, text: str) -> None:
        self.found = self._marked = None
        self.view.say(text)
        self._title.setText("Quality against size")
        self.finished = False
        self.changed.emit()

    def _grow(self, found: TradeOff) -> None:
        self.found = found
        self._title.setText(f"{found.title} kept at each size. Click a point.")
        self._draw()

    def _end(self, _: None) -> None:
        self.finished = True
        self.changed.emit()

    def mark(self, point: Point | None) -> None:
        self._marked = point
        x, y = np.reshape([place_of(point)] if point else [], (-1, 2)).T
        self.view.mark([Dots(x, y, "mark", 11, outlined=True)])

    def _draw(self) -> None:
        if self.found:
            self.view.show_chart(trade_off_chart(self.found, self.precision.value or None))
            self.mark(self._marked)

    def _point_at(self, x: float, y: float) -> Point | None:
        points = drawn_points(self.found, self.precision.value or None) if self.found else []
        if not (points and self.view.plot):
            return None
        pixel = np.abs(self.view.plot.box.viewPixelSize())
        gaps = np.linalg.norm((np.array(list(map(place_of, points))) - (x, y)) / pixel, axis=1)
        return points[gaps.argmin()] if gaps.min() < 24 else None

    def _explain(self, x: float, y: float) -> str:
        point = self._point_at(x, y)
        return self.found.describe(point) if self.found and point else ""

    def _pick(self, area: QRectF) -> None:
        if point := self._point_at(area.center().x(), area.center().y()):
            self.picked.emit(point)
