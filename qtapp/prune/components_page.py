"""A pruning plan, made by clicks on the planes, and what it does to the maps and the queries."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShortcut, QShowEvent
from PySide6.QtWidgets import QMenu, QPushButton

from shapescope.core.algorithms.compression import pruning as plans
from shapescope.core.algorithms.compression.pruning import Flags, Plan
from shapescope.core.comparison.changed_queries import Changes
from shapescope.core.comparison.plan_trials import Trials
from shapescope.core.errors import ShapescopeError
from shapescope.core.present.charts.chart import Chart
from shapescope.core.present.charts.size_charts import components_chart, with_plan
from shapescope.core.present.maps.plane_sheet import GROUPINGS, Tiles, plane_tiles
from shapescope.core.present.plan_words import about_a_plan, about_a_plane, about_the_whole, capital
from shapescope.core.present.tokens import GAP
from shapescope.core.progress import Progress
from shapescope.core.transforms.prune.pruning import prune, suggested_plan
from shapescope.core.transforms.prune.transform import check_prunable

from ..model.workbench import Workbench
from ..widgets.charts.chart_view import ChartView
from ..widgets.controls import Choice, Name, button, column, label, panel, row, spin, tip
from .map_pair import Drawn, MapPair, drawn
from .page import Making, Page
from .planes import Planes

_SLOTS = "prune score", "prune map", "prune details"
_PATIENCE = 150  # milliseconds for which the last plan's results stay, so that nothing flickers
_READING = (
    "A click removes or puts back. A group’s figure is the points of {} that this would gain "
    "or lose. Grey ones may be chance."
)
_INVITATION = {
    True: (
        "Remove some planes, and the queries that gain most appear here.",
        "The queries that lose most appear here.",
    ),
    False: (
        "Remove some planes, and the queries that change most appear here.",
        "With labels, you would see which of them gain and which lose.",
    ),
}


class _Start(NamedTuple):
    trials: Trials
    flags: Flags
    tiles: Tiles
    before: Drawn


class ComponentsPage(Page):
    """`changes` are those of the draft plan, or None while that is being measured."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench, MapPair(bench))
        self.start: _Start | None = None
        self.changes: Changes | None = None
        self._curve: Chart | None = None
        self._plan: Plan = ()
        self.planes = Planes(self._describe)
        self.grouping = Choice(GROUPINGS, self._regroup, "How the planes are grouped.")
        self.select = tip(QPushButton("Select  ▾"), "Select planes by a rule, or drag over them.")
        self.rules = QMenu(self.select)
        self.rules.aboutToShow.connect(self._offer_rules)
        self.select.setMenu(self.rules)
        self.remove = button("", partial(self._edit, plans.remove), "Drop them (Delete).")
        self.merge = button(
            "",
            self._merge,
            "Sum them into one (M). Redundant ones each join their own partner instead.",
        )
        self.put_back = button("", partial(self._edit, plans.put_back), "Undo removals and sums.")
        self.share = spin(1, 99, 25, "The share of the components to keep.", suffix=" %")
        self.suggest = button(
            "Suggest", self._suggest, "Drop flat components and sum like ones, without labels."
        )
        self.reading, self._curve_title = Name(role="small"), Name()
        self.curve = ChartView(titled=False)
        self._waiting = QTimer(self, singleShot=True, interval=_PATIENCE)
        self._waiting.timeout.connect(self._clear_outdated)
        self._is_map_current = False
        edits = self.remove, self.merge, self.put_back
        suggesting = label("Keep", "muted"), self.share, self.suggest
        tools = panel(row(self.grouping, self.select, *edits, None, *suggesting))
        main = column(tools, (self.planes, 1), self.reading, gap=GAP // 2)
        self.arrange(main, self._curve_title, (self.curve, 1))
        self._around_planes = tools, self.side, self.results
        for key, action in (("Del", self.remove), ("M", self.merge)):
            QShortcut(key, self, action.click)
        self.planes.toggled.connect(partial(self._edit, plans.toggle))
        self.planes.chosen_changed.connect(self._offer_edits)
        bench.drafts.changed.connect(self._follow_plan)
        bench.tasks.stopped.connect(self._stopped)
        bench.document.changed.connect(self._forget)
        self._offer_edits()

    def _forget(self) -> None:
        self.start = None

    @property
    def plan(self) -> Plan:
        return self.bench.drafts.of(self.parent_space).plan

    def _compute(self, slot: str, work: Any, done: Any, lane: str, title: str = "") -> None:
        self.bench.compute(slot, work, done, self._refuse, lane=lane, title=title, unasked=True)

    def refresh(self) -> None:
        parent, grouping = self.parent_space, self.grouping.value
        set_up = self.trials_for(parent)
        self._clear(f"Which components of {parent.name} can go?", "Training the map…")

        def work(progress: Progress) -> _Start:
            check_prunable(parent)
            trials = set_up(progress)
            trained, space = trials.map, trials.parent
            flags = plans.flag_components(space.points[space.places(trained.rows)], trained.som)
            tiles = plane_tiles(trained.som, space.components, flags.flat, grouping)
            return _Start(trials, flags, tiles, drawn("Before", trained, trials.settings.seeds))

        self._compute("prune", work, self._begin, "trials", "Preparing the planes")

    def _clear(self, headline: str, message: str) -> None:
        self.bench.tasks.cancel("prune groups", "prune curve", *_SLOTS)
        self._waiting.stop()
        self.start = self.changes = self._curve = None
        self.planes.say(message)
        for part in self._around_planes:
            part.show()
        self.maps.clear()
        self.curve.say("")
        self.results.say("")
        for line in (self.reading, self._curve_title):
            line.setText("")
        self.tell(headline)

    def _refuse(self, cause: str) -> None:
        self._clear(f"{self.parent_space.name} cannot be pruned.", cause)
        for part in self._around_planes:
            part.hide()

    def _stopped(self) -> None:
        if self.isVisible() and not self.planes.sheet and not self.bench.tasks.running("prune"):
            self._clear(self.words[0], "Stopped. Choose another space or grouping to start again.")

    def _begin(self, start: _Start) -> None:
        self.start, self._plan = start, ()
        self.planes.show_tiles(start.tiles, np.ones(start.trials.parent.dimensions, np.int64))
        self.maps.before.show_map(start.before)
        measure = start.trials.task.measure
        self.reading.setText(_READING.format(measure))
        self._curve_title.setText(f"{capital(measure)} with fewer components")
        self.curve.say("Trying fewer components…")
        self._follow_plan()

    def _regroup(self) -> None:
        if not (start := self.start):
            self.invalidate()
            return
        som, names = start.trials.map.som, start.trials.parent.components
        work = partial(plane_tiles, som, names, start.flags.flat, self.grouping.value)

        def done(tiles: Tiles) -> None:
            self.start = start._replace(tiles=tiles)
            self.planes.show_tiles(tiles, self.planes.sums)
            self._add_details()

        self._compute("prune groups", lambda _: work(), done, "charts")

    def _follow_plan(self) -> None:
        if not (self.start and self.isVisible()) or self.plan == self._plan:
            return
        trials, plan = self.start.trials, self.plan
        self.bench.tasks.cancel(*_SLOTS)
        self._plan, self.changes, self._is_map_current = plan, None, False
        self.planes.show_plan(plans.sizes_of_sums(plan, trials.parent.dimensions))
        self.planes.choose(frozenset())
        if len(plan) == trials.parent.dimensions:
            self._show_map(None)
            self._show_changes(trials.unchanged)
            return

        def mapping(progress: Progress) -> Drawn:
            trained = trials.map_of(trials.child(plan), progress=progress)
            return drawn("After", trained, trials.settings.seeds)

        def scoring(progress: Progress) -> Changes:
            return trials.changes(trials.child(plan), progress)

        self._compute("prune score", scoring, self._show_changes, "trials")
        self._compute("prune map", mapping, self._show_map, "charts")
        self._waiting.start()
        self.told.emit()

    def _clear_outdated(self) -> None:
        if not self._is_map_current:
            self.maps.after.show_map(None, "Training…")
        if self.start and self._plan and not self.changes:
            parent = self.start.trials.parent
            size = f"With {len(self._plan):,} of its {parent.dimensions:,} components"
            self.tell(f"{size}, {parent.name}…", "Measuring.")
            self.results.say("")
            self._draw_curve()

    def _show_map(self, found: Drawn | None) -> None:
        self._is_map_current = True
        self.maps.after.show_map(found, "" if found else "Nothing is removed yet.")
        self._add_details()

    def _show_changes(self, changes: Changes) -> None:
        assert self.start
        self.changes, trials = changes, self.start.trials
        if changes is trials.unchanged:
            self.tell(*about_the_whole(trials, self.start.flags))
            self.results.say(*_INVITATION[changes.is_graded])
        else:
            self.tell(*about_a_plan(trials, changes))
            self.results.show_changes(changes)
        self._draw_curve()
        self._add_details()

    def _add_details(self) -> None:
        """The costs, the uniformity and the curve follow, once the map and the score are shown."""
        if not (self.start and self.changes and self._is_map_current):
            return
        self._waiting.stop()
        trials, changes, plan = self.start.trials, self.changes, self._plan
        groups = [group.members for group in self.start.tiles.groups]

        def work(progress: Progress) -> None:
            deliver = partial(self.bench.tasks.deliver, progress)
            for cost in trials.costs(plan, changes, groups, progress):
                deliver(partial(self.planes.add_cost, cost))
            if changes is not trials.unchanged:
                trained = trials.map_of(changes.spaces[1], all_seeds=True, progress=progress)
                after = drawn("After", trained, trials.settings.seeds)
                deliver(partial(self.maps.after.show_map, after))

        self._compute("prune details", work, lambda _: self._add_curve(trials), "sizes")

    def _add_curve(self, trials: Trials) -> None:
        """It belongs to no plan, so a click does not stop it."""

        def work(progress: Progress) -> Chart:
            return components_chart(trials.curve(progress))

        if not (self._curve or self.bench.tasks.running("prune curve")):
            self._compute("prune curve", work, self._take_curve, "plan curve")

    def _take_curve(self, curve: Chart) -> None:
        self._curve = curve
        self._draw_curve()

    def _draw_curve(self) -> None:
        if self._curve and self.start:
            changes, chart = self.changes, self._curve
            if changes and changes is not self.start.trials.unchanged:
                chart = with_plan(chart, len(self._plan), float(changes.after.mean()))
            self.curve.show_chart(chart)

    def hideEvent(self, event: QHideEvent) -> None:
        """Costs that nobody sees are not worth their searches."""
        if any(map(self.bench.tasks.running, _SLOTS)):
            self.bench.tasks.cancel(*_SLOTS)
            self._plan = ()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow_plan()

    def _describe(self, component: int) -> str:
        assert self.start
        return about_a_plane(self.start.trials.parent, self.start.flags, self._plan, component)

    def _offer_rules(self) -> None:
        self.rules.clear()
        if not self.start:
            return
        flags, sums = self.start.flags, self.planes.sums
        kept = np.flatnonzero(sums)
        tenth = -(-len(kept) // 10)
        rules = {
            "Flat": kept[flags.flat[kept]],
            "Redundant": kept[flags.correlated[kept]],
            "Noisy": kept[flags.noisy[kept]],
            "The least varied tenth": kept[np.argsort(flags.deviation[kept])[:tenth]],
            "The least explained tenth": kept[np.argsort(flags.explained[kept])[:tenth]],
            "The most correlated tenth": kept[np.argsort(-flags.correlation[kept])[:tenth]],
            "Removed or summed": np.flatnonzero(sums != 1),
        }
        for name, found in rules.items():
            as_repeats = name in ("Redundant", "The most correlated tenth")
            choose = partial(self.planes.choose, frozenset(found.tolist()), as_repeats=as_repeats)
            self.rules.addAction(f"{name} ({len(found):,})", choose).setEnabled(len(found) > 0)

    def _offer_edits(self) -> None:
        sums, as_repeats = self.planes.sums[list(self.planes.chosen)], self.planes.as_repeats
        kept, changed = np.count_nonzero(sums), np.count_nonzero(sums != 1)
        for each, text, applies in (
            (self.remove, f"Remove {kept:,}", kept > 0),
            (self.merge, "Merge each" if as_repeats else "Merge", len(sums) > 1 or as_repeats),
            (self.put_back, f"Put back {changed:,}", changed > 0),
        ):
            each.setText(text)
            each.setVisible(bool(applies))
            each.setEnabled(bool(applies))

    def _edit(
        self, change: Callable[[Plan, Collection[int]], Plan], chosen: Collection[int] = ()
    ) -> None:
        try:
            plan = change(self.plan, chosen or self.planes.chosen)
        except ShapescopeError as error:
            self.bench.notes.post([str(error)])
            return
        self.bench.tasks.cancel("suggest")
        self.bench.drafts.push(self.parent_space, plan)

    def _merge(self) -> None:
        if self.start and self.planes.as_repeats:
            self._edit(partial(plans.merge_with_partners, partners=self.start.flags.partner))
        else:
            self._edit(plans.merge)

    def _suggest(self) -> None:
        parent, share = self.parent_space, self.share.value() / 100
        self.bench.compute(
            "suggest",
            lambda progress: progress.wait_for(suggested_plan, parent, share),
            partial(self.bench.drafts.push, parent),
            lane="trials",
            title="Finding a plan",
        )

    def offer(self) -> tuple[str, Making] | None:
        parent, plan = self.parent_space, self.plan
        if len(plan) == parent.dimensions:
            return None
        return "pruned", lambda study, name, progress: prune(
            study, parent.name, name=name, plan=plan, progress=progress
        )
