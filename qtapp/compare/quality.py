"""Where the active space retrieves well or badly. Everything here is a click from its results."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from shapescope.core.arrays import IntArray
from shapescope.core.model.collection import UNLABELLED
from shapescope.core.model.space import Space
from shapescope.core.model.study import Study
from shapescope.core.progress import Progress
from shapescope.core.reporting.chart import Chart
from shapescope.core.reporting.retrieval_charts import tier_chart
from shapescope.core.reporting.summaries import classes_table, queries_table
from shapescope.core.reporting.tables import Table
from shapescope.core.search.scoring import score, tiers

from ..model.search import Search
from ..model.workbench import Workbench
from ..retrieve.evidence import NEEDS_LABELS
from ..retrieve.rows import ResultRows
from ..widgets.chart_view import ChartView
from ..widgets.controls import card, column, hint_label
from ..widgets.lazy_view import LazyView
from ..widgets.table_view import TableView


class Finding(NamedTuple):
    """A table or a chart, the item behind each of its rows, and any sample's size."""

    shown: Table | Chart
    items: IntArray
    sample: int | None


def by_class(study: Study, space: Space, progress: Progress) -> Finding:
    collection = study.collection
    found = score(study, space, progress=progress)
    first = np.unique(found.classes, return_index=True)[1]
    sample = len(found.queries) if found.sampled else None
    return Finding(classes_table(collection, found), found.queries[first], sample)


def worst_queries(study: Study, space: Space, progress: Progress) -> Finding:
    collection = study.collection
    found = score(study, space, progress=progress)
    worst = np.argsort(found.values[:, -1], kind="stable")[:100]
    sample = len(found.queries) if found.sampled else None
    return Finding(queries_table(collection, found, worst), found.queries[worst], sample)


def tier_image(study: Study, space: Space, progress: Progress) -> Finding:
    collection = study.collection
    image, rows = tiers(collection, space)
    labelled = (collection.classes[collection.kept(space.rows)] != UNLABELLED).sum()
    chart = tier_chart(space.name, image, [collection.label(row) for row in rows])
    return Finding(chart, rows, len(rows) if len(rows) < labelled else None)


class Quality(LazyView):
    def __init__(
        self,
        bench: Workbench,
        search: Search,
        rows: ResultRows,
        find: Callable[[Study, Space, Progress], Finding],
        reading: str,
    ) -> None:
        super().__init__(bench)
        self._search, self._rows, self._find, self._reading = search, rows, find, reading
        self._space: Space | None = None
        self._items: IntArray = np.empty(0, np.int64)
        self.table, self.chart = TableView(), ChartView(titled=False, zoomable=True)
        self.caption = hint_label()
        self.table.chosen.connect(self._ask)
        self.chart.picked.connect(lambda area, _: self._ask(int(area.center().y() // 1)))
        self.chart.describe = self._explain
        self.setLayout(column(card(self.caption, (self.table, 1), (self.chart, 1))))
        self._show(None)
        search.answered.connect(self.invalidate)
        rows.activated.connect(self.invalidate)
        bench.document.changed.connect(self._forget)

    def _forget(self) -> None:
        self._space = None
        self._show(None)

    def refresh(self) -> None:
        space = next((s for s in self._search.spaces if s.name == self._rows.active), None)
        collection = self.bench.study.collection
        if space is None or space is self._space:
            return
        self._space, labelled = space, collection.can_score(space.rows)
        self.caption.setText(f"{space.name}: {self._reading}" if labelled else NEEDS_LABELS)
        if labelled:
            work = partial(self._find, self.bench.study, space)
            self.bench.compute(self._reading, work, self._show, lane="charts", title="Scoring")

    def _show(self, finding: Finding | None) -> None:
        shown, self._items, sample = finding or (None, self._items[:0], None)
        if sample:
            self.caption.setText(f"{self.caption.text()} From a sample of {sample:,} queries.")
        self.table.setVisible(isinstance(shown, Table))
        self.chart.setVisible(not isinstance(shown, Table))
        if isinstance(shown, Table):
            self.table.show_table(shown)
        elif shown:
            self.chart.show_chart(shown)
        else:
            self.chart.say("")

    def _ask(self, line: int) -> None:
        if 0 <= line < len(self._items):
            self.bench.selection.ask_by(int(self._items[line]))

    def _explain(self, x: float, y: float) -> str:
        if not 0 <= min(x, y) <= max(x, y) < len(self._items):
            return ""
        collection, rows = self.bench.study.collection, self._items[[int(y), int(x)]]
        query, result = (f"{collection.name(row)} ({collection.label(row)})" for row in rows)
        return f"Query {query}\nResult {result}"
