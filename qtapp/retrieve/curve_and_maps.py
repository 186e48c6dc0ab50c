"""Below the results: how good this query is, and where it lies on each map."""

from functools import partial

from PySide6.QtCore import Qt

from shapescope.core.arrays import FloatArray
from shapescope.core.evaluation.class_measures import precision_curve
from shapescope.core.mapping.maps import SpaceMap
from shapescope.core.present.charts.chart import Chart, Layer
from shapescope.core.present.charts.retrieval_charts import precision_recall_chart
from shapescope.core.present.maps.query_maps import MARKED, marked_map
from shapescope.core.present.tokens import GAP

from ..model.retrieval.search import Search
from ..model.workbench import Workbench
from ..widgets.charts.chart_view import ChartView
from ..widgets.charts.map_view import MapView
from ..widgets.controls import Name, card, column, hint_label, row, scrolling
from ..widgets.lazy_view import LazyView

_CURVES = 4


class CurveAndMaps(LazyView):
    def __init__(self, bench: Workbench, search: Search) -> None:
        super().__init__(bench)
        self._search = search
        self.views: list[tuple[Name, MapView]] = []
        self._row = row(None)
        area = scrolling(self._row)
        area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        reading = hint_label(f"The ring is the query, and the dots are its first {MARKED} results.")
        self.curves = ChartView()
        self._curves_card = card(self.curves)
        self.setLayout(row((self._curves_card, 2), (card(reading, (area, 1)), 3)))
        self.setFixedHeight(28 * GAP)
        search.answered.connect(self.invalidate)
        bench.analysis.changed.connect(self.invalidate)
        bench.selection.space_changed.connect(self.invalidate)

    def _draw_curves(self) -> None:
        query = self._search.query
        rankings = self._search.rankings
        names = sorted(rankings, key=lambda name: name != self.bench.selection.space)[:_CURVES]

        def done(curves: dict[str, FloatArray | None]) -> None:
            drawn = {name: curve for name, curve in curves.items() if curve is not None}
            self._curves_card.setVisible(bool(drawn))
            if drawn and query:
                title = "This query, on unmarked items" if query.good or query.bad else "This query"
                self.curves.show_chart(precision_recall_chart(title, drawn))

        if query:
            self.bench.compute(
                "query curves",
                lambda _: {n: precision_curve(rankings[n]) for n in names},
                done,
                lane="query",
            )

    def refresh(self) -> None:
        self._draw_curves()
        comparison, search = self.bench.analysis.comparison, self._search
        maps = comparison.maps if comparison else {}
        spaces = [
            space
            for space in search.spaces
            if space.name in maps and search.rankings.get(space.name)
        ]
        for number, (name, view) in enumerate(self.views):
            name.setVisible(number < len(spaces))
            view.setVisible(number < len(spaces))
        for number, space in enumerate(spaces):
            trained = maps[space.name]
            work = partial(marked_map, trained, search.rankings[space.name])
            done = partial(self._show, number, space.name, trained)
            self.bench.compute(f"query map {number}", work, done, lane="charts")

    def _show(
        self, number: int, title: str, trained: SpaceMap, drawn: tuple[Chart, list[Layer]]
    ) -> None:
        while len(self.views) <= number:
            name, view = Name(), MapView(self.bench, lit=False)
            for part in (name, view):
                part.setFixedWidth(19 * GAP)
            self._row.insertLayout(len(self.views), column(name, (view, 1), gap=2))
            self.views.append((name, view))
        self.views[number][0].setText(title)
        self.views[number][1].space = title
        self.views[number][1].show_map(drawn[0], trained, drawn[1])
