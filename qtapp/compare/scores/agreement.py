"""How far the spaces agree on who is whose neighbour."""

from PySide6.QtCore import QRectF

from shapescope.core.evaluation.verdict.ranking import Ranking
from shapescope.core.present.charts.score_charts import agreement_chart

from ...model.workbench import Workbench
from ...widgets.charts.chart_view import ChartView
from ...widgets.controls import card, column, hint_label
from ...widgets.lazy_view import LazyView

_READING = "Bright pairs find the same neighbours. Click a pair to set it head to head."


class Agreement(LazyView):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.matrix, self._reading = ChartView(), hint_label(_READING)
        self._ranking: Ranking | None = None
        self.matrix.describe = self._explain
        self.matrix.picked.connect(self._pick)
        self.setLayout(column(self._reading, (card(self.matrix), 1)))
        bench.analysis.changed.connect(self.invalidate)

    def refresh(self) -> None:
        comparison = self.bench.analysis.final
        if comparison and comparison.ranking is self._ranking:
            return
        self._ranking = (
            comparison.ranking if comparison and len(comparison.ranking.estimates) > 1 else None
        )
        if self._ranking:
            self.matrix.show_chart(agreement_chart(self._ranking))
        else:
            self.matrix.say("Agreement needs two ranked spaces. Tick or add more on the left.")

    def _pair(self, x: float, y: float) -> list[str]:
        names = list(self._ranking.estimates) if self._ranking else []
        inside = 0 <= min(x, y) <= max(x, y) < len(names) and int(x) != int(y)
        return [names[int(y)], names[int(x)]] if inside else []

    def _explain(self, x: float, y: float) -> str:
        if not (self._ranking and (pair := self._pair(x, y))):
            return ""
        return (
            f"{pair[0]} and {pair[1]} share "
            f"{self._ranking.agreement[int(y), int(x)]:.0%} of their neighbours."
        )

    def _pick(self, area: QRectF) -> None:
        x, y = area.center().x(), area.center().y()
        if self._ranking and (pair := self._pair(x, y)):
            self.bench.selection.compare_spaces(pair[0], pair[1])
