"""How sure the verdict is: the main scores of every space, and the chart behind any of them."""

from PySide6.QtWidgets import QFrame, QStackedWidget

from shapescope.core.comparison.comparing import Comparison
from shapescope.core.present.charts.cost_charts import COST
from shapescope.core.present.charts.quality_charts import FINDINGS
from shapescope.core.present.charts.score_charts import score_kinds
from shapescope.core.present.tables.score_columns import minor_columns, score_looks
from shapescope.core.present.tables.summaries import comparison_table
from shapescope.core.present.tokens import GAP

from ...model.workbench import Workbench
from ...widgets.controls import (
    Choice,
    card,
    check,
    column,
    hint_label,
    label,
    panel,
    row,
    scrolling,
    split,
    styled,
)
from ...widgets.lazy_view import LazyView
from ...widgets.table_view import TableView
from .agreement import Agreement
from .classes import Classes
from .costs import Costs
from .quality import Quality
from .ranking_charts import RankingCharts

_COST_COLUMNS = ("Item ms", "Query ms", "Bytes")


class _Margin(QFrame):
    """What there is to say beside the scores, in short paragraphs under their headings."""

    def __init__(self) -> None:
        super().__init__()
        self.reason, self.remarks, self.notes = hint_label(), hint_label(), hint_label()
        titles = {self.reason: "Why", self.remarks: "Worth knowing", self.notes: "Notes"}
        self._paragraphs = {
            text: panel(column(label(title, "heading"), text, gap=0))
            for text, title in titles.items()
        }
        paragraphs = scrolling(column(*self._paragraphs.values(), None))
        styled(self, "card").setLayout(column(paragraphs, margin=3 * GAP // 2))
        self.setFixedWidth(38 * GAP)

    def tell(self, comparison: Comparison | None) -> None:
        texts = ["", "", ""]
        if comparison:
            ranking = comparison.ranking
            texts = [ranking.reason, ranking.remarks, " ".join([ranking.aside, *comparison.notes])]
        for (words, paragraph), text in zip(self._paragraphs.items(), texts):
            words.setText(text.strip())
            paragraph.setVisible(bool(words.text()))


class ScoreTable(LazyView):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._wanted_chart = ""
        self.table, self.margin = TableView(), _Margin()
        self.table.chosen.connect(self._choose)
        self.table.horizontalHeader().sectionClicked.connect(self._chart_column)
        self._waiting = hint_label("The scores appear when all maps are trained.", centred=True)
        self.chart = Choice((), self._show_chart)
        self.chart.setAccessibleName("Chart")
        self.chart.setMinimumContentsLength(18)
        self.ranking, self.agreement = RankingCharts(bench), Agreement(bench)
        self.classes, self.quality = Classes(bench), Quality(bench)
        self.costs = Costs(bench)
        self._pages = QStackedWidget()
        for page in (self.ranking, self.costs, self.agreement, self.classes, self.quality):
            self._pages.addWidget(page)
        self.every = check(
            "All columns", self.invalidate, "Show every score. An export always has them all."
        )
        self.steps = check(
            "Whiten and re-rank each",
            lambda: bench.analysis.score_steps(self.steps.isChecked()),
            "Also score every space with the steps that fused takes, which can change the winner.",
        )
        self.steps.hide()
        upper = panel(row((card((self.table, 1), (self._waiting, 1)), 1), self.margin))
        options = row(label("Chart", "muted"), self.chart, None, self.steps, self.every)
        lower = panel(column(options, self._pages))
        self.setLayout(column(split("scores", {upper: 4, lower: 5}, vertical=True)))
        bench.analysis.changed.connect(self.invalidate)

    def open_chart(self, title: str) -> None:
        """Show the chart with that title, now or as soon as the spaces are ranked."""
        self._wanted_chart = title
        self.invalidate()

    def refresh(self) -> None:
        comparison = self.bench.analysis.final
        complete = comparison if comparison and comparison.has_all_maps else None
        self.margin.tell(complete)
        self.margin.setVisible(not self.every.isChecked())
        self.table.setVisible(bool(complete))
        self._waiting.setVisible(not complete)
        if complete:
            table = comparison_table(complete, all_measures=True)
            hidden = [] if self.every.isChecked() else minor_columns(table, complete.ranking)
            self.table.show_table(table, score_looks(complete.ranking), hidden)
        else:
            self.table.clear()
        if comparison:
            self.steps.setVisible(bool(comparison.ranking.tiers) or self.steps.isChecked())
            labelled = self.bench.study.collection.class_names and not comparison.ranking.asked
            charts = [*score_kinds(comparison.ranking), COST, "Agreement"]
            charts += ["Classes", *FINDINGS] if labelled else []
            if charts != self.chart.texts or self._wanted_chart:
                self.chart.offer(charts, self._wanted_chart or charts[0])
                self._wanted_chart = ""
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
