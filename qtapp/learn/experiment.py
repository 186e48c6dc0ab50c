"""The paper's sample-reduction experiment, as the study keeps it."""

from PySide6.QtWidgets import QWidget

from shapescope.core.model.sweep import Sweep
from shapescope.core.present.charts.retrieval_charts import empty_sweep_charts, sweep_charts
from shapescope.core.present.tables.score_columns import Look
from shapescope.core.present.tables.summaries import sweep_table
from shapescope.core.present.tokens import GAP

from ..widgets.charts.chart_view import ChartView
from ..widgets.controls import card, column, row
from ..widgets.table_view import TableView


class ExperimentView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.quality, self.times, self.runs = ChartView(), ChartView(), TableView()
        charts = row((card(self.quality), 1), (card(self.times), 1))
        self.setLayout(column((charts, 2), (self.runs, 1)))
        self.setContentsMargins(0, GAP // 2, 0, 0)

    def show_sweep(self, sweep: Sweep | None) -> None:
        self.runs.setVisible(sweep is not None)
        charts = sweep_charts(sweep.space, sweep) if sweep else empty_sweep_charts("Press Run.")
        for view, chart in zip((self.quality, self.times), charts):
            view.show_chart(chart)
        if sweep:
            table = sweep_table(sweep)
            looks = {each: Look(each, write="{:.3f}".format) for each in table.headers[2:]}
            self.runs.show_table(table, looks)
