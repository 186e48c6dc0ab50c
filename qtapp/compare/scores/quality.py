"""Where the selected space retrieves well or badly. Everything here is a click from its results."""

from functools import partial

import numpy as np
from PySide6.QtCore import Signal

from shapescope.core.arrays import IntArray
from shapescope.core.present.charts.quality_charts import FINDINGS, Finding
from shapescope.core.present.tables.score_columns import in_per_cent
from shapescope.core.tables.writing import Table

from ...model.workbench import Workbench
from ...widgets.charts.chart_view import ChartView
from ...widgets.controls import card, column, hint_label
from ...widgets.lazy_view import LazyView
from ...widgets.table_view import TableView


class Quality(LazyView):
    """It shows the one of the `FINDINGS` that has its `title`."""

    asked = Signal(int)

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.title, self.caption = next(iter(FINDINGS)), hint_label()
        self._items: IntArray = np.empty(0, np.int64)
        self.table, self.chart = TableView(), ChartView(titled=False, zoomable=True)
        self.table.chosen.connect(self._ask)
        self.chart.picked.connect(lambda area, _: self._ask(int(area.center().y() // 1)))
        self.chart.describe = self._explain
        self.setLayout(column(card(self.caption, (self.table, 1), (self.chart, 1))))
        bench.selection.space_changed.connect(self.invalidate)

    def refresh(self) -> None:
        study, (find, reading) = self.bench.study, FINDINGS[self.title]
        space = study.space(self.bench.selection.space)
        labelled = study.collection.can_score(space.rows)
        self.caption.setText(f"{space.name} {reading}" if labelled else "No class has two items.")
        self._show(None)
        if labelled:
            work = partial(find, study, space)
            self.bench.compute(
                "quality", work, self._show, lane="charts", title="Scoring", unasked=True
            )

    def _show(self, finding: Finding | None) -> None:
        shown, self._items, sample = finding or (None, self._items[:0], None)
        if sample:
            self.caption.setText(f"{self.caption.text()} From a sample of {sample:,} queries.")
        self.table.setVisible(isinstance(shown, Table))
        self.chart.setVisible(not isinstance(shown, Table))
        if isinstance(shown, Table):
            self.table.show_table(shown, in_per_cent())
        elif shown:
            self.chart.show_chart(shown)
        else:
            self.chart.say("")

    def _ask(self, line: int) -> None:
        if 0 <= line < len(self._items):
            self.asked.emit(int(self._items[line]))

    def _explain(self, x: float, y: float) -> str:
        if not 0 <= min(x, y) <= max(x, y) < len(self._items):
            return ""
        collection, rows = self.bench.study.collection, self._items[[int(y), int(x)]]
        query, result = (f"{collection.name(row)} ({collection.label(row)})" for row in rows)
        return f"Query {query}\nResult {result}"
