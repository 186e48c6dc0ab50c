"""How small a space can be made, and what a pruning plan or a smaller size costs."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QLineEdit

from shapescope.core.algorithms.compression.pruning import Plan, merge, merge_with_partners, remove
from shapescope.core.algorithms.som.planes import ORDERS, plane_order
from shapescope.core.mapping.maps import SpaceMap, map_space
from shapescope.core.model.space import Space
from shapescope.core.model.study import Outcome, Study
from shapescope.core.present.charts.chart import Chart
from shapescope.core.present.maps.map_charts import u_matrix_chart
from shapescope.core.present.maps.plane_charts import PlaneArray, pattern_array, plane_array
from shapescope.core.present.tables.score_columns import TRIAL_LOOKS
from shapescope.core.present.tables.summaries import components_table, trial_table
from shapescope.core.present.tokens import GAP
from shapescope.core.progress import Progress
from shapescope.core.tables.writing import Table
from shapescope.core.transforms.prune import pruning
from shapescope.core.transforms.prune.preview import Trial, try_plan, with_baselines
from shapescope.core.transforms.shrink import shrinking
from shapescope.core.transforms.shrink.size_curve import NO_LOSS_OF_NEIGHBOURS, Point

from ..model.workbench import Workbench
from ..widgets.charts.map_view import MapView
from ..widgets.controls import Choice, button, card, column, label, panel, row, spin, split
from ..widgets.items.paired_results import PairedResults
from ..widgets.lazy_view import LazyView
from ..widgets.space_choice import chosen_parent
from ..widgets.table_view import TableView
from .planes import Planes
from .size_curve import SizeCurve

_LEGIBLE = 100
_PATTERNS = 40
_SAFE = f"To be safe for any search, it must surely keep {NO_LOSS_OF_NEIGHBOURS:.0%} of neighbours."


def _is_compressed(space: Space) -> bool:
    return bool(space.transform and space.transform.compresses)


class PruneWorkspace(LazyView):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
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
        self.answer, self.detail = label(role="answer", wrap=True), label(wrap=True)
        self.name = QLineEdit()
        self.name.setAccessibleName("Name of the smaller space")
        self.name.setFixedWidth(22 * GAP)
        self.preview = button("Preview it", lambda: self._preview(self._recommended()), role="link")
        self.keep = button(
            "Keep as a space", self._keep, "Add the smaller space to the study.", "primary"
        )
        self.before, self.after = MapView(bench, titled=True), MapView(bench, titled=True)
        self.scores = TableView()
        suggesting = label("Or keep"), self.share, label("of the components"), self.suggest
        self.planes = Planes(row(*suggesting, None, self.remove, self.merge), self.order)
        self.curve = SizeCurve(bench)
        self.point: Point | None = None  # the one that is previewed, in the place of the plan
        self.back = button("Back to the components", self.invalidate, role="link")
        self.results = PairedResults(bench, ("Original", "Shrunk"), self.back)
        self.results.hide()
        self.scores.fit_height(4, header_lines=2)
        maps = row((card(self.before), 1), (card(self.after), 1))
        self._table = card(self.scores)
        keeping = row((self.detail, 1), self.preview, self.name, self.keep)
        self._lower = panel(row((column((maps, 1), self._table), 1), (card(self.curve), 1)))
        upper = panel(column(self.planes, self.results))
        halves = split("pruning", {upper: 1, self._lower: 1}, vertical=True)
        self.setLayout(column(self.answer, keeping, (halves, 1)))
        self.curve.picked.connect(self._preview)
        for key, action in (("Del", self.remove), ("M", self.merge)):
            QShortcut(key, self, action.click)
        self.planes.chosen_changed.connect(self._update_texts)
        self.curve.changed.connect(self._update_texts)
        bench.selection.space_changed.connect(self.invalidate)
        bench.drafts.changed.connect(self.invalidate)
        bench.analysis.settings_changed.connect(self.invalidate)
        self._shown = ""

    @property
    def _parent(self) -> Space:
        return chosen_parent(self.bench)

    def refresh(self) -> None:
        parent, collection = self._parent, self.bench.study.collection
        if parent.name != self._shown:
            self.order.show_value("" if parent.dimensions > _LEGIBLE else "index")
            self._say("Training the map…")
        self._shown = parent.name
        plan = self.bench.drafts.of(parent).plan
        settings = self.bench.analysis.settings
        order = self.order.value
        aspect = self.planes.view.width() / max(self.planes.view.height() - 2 * GAP, 1)
        self.curve.measure()
        self._use(None)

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

        show = partial(self.scores.show_table, looks=TRIAL_LOOKS)
        self.bench.compute(
            "prune",
            work,
            show,
            self._refuse,
            lane="trials",
            title="Measuring the plan",
            unasked=True,
        )

    def _use(self, point: Point | None) -> None:
        self.point = point
        self.curve.mark(point)
        for part in (self.planes, self._table):
            part.setVisible(not point)
        for shown in (self.results, self.back):
            shown.setVisible(bool(point))
        self._lower.show()
        self._update_texts()

    def _preview(self, point: Point | None) -> None:
        study = self.bench.study
        parent = self._parent
        settings = self.bench.analysis.settings
        assert point
        self._use(point)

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
        self.before.say("")
        self.after.say("")

    def _refuse(self, cause: str) -> None:
        """A space that is too small to cut further shows its results beside its parent's."""
        self._say(cause)
        self._lower.hide()
        if _is_compressed(self._parent):
            self.planes.hide()
            self.results.show()
            self.results.show_spaces(self.bench.study.parents(self._parent)[0], self._parent)

    def _show(
        self, trial: Trial, array: PlaneArray, table: Table, maps: tuple[Chart, Chart]
    ) -> None:
        self.planes.show_trial(trial, array, table)
        self.scores.show_table(trial_table(trial), TRIAL_LOOKS)
        self.before.show_map(maps[0], trial.before)
        if "Pruned" in trial.fidelities:
            self.after.show_map(maps[1], trial.after)
        else:
            self.after.say("Prune, or click a point of the curve, to see its map.")

    def _recommended(self) -> Point | None:
        """Return the size that loses nothing, unless the space is compressed or has a draft."""
        parent, found = self._parent, self.curve.found
        whole = len(self.bench.drafts.of(parent).plan) == parent.dimensions
        first = whole and not _is_compressed(parent)
        return found.lossless if found and self.curve.finished and first else None

    def _verdict(self, parent: Space, plan: Plan, point: Point | None) -> tuple[str, str]:
        """Say what Keep would add and what that loses, in short and then in detail."""
        found = self.curve.found
        trial = self.planes.trial
        name = parent.name
        if found and point:
            size = f"{name} can shrink from {found.bytes:,} to {point.size.bytes:,} bytes an item"
            safe = replace(found, points=(point,)).lossless
            loss = f"and {found.claim}" if safe else "but may find other items"
            return f"{size}, {loss}.", f"On held-out items it keeps {found.kept(point)}. {_SAFE}"
        if len(plan) < parent.dimensions:
            size = f"With {len(plan):,} of its {parent.dimensions:,} components, {name}"
            if not trial or trial.plan is not plan:
                return f"{size}…", "Measuring."
            kept = trial.fidelities["Pruned"].neighbours
            same = "nearly the same" if kept.low >= NO_LOSS_OF_NEIGHBOURS else "partly other"
            detail = f"On held-out items it keeps {kept} of the nearest neighbours"
            if len(trial.space.rows) < len(parent.rows):
                detail += f", in a sample of {len(trial.space.rows):,} items"
            return f"{size} finds {same} items.", f"{detail}. {_SAFE}"
        size = f"{name} takes {parent.bytes_an_item:,} bytes an item"
        if _is_compressed(parent):
            source = self.bench.study.parents(parent)[0]
            before = f"where {source.name} takes {source.bytes_an_item:,}"
            return f"{size}, {before}.", "Export its vectors or its recipe from the Space menu."
        return f"{size}.", found.summary if found and self.curve.finished else ""

    def _update_texts(self) -> None:
        parent, point = self._parent, self.point or self._recommended()
        plan, trial = self.bench.drafts.of(parent).plan, self.planes.trial
        for line, text in zip((self.answer, self.detail), self._verdict(parent, plan, point)):
            line.setText(text)
        ending = f"{point.size.bytes}b" if point else "pruned"
        self.name.setPlaceholderText(self.bench.study.free_name(f"{parent.name}-{ending}"))
        self.preview.setVisible(point is not self.point)
        self.keep.setEnabled(bool(point) or len(plan) < parent.dimensions)
        count = len(self.planes.chosen)
        # Otherwise the selection means other planes than those of the plan.
        current = trial is not None and trial.plan is plan and not self.point
        self.remove.setEnabled(current and 0 < count < len(plan))
        self.merge.setEnabled(current and (count > 1 or self.planes.as_repeats))
        self.merge.setText("Merge each" if self.planes.as_repeats else "Merge")
        self.remove.setText(f"Remove {count:,}")
        for each in (self.remove, self.merge):
            each.setVisible(count > 0)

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

    def _keep(self) -> None:
        parent, name = self._parent, self.name.text().strip() or self.name.placeholderText()
        plan, point = self.bench.drafts.of(parent).plan, self.point or self._recommended()

        def work(study: Study, progress: Progress) -> Outcome:
            if point:
                child = shrinking.shrunk(
                    study, study.space(parent.name), point.size, name, progress
                )
                pruned = study.adding(child)
            else:
                pruned = pruning.prune(study, parent.name, name=name, plan=plan, progress=progress)
            return Outcome(pruned, [f"Added '{name}' under '{parent.name}'."])

        def then() -> None:
            self.name.clear()
            self.bench.selection.choose_space(name)
            if not point:
                self.bench.drafts.finish(parent, plan)

        self.bench.edits.run("Pruning", work, then)
