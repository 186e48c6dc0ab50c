"""A space's quality against its bytes, and what one point of that curve does to the queries."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QShowEvent

from shapescope.core.algorithms.distances.encoding import PRECISIONS
from shapescope.core.comparison.changed_queries import Changes
from shapescope.core.evaluation.relevance import NO_QUERIES
from shapescope.core.present.charts.chart import Dots
from shapescope.core.present.charts.size_charts import drawn_points, place_of, trade_off_chart
from shapescope.core.present.tokens import GAP
from shapescope.core.progress import Progress
from shapescope.core.transforms.shrink.shrinking import previewed, shrunk
from shapescope.core.transforms.shrink.size_curve import (
    PlanPoint,
    Point,
    TradeOff,
    curve_queries,
    measure_plan,
    trade_off_in_steps,
)
from shapescope.core.transforms.shrink.size_queries import SizeQueries

from ..model.workbench import Workbench
from ..widgets.charts.chart_view import ChartView
from ..widgets.controls import Choice, Name, column, label, row
from .map_pair import Drawn, MapPair, drawn
from .page import Making, Page

_REACH = 24  # pixels from a point, within which a click picks it


class BytesPage(Page):
    """The trade-off that is `found` grows until it is `finished`. One `point` is previewed."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench, MapPair(bench, is_stacked=True))
        self.found: TradeOff | None = None
        self.point: Point | None = None
        self.plan_point: PlanPoint | None = None
        self.finished = False
        self._queries: SizeQueries | None = None
        self.curve = ChartView(titled=False)
        precisions = {"Best precision": ""} | {name: name for name in PRECISIONS}
        self.precision = Choice(precisions, self._draw, "How each component is stored.")
        self.purpose = Choice((), self.invalidate, "What a smaller size is to keep.")
        self._title, self.reading = Name(), Name(role="small")
        choices = label("For", "muted"), self.purpose, label("Stored as", "muted"), self.precision
        main = column(row((self._title, 1), *choices), (self.curve, 1), self.reading, gap=GAP // 2)
        self.arrange(main)
        self.curve.picked.connect(self._pick)
        self.curve.describe = self._explain
        bench.drafts.changed.connect(self._measure_plan)
        bench.tasks.stopped.connect(self._stopped)

    def refresh(self) -> None:
        study, parent = self.bench.document.study, self.parent_space
        sets = {f"Queries: {each.name}": each.name for each in study.query_sets}
        self.purpose.offer({"Any search": None, "Classes only": ""} | sets)
        name, use_labels = self.purpose.value, self.bench.analysis.use_labels
        self._clear("Trying each method at each size…")

        def work(progress: Progress) -> SizeQueries:
            queries = curve_queries(
                study,
                parent,
                use_labels=use_labels,
                queries=name or NO_QUERIES,
                classes_only=name == "",
                progress=progress.part(0, 0.1),
            )
            for step in trade_off_in_steps(queries, parent, name == "", progress):
                self.bench.tasks.deliver(progress, partial(self._grow, step))
            return queries

        self.bench.compute(
            "sizes", work, self._end, self._clear, lane="sizes", title="Trying sizes", unasked=True
        )

    def _clear(self, message: str) -> None:
        """A space that was made smaller shows its results beside its parent's."""
        self.bench.tasks.cancel("size preview", "size of plan")
        self.found = self.point = self.plan_point = self._queries = None
        self.finished = False
        self.curve.say(message)
        self.maps.clear()
        self.results.say("")
        self._title.setText("Quality against size")
        self.reading.setText("")
        parent = self.parent_space
        size = f"{parent.name} takes {parent.bytes_an_item:,} bytes an item"
        if self._is_compressed:
            source = self.bench.study.parents(parent)[0]
            headline = f"{size}, where {source.name} takes {source.bytes_an_item:,}."
            self.tell(headline, "Export its vectors or its recipe from the Space menu.")
            self.results.show_spaces(source, parent)
        else:
            self.tell(f"{size}.")

    @property
    def _is_compressed(self) -> bool:
        transform = self.parent_space.transform
        return bool(transform and transform.compresses)

    def _stopped(self) -> None:
        if not (self.finished or self.found) and self.isVisible():
            self.curve.say("Stopped. Choose a space, or what it is for, to start again.")

    def _grow(self, found: TradeOff) -> None:
        self.found = found
        self._title.setText(f"{found.title} kept at each size. Click a point.")
        self._draw()

    def _end(self, queries: SizeQueries) -> None:
        assert self.found
        self.finished, self._queries = True, queries
        self.reading.setText(
            f"Shares of the original for {self.found.queries:,} held-out queries, not Compare’s "
            "scores. The ring is the smallest size without loss."
        )
        self._measure_plan()
        if self.point or self._is_compressed:
            return
        if self.found.lossless:
            self._preview(self.found.lossless)
        else:
            self.tell(self.words[0], self.found.summary)
            self.results.say("Click a point to see what that size does to the queries.")

    def _measure_plan(self) -> None:
        self.bench.tasks.cancel("size of plan")
        self._show_plan(None)
        if not (self._queries and self.isVisible()):
            return
        parent = self.parent_space
        if len(plan := self.bench.drafts.of(parent).plan) < parent.dimensions:
            work = partial(measure_plan, self._queries, parent, plan)
            self.bench.compute("size of plan", lambda _: work(), self._show_plan, lane="sizes")

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._measure_plan()

    def _show_plan(self, point: PlanPoint | None) -> None:
        if point != self.plan_point:
            self.plan_point = point
            self._draw()

    def _draw(self) -> None:
        if self.found:
            chart = trade_off_chart(self.found, self.precision.value or None, self.plan_point)
            x, y = np.reshape([place_of(self.point)] if self.point else [], (-1, 2)).T
            self.curve.show_chart(chart, [Dots(x, y, "ink", 11, outlined=True)])

    def _point_at(self, x: float, y: float) -> Point | PlanPoint | None:
        if not (self.found and self.curve.plot):
            return None
        points: list[Point | PlanPoint] = [*drawn_points(self.found, self.precision.value or None)]
        if self.plan_point:
            points.append(self.plan_point)
        pixel = np.abs(self.curve.plot.box.viewPixelSize())
        places = np.reshape(list(map(place_of, points)), (-1, 2))
        gaps = np.linalg.norm((places - (x, y)) / pixel, axis=1)
        return points[gaps.argmin()] if gaps.min(initial=np.inf) < _REACH else None

    def _explain(self, x: float, y: float) -> str:
        point = self._point_at(x, y)
        return self.found.describe(point) if self.found and point else ""

    def _pick(self, area: QRectF) -> None:
        if isinstance(point := self._point_at(area.center().x(), area.center().y()), Point):
            self._preview(point)

    def _preview(self, point: Point) -> None:
        found, study, set_up = self.found, self.bench.study, self.trials_for(self.parent_space)
        assert found
        self.point = point
        self._draw()
        self.maps.after.show_map(None, "Training…")
        self.results.say("Looking for the queries that changed most…")
        size = (
            f"{found.space} can shrink from {found.bytes:,} to {point.size.bytes:,} bytes an item"
        )
        is_safe = replace(found, points=(point,)).lossless
        loss = f"and on average {found.claim}" if is_safe else "but may find other items"
        self.tell(f"{size}, {loss}.", f"It keeps {found.kept(point)} ({point.size}).")

        def work(progress: Progress) -> tuple[Drawn, Drawn, Changes]:
            trials = set_up(progress.part(0, 0.3))
            child = previewed(study, trials.parent, point.size, progress.part(0.3, 0.4))
            after = trials.map_of(child, all_seeds=True, progress=progress.part(0.4, 0.6))
            changes, seeds = trials.changes(child, progress.part(0.6, 1)), trials.settings.seeds
            return drawn("Before", trials.map, seeds), drawn("After", after, seeds), changes

        def done(shown: tuple[Drawn, Drawn, Changes]) -> None:
            self.maps.before.show_map(shown[0])
            self.maps.after.show_map(shown[1])
            self.results.show_changes(shown[2])

        self.bench.compute("size preview", work, done, self.results.say, lane="trials")

    def offer(self) -> tuple[str, Making] | None:
        if not self.point:
            return None
        parent, size = self.parent_space.name, self.point.size
        return f"{size.bytes}b", lambda study, name, progress: study.adding(
            shrunk(study, study.space(parent), size, name, progress)
        )
