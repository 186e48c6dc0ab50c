"""How sure the verdict is: every score of every space, and the chart behind any of them."""

from PySide6.QtWidgets import QStackedWidget

from shapescope.core.present.charts.cost_charts import COST
from shapescope.core.present.charts.quality_charts import FINDINGS
from shapescope.core.present.charts.score_charts import score_kinds
from shapescope.core.present.tables.summaries import comparison_table

from ..model.workbench import Workbench
from ..widgets.controls import Choice, card, check, column, hint_label, label, panel, row, split
from ..widgets.lazy_view import LazyView
from ..widgets.table_view import TableView
from .agreement import Agreement
from .classes import Classes
from .costs import Costs
from .quality import Quality
from .ranking_charts import RankingCharts

_COST_COLUMNS = ("Item ms", "Query ms", "Bytes")


class ScoreTable(LazyView):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.table, self._notes = TableView(), hint_label()
        self.table.chosen.connect(self._choose)
        self.table.horizontalHeader().sectionClicked.connect(self._chart_column)
        self.reason, self.chart = label(wrap=True), Choice((), self._show_chart)
        self.chart.setAccessibleName("Chart")
        self.chart.setMinimumContentsLength(18)
        self.ranking, self.agreement = RankingCharts(bench), Agreement(bench)
        self.classes, self.quality = Classes(bench), Quality(bench)
        self.costs = Costs(bench)
        self._pages = QStackedWidget()
        for page in (self.ranking, self.costs, self.agreement, self.classes, self.quality):
            self._pages.addWidget(page)
        reading = hint_label("Point at a score to read what it means.")
        self.steps = check(
            "Whiten and re-rank each",
            lambda: bench.analysis.score_steps(self.steps.isChecked()),
            "Also score every space with the steps that fused takes, which can change the winner.",
        )
        self.steps.hide()
        upper = panel(column((card(self.table), 1)))
        lower = panel(column(row(label("Chart", "muted"), self.chart, None, reading), self._pages))
        reading.setWordWrap(False)
        halves = split("scores", {upper: 2, lower: 3}, vertical=True)
        self.setLayout(column(row((self.reason, 1), self.steps), (halves, 1), self._notes))
        bench.analysis.changed.connect(self.invalidate)

    def refresh(self) -> None:
        comparison = self.bench.analysis.comparison
        self.reason.setText(comparison.ranking.reason if comparison else "")
        if comparison and comparison.has_all_maps:
            self.table.show_table(comparison_table(comparison, all_measures=True))
            self._notes.setText(" ".join(comparison.notes))
        else:
            self.table.clear()
            self._notes.setText("The table appears when all maps are trained.")
        if comparison:
            self.steps.setVisible(bool(comparison.ranking.tiers) or self.steps.isChecked())
            labelled = self.bench.study.collection.class_names and not comparison.ranking.asked
            charts = [*score_kinds(comparison.ranking), COST, "Agreement"]
            charts += ["Classes", *FINDINGS] if labelled else []
            if charts != self.chart.texts:
                self.chart.offer(charts, charts[0])
                self._show_chart()

    def _chart_column(self, place: int) -> None:
        header = self.table.table.headers[place]
        title = COST if header in _COST_COLUMNS else header
        if title in self.chart.texts:
            self.chart.setCurrentText(title)

    def _show_chart(self) -> None:
        title = self.chart.value
        pages = {COST: self.costs, "Agreement": self.agreement, "Classes": self.classes}
        page: LazyView | None = pages.get(title)
        if title in FINDINGS:
            page, self.quality.title = self.quality, title
        elif page is None:
            page, self.ranking.kind = self.ranking, title
        self._pages.setCurrentWidget(page)
        page.invalidate()

    def _choose(self, row: int) -> None:
        self.bench.selection.choose_space(str(self.table.table.rows[row][0]))
