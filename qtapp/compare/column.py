"""One space's column: its map, the histogram of distances, and its component planes."""

import textwrap
from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame

from shapescope.core.comparison.comparing import Comparison
from shapescope.core.mapping.maps import SpaceMap
from shapescope.core.model.space import Space
from shapescope.core.present.charts.chart import Chart
from shapescope.core.present.charts.map_charts import histogram_chart, map_chart, u_matrix_chart
from shapescope.core.present.charts.plane_charts import PlaneArray, pattern_array
from shapescope.core.present.glossary import GLOSSARY
from shapescope.core.progress import Progress

from ..model.workbench import Workbench
from ..theme import GAP
from ..widgets.charts.chart_view import ChartView
from ..widgets.charts.map_view import MapView
from ..widgets.controls import Name, button, column, hint_label, label, row, styled, tip


class Column(QFrame):
    """It draws only once it is scrolled into view."""

    def __init__(self, bench: Workbench, name: str) -> None:
        super().__init__()
        self._bench, self.name = bench, name
        self._asked: tuple[object, ...] = ()
        self._title, self._about, self._standing = Name(name), hint_label(), label()
        self._about.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._about.setFixedHeight(3 * self.fontMetrics().height())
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
        heading = row((self._title, 1), self._standing, self.explore, gap=GAP // 2)
        charts = (self.map, 10), (self.histogram, 4), self._patterns, (self.planes, 5)
        styled(self, "card").setLayout(column(heading, self._about, *charts, margin=GAP, gap=2))

    def describe(self, space: Space, comparison: Comparison) -> None:
        ranking, trained = comparison.ranking, comparison.maps.get(space.name)
        contends = space.name in ranking.contenders
        standing = "combined" if space.fusion else ranking.standing(space.name)
        styled(self._standing, "active" if contends else "muted").setText(standing)
        tip(self._about, space.summary).setText(
            textwrap.shorten(space.summary, 105, placeholder="…")
        )
        if trained:
            som = trained.som
            errors = (
                f"Quantisation error {som.quantisation_error:.3g}, "
                f"topographic error {som.topographic_error:.0%}."
            )
            self.histogram.describe = lambda x, y: f"{GLOSSARY['Uniformity']}\n{errors}"

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.map.setMaximumHeight(self.width() * 3 // 4 + 2 * GAP)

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

        slot, som = f"column {self.name}", trained.som
        full = partial(map_chart, mode, space, trained, study, shared_scale)
        show = partial(self.map.show_map, trained=trained, mode=mode)

        def work(progress: Progress) -> tuple[Chart, Chart, PlaneArray]:
            """Items take a while to read, so the map shows without them first."""
            bare = mode == "Items" and u_matrix_chart(space.name, trained, shared_scale)
            planes = pattern_array(space.name, som, 12, 1.8)
            return bare or full(progress), histogram_chart(space.name, trained), planes

        def done(charts: tuple[Chart, Chart, PlaneArray]) -> None:
            show(charts[0])
            self.histogram.show_chart(charts[1])
            self._array = charts[2]
            self._patterns.setText(charts[2].told)
            self.planes.show_chart(charts[2].chart)
            self.planes.describe = partial(charts[2].describe, space.components)
            if mode == "Items":
                self._bench.compute(slot, full, show, lambda _: None, lane="pictures")

        self._bench.compute(slot, work, done, self.map.say, lane="charts")
