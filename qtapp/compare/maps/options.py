"""The one switch for what a view of maps shows, with the options of its pictures."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu, QPushButton

from shapescope.core.present.charts.score_charts import score_kinds
from shapescope.core.present.maps.map_charts import BY_COLUMN
from shapescope.core.present.maps.panels import DIFFERENCE, U_MATRIX

from ...model.workbench import Workbench
from ...widgets.controls import menu_text, tip
from .settings import MapSettingsDialog

_ORDERS = {"Like Beside Like": "similarity", "In Their Own Order": "index"}


def add_choices(
    menu: QMenu, options: Mapping[str, Any], chosen: Any, choose: Callable[[Any], None]
) -> None:
    group = QActionGroup(menu)
    for text, value in options.items():
        action = group.addAction(menu.addAction(menu_text(text), partial(choose, value)))
        action.setCheckable(True)
        action.setChecked(value == chosen)


class ShowButton(QPushButton):
    """`kind` is the one of the `kinds` that is shown, and `changed` is called when it changes.

    A view of all spaces has a score as its `order`, or "" for the verdict's.
    """

    def __init__(
        self,
        bench: Workbench,
        kinds: Sequence[str],
        changed: Callable[[], None],
        order: str | None = None,
    ) -> None:
        super().__init__()
        self._bench = bench
        self.kinds = kinds
        self._changed = changed
        self.kind = kinds[0]
        self.order = order
        self.options = QMenu(self)
        self.options.aboutToShow.connect(self._fill)
        self.setMenu(self.options)
        tip(self, "What is shown of each space, and how.").setText(f"Show: {self.kind}  ▾")

    def choose(self, kind: str) -> None:
        self.kind = kind
        self.setText(f"Show: {kind}  ▾")
        self._changed()

    def _set(self, field: str, value: Any) -> None:
        panels = self._bench.panels
        panels.restyle(replace(panels.style, **{field: value}))

    def _set_order(self, score: str) -> None:
        self.order = score
        self._changed()

    def _set_reference(self, name: str) -> None:
        self._set("reference", name)
        self.choose(DIFFERENCE)

    def _fill(self) -> None:
        menu, panels = self.options, self._bench.panels
        style, comparison = panels.style, self._bench.analysis.comparison
        menu.clear()
        plain = {kind: kind for kind in self.kinds if kind != DIFFERENCE}
        add_choices(menu, plain, self.kind, self.choose)
        if DIFFERENCE in self.kinds and comparison:
            names = {name: name for name in comparison.ranking.scores}
            chosen = self.kind == DIFFERENCE and panels.reference
            add_choices(menu.addMenu("Difference From"), names, chosen, self._set_reference)
        menu.addSeparator()
        if self.order is not None and comparison:
            scores = {"The Verdict": ""} | {kind: kind for kind in score_kinds(comparison.ranking)}
            del scores[comparison.ranking.measure]
            add_choices(menu.addMenu("Order By"), scores, self.order, self._set_order)
        modes = menu.addMenu("In Place of the U-matrix")
        add_choices(modes, self._modes(), style.mode, partial(self._set, "mode"))
        add_choices(menu.addMenu("Planes"), _ORDERS, style.order, partial(self._set, "order"))
        shared = menu.addAction("One Scale for All U-matrices")
        shared.setCheckable(True)
        shared.setChecked(style.shared_scale)
        shared.toggled.connect(partial(self._set, "shared_scale"))
        menu.addAction("Map Settings…", lambda: MapSettingsDialog(self, self._bench).open())

    def _modes(self) -> dict[str, str]:
        collection = self._bench.study.collection
        modes = {"Nothing": U_MATRIX, "Hit Counts": "Hit counts"}
        if collection.class_names:
            modes["Classes"] = "Classes"
        others = (each.name for each in collection.metadata if each.name != collection.labels)
        return modes | {f"By {name}": BY_COLUMN + name for name in others}
