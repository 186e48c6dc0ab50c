"""One or two atlases that fill the room, with their legend."""

from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QBoxLayout, QFrame, QMenu

from shapescope.core.mapping.atlas import Exploration, explore, group_noun
from shapescope.core.model.talk import EXPLORER, Camera, MapOptions, TalkStep
from shapescope.core.present.maps.atlas_charts import ridges
from shapescope.core.present.maps.map_charts import BY_COLUMN
from shapescope.core.present.tokens import GAP
from shapescope.core.progress import Progress
from shapescope.core.wording import counted

from ..model.workbench import Workbench
from ..widgets.controls import Choice, Name, WrappedName, button, card, column, label, row, styled
from ..widgets.lazy_view import LazyView
from .atlas_view import AtlasView
from .legend import Legend
from .painter import Background

_BY_COLUMN = "One {} leads each coloured cell."
_BY_RIDGES = "Regions lie between the dark ridges."
_HINT = " Scroll to zoom."


class Pane(QFrame):
    """One space's atlas, below the space's chooser and its scores."""

    def __init__(self, bench: Workbench, space: Choice) -> None:
        super().__init__()
        self._bench = bench
        self.space = space
        self.view = AtlasView(bench)
        self.score = Name(role="active")
        self.figures = WrappedName(role="muted")
        self.chosen = Name(role="muted")
        self.space.setAccessibleName("Space")
        self.space.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.space.setMaximumWidth(30 * GAP)
        heading = row(self.space, self.score, None, self.chosen)
        parts = column(heading, self.figures, (self.view, 1), margin=GAP - 2, gap=GAP // 2)
        styled(self, "card").setLayout(parts)
        bench.selection.rows_changed.connect(self._count)

    def show_background(self, background: Background) -> None:
        self.view.show_background(background)
        self.figures.setText(background.found.summary)
        self._count()

    def _count(self) -> None:
        rows = self._bench.selection.rows
        cells = self.view.found.trained.cells_of(rows) if self.view.background else rows[:0]
        spread = f"{len(cells):,} selected, in {counted(len(np.unique(cells)), 'cell')}"
        self.chosen.setText(spread if len(cells) else "")


class Explorer(LazyView):
    """It shows one space's atlas, or those of two."""

    asked = Signal(int)

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.panes = [Pane(bench, Choice((), partial(self._choose, side))) for side in range(2)]
        self.beside = button("", self._toggle_second, role="link")
        self.regions = Choice((), self._regroup, "What the regions and the legend follow.")
        self.legend = Legend()
        self._reading = WrappedName(role="muted")
        self.actions_menu = QMenu(self)
        self.selection = button("Selection ▾", self._offer, "Keep, filter by or export it.")
        self._names: list[str] = []
        self._drawn: list[tuple[object, ...]] = [(), ()]
        self._by: str | None = None  # until the user has chosen
        self._framing: Camera | None = None  # a step's, until its first map is drawn
        self._key = card(self.legend)
        self._body = row((row(*((pane, 1) for pane in self.panes)), 1), self._key)
        tools = row(
            (self._reading, 1), self.beside, label("Regions", "muted"), self.regions, self.selection
        )
        self.setLayout(column(tools, (self._body, 1), gap=GAP // 2))
        for pane in self.panes:
            pane.view.asked.connect(self.asked)
        self.legend.picked.connect(self._light)
        bench.analysis.changed.connect(self.invalidate)
        bench.selection.rows_changed.connect(self._unlight)
        bench.selection.space_changed.connect(self._follow_space)
        bench.document.replaced.connect(self._forget)
        self.selection.setEnabled(False)

    @property
    def shown(self) -> list[Exploration]:
        return [pane.view.found for pane in self.panes if pane.isVisible() and pane.view.background]

    def _forget(self) -> None:
        self._names = []
        self._by = None

    def open_on(self, *names: str) -> None:
        self._names = list(names)
        self._framing = None
        self.invalidate()

    def shown_step(self) -> TalkStep:
        ids = self.bench.study.collection.ids
        return TalkStep(
            view=EXPLORER,
            spaces=tuple(dict.fromkeys(each.space for each in self.shown)),
            camera=self.panes[0].view.framing,
            selected=frozenset(ids[row] for row in self.bench.selection.rows),
            maps=MapOptions(mode="" if self._by is None else BY_COLUMN + self._by),
        )

    def show_step(self, step: TalkStep) -> None:
        collection, first = self.bench.study.collection, self.panes[0].view
        self._by = step.maps.mode.removeprefix(BY_COLUMN) if step.maps.mode else None
        self.bench.selection.select(collection.rows(sorted(step.selected, key=collection.row)))
        self.open_on(*step.spaces)
        if first.background and (first.found.space,) == step.spaces[:1]:
            first.frame(step.camera)
        else:
            self._framing = step.camera

    def _shown_names(self) -> list[str]:
        return [space.name for space in self.bench.selection.shown]

    def _follow_space(self) -> None:
        name = self.bench.selection.space
        if self.isVisible() and name in self._shown_names() and name not in self._names:
            self._names[:1] = [name]
            self.invalidate()

    def _choose(self, side: int) -> None:
        self._names[side] = self.panes[side].space.value
        self.invalidate()

    def _toggle_second(self) -> None:
        """Show or hide a second map. It starts as the weakest space, for the most contrast."""
        choice = self.panes[1].space
        others = [choice.itemData(i) for i in range(choice.count())]
        others = [name for name in others if name not in self._names]
        self._names[1:] = [] if len(self._names) > 1 else others[-1:]
        self.invalidate()

    def _regroup(self) -> None:
        self._by = self.regions.value
        self.invalidate()

    def refresh(self) -> None:
        comparison, ticked = self.bench.analysis.comparison, self._shown_names()
        self._offer_regions()
        if not comparison:
            self._drawn = [(), ()]
            for pane in self.panes:
                if self.bench.analysis.finished or not pane.view.background:
                    waiting = "Training the map…" if ticked else "Tick a space on the left."
                    pane.view.say(self.bench.analysis.trouble or waiting)
            return
        ranking = comparison.ranking
        ranked = list(ranking.estimates)
        self._names = [name for name in self._names if name in ranked] or [ranking.best]
        self._arrange(len(ranked) > 1)
        for side, (pane, name) in enumerate(zip(self.panes, self._names)):
            pane.space.offer(ranked, name)
            pane.score.setText(ranking.score_text(name) if self.bench.analysis.final else "")
            if name in comparison.maps:
                self._draw(side, name)
            elif not pane.view.background:
                pane.view.say("Training the map…")
        self.panes[1].space.offer(ranked)

    def _offer_regions(self) -> None:
        collection = self.bench.study.collection
        columns = collection.metadata
        names = [c.name for c in columns if c.kind != "text" or c.name in collection.label_sets]
        offered = {name: name for name in names} | {
            "Words" if collection.shows_texts else "Ridges": ""
        }
        wanted = self._by if self._by in offered.values() else collection.labels or ""
        self.regions.offer(offered, wanted)
        noun = group_noun(collection, wanted)
        self._reading.setText((_BY_COLUMN.format(noun) if wanted else _BY_RIDGES) + _HINT)

    def _arrange(self, can_pair: bool) -> None:
        pair = len(self._names) > 1
        self.panes[1].setVisible(pair)
        self.beside.setText("One map" if pair else "Two maps")
        self.beside.setVisible(can_pair)
        self.legend.set_horizontal(pair)
        self._body.setDirection(QBoxLayout.Direction["TopToBottom" if pair else "LeftToRight"])
        if pair:
            self._key.setMaximumSize(2**20, max(10 * GAP, self.height() // 8))
        else:
            self._key.setMaximumSize(14 * self.fontMetrics().height(), 2**20)

    def _draw(self, side: int, name: str) -> None:
        study = self.bench.study
        comparison = self.bench.analysis.comparison
        by = self.regions.value
        assert comparison
        trained, pane = comparison.maps[name], self.panes[side]
        if self._drawn[side] == (trained, by):
            return
        self._drawn[side] = (trained, by)

        def work(progress: Progress) -> Background:
            found = explore(study, study.space(name), trained, by, progress)
            return Background(found, ridges(trained, found.atlas))

        def done(background: Background) -> None:
            pane.show_background(background)
            if side == 0:
                self.legend.show_groups(background.found)
            if side == 0 and self._framing:
                pane.view.frame(self._framing)
                self._framing = None
            self._unlight()

        self.bench.compute(
            f"atlas {id(pane)}",
            work,
            done,
            pane.view.say,
            lane="charts",
            title="Drawing the atlas",
            unasked=True,
        )

    def _light(self, code: int) -> None:
        """Select a group's items, or nothing if that group was lit already."""
        first, line = self.panes[0].view, self.legend.currentRow()
        if first.background:
            again = first.lit == code
            rows = first.found.rows_of(code)
            self.bench.selection.select(rows[:0] if again else rows)
            if not again:
                self.legend.setCurrentRow(line)
                for pane in self.panes if first.found.by else self.panes[:1]:
                    pane.view.lit = code

    def _unlight(self) -> None:
        self.selection.setEnabled(bool(len(self.bench.selection.rows)))
        self.legend.setCurrentRow(-1)
        for pane in self.panes:
            pane.view.lit = None

    def _offer(self) -> None:
        self.actions_menu.popup(self.selection.mapToGlobal(self.selection.rect().bottomLeft()))
