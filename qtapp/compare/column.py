"""One space's column: its map, the histogram of distances, and its component planes."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QFrame

from shapescope.core.analysis.comparing import Comparison
from shapescope.core.analysis.mapping import SpaceMap
from shapescope.core.model.space import Space
from shapescope.core.progress import Progress
from shapescope.core.reporting.chart import Chart
from shapescope.core.reporting.glossary import GLOSSARY
from shapescope.core.reporting.map_charts import histogram_chart, map_chart
from shapescope.core.reporting.plane_charts import PlaneArray, pattern_array

from ..model.workbench import Workbench
from ..theme import GAP
from ..widgets.chart_view import ChartView
from ..widgets.controls import Name, WrappedName, button, column, label, row, styled, tip
from ..widgets.map_view import MapView


class Column(QFrame):
    """It draws only once it is scrolled into view."""

    def __init__(self, bench: Workbench, name: str) -> None:
        super().__init__()
        self._bench, self.name = bench, name
        self._asked: tuple[object, ...] = ()
        self._rank, self._title = label(role="muted"), WrappedName(name)
        self._estimate, self._standing = Name(role="muted"), label()
        self.map = MapView(bench)
        self.histogram = ChartView(titled=False)
        self.planes = ChartView(titled=False, zoomable=True)
        self.map.say("Training the map…")
        self.map.space = name
        self._array: PlaneArray | None = None
        explore = partial(bench.selection.explore, name)
        self.explore = button("⤢", explore, "Open this map to fill the window.", "link")
        self.explore.setAccessibleName("Explore")
        self._patterns = Name(role="muted")
        self.planes.picked.connect(self._inspect)
        heading = row(self._rank, (self._title, 1), self._standing, self.explore, gap=GAP // 2)
        charts = (self.map, 11), (self.histogram, 5), self._patterns, (self.planes, 5)
        styled(self, "card").setLayout(column(heading, self._estimate, *charts, margin=GAP, gap=2))

    def describe(self, rank: int, space: Space, comparison: Comparison) -> None:
        ranking, trained = comparison.ranking, comparison.maps.get(space.name)
        estimate = ranking.estimates[space.name]
        self._rank.setText(str(rank))
        tip(self._title, f"{space.name}\n{space.summary}")
        self._standing.setText(ranking.standing(space.name))
        styled(self._standing, "active" if space.name in ranking.contenders else "muted")
        meaning = GLOSSARY.get(ranking.measure if ranking.asked else "Estimate", "")
        if ranking.asked and not (ranking.judged and space.name in ranking.judged.chances):
            unscored = "no forecast for a fusion" if space.fusion else "the queries do not reach it"
            figures = ranking.score_text(space.name) or unscored
        elif ranking.tiers:
            figures = (
                f"first tier {ranking.first_tiers[space.name]:.2f} · estimate {estimate.value:.2f}"
            )
        elif ranking.judged and space.name in ranking.judged.chances:
            chance = ranking.judged.chances[space.name]
            figures = f"{ranking.score_text(space.name)} · chance {chance:.0%}"
        else:
            figures = f"estimate {estimate.value:.3f} ± {np.ptp(estimate.interval) / 2:.3f}"
        self._estimate.setText(figures)
        tip(self._estimate, f"{figures}\n{meaning}")
        if trained:
            som = trained.som
            errors = (
                f"Quantisation error {som.quantisation_error:.3g}, "
                f"topographic error {som.topographic_error:.0%}."
            )
            self.histogram.describe = lambda x, y: f"{GLOSSARY['Uniformity']}\n{errors}"

    def _inspect(self, area: QRectF) -> None:
        x, y = area.center().x(), area.center().y()
        for component in self._array.components_in(x, y, x, y).tolist() if self._array else ():
            self._bench.selection.inspect(self.name, component)

    def forget(self) -> None:
        self._asked = ()
        self._bench.tasks.cancel(f"column {self.name}")

    def draw(self, space: Space, trained: SpaceMap, mode: str, shared_scale: bool) -> None:
        if self._asked == (trained, mode, shared_scale):
            return
        self._asked, study = (trained, mode, shared_scale), self._bench.study

        def work(progress: Progress) -> tuple[Chart, Chart, PlaneArray]:
            som = trained.som
            return (
                map_chart(mode, space, trained, study, shared_scale, progress),
                histogram_chart(space.name, trained),
                pattern_array(space.name, som, 8, 2.7),
            )

        def done(charts: tuple[Chart, Chart, PlaneArray]) -> None:
            self.map.show_map(charts[0], trained, mode=mode)
            self.histogram.show_chart(charts[1])
            self._array = charts[2]
            self._patterns.setText(charts[2].told)
            self.planes.show_chart(charts[2].chart)
            self.planes.describe = partial(charts[2].describe, space.components)

        title = "Drawing thumbnails" if mode == "Thumbnails" else ""
        self._bench.compute(
            f"column {self.name}", work, done, self.map.say, lane="charts", title=title
        )
