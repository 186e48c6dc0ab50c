"""One score of every space as bars, and how well the verdict's score follows it."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QResizeEvent

from shapescope.core.evaluation.verdict.ranking import Ranking
from shapescope.core.present.charts.score_charts import (
    Scores,
    nearest_dot,
    ranking_chart,
    regression_chart,
    regression_dots,
    score_kinds,
    scores,
)
from shapescope.core.present.glossary import GLOSSARY
from shapescope.core.present.tokens import GAP

from ...model.workbench import Workbench
from ...widgets.charts.chart_view import ChartView
from ...widgets.controls import card, column, row, scrolling
from ...widgets.lazy_view import LazyView


class RankingCharts(LazyView):
    """`kind` is the score that is shown."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.bars, self.dots, self.kind = ChartView(), ChartView(), ""
        self._ranking: Ranking | None = None
        self._scores: Scores | None = None
        self._places: dict[str, tuple[float, float]] = {}
        self._beside = card(self.dots)
        self.setLayout(row((card(scrolling(column(self.bars))), 2), (self._beside, 3)))
        self.bars.picked.connect(self._choose_bar)
        self.bars.describe = self._explain_bar
        self.dots.picked.connect(self._choose_dot)
        self.dots.describe = self._explain_dot
        bench.analysis.changed.connect(self.invalidate)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.invalidate()

    def refresh(self) -> None:
        comparison, metrics = self.bench.analysis.final, self.fontMetrics()
        if not (comparison and comparison.has_all_maps and self.kind):
            self._scores = None
            self.bars.say("The charts appear when all maps are trained.")
            self.dots.say("")
            return
        self._ranking = ranking = comparison.ranking
        self._scores = scores(comparison, self.kind)
        self.bars.setMinimumHeight((len(self._scores.names) + 2) * metrics.height())
        self.bars.show_chart(ranking_chart(self._scores, ranking))
        self._beside.setVisible(len(ranking.scores) > 2)
        if len(ranking.scores) > 2:
            is_deciding = self.kind == ranking.measure
            other = scores(comparison, score_kinds(ranking)[1] if is_deciding else self.kind)
            letters = (0.6 * self.width() - 10 * GAP) / metrics.horizontalAdvance("e")
            lines = (self.height() - 10 * GAP) / metrics.height()
            self._places = regression_dots(other, ranking)
            self.dots.show_chart(regression_chart(other, ranking, (max(letters, 9), max(lines, 2))))
            self.dots.for_print = lambda: regression_chart(other, ranking)

    def _bar_at(self, y: float) -> int | None:
        return round(y) - 1 if self._scores and 1 <= round(y) <= len(self._scores.names) else None

    def _explain_bar(self, x: float, y: float) -> str:
        found, bar = self._scores, self._bar_at(y)
        if not (found and self._ranking) or bar is None:
            return ""
        value, low, high = (
            found.figure(each[bar], self._ranking) for each in (found.values, found.low, found.high)
        )
        return f"{found.names[bar]}: {value} ({low} to {high})\n{GLOSSARY[found.kind]}"

    def _dot_at(self, x: float, y: float) -> str | None:
        return nearest_dot(self.dots.chart, self._places, x, y) if self.dots.chart else None

    def _explain_dot(self, x: float, y: float) -> str:
        name = self._dot_at(x, y)
        return f"{name}: {self._ranking.score_text(name)}" if name and self._ranking else ""

    def _choose_bar(self, area: QRectF, against: bool) -> None:
        if self._scores and (bar := self._bar_at(area.center().y())) is not None:
            self._choose(self._scores.names[bar], against)

    def _choose_dot(self, area: QRectF, against: bool) -> None:
        if name := self._dot_at(area.center().x(), area.center().y()):
            self._choose(name, against)

    def _choose(self, name: str, against: bool) -> None:
        selection = self.bench.selection
        if against:
            selection.compare_spaces(selection.space, name)
        else:
            selection.choose_space(name)
