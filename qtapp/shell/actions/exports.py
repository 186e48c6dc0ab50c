"""Taking results away: figures, tables, vectors, the report and a script."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from shapescope.core.deploy.exporting import export, judgements_table
from shapescope.core.deploy.indexing import check_single
from shapescope.core.deploy.script import python_script
from shapescope.core.errors import ShapescopeError
from shapescope.core.mapping.atlas import Exploration
from shapescope.core.media.mesh.render.pictures import orbit_camera
from shapescope.core.present.charts.atlas_charts import atlas_chart
from shapescope.core.present.charts.chart import Chart
from shapescope.core.present.charts.result_charts import panel_chart, results_charts
from shapescope.core.present.figures.drawing import FORMATS, Page, save_figure
from shapescope.core.present.figures.sheets import sheet
from shapescope.core.present.report.page import write_report
from shapescope.core.present.tables.duplicate_tables import groups_table
from shapescope.core.present.tables.summaries import cells_table, items_table, results_table
from shapescope.core.progress import Progress
from shapescope.core.storage.outputs import check_output
from shapescope.core.tables.writing import Table, save_table
from shapescope.core.transforms.learn.sweeping import Sweep

from ...explore.explorer import Explorer
from ...model.retrieval.search import Search
from ...model.tasks import in_window_words
from ...model.workbench import Workbench
from ...retrieve.rows import ResultRows
from ...viewer.viewer import Viewer
from ...widgets import dialogs
from ...widgets.charts.chart_view import ChartView
from ...widgets.controls import menu_text
from ...widgets.table_view import TableView
from ..dialogs.figure_dialog import FigureDialog

_FIGURES = {f".{kind}": kind.upper() for kind in FORMATS}
_TABLES = {".csv": "CSV", ".tex": "LaTeX"}
_ARRAYS = {".npz": "NumPy", ".csv": "CSV"}
_PAGES = {".html": "Web page"}
_VECTORS = {".parquet": "Parquet"} | _ARRAYS
_PARTS = {
    "vectors": _ARRAYS | _VECTORS,
    "distances": _ARRAYS | {".matrix": "PSB matrix"},
    "recipe": {".json": "JSON"},
    "run": {".run": "TREC run"},
    "map": {".cod": "SOM_PAK codebook", ".dat": "SOM_PAK data"},
}
_RESULTS = 100


class Exports:
    def __init__(
        self,
        window: QWidget,
        bench: Workbench,
        search: Search,
        experiments: Callable[[], Mapping[str, Sweep]],
    ) -> None:
        self._experiments = experiments
        self._window = window
        self._bench = bench
        self._search = search

    def _write(
        self,
        name: str,
        kinds: Mapping[str, str],
        write: Callable[[Path, Progress], list[str] | None],
    ) -> None:
        """`write` may give notes for the user."""
        path, study = dialogs.choose_target(self._window, name, kinds), self._bench.study
        if path is None:
            return

        def work(progress: Progress) -> list[str]:
            check_output(path, study)
            notes = [in_window_words(note, note) for note in write(path, progress) or []]
            return [" ".join([f"Wrote {path.name}.", *notes])]

        noted, title = self._bench.notes.post, f"Writing {path.name}"
        self._bench.tasks.run(f"export {path}", work, noted, lane="files", title=title)

    def _figure(self, name: str, charts: Callable[[Progress], list[Chart]]) -> None:
        def preview(drawn: list[Chart]) -> None:
            dialog = FigureDialog(self._window, self._bench, drawn)
            dialog.accepted.connect(lambda: save(dialog.panels, dialog.page))
            dialog.open()

        def save(panels: list[Chart], page: Page) -> None:
            self._write(name, _FIGURES, lambda path, _: save_figure(panels, path, page))

        self._bench.compute("figure", charts, preview, lane="files", title="Drawing the figure")

    def _table(self, name: str, table: Callable[[], Table]) -> None:
        self._write(name, _TABLES, lambda path, _: save_table(table(), path))

    def offer(self, menu: QMenu, view: QWidget) -> bool:
        """Add an entry for `view`, if it shows something that can be exported."""
        if isinstance(view, ChartView) and view.chart:
            chart = view.as_shown()
            save = partial(self._figure, chart.title, lambda _: [chart])
            menu.addAction(menu_text(f"Export Figure: {chart.title}…"), save)
        elif isinstance(view, TableView) and view.table.rows:
            table = view.as_shown()
            save = partial(self._table, table.title, lambda: table)
            menu.addAction(menu_text(f"Export Table: {table.title}…"), save)
        elif isinstance(view, Explorer) and (shown := view.shown):
            menu.addAction("Export Figure: Atlas…", partial(self._atlases, shown))
        elif isinstance(view, Viewer) and view.panels:
            menu.addAction("Export Figure: 3D View…", partial(self._scene, view))
        elif isinstance(view, ResultRows) and self._search.answers:
            menu.addAction("Export Figure: Results…", self.result_rows)
        else:
            return False
        return True

    def _atlases(self, shown: list[Exploration]) -> None:
        study, comparison = self._bench.study, self._bench.analysis.comparison

        def chart(found: Exploration, progress: Progress) -> Chart:
            score = f", {comparison.ranking.score_text(found.space)}" if comparison else ""
            title = f"{found.space}{score}\n{found.summary}"
            return replace(atlas_chart(study, found, progress), title=title)

        self._figure("atlas", lambda progress: [chart(*each) for each in progress.split(shown)])

    def _scene(self, viewer: Viewer) -> None:
        panels, zoom = viewer.panels, viewer.zoom
        camera = orbit_camera(viewer.azimuth, viewer.elevation)
        self._figure(
            "models", lambda p: [panel_chart(each, camera, zoom) for each in p.over(panels)]
        )

    def side_by_side(self, kind: str) -> None:
        """One figure with a panel for every shown space."""
        comparison, study = self._bench.analysis.comparison, self._bench.study
        if comparison:
            charts = partial(sheet, study, comparison, kind)
            self._figure(kind, lambda progress: charts(progress=progress))

    def result_rows(self) -> None:
        count = self._window.findChildren(ResultRows)[0].across
        search, found = self._search, list(self._search.rankings.values())
        if search.query and found:
            charts = partial(results_charts, found, min(count, 10))
            self._figure(f"{search.query.name(self._bench.study.collection)} results", charts)

    def selection(self) -> None:
        collection, rows = self._bench.study.collection, self._bench.selection.rows
        self._table("selection", partial(items_table, collection, rows))

    def cells(self) -> None:
        if comparison := self._bench.analysis.comparison:
            self._table(
                "cells", partial(cells_table, self._bench.study.collection, comparison.maps)
            )

    def results(self) -> None:
        collection, search = self._bench.study.collection, self._search
        found = [each.first(_RESULTS) for each in search.rankings.values()]
        if search.query and found:
            table = partial(results_table, found)
            self._table(f"{search.query.name(collection)} results", table)

    def report(self) -> None:
        study, settings = self._bench.study, self._bench.analysis.settings
        title = self._bench.document.title
        swept = {name: each for name, each in self._experiments().items() if name in study.names}
        queries = self._bench.questions.name
        write = partial(
            write_report, study, title=title, settings=settings, experiments=swept, queries=queries
        )
        self._write(f"{title} report", _PAGES, lambda path, p: write(path, progress=p))

    def for_index(self, use: str | None = None) -> None:
        """Export the selected space ready to index, with its recipe."""
        study, name = self._bench.study, self._bench.selection.space
        # Texts are for questions even where no query set is chosen.
        queries = None if study.collection.takes_texts else self._bench.questions.name

        def write(path: Path, progress: Progress) -> list[str]:
            written = export(
                study, name, path, ready=True, use=use, queries=queries, progress=progress
            )
            return [f"Its recipe is {written.paths[1].name}.", *written.notes]

        try:
            check_single(study.space(name))
        except ShapescopeError as error:
            self._bench.notes.post([str(error)])
        else:
            self._write(f"{name} index", _VECTORS, write)

    def space(self, what: str) -> None:
        """Export the selected space's raw `vectors`, `distances`, `recipe`, `map` or `run`."""
        study, settings = self._bench.study, self._bench.analysis.settings
        name = self._bench.selection.space
        queries = self._bench.questions.name if what == "run" else None
        write = partial(
            export,
            study,
            name,
            ready=False,
            distances=what == "distances",
            queries=queries,
            settings=settings,
        )
        self._write(f"{name} {what}", _PARTS[what], lambda path, p: write(path, progress=p).notes)

    def copy_as_python(self) -> None:
        name = self._bench.selection.space
        QGuiApplication.clipboard().setText(python_script(self._bench.study, name))
        self._bench.notes.post([f"Copied a script that rebuilds '{name}'."])

    def judgements(self) -> None:
        self._table("judgements", partial(judgements_table, self._bench.study))

    def duplicates(self) -> None:
        if found := self._bench.copies.grouping:
            self._table("duplicates", partial(groups_table, self._bench.study.collection, found))
