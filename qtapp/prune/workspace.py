"""Editing a pruning plan, and seeing at once what it costs."""

from collections.abc import Callable, Collection
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QLineEdit

from shapescope.core.analysis.mapping import SpaceMap, map_space
from shapescope.core.derive import pruning, shrinking
from shapescope.core.derive.prune_preview import Trial, try_plan, with_baselines
from shapescope.core.derive.shrinking import Point
from shapescope.core.maps.planes import ORDERS, plane_order
from shapescope.core.model.outcome import Outcome
from shapescope.core.model.space import Space
from shapescope.core.model.study import Study
from shapescope.core.progress import Progress
from shapescope.core.quality.pruning import Plan, merge, merge_with_partners, remove
from shapescope.core.reporting.chart import Chart
from shapescope.core.reporting.map_charts import u_matrix_chart
from shapescope.core.reporting.plane_charts import PlaneArray, pattern_array, plane_array
from shapescope.core.reporting.summaries import components_table, trial_table
from shapescope.core.reporting.tables import Table

from ..model.workbench import Workbench
from ..theme import GAP
from ..widgets.controls import Choice, button, card, column, label, panel, row, spin, split
from ..widgets.lazy_view import LazyView
from ..widgets.map_view import MapView
from ..widgets.paired_results import PairedResults
from ..widgets.space_choice import SpaceChoice
from ..widgets.table_view import TableView
from .curve import Curve
from .planes import Planes

_LEGIBLE, _PATTERNS = 100, 40


