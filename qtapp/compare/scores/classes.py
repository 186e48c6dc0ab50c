"""How well each space retrieves each class."""

from functools import partial

from PySide6.QtCore import QRectF

from shapescope.core.comparison.head_to_head import ClassScores, class_scores
from shapescope.core.evaluation.verdict.ranking import Ranking
from shapescope.core.present.charts.pair_charts import class_chart
from shapescope.core.present.tokens import GAP

from ...model.workbench import Workbench
from ...widgets.charts.chart_view import ChartView
from ...widgets.controls import card, column, hint_label
from ...widgets.lazy_view import LazyView

_READING = (
    "Bright is well retrieved. Click a cell to see that class's queries, in that space against the "
    "best other one."
)


class Classes(LazyView):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.heat = ChartView()
        self.found: ClassScores | None = None
        self._ranking: Ranking | None = None
        self.heat.describe = self._explain
        self.heat.picked.connect(self._pick)
        reading = hint_label(_READING)
        self.setLayout(column(reading, (card(self.heat), 1)))
        bench.analysis.changed.connect(self.invalidate)

    def refresh(self) -> None:
        comparison = self.bench.analysis.final
        if comparison and comparison.ranking is self._ranking:
            return
        self._ranking = comparison.ranking if comparison else None
        self.found = None
        self.heat.say("Scoring the classes…" if self.bench.selection.shown else "Tick a space.")
        if comparison:
            work = partial(class_scores, self.bench.study, list(comparison.ranking.estimates))
            self.bench.compute("classes", work, self._show, self.heat.say, lane="charts")

    def _show(self, found: ClassScores | None) -> None:
        self.found = found
        if found:
            room = (self.width() - 20 * GAP) // self.fontMetrics().height()
            self.heat.show_chart(class_chart(found, max(room, 5)))
        else:
            self.heat.say("This needs labels, with a class of at least three items.")

    def _cell(self, x: float, y: float) -> tuple[int, int] | None:
        """Return the class and the space at that place."""
        classes, spaces = self.found.tiers.shape if self.found else (0, 0)
        return (int(x), int(y)) if 0 <= x < classes and 0 <= y < spaces else None

    def _explain(self, x: float, y: float) -> str:
        if not (found := self.found) or not (cell := self._cell(x, y)):
            return ""
        return f"{found.classes[cell[0]]} in {found.spaces[cell[1]]}: {found.tiers[cell]:.0%}"

    def _pick(self, area: QRectF) -> None:
        if (found := self.found) and (cell := self._cell(area.center().x(), area.center().y())):
            line, place = cell
            others = [other for other in found.tiers[line].argsort()[::-1] if other != place]
            singles = [o for o in others if not self.bench.study.space(found.spaces[o]).fusion]
            for rival in (singles or others)[:1]:
                pair = found.spaces[place], found.spaces[rival]
                self.bench.selection.compare_spaces(*pair, found.classes[line])
