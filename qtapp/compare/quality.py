"""Where the selected space retrieves well or badly. Everything here is a click from its results."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Signal

from shapescope.core.arrays import IntArray
from shapescope.core.model.collection import UNLABELLED
from shapescope.core.model.space import Space
from shapescope.core.model.study import Study
from shapescope.core.progress import Progress
from shapescope.core.reporting.chart import Chart
from shapescope.core.reporting.retrieval_charts import precision_recall_chart, tier_chart
from shapescope.core.reporting.summaries import classes_table, queries_table
from shapescope.core.reporting.tables import Table
from shapescope.core.search.scoring import quick_score, score, tiers

from ..model.workbench import Workbench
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


def curves(study: Study, space: Space, progress: Progress) -> Finding:
    """The space's mean curve, beside those of the three best others."""
    usable = [each for each in study.spaces if study.collection.can_score(each.rows)]
    found = {
        each.name: quick_score(study, each, progress=part) for each, part in progress.split(usable)
    }
    names = sorted(found, key=lambda name: (name != space.name, -found[name].means()["map"]))
    drawn = {name: found[name].precisions.mean(axis=0) for name in names[:4]}
    own = found[space.name]
    sample = len(own.queries) if own.sampled else None
    return Finding(precision_recall_chart("Precision and recall", drawn), own.queries[:0], sample)


FINDINGS = {
    "Precision and recall": (curves, "and the best other spaces. A higher curve is better."),
    "Measures by class": (by_class, "for each class. Click one to query by a member."),
    "Tier image": (tier_image, "retrieves full blocks well. Click a row to query by it."),
    "Worst queries": (worst_queries, "does worst on these queries. Click one to see why."),
}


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
            self.bench.compute("quality", work, self._show, lane="charts", title="Scoring")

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
            self.asked.emit(int(self._items[line]))

    def _explain(self, x: float, y: float) -> str:
        if not 0 <= min(x, y) <= max(x, y) < len(self._items):
            return ""
        collection, rows = self.bench.study.collection, self._items[[int(y), int(x)]]
        query, result = (f"{collection.name(row)} ({collection.label(row)})" for row in rows)
        return f"Query {query}\nResult {result}"
