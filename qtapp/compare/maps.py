"""The ranking charts above one column a space."""

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent

from shapescope.core.analysis.comparing import Comparison
from shapescope.core.analysis.ranking import Ranking
from shapescope.core.reporting.chart import Chart
from shapescope.core.reporting.glossary import GLOSSARY
from shapescope.core.reporting.map_charts import BY_COLUMN, MODES
from shapescope.core.reporting.score_charts import (
    SCORES,
    Scores,
    ranking_chart,
    regression_chart,
    score_kinds,
    scores,
)

from ..model.workbench import Workbench
from ..theme import GAP
from ..widgets.chart_view import ChartView
from ..widgets.controls import (
    Choice,
    button,
    card,
    check,
    column,
    hint_label,
    label,
    panel,
    row,
    scrolling,
    split,
)
from ..widgets.lazy_view import LazyView
from .column import Column
from .map_settings import MapSettingsDialog

_READING = {
    "U-matrix": "Bright is near. Click or drag to select items; a double click opens the map.",
    "Hit counts": "Bright cells hold more items. Click or drag over cells to select them.",
    "Classes": "Each cell has its commonest class's colour. Point at a cell to name it.",
    "Thumbnails": "The most typical items. A double click opens the map to fill the window.",
}
_BY_COLUMN = "Each cell has its items' mean, or their commonest text. Point at a cell to read it."
_AGAINST = "Ctrl+click sets it head to head with the selected space."