class PruneWorkspace(LazyView):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.space, self.planes = SpaceChoice(bench), Planes()
        self.order = Choice(
            {"Patterns": ""} | {f"All, by {order}": order for order in ORDERS},
            self.invalidate,
            "One plane for each group of like ones, or all of them in some order.",
        )
        self.remove = button(
            "Remove", partial(self._edit, remove), "Drop the selected components (Delete)."
        )
        self.merge = button(
            "Merge",
            self._merge,
            "Sum the selected components into one (M). Those that were selected as correlated each "
            "join their own partner instead.",
        )
        self.share = spin(1, 99, 25, "The share of the original components to keep.", suffix=" %")
        self.suggest = button(
            "Suggest",
            self._suggest,
            "Drop flat components and merge correlated ones, without labels.",
        )
        self.undo = button("Undo", partial(self.step, -1))
        self.redo = button("Redo", partial(self.step, 1))
        self.name, self.summary = QLineEdit(), label(role="verdict", wrap=True)
        self.keep = button(
            "Keep as a space", self._keep, "Add the pruned space to the study.", "primary"
        )
        self.before, self.after = MapView(bench, titled=True), MapView(bench, titled=True)
        self.scores = TableView()
        self.name.setAccessibleName("Name of the pruned space")
        choosing = label("Space", "muted"), (self.space, 1), label("Planes", "muted"), self.order
        editing = self.remove, self.merge, self.undo, self.redo
        suggesting = label("Keep", "muted"), self.share, self.suggest
        tools = row(*choosing, None, *editing, None, *suggesting)
        self.curve = Curve(bench)
        self.point: Point | None = None  # the one that is previewed, in the place of the plan
        self.back = button("Back to the components", self.invalidate, role="link")
        self.results = PairedResults(bench, ("Original", "Shrunk"), self.back)
        self.results.hide()
        self.scores.fit_height(4)
        maps = row((card(self.before), 1), (card(self.after), 1))
        self._table = card(self.scores)
        naming = row((self.summary, 2), label("Name", "muted"), (self.name, 1), self.keep)
        lower = panel(row((column((maps, 1), self._table), 1), (card(self.curve), 1)))
        upper = panel(column(self.planes, self.results))
        halves = split("pruning", {upper: 1, lower: 1}, vertical=True)
        self.setLayout(column(tools, (halves, 1), naming, gap=GAP))
        self.curve.picked.connect(self._preview)
        for key, action in (("Del", self.remove), ("M", self.merge)):
            QShortcut(key, self, action.click, context=Qt.ShortcutContext.WindowShortcut)
        self.planes.chosen_changed.connect(self._enable)
        bench.selection.space_changed.connect(self.invalidate)
        bench.drafts.changed.connect(self.invalidate)
        bench.analysis.settings_changed.connect(self.invalidate)
        self._shown = ""

    @property
    def _parent(self) -> Space:
        return self.bench.study.space(self.space.value)

    def refresh(self) -> None:
        parent, collection = self.space.follow(), self.bench.study.collection
        if parent.name != self._shown:
            self.order.show_value("" if parent.dimensions > _LEGIBLE else "index")
        plan = self.bench.drafts.of(parent).plan
        settings = self.bench.analysis.settings
        order = self.order.value
        aspect = self.planes.view.width() / max(self.planes.view.height() - 2 * GAP, 1)
        if parent.name != self._shown or self.point or self.name.text() in self.bench.study.names:
            self.name.setText(self.bench.study.free_name(f"{parent.name}-pruned"))
        self._use(None)
        if parent.name != self._shown:
            self._say("Training the map…")
        self._shown = parent.name

        def work(progress: Progress) -> Table:
            trial = try_plan(collection, parent, plan, settings, progress)
            som = trial.after.som
            if order:
                every = plane_order(som.prototypes, order)
                array = plane_array(trial.space.name, som.grid, som.prototypes, every, aspect)
            else:
                array = pattern_array(trial.space.name, som, _PATTERNS, aspect)
            maps = u_matrix_chart("Original", trial.before), u_matrix_chart("Pruned", trial.after)
            self.bench.tasks.deliver(
                progress, partial(self._show, trial, array, components_table(trial), maps)
            )
            compared = with_baselines(collection, parent, trial, settings, progress.quiet())
            return trial_table(compared)

        show = self.scores.show_table
        self.bench.compute(
            "prune", work, show, self._say, lane="trials", title="Measuring the plan"
        )
        self.curve.measure(parent)
        self._enable()

    def _use(self, point: Point | None) -> None:
        self.point = point
        self.curve.mark(point)
        for part in (self.planes, self._table):
            part.setVisible(not point)
        self.results.setVisible(bool(point))

    def _preview(self, point: Point) -> None:
        study, parent, settings = self.bench.study, self._parent, self.bench.analysis.settings
        assert self.curve.found
        self._use(point)
        self.summary.setText(self.curve.found.describe(point))
        self.name.setText(study.free_name(f"{parent.name}-{point.size.bytes}b"))
        self._enable()

        def work(progress: Progress) -> tuple[Space, Space, SpaceMap]:
            sample, child = shrinking.previewed(study, parent, point.size, progress)
            before, after = (
                map_space(each, settings, progress=progress) for each in (sample, child)
            )
            return sample, child, after.matching(before)

        def done(found: tuple[Space, Space, SpaceMap]) -> None:
            self.results.show_spaces(*found[:2])
            self.after.show_map(u_matrix_chart("Shrunk", found[2]), found[2])

        self.bench.compute("prune", work, done, lane="trials", title="Previewing that size")

    def _say(self, text: str) -> None:
        self.planes.say(text)
        self.scores.clear()
        self.summary.setText("")
        self.before.say("")
        self.after.say("")

    def _show(
        self, trial: Trial, array: PlaneArray, table: Table, maps: tuple[Chart, Chart]
    ) -> None:
        parent = self._parent
        self.planes.show_trial(trial, array, table)
        self.scores.show_table(trial_table(trial))
        self.before.show_map(maps[0], trial.before)
        if kept := trial.fidelities.get("Pruned"):
            self.after.show_map(maps[1], trial.after)
            text = (
                f"{len(trial.plan):,} of {parent.dimensions:,} components keep "
                f"{kept.neighbours} of the nearest neighbours"
            )
        else:
            self.after.say("Prune, or click a point of the curve, to see its map.")
            text = f"{parent.dimensions:,} components, none pruned yet"
        if len(trial.space.rows) < len(parent.rows):
            text += f", in a sample of {len(trial.space.rows):,} items"
        self.summary.setText(f"{text}.")

    def _enable(self) -> None:
        if self.space.value not in self.bench.study.names:
            return
        draft = self.bench.drafts.of(self._parent)
        trial = self.planes.trial
        count = len(self.planes.chosen)
        # Otherwise the selection means other planes than those of the plan.
        current = trial is not None and trial.plan is draft.plan and not self.point
        self.remove.setEnabled(current and 0 < count < len(draft.plan))
        self.merge.setEnabled(current and (count > 1 or self.planes.as_repeats))
        self.merge.setText("Merge each" if self.planes.as_repeats else "Merge")
        self.remove.setText(f"Remove {count:,}" if count else "Remove")
        self.undo.setEnabled(draft.can_step(-1))
        self.redo.setEnabled(draft.can_step(1))
        self.keep.setEnabled(bool(self.point) or len(draft.plan) < self._parent.dimensions)

    def _edit(self, change: Callable[[Plan, Collection[int]], Plan]) -> None:
        plan = self.bench.drafts.of(self._parent).plan
        self.bench.drafts.push(self._parent, change(plan, self.planes.chosen))

    def _merge(self) -> None:
        trial = self.planes.trial
        if trial and self.planes.as_repeats:
            self._edit(partial(merge_with_partners, partners=trial.flags.partner))
        else:
            self._edit(merge)

    def _suggest(self) -> None:
        parent, share = self._parent, self.share.value() / 100
        self.bench.compute(
            "suggest",
            lambda progress: progress.wait_for(pruning.suggested_plan, parent, share),
            partial(self.bench.drafts.push, parent),
            lane="trials",
            title="Finding a plan",
        )

    def can_step(self, step: int) -> bool:
        shown = self.isVisible() and self.space.value in self.bench.study.names
        return shown and self.bench.drafts.of(self._parent).can_step(step)

    def step(self, step: int) -> None:
        if self.can_step(step):
            self.bench.drafts.step(self._parent, step)

    def _keep(self) -> None:
        parent, name = self._parent, self.name.text().strip()
        plan, point = self.bench.drafts.of(parent).plan, self.point

        def work(study: Study, progress: Progress) -> Outcome:
            if point:
                child = shrinking.shrunk(study.space(parent.name), point.size, name, progress)
                pruned = study.adding(child)
            else:
                pruned = pruning.prune(study, parent.name, name=name, plan=plan, progress=progress)
            note = f"Added '{name}' under '{parent.name}'. Export it from the Space menu."
            return Outcome(pruned, [note])

        def then() -> None:
            if not point:
                self.bench.drafts.finish(parent, plan)
                self.bench.selection.choose_space(name)

        self.bench.edits.run("Pruning", work, then)
