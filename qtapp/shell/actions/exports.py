"""Taking results away: figures, tables, vectors, the report and a script."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from shapescope.core.deploy.exporting import MAX_DISTANCE_ITEMS, export, judgements_table
from shapescope.core.deploy.indexing import ITEMS
from shapescope.core.deploy.script import python_script
from shapescope.core.mapping.atlas import Exploration
from shapescope.core.media.mesh.render.pictures import orbit_camera
from shapescope.core.present.charts.chart import Chart
from shapescope.core.present.charts.result_charts import panel_chart, results_charts
from shapescope.core.present.figures.drawing import FORMATS, Page, save_figure
from shapescope.core.present.figures.sheets import sheet, titled_atlas
from shapescope.core.present.report.page import write_report
from shapescope.core.present.tables.duplicate_tables import groups_table
from shapescope.core.present.tables.summaries import cells_table, items_table, results_table
from shapescope.core.progress import Progress
from shapescope.core.storage.outputs import check_output
from shapescope.core.tables.writing import Table, save_table
from shapescope.core.wording import counted

from ...explore.explorer import Explorer
from ...model.retrieval.search import Search
from ...model.tasks import in_window_words
from ...model.workbench import Workbench
from ...retrieve.rows import ResultRows
from ...viewer.viewer import Viewer
from ...widgets import dialogs
from ...widgets.charts.chart_view import ChartView
from ...widgets.controls import menu_text
from ...widgets.exportable import Exportable
from ...widgets.table_view import TableView
from ..dialogs.export_dialog import ExportDialog, Offer
from ..dialogs.figure_dialog import FigureDialog
from ..dialogs.report_dialog import ReportDialog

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
    def __init__(self, window: QWidget, bench: Workbench, search: Search) -> None:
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

    def _figure(
        self, name: str, charts: Callable[[Progress], list[Chart]], across: int = 0
    ) -> None:
        def preview(drawn: list[Chart]) -> None:
            dialog = FigureDialog(self._window, self._bench, drawn, across)
            dialog.accepted.connect(lambda: save(dialog.panels, dialog.page))
            dialog.open()

        def save(panels: list[Chart], page: Page) -> None:
            self._write(name, _FIGURES, lambda path, _: save_figure(panels, path, page))

        self._bench.compute("figure", charts, preview, lane="files", title="Drawing the figure")

    def _table(self, name: str, table: Callable[[], Table]) -> None:
        self._write(name, _TABLES, lambda path, _: save_table(table(), path))

    def offer(self, menu: QMenu, view: QWidget) -> bool:
        """Add an entry for `view`, if it shows something that can be exported."""
        if isinstance(view, Exportable) and (figure := view.as_figure()):
            save = partial(self._figure, figure.title, lambda _: figure.charts, figure.across)
            menu.addAction(menu_text(f"Export Figure: {figure.title}…"), save)
        elif isinstance(view, ChartView) and view.chart:
            chart = view.as_shown()
            heading = chart.title.partition("\n")[0]
            save = partial(self._figure, heading, lambda _: [chart])
            menu.addAction(menu_text(f"Export Figure: {heading}…"), save)
        elif isinstance(view, TableView) and view.table.rows:
            table = view.as_shown()
            save = partial(self._table, table.title, lambda: table)
            menu.addAction(menu_text(f"Export Table: {table.title}…"), save)
        elif isinstance(view, Explorer) and (shown := view.shown):
            menu.addAction("Export Figure: Atlas…", partial(self._atlases, shown))
        elif isinstance(view, Viewer) and view.panels:
            menu.addAction("Export Figure: 3D View…", partial(self._scene, view))
        elif isinstance(view, ResultRows) and self._search.answers:
            menu.addAction("Export Figure: Results…", self._result_rows)
        else:
            return False
        return True

    def offer_visible(self, menu: QMenu, parent: QWidget) -> None:
        """Add an entry for each view in sight, but none for the parts of a view that has one."""
        direct = Qt.FindChildOption.FindDirectChildrenOnly
        for view in parent.findChildren(QWidget, options=direct):
            is_in_sight = not view.visibleRegion().isEmpty()
            is_whole = is_in_sight and self.offer(menu, view) and isinstance(view, Exportable)
            if view.isVisible() and not is_whole:
                self.offer_visible(menu, view)

    def _atlases(self, shown: list[Exploration]) -> None:
        study, comparison = self._bench.study, self._bench.analysis.comparison
        ranking = comparison.ranking if comparison else None

        def charts(progress: Progress) -> list[Chart]:
            return [titled_atlas(study, each, ranking, p) for each, p in progress.split(shown)]

        self._figure("atlas", charts)

    def _scene(self, viewer: Viewer) -> None:
        panels, zoom = viewer.panels, viewer.zoom
        camera = orbit_camera(viewer.azimuth, viewer.elevation)
        self._figure(
            "models", lambda p: [panel_chart(each, camera, zoom) for each in p.over(panels)]
        )

    def of_all_spaces(self, kind: str) -> None:
        """Export the sheet of that `kind`, for the shown spaces."""
        comparison, study = self._bench.analysis.comparison, self._bench.study
        if comparison:
            charts = partial(sheet, study, comparison, kind)
            self._figure(kind, lambda progress: charts(progress=progress))

    def _result_rows(self) -> None:
        count = self._window.findChildren(ResultRows)[0].across
        search, found = self._search, list(self._search.rankings.values())
        if search.query and found:
            charts = partial(results_charts, found, min(count, 10))
            self._figure(f"{search.query.name(self._bench.study.collection)} results", charts)

    def report(self) -> None:
        study, settings = self._bench.study, self._bench.analysis.settings
        title = self._bench.document.title
        queries = self._bench.questions.name
        write = partial(write_report, study, title=title, settings=settings, queries=queries)

        def save(sections: frozenset[str]) -> None:
            self._write(
                f"{title} report",
                _PAGES,
                lambda path, p: write(path, sections=sections, progress=p),
            )

        dialog = ReportDialog(self._window, self._bench)
        dialog.accepted.connect(lambda: save(dialog.sections))
        dialog.open()

    def choose_data(self) -> None:
        names, selected = self._bench.study.names, self._bench.selection.space
        ExportDialog(self._window, names, selected, self._of_space(), self._of_study()).open()

    def _of_space(self) -> list[Offer]:
        study, asked = self._bench.study, self._bench.questions.asked
        has_texts = study.collection.takes_texts

        def is_single(name: str) -> bool:
            return not study.space(name).fusion

        def is_small(name: str) -> bool:
            return len(study.collection.kept(study.space(name).rows)) <= MAX_DISTANCE_ITEMS

        searched = "answers questions" if has_texts else "ranks as this space does"
        return [
            Offer(
                "Ready to index",
                f"Vectors and their recipe, for an index that {searched}.",
                partial(self._for_index, None),
                lambda name: is_single(name) and not study.space(name).index,
            ),
            Offer(
                "Index of like texts",
                "One vector a text and their recipe, for an index that finds like texts.",
                partial(self._for_index, ITEMS),
                lambda name: is_single(name) and has_texts,
            ),
            Offer(
                "Raw vectors",
                "The values as they are stored, before any scaling, for your own analysis.",
                partial(self._space, "vectors"),
            ),
            Offer(
                "Distances",
                "From every item to every other, for clustering or a benchmark's tools.",
                partial(self._space, "distances"),
                is_small,
            ),
            Offer(
                "Recipe",
                "The steps that made this space, to apply them to new items.",
                partial(self._space, "recipe"),
                is_single,
            ),
            Offer(
                "SOM map",
                "The map's prototypes or its items, for SOM_PAK and other toolboxes.",
                partial(self._space, "map"),
            ),
            Offer(
                "TREC run",
                "The results of every query in the set, for trec_eval and its like.",
                partial(self._space, "run"),
                lambda _: asked is not None,
            ),
        ]

    def _of_study(self) -> list[Offer]:
        bench, query = self._bench, self._search.query
        collection, rows = bench.study.collection, bench.selection.rows
        comparison = bench.analysis.comparison
        found = [each.first(_RESULTS) for each in self._search.rankings.values()]
        offers = []

        def add(title: str, purpose: str, name: str, table: Callable[[], Table]) -> None:
            offers.append(Offer(title, purpose, lambda _: self._table(name, table)))

        if query and found:
            purpose = f"The first {_RESULTS} results of the query in each space, as a table."
            name = f"{query.name(collection)} results"
            add("Query results", purpose, name, partial(results_table, found))
        if len(rows):
            purpose = f"The {counted(len(rows), 'selected item')}, with the study's columns."
            add("Selected items", purpose, "selection", partial(items_table, collection, rows))
        if comparison and comparison.has_all_maps:
            purpose = "Where each item lies on each map, to use the cells as clusters."
            cells = partial(cells_table, collection, comparison.maps)
            add("Each item's cell", purpose, "cells", cells)
        if bench.study.judgements:
            purpose = "The pairs of items that were judged, to keep or share them."
            add("Judgements", purpose, "judgements", partial(judgements_table, bench.study))
        if bench.copies.grouping and bench.copies.grouping.groups:
            purpose = "The groups of copies that were found, to clean up the collection."
            offers.append(Offer("Duplicates", purpose, lambda _: self.duplicates()))
        return offers

    def _for_index(self, use: str | None, name: str) -> None:
        study = self._bench.study
        # Texts are for questions even where no query set is chosen.
        queries = None if study.collection.takes_texts else self._bench.questions.name

        def write(path: Path, progress: Progress) -> list[str]:
            written = export(
                study, name, path, ready=True, use=use, queries=queries, progress=progress
            )
            return [f"Its recipe is {written.paths[1].name}.", *written.notes]

        self._write(f"{name} index", _VECTORS, write)

    def _space(self, what: str, name: str) -> None:
        """Export a space's raw `vectors`, `distances`, `recipe`, `map` or `run`."""
        study, settings = self._bench.study, self._bench.analysis.settings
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

    def duplicates(self) -> None:
        if found := self._bench.copies.grouping:
            self._table("duplicates", partial(groups_table, self._bench.study.collection, found))
