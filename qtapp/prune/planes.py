"""A space's component planes beside the list of its components, with one selection."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtWidgets import QLayout, QSlider, QWidget

from shapescope.core.present.maps.plane_charts import PlaneArray
from shapescope.core.tables.writing import Table
from shapescope.core.transforms.prune.preview import Trial

from ..widgets.charts.chart_view import ChartView
from ..widgets.controls import (
    Choice,
    button,
    card,
    column,
    fold,
    hint_label,
    label,
    panel,
    row,
    split,
    tip,
)
from ..widgets.table_view import TableView

_FLAGS = {
    "flat": "Select the nearly constant components.",
    "correlated": "Select the components that repeat a more varied one.",
    "noisy": "Select the components that the map can hardly explain.",
}
_THRESHOLDS = {
    "Least varied": "deviation",
    "Least explained": "explained",
    "Most correlated": "correlation",
}


class Planes(QWidget):
    """`chosen` are positions in the plan; with `as_repeats`, each is correlated with a partner.

    `tools` stand above the planes, and `order` among the options.
    """

    chosen_changed = Signal()

    def __init__(self, tools: QLayout, order: Choice) -> None:
        super().__init__()
        self.chosen: frozenset[int] = frozenset()
        self.as_repeats = False
        self.trial: Trial | None = None
        self._array: PlaneArray | None = None
        self.view = ChartView(titled=False, zoomable=True)
        self.list = TableView(several=True)
        self.flags = {
            flag: button(flag, partial(self._choose_flagged, flag), hint)
            for flag, hint in _FLAGS.items()
        }
        self.slider = tip(
            QSlider(Qt.Orientation.Horizontal), "Select this share of the components."
        )
        self.slider.setRange(0, 99)
        self._by = Choice(_THRESHOLDS, self._choose_share, "What the slider selects first.")
        self.slider.valueChanged.connect(self._choose_share)
        self.view.picked.connect(self._pick)
        self.list.selected.connect(lambda rows: self.choose(frozenset(rows), listed=True))
        rules = row(label("Select", "muted"), *self.flags.values(), self._by, (self.slider, 1))
        options = panel(column(rules, row(label("Show", "muted"), order, None)))
        self.options = fold("Options", options)
        self._reading = hint_label()
        left = card(row((tools, 1), self.options), options, (self.view, 1), self._reading)
        self.setLayout(column(split("planes", {left: 30, card(self.list): 22})))

    def show_trial(self, trial: Trial, array: PlaneArray, table: Table) -> None:
        same = self.trial is not None and self.trial.space.components == trial.space.components
        self.trial, self._array = trial, array
        self.view.describe = partial(array.describe, trial.space.components)
        self.view.show_chart(array.chart)
        tile = (
            f"{array.told}: each tile is a group"
            if array.groups
            else "A tile is one component over the map"
        )
        self._reading.setText(f"{tile}. Click or drag to remove or merge; Ctrl adds.")
        self.list.show_table(table)
        for flag, each in self.flags.items():
            count = int(getattr(trial.flags, flag).sum())
            each.setText(f"{count:,} {flag}")
            each.setVisible(count > 0)
        self.choose(self.chosen if same else frozenset(), as_repeats=self.as_repeats)

    def say(self, text: str) -> None:
        self.trial = self._array = None
        self.view.say(text)
        self._reading.clear()
        self.list.clear()
        self.choose(frozenset())

    def choose(
        self, chosen: frozenset[int], *, listed: bool = False, as_repeats: bool = False
    ) -> None:
        self.chosen, self.as_repeats = chosen, as_repeats and bool(chosen)
        self.view.mark(
            [self._array.frames(self._array.standing_for(chosen))] if self._array and chosen else []
        )
        if not listed:
            self.list.select(chosen)
        if not chosen:
            self.slider.setValue(0)
        self.chosen_changed.emit()

    def _pick(self, area: QRectF, adding: bool) -> None:
        if self._array:
            tiles = self._array.components_in(area.left(), area.top(), area.right(), area.bottom())
            found = frozenset(self._array.members(tiles).tolist())
            toggled = self.chosen - found if found <= self.chosen else self.chosen | found
            self.choose(toggled if adding else found, as_repeats=adding and self.as_repeats)

    def _choose_flagged(self, flag: str) -> None:
        if self.trial:
            flagged = np.flatnonzero(getattr(self.trial.flags, flag))
            self.choose(frozenset(flagged.tolist()), as_repeats=flag == "correlated")

    def _choose_share(self) -> None:
        if self.trial and (self.slider.value() or self.chosen):
            values = getattr(self.trial.flags, self._by.value)
            repeats = self._by.value == "correlation"
            order = np.argsort(-values if repeats else values, kind="stable")
            count = -(-len(order) * self.slider.value() // 100)
            self.choose(frozenset(order[:count].tolist()), as_repeats=repeats)