class Maps(LazyView):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.order = Choice(list(SCORES), self.invalidate, "The score that orders the columns.")
        self.mode = Choice(MODES, self.invalidate, "What the cells of each map show.")
        self.shared_scale = check(
            "Shared scale",
            self.invalidate,
            "One colour scale for all maps, in units of each map's mean.",
        )
        self.settings = button("Map settings…", lambda: MapSettingsDialog(self, bench).open())
        self.ranking, self.second = ChartView(), ChartView()
        self.columns: dict[str, Column] = {}
        self._charted: tuple[object, ...] = ()
        self._scores: Scores | None = None
        self._beside: Scores | None = None
        self._measure = ""
        self._reading = hint_label()
        self._row = row(None)
        self.area = scrolling(self._row)
        self.area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.area.horizontalScrollBar().valueChanged.connect(self._draw_visible)
        self._bars, self._other = (scrolling(column(each)) for each in (self.ranking, self.second))
        top = panel(row((card(self._bars), 1), (card(self._other), 1)))
        top.setMinimumHeight(150)
        ordering = label("Order by", "muted"), self.order
        drawing = label("Show", "muted"), self.mode, self.shared_scale
        showing = row(*ordering, *drawing, None, self.settings)
        lower = panel(column(showing, self._reading, (self.area, 1), gap=GAP // 2))
        self.setLayout(column(split("compare", {top: 3, lower: 7}, vertical=True)))
        self.ranking.picked.connect(lambda area, adding: self._choose(area.center().y(), adding))
        self.second.describe = self._name_dot
        self.ranking.describe = lambda x, y: self._explain(y)
        self.second.for_print = self._fuller
        bench.analysis.changed.connect(self.invalidate)
        bench.selection.space_changed.connect(self._scroll_to_space)
        bench.document.replaced.connect(self._clear)

    def _clear(self) -> None:
        self._keep_columns([])
        self._charted, self._scores = (), None
        self.ranking.say("")
        self.second.say("")

    def _keep_columns(self, names: list[str]) -> None:
        for name in [name for name in self.columns if name not in names]:
            gone = self.columns.pop(name)
            gone.forget()
            self._row.removeWidget(gone)
            gone.hide()
            gone.deleteLater()

    def refresh(self) -> None:
        collection, comparison = self.bench.study.collection, self.bench.analysis.comparison
        usable = {"Classes": bool(collection.class_names), "Thumbnails": collection.has_pictures}
        modes = {mode: mode for mode in MODES if usable.get(mode, True)}
        modes |= {
            f"By {c.name}": BY_COLUMN + c.name
            for c in collection.metadata
            if c.name != collection.labels
        }
        if list(modes) != [self.mode.itemText(i) for i in range(self.mode.count())]:
            self.mode.offer(modes)
        self.shared_scale.setEnabled(self.mode.value in MODES[:2])
        self._reading.setText(_READING.get(self.mode.value, _BY_COLUMN))
        if not comparison:
            self._keep_columns(
                [] if self.bench.analysis.finished else [s.name for s in self.bench.selection.shown]
            )
            for each in self.columns.values():
                each.forget()
            self._charted = ()
            if self.bench.analysis.finished or not self.ranking.chart:
                self.ranking.say(
                    "No ranking." if self.bench.analysis.finished else "Ranking the spaces…"
                )
                self.second.say("")
            return
        self._offer_orders(comparison)
        self._draw_charts(comparison)
        assert self._scores
        names = self._scores.names
        self._keep_columns(names)
        for place, name in enumerate(n for n in names if n in comparison.maps or n in self.columns):
            if name not in self.columns:
                self.columns[name] = Column(self.bench, name)
            if self._row.indexOf(self.columns[name]) != place:
                self._row.removeWidget(self.columns[name])
                self._row.insertWidget(place, self.columns[name])
                self.columns[name].show()
            self.columns[name].describe(place + 1, self.bench.study.space(name), comparison)
        self._size_columns()

    def _offer_orders(self, comparison: Comparison) -> None:
        """The score that decides the verdict is listed first, and is the default order."""
        if comparison.ranking.measure != self._measure:
            self._measure, kinds = comparison.ranking.measure, score_kinds(comparison.ranking)
            self.order.offer(kinds, kinds[0])

    def _draw_charts(self, comparison: Comparison) -> None:
        ranking, kind = comparison.ranking, self.order.value
        if not comparison.has_all_maps and kind not in (ranking.measure, "Estimate"):
            kind = ranking.measure
        wanted = ranking, kind, comparison.has_all_maps
        if wanted == self._charted:
            return
        if wanted[:2] != self._charted[:2]:
            self._scores = scores(comparison, kind)
            self._show_bars(self.ranking, self._scores, ranking)
        self._charted = wanted
        assert self._scores
        if len(ranking.tiers) > 2:
            self._beside = scores(comparison, "Estimate" if kind == "First tier" else kind)
            self._draw_dots()
        elif comparison.has_all_maps:
            # The estimate is for like items, so it is no second opinion on a query set.
            other = "Uniformity" if kind == "Estimate" or ranking.asked else "Estimate"
            self._beside = scores(comparison, ranking.measure if other == kind else other)
            self._show_bars(self.second, self._beside, ranking)
        else:
            self.second.say("Training the maps…")

    def _show_bars(self, view: ChartView, found: Scores, ranking: Ranking) -> None:
        view.setMinimumHeight((len(found.names) + 2) * self.fontMetrics().height())
        view.show_chart(ranking_chart(found, ranking))

    def _first_tiers(self) -> dict[str, float]:
        """Nothing, unless the second chart sets a score against them."""
        comparison = self.bench.analysis.comparison
        tiers = comparison.first_tiers if comparison and self._beside else {}
        return tiers if len(tiers) > 2 and self._charted else {}

    def _draw_dots(self) -> None:
        if self._beside and (tiers := self._first_tiers()):
            metrics, size = self.fontMetrics(), self._other.size()
            room = (
                (size.width() - 7 * GAP) / (0.95 * metrics.horizontalAdvance("e")),
                (size.height() - 8 * GAP) / metrics.height(),
            )
            self.second.setMinimumHeight(0)
            self.second.show_chart(
                regression_chart(self._beside, tiers, (max(room[0], 9), max(room[1], 2)))
            )

    def _fuller(self) -> Chart | None:
        tiers = self._first_tiers()
        return regression_chart(self._beside, tiers) if self._beside and tiers else None

    def _size_columns(self) -> None:
        """A whole number of columns fills the width. Taller ones are wider."""
        room, height = self.area.viewport().width() + GAP, self.area.height()
        least, count = max(205, height // 3), max(1, len(self.bench.selection.shown))
        width = room // max(1, min(room // least, count)) - GAP
        for each in self.columns.values():
            each.setFixedWidth(width)
        QTimer.singleShot(0, self, self._draw_visible)

    def resizeEvent(self, event: QResizeEvent) -> None:
        QTimer.singleShot(0, self, self._size_columns)
        QTimer.singleShot(0, self, self._draw_dots)

    def _draw_visible(self) -> None:
        comparison, start = self.bench.analysis.comparison, self.area.horizontalScrollBar().value()
        for name, each in self.columns.items():
            left = self._row.indexOf(each) * (each.width() + GAP) - start
            if (
                comparison
                and name in comparison.maps
                and -each.width() < left < self.area.width() + GAP
            ):
                space = self.bench.study.space(name)
                each.draw(
                    space, comparison.maps[name], self.mode.value, self.shared_scale.isChecked()
                )

    def _bar_at(self, y: float) -> int | None:
        return round(y) - 1 if self._scores and 1 <= round(y) <= len(self._scores.names) else None

    def _explain(self, y: float) -> str:
        found, bar = self._scores, self._bar_at(y)
        if not found or bar is None:
            return ""
        figures = f"{found.values[bar]:.3f} ({found.low[bar]:.3f}–{found.high[bar]:.3f})"
        return f"{found.names[bar]}: {figures}\n{GLOSSARY[found.kind]}\n{_AGAINST}"

    def _name_dot(self, x: float, y: float) -> str:
        comparison, found = self.bench.analysis.comparison, self._beside
        if not (comparison and found):
            return ""
        if len(comparison.first_tiers) <= 2:
            return GLOSSARY[found.kind]
        dots = np.column_stack(
            [found.values, [comparison.first_tiers[name] for name in found.names]]
        )
        near = np.abs((dots - [x, y]) / (np.ptp(dots, axis=0) + 1e-9)).sum(axis=1).argmin()
        return (
            f"{found.names[near]}: {found.kind.lower()} "
            f"{dots[near, 0]:.3f}, first tier {dots[near, 1]:.3f}"
        )

    def _choose(self, y: float, against: bool) -> None:
        selection, bar = self.bench.selection, self._bar_at(y)
        if self._scores and bar is not None:
            if against:
                selection.compare_spaces(selection.space, self._scores.names[bar])
            else:
                selection.choose_space(self._scores.names[bar])

    def _scroll_to_space(self) -> None:
        if wanted := self.columns.get(self.bench.selection.space):
            self.area.ensureWidgetVisible(wanted, 0, 0)
