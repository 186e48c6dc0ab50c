"""Below the results: how good this query is, and where it lies on each map."""

from functools import partial

from PySide6.QtCore import Qt

from shapescope.core.analysis.mapping import SpaceMap
from shapescope.core.arrays import FloatArray
from shapescope.core.maps.som import place
from shapescope.core.model.queries import Query
from shapescope.core.model.space import Space
from shapescope.core.model.study import Study
from shapescope.core.progress import Progress
from shapescope.core.reporting.chart import Chart, Layer
from shapescope.core.reporting.map_charts import item_marks, item_ring, u_matrix_chart
from shapescope.core.reporting.retrieval_charts import precision_recall_chart
from shapescope.core.search.engine import Results
from shapescope.core.search.evaluation import ALL_QUERIES_LIMIT, precision_curve
from shapescope.core.search.queries import encode
from shapescope.core.search.scoring import QUICK_QUERIES, quick_score

from ..model.questions import look_up
from ..model.search import Search
from ..model.workbench import Workbench
from ..theme import GAP
from ..widgets.chart_view import ChartView
from ..widgets.controls import Name, card, column, hint_label, row, scrolling
from ..widgets.lazy_view import LazyView
from ..widgets.map_view import MapView
from .rows import ResultRows

NEEDS_LABELS = "This needs labels. Add them with Study › Labels."
_CURVES, _MARKED = 4, 10


class Curves(LazyView):
    """The first few spaces, and the active one."""

    def __init__(self, bench: Workbench, search: Search, rows: ResultRows) -> None:
        super().__init__(bench)
        self._search, self._rows = search, rows
        self._scored: list[object] = []
        self.query, self.collection = ChartView(), ChartView()
        self.setLayout(row((card(self.query), 1), (card(self.collection), 1)))
        search.answered.connect(self.invalidate)
        rows.activated.connect(self.invalidate)
        bench.document.changed.connect(lambda: self._scored.clear())

    def refresh(self) -> None:
        search, study = self._search, self.bench.study
        collection = study.collection
        query, spaces = search.query, search.spaces
        if not query:
            return
        active = [s for s in spaces[_CURVES - 1 :] if s.name == self._rows.active]
        spaces = [*spaces[: _CURVES - 1], *active, *spaces[_CURVES - 1 :]][:_CURVES]
        answers = {s.name: found for s in spaces if (found := search.rankings.get(s.name))}

        def of_query(progress: Progress) -> dict[str, FloatArray]:
            curves = {
                name: precision_curve(collection, query, found) for name, found in answers.items()
            }
            return {name: curve for name, curve in curves.items() if curve is not None}

        def of_collection(progress: Progress) -> dict[str, FloatArray]:
            usable = [space for space in spaces if collection.can_score(space.rows)]
            return {
                s.name: quick_score(study, s, progress=progress).precisions.mean(axis=0)
                for s in usable
            }

        title = "This query, on unmarked items" if query.good or query.bad else "This query"
        alone = "This query has no class with other members."
        missing = alone if collection.class_names else NEEDS_LABELS
        self.bench.compute(
            "query curves", of_query, partial(self._show, self.query, title, missing), lane="query"
        )
        if self._scored != spaces:
            self._scored[:] = spaces
            if not self.collection.chart:
                self.collection.say("Scoring the collection…")
            title = "The collection" if collection.mask is None else "The filtered items"
            if any(len(collection.kept(space.rows)) > ALL_QUERIES_LIMIT for space in spaces):
                title += f", from {QUICK_QUERIES} queries"
            done = partial(self._show, self.collection, title, NEEDS_LABELS)
            self.bench.compute("curves", of_collection, done, lane="charts")

    @staticmethod
    def _show(view: ChartView, title: str, missing: str, curves: dict[str, FloatArray]) -> None:
        if curves:
            view.show_chart(precision_recall_chart(title, curves))
        else:
            view.say(missing)


def _marked_map(
    study: Study,
    space: Space,
    trained: SpaceMap,
    query: Query,
    results: Results,
    progress: Progress,
) -> tuple[Chart, list[Layer]]:
    grid = trained.som.grid
    if query.is_words(study.collection):
        home = trained.som.cells[:0]
    elif query.item:
        home = trained.cells_of(study.collection.rows(query.item))
    else:
        point = space.metric.apply(encode(study, space, look_up(study, query).asked or query))
        home = place(point, grid, trained.som.prototypes).cells
    found = trained.cells_of(results.rows[:_MARKED])
    marks: list[Layer] = [item_marks(grid, found, largest=10), item_ring(grid, home)]
    return u_matrix_chart(space.name, trained), marks


class QueryMaps(LazyView):
    def __init__(self, bench: Workbench, search: Search) -> None:
        super().__init__(bench)
        self._search = search
        self.views: list[tuple[Name, MapView]] = []
        self._row = row(None)
        area = scrolling(self._row)
        area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        reading = hint_label(
            f"The ring is the query, and the dots are its first {_MARKED} results."
        )
        self.setLayout(column(card(reading, (area, 1))))
        search.answered.connect(self.invalidate)
        bench.analysis.changed.connect(self.invalidate)

    def refresh(self) -> None:
        comparison, search = self.bench.analysis.comparison, self._search
        maps, query = comparison.maps if comparison else {}, search.query
        spaces = [
            space
            for space in search.spaces
            if space.name in maps and search.rankings.get(space.name)
        ]
        for number, (name, view) in enumerate(self.views):
            name.setVisible(number < len(spaces))
            view.setVisible(number < len(spaces))
        for number, space in enumerate(spaces):
            trained, results = maps[space.name], search.rankings.get(space.name)
            assert query and results
            work = partial(_marked_map, self.bench.study, space, trained, query, results)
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
