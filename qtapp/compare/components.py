"""A space's patterns of planes, and what one component says of the items."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QTabWidget

from shapescope.core.algorithms.compression.pruning import toggle
from shapescope.core.algorithms.som.planes import plane_order
from shapescope.core.arrays import IntArray
from shapescope.core.errors import ShapescopeError
from shapescope.core.mapping.components import Profile, contrasts, profile
from shapescope.core.mapping.maps import SpaceMap
from shapescope.core.present.charts.chart import Chart
from shapescope.core.present.maps.plane_charts import (
    PlaneArray,
    contrasts_table,
    partners_table,
    pattern_array,
    plane_array,
    plane_chart,
    values_chart,
)
from shapescope.core.present.scenes.descriptor_inputs import MarkedInput, marked_input
from shapescope.core.present.tokens import GAP
from shapescope.core.progress import Progress
from shapescope.core.tables.writing import Table
from shapescope.core.transforms.prune.transform import check_prunable
from shapescope.core.transforms.reduction import as_parent

from ..model.workbench import Workbench
from ..viewer.flat import FlatViewer
from ..widgets.charts.chart_view import ChartView
from ..widgets.charts.map_view import MapView
from ..widgets.controls import (
    Choice,
    Name,
    button,
    card,
    check,
    column,
    hint_label,
    label,
    panel,
    row,
    split,
)
from ..widgets.items.cards import CardList, Cards, card_width
from ..widgets.lazy_view import LazyView
from ..widgets.table_view import TableView

_PATTERNS = 30
_READING = "A tile stands for so many like components. Many patterns are a good sign; click one."
_NO_SELECTION = (
    "Select cells on the plane above, or on any map, to see what sets their items apart."
)


class _Inspection(NamedTuple):
    profile: Profile
    plane: Chart
    values: Chart
    group: PlaneArray


class Components(LazyView):
    """`asked` gives an item to query by."""

    asked = Signal(int)

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.space = Choice((), lambda: bench.selection.choose_space(self.space.value))
        self.space.setAccessibleName("Space")
        self.everything = check("All planes", self.invalidate, "One tile a component.")
        self.patterns, self.group = ChartView(zoomable=True), ChartView(zoomable=True)
        self.plane, self.values = MapView(bench, titled=True), ChartView()
        self.partners, self.apart = TableView(), TableView()
        self.along = CardList(bench.pictures, strip=True)
        self.seen, self.seen_words = FlatViewer(), hint_label()
        self.component: int | None = None
        self._trained: SpaceMap | None = None
        self._asked: tuple[object, ...] = ()
        self._array: PlaneArray | None = None
        self._found: _Inspection | None = None
        self._groups: Sequence[IntArray] = ()
        self._hint = hint_label(_NO_SELECTION)
        self.lists = QTabWidget()
        self.lists.addTab(self.partners, "Partners")
        self.lists.addTab(panel(column(self._hint, (self.apart, 1))), "Selection")
        self._group_card = card(self.group)
        left = panel(column((card(self.patterns), 3), (self._group_card, 2)))
        ends = row(label("Lowest", "muted"), None, label("Highest", "muted"))
        middle = column((card(self.plane), 1), (card(self.lists), 1))
        last = column((card(self.values), 1), (card((self.seen, 1), self.seen_words), 1))
        right = panel(column((row((middle, 1), (last, 1)), 1), card(ends, self.along)))
        self.remove = button("", self._toggle, "It changes the plan that Prune measures and keeps.")
        tools = row(self.space, self.everything, (Name(_READING, "muted"), 1), self.remove)
        self.setLayout(column(tools, (split("components", {left: 3, right: 5}), 1), gap=GAP // 2))
        self.patterns.picked.connect(lambda area, _: self._pick(self._array, area))
        self.group.picked.connect(
            lambda area, _: self._pick(self._found and self._found.group, area)
        )
        for table in (self.partners, self.apart):
            table.chosen.connect(partial(self._choose, table))
        self.along.looked.connect(bench.selection.look_at)
        self.along.asked.connect(self.asked)
        bench.analysis.changed.connect(self.invalidate)
        bench.selection.space_changed.connect(self.invalidate)
        bench.selection.current_changed.connect(self._show_input)
        bench.selection.rows_changed.connect(self._contrast)
        bench.drafts.changed.connect(self._offer_removal)

    def _offer_removal(self) -> None:
        """A fusion, an index of words and a space of bits have no components to remove."""
        self.remove.hide()
        if not self._found or self.space.value not in self.bench.study.names:
            return
        study = self.bench.study
        with suppress(ShapescopeError):
            check_prunable(space := as_parent(study, self.space.value))
            plan = self.bench.drafts.of(space).plan
            is_kept = any(self.component in group for group in plan)
            self.remove.setText("Remove this component" if is_kept else "Put this component back")
            self.remove.setVisible(plan != ((self.component,),))

    def _toggle(self) -> None:
        assert self.component is not None
        space, drafts = self.bench.study.space(self.space.value), self.bench.drafts
        drafts.push(space, plan := toggle(drafts.of(space).plan, [self.component]))
        size = f"{len(plan):,} of its {space.dimensions:,} components"
        self.bench.notes.post([f"The plan for '{space.name}' has {size}. Prune shows the effect."])

    def open_on(self, name: str, component: int) -> None:
        comparison = self.bench.analysis.comparison
        self.bench.selection.choose_space(name)
        self._trained = comparison.maps.get(name) if comparison else None
        self.component, self._asked = component, ()
        self.invalidate()

    def refresh(self) -> None:
        comparison, wanted = self.bench.analysis.comparison, self.bench.selection.space
        ranked = list(comparison.ranking.estimates) if comparison else []
        self.space.offer(ranked, wanted if wanted in ranked else None)
        trained = comparison and comparison.maps.get(self.space.value)
        if not trained:
            self._say("Training the map…" if self.bench.selection.shown else "Tick a space.")
            return
        name, everything = self.space.value, self.everything.isChecked()
        if self._asked == (trained, everything):
            return
        if trained is not self._trained:
            self._trained, self.component = trained, None
            self.bench.tasks.cancel("component", "contrasts", "input")
            self._say("")
        self._asked, som = (trained, everything), trained.som
        self._group_card.setVisible(not everything)
        aspect = self.width() * 3 / 8 / (self.height() * (0.85 if everything else 0.5))

        def work(progress: Progress) -> tuple[PlaneArray, PlaneArray]:
            patterns = pattern_array(name, som, _PATTERNS, aspect)
            if not everything:
                return patterns, patterns
            order = plane_order(som.prototypes, "similarity")
            return patterns, plane_array(name, som.grid, som.prototypes, order, aspect)

        self.bench.compute("patterns", work, self._show_array, self._say, lane="charts")

    def _say(self, text: str) -> None:
        self._asked, self._array, self._found = (), None, None
        self.patterns.say(text)
        self.remove.hide()
        for view in (self.group, self.plane, self.values):
            view.say("")
        self._say_of_input("")
        self.partners.clear()
        self.apart.clear()
        self.along.show_cards(Cards(self.bench.study.collection))

    def _show_array(self, arrays: tuple[PlaneArray, PlaneArray]) -> None:
        self._groups, self._array = arrays[0].groups, arrays[1]
        components = self.bench.study.space(self.space.value).components
        self.patterns.describe = partial(self._array.describe, components)
        self.patterns.show_chart(self._array.chart)
        self.inspect(int(self._array.order[0]) if self.component is None else self.component)
        self._contrast()

    def inspect(self, component: int) -> None:
        study, trained, self.component = self.bench.study, self._trained, component
        if not (trained and self._array):
            return
        space, som = study.space(self.space.value), trained.som
        group = next((each for each in self._groups if component in each), np.array([component]))
        self.patterns.mark([self._array.frames([group[0] if self._array.groups else component])])
        classes = max(2, (self.values.height() - 8 * GAP) // (4 * GAP))
        aspect = self.width() * 3 / 8 / (self.height() * 0.3)

        def work(progress: Progress) -> _Inspection:
            found = profile(study.collection, space, component)
            array = plane_array(
                f"Its group of {len(group):,}", som.grid, som.prototypes, group, aspect
            )
            values = values_chart(study.collection, found, classes)
            return _Inspection(found, plane_chart(found.name, som, component), values, array)

        def done(found: _Inspection) -> None:
            self._found = found
            self._offer_removal()
            self.plane.show_map(found.plane, trained)
            self.values.show_chart(found.values)
            self.group.show_chart(found.group.chart, [found.group.frames([component])])
            self.group.describe = partial(found.group.describe, space.components)
            self.partners.show_table(partners_table(space.components, found.profile))
            self._show_items()
            self._show_input()

        self.bench.compute("component", work, done, self.values.say, lane="charts")

    def _show_input(self) -> None:
        """What the descriptor sees of the current item, or else of the highest one."""
        study, component, current = self.bench.study, self.component, self.bench.selection.current
        if not (self._found and self.isVisible()) or component is None:
            return
        item = int(self._found.profile.rows[-1]) if current is None else current
        space = study.space(self.space.value)

        def show(found: MarkedInput) -> None:
            self.seen.show_items([found.item])
            self.seen_words.setText(found.sentence)

        def work(progress: Progress) -> MarkedInput:
            return marked_input(study, space, component, item)

        self.bench.compute("input", work, show, self._say_of_input, lane="charts")

    def _say_of_input(self, text: str) -> None:
        self.seen.say(text)
        self.seen_words.setText("")

    def _show_items(self) -> None:
        if self._found:
            found, collection = self._found.profile, self.bench.study.collection
            narrowest = card_width(collection, self.fontMetrics().height())
            self.along.across = min(10, max(3, self.along.width() // narrowest))
            self.along.show_cards(
                Cards(collection, found.rows[found.spread_over(self.along.across)])
            )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_items()

    def _contrast(self) -> None:
        study, rows = self.bench.study, self.bench.selection.rows
        if not (self.isVisible() and self._array):
            self._asked = ()
            return
        space = study.space(self.space.value)

        def show(table: Table | str) -> None:
            self._hint.setText(table if isinstance(table, str) else "")
            self._hint.setVisible(isinstance(table, str))
            self.apart.show_table(Table("", [], []) if isinstance(table, str) else table)
            self.lists.setCurrentIndex(int(bool(len(rows))))

        def work(progress: Progress) -> Table | str:
            if not len(rows):
                return _NO_SELECTION
            return contrasts_table(space.components, contrasts(study.collection, space, rows))

        self.bench.compute("contrasts", work, show, show, lane="charts")

    def showEvent(self, event: object) -> None:
        self.invalidate()

    def _pick(self, array: PlaneArray | None, area: QRectF) -> None:
        x, y = area.center().x(), area.center().y()
        for component in array.components_in(x, y, x, y).tolist() if array else ():
            self.inspect(component)

    def _choose(self, table: TableView, line: int) -> None:
        components = self.bench.study.space(self.space.value).components
        self.inspect(components.index(str(table.table.rows[line][0])))
