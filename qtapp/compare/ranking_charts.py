"""One score of every space as bars, and how well it follows the labels."""

from PySide6.QtCore import QRectF

from shapescope.core.present.charts.score_charts import (
    Scores,
    ranking_chart,
    regression_chart,
    scores,
)
from shapescope.core.present.glossary import GLOSSARY

from ..model.workbench import Workbench
from ..theme import GAP
from ..widgets.charts.chart_view import ChartView
from ..widgets.controls import card, column, row, scrolling
from ..widgets.lazy_view import LazyView


class RankingCharts(LazyView):
    """`kind` is the score that is shown."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.bars, self.dots, self.kind = ChartView(), ChartView(), ""
        self._scores: Scores | None = None
        self._beside = card(self.dots)
        self.setLayout(row((card(scrolling(column(self.bars))), 1), (self._beside, 1)))
        self.bars.picked.connect(self._choose)
        self.bars.describe = self._explain
        bench.analysis.changed.connect(self.invalidate)

    def refresh(self) -> None:
        comparison, metrics = self.bench.analysis.comparison, self.fontMetrics()
        if not (comparison and comparison.has_all_maps and self.kind):
            self._scores = None
            self.bars.say("The charts appear when all maps are trained.")
            self.dots.say("")
            return
        self._scores, tiers = scores(comparison, self.kind), comparison.first_tiers
        self.bars.setMinimumHeight((len(self._scores.names) + 2) * metrics.height())
        self.bars.show_chart(ranking_chart(self._scores, comparison.ranking))
        self._beside.setVisible(len(tiers) > 2)
        if len(tiers) > 2:
            other = scores(comparison, "Estimate" if self.kind == "First tier" else self.kind)
            letters = (self.width() / 2 - 8 * GAP) / metrics.horizontalAdvance("e")
            lines = (self.height() - 10 * GAP) / metrics.height()
            self.dots.show_chart(regression_chart(other, tiers, (max(letters, 9), max(lines, 2))))
            self.dots.for_print = lambda: regression_chart(other, tiers)

    def _bar_at(self, y: float) -> int | None:
        return round(y) - 1 if self._scores and 1 <= round(y) <= len(self._scores.names) else None

    def _explain(self, x: float, y: float) -> str:
        found, bar = self._scores, self._bar_at(y)
        if not found or bar is None:
            return ""
        figures = f"{found.values[bar]:.3f} ({found.low[bar]:.3f}–{found.high[bar]:.3f})"
        return f"{found.names[bar]}: {figures}\n{GLOSSARY[found.kind]}"

    def _choose(self, area: QRectF, against: bool) -> None:
        selection, bar = self.bench.selection, self._bar_at(area.center().y())
        if self._scores and bar is not None:
            if against:
                selection.compare_spaces(selection.space, self._scores.names[bar])
            else:
                selection.choose_space(self._scores.names[bar])
