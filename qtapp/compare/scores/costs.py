"""What each space's quality costs in time and bytes."""

from PySide6.QtCore import QRectF

from shapescope.core.present.charts.cost_charts import CostPlot, cost_in_words, cost_plot
from shapescope.core.present.tokens import GAP

from ...model.workbench import Workbench
from ...widgets.charts.chart_view import ChartView
from ...widgets.controls import card, column
from ...widgets.lazy_view import LazyView


class Costs(LazyView):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.dots = ChartView()
        self._plot: CostPlot | None = None
        self.dots.describe = self._explain
        self.dots.picked.connect(self._choose)
        self.setLayout(column((card(self.dots), 1)))
        bench.analysis.changed.connect(self.invalidate)

    def refresh(self) -> None:
        comparison, metrics = self.bench.analysis.final, self.fontMetrics()
        if not comparison:
            self._plot = None
            self.dots.say("The chart appears when the spaces are ranked.")
            return
        letters = (self.width() - 12 * GAP) / metrics.horizontalAdvance("e")
        lines = (self.height() - 12 * GAP) / metrics.height()
        self._plot = cost_plot(comparison, (max(letters, 9), max(lines, 2)))
        self.dots.show_chart(self._plot.chart)
        self.dots.for_print = lambda: cost_plot(comparison).chart

    def _explain(self, x: float, y: float) -> str:
        comparison, name = self.bench.analysis.comparison, self._plot and self._plot.space_at(x, y)
        if not (comparison and name and name in comparison.costs):
            return ""
        score = comparison.ranking.score_text(name)
        return f"{name}: {score}\n{cost_in_words(comparison.costs[name])}"

    def _choose(self, area: QRectF) -> None:
        if self._plot and (name := self._plot.space_at(area.center().x(), area.center().y())):
            self.bench.selection.choose_space(name)
