"""The spaces side by side, one column each."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent

from shapescope.core.present.charts.map_charts import BY_COLUMN, MODES
from shapescope.core.present.charts.score_charts import score_kinds, scores, singles_first
from shapescope.core.present.newcomer_notes import about_uniformity

from ..model.workbench import Workbench
from ..theme import GAP
from ..widgets.controls import (
    Choice,
    button,
    check,
    column,
    fold,
    hint_label,
    label,
    panel,
    row,
    scrolling,
)
from ..widgets.lazy_view import LazyView
from .column import Column
from .map_settings import MapSettingsDialog

_READING = {
    "Hit counts": "Bright cells hold more items.",
    "Classes": "Each cell has its commonest class's colour.",
} | dict.fromkeys(
    ("Items", "U-matrix"), "Like items lie together, and dark ridges part the groups."
)
_BY_COLUMN = "Each cell has its items' mean, or their commonest text."


class Maps(LazyView):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.order = Choice((), self.invalidate, "The score that orders the columns.")
        self.mode = Choice((), self.invalidate, "What the cells of each map show.")
        self.shared_scale = check(
            "Shared scale",
            self.invalidate,
            "One colour scale for all maps, in units of each map's mean.",
        )
        self.settings = button("Map settings…", lambda: MapSettingsDialog(self, bench).open())
        self.columns: dict[str, Column] = {}
        self._measure = ""
        self._reading, self.uniformity = hint_label(), hint_label()
        self._row = row(None)
        self.area = scrolling(self._row)
        self.area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.area.horizontalScrollBar().valueChanged.connect(self._draw_visible)
        ordering = label("Order by", "muted"), self.order
        drawing = label("Show", "muted"), self.mode, self.shared_scale
        options = panel(row(*ordering, *drawing, None, self.settings))
        self.options = fold("Map options", options)
        heading = row((self._reading, 1), self.options)
        self.setLayout(column(heading, options, (self.area, 1), self.uniformity, gap=GAP // 2))
        bench.analysis.changed.connect(self.invalidate)
        bench.selection.space_changed.connect(self._scroll_to_space)
        bench.document.replaced.connect(self._clear)

    def _clear(self) -> None:
        self._keep_columns([])
        self.mode.offer(())

    def _keep_columns(self, names: list[str]) -> None:
        for name in [name for name in self.columns if name not in names]:
            gone = self.columns.pop(name)
            gone.forget()
            self._row.removeWidget(gone)
            gone.hide()
            gone.deleteLater()

    def _offer_modes(self) -> None:
        collection = self.bench.study.collection
        has_faces = collection.has_pictures or collection.shows_texts
        usable = {"Items": has_faces, "Classes": bool(collection.class_names)}
        modes = {mode: mode for mode in (*usable, *MODES) if usable.get(mode, True)}
        others = (each.name for each in collection.metadata if each.name != collection.labels)
        modes |= {f"By {name}": BY_COLUMN + name for name in others}
        if list(modes) != self.mode.texts:
            self.mode.offer(modes, self.mode.value or ("Items" if has_faces else "U-matrix"))
        self.shared_scale.setEnabled(self.mode.value in ("Items", *MODES[:2]))
        reading = _READING.get(self.mode.value, _BY_COLUMN)
        self._reading.setText(f"{reading} Click to select; double-click to explore.")

    def refresh(self) -> None:
        analysis, comparison = self.bench.analysis, self.bench.analysis.comparison
        self._offer_modes()
        if not comparison:
            shown = [space.name for space in self.bench.selection.shown]
            self._keep_columns([] if analysis.finished else shown)
            for each in self.columns.values():
                each.forget()
            return
        ranking = comparison.ranking
        if ranking.measure != self._measure:
            self._measure = ranking.measure
            self.order.offer(score_kinds(ranking), ranking.measure)
        kind = self.order.value if comparison.has_all_maps else ranking.measure
        names = singles_first(scores(comparison, kind), ranking)
        self._keep_columns(names)
        for place, name in enumerate(n for n in names if n in comparison.maps or n in self.columns):
            if name not in self.columns:
                self.columns[name] = Column(self.bench, name)
            if self._row.indexOf(self.columns[name]) != place:
                self._row.removeWidget(self.columns[name])
                self._row.insertWidget(place, self.columns[name])
                self.columns[name].show()
            self.columns[name].describe(self.bench.study.space(name), comparison)
        self.uniformity.setText(about_uniformity(comparison))
        self._size_columns()

    def _size_columns(self) -> None:
        """A whole number of columns fills the width. Taller ones are wider."""
        room, height = self.area.viewport().width() + GAP, self.area.height()
        least, count = max(225, height // 3), max(1, len(self.bench.selection.shown))
        width = room // max(1, min(room // least, count)) - GAP
        for each in self.columns.values():
            each.setFixedWidth(width)
        QTimer.singleShot(0, self, self._draw_visible)

    def resizeEvent(self, event: QResizeEvent) -> None:
        QTimer.singleShot(0, self, self._size_columns)

    def _draw_visible(self) -> None:
        comparison, start = self.bench.analysis.comparison, self.area.horizontalScrollBar().value()
        for name, each in self.columns.items():
            left = self._row.indexOf(each) * (each.width() + GAP) - start
            is_ready = comparison and name in comparison.maps and name in self.bench.study.names
            if comparison and is_ready and -each.width() < left <= self.area.width():
                space, shared = self.bench.study.space(name), self.shared_scale.isChecked()
                each.draw(space, comparison.maps[name], self.mode.value, shared)

    def _scroll_to_space(self) -> None:
        wanted = self.columns.get(self.bench.selection.space)
        if wanted and self.isVisible() and self.bench.selection.decided:
            self.area.ensureWidgetVisible(wanted, 0, 0)
