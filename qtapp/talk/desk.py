"""The window's own views as steps of a talk."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from shapescope.core.model import talk
from shapescope.core.model.collection import Collection
from shapescope.core.model.talk import MapOptions, TalkStep
from shapescope.core.present.maps.panels import PanelStyle
from shapescope.core.search.queries.item import ItemQuery

from ..compare.workspace import CompareWorkspace
from ..model.workbench import Workbench
from ..retrieve.workspace import RetrieveWorkspace
from ..shell.inspector import Inspector


def playable(step: TalkStep, collection: Collection) -> TalkStep:
    """Return the step without items that have left. If its query has, this says so."""
    query = step.query and step.query.among(collection)
    selected = frozenset(filter(None, map(collection.whole_id, step.selected)))
    return replace(step, query=query, selected=selected)


class Desk:
    """`frame` holds the workspaces and the inspector, and `turn_to` shows one by its name."""

    def __init__(
        self,
        bench: Workbench,
        frame: QWidget,
        turn_to: Callable[[str], None],
        *,
        compare: CompareWorkspace,
        retrieve: RetrieveWorkspace,
        inspector: Inspector,
    ) -> None:
        self._bench = bench
        self.frame = frame
        self._turn_to = turn_to
        self._compare = compare
        self._retrieve = retrieve
        self._viewer = inspector.viewer
        self._pages: dict[str, QWidget] = {
            talk.SIDE_BY_SIDE: compare.side_by_side,
            talk.ALL_MAPS: compare.wall,
            talk.SCORES: compare.scores,
            talk.RANKING: compare.scores,
            talk.HEAD_TO_HEAD: compare.head_to_head,
            talk.ROBUSTNESS: compare.robustness,
            talk.EXPLORER: compare.explorer,
        }

    @property
    def active_space(self) -> str:
        return self._retrieve.rows.active

    def shown_step(self) -> TalkStep | None:
        """Return what is in view; None if a talk cannot keep that."""
        if self._retrieve.isVisible():
            return self._shown_results()
        view = next((view for view, page in self._pages.items() if page.isVisible()), None)
        if view is None:
            return None
        bench, compare = self._bench, self._compare
        if view == talk.EXPLORER:
            return compare.explorer.shown_step()
        spaces = {
            talk.SIDE_BY_SIDE: bench.lineup.names,
            talk.HEAD_TO_HEAD: [
                compare.head_to_head.first.value,
                compare.head_to_head.second.value,
            ],
        }
        step = TalkStep(view=view, spaces=tuple(dict.fromkeys(filter(None, spaces.get(view, [])))))
        if compare.page is not compare.maps:
            return step
        ids, style, switch = bench.study.collection.ids, bench.panels.style, compare.maps.switch
        current = bench.selection.current
        return replace(
            step,
            query=None if current is None else ItemQuery(ids[current]),
            camera=self._viewer.camera,
            selected=frozenset(ids[row] for row in bench.selection.rows),
            maps=MapOptions(
                kind=switch.kind,
                mode=style.mode,
                shared_scale=style.shared_scale,
                plane_order=style.order,
                space_order=switch.order or "",
                reference=style.reference,
            ),
        )

    def _shown_results(self) -> TalkStep | None:
        selection, retrieve = self._bench.selection, self._retrieve
        if (query := selection.query) is None:
            return None
        spaces = tuple(filter(None, [retrieve.rows.active]))
        if selection.pair and retrieve.rows.every:
            spaces = selection.pair
        return TalkStep(
            query,
            spaces=spaces if query.searches_spaces else (),
            rerank=retrieve.search.rerank,
            camera=self._viewer.camera,
        )

    def show_step(self, step: TalkStep, *, is_staged: bool = False) -> None:
        """Turn to a `playable` step. On the stage, no further space stands beside the step's."""
        bench, selection = self._bench, self._bench.selection
        spaces = [name for name in step.spaces if name in bench.study.names]
        self._viewer.aim(None if step.view == talk.EXPLORER else step.camera)
        if step.view == talk.RESULTS and step.query:
            selection.pair = tuple(spaces) if len(spaces) == 2 else ()
            self._retrieve.every.setChecked(len(spaces) == 2)
            self._retrieve.search.rerank = step.rerank
            if spaces:
                selection.choose_space(spaces[0])
            selection.ask(step.query)
            self._turn_to("retrieve")
            return
        if is_staged:
            bench.lineup.stage(spaces if step.view == talk.SIDE_BY_SIDE else [])
        if step.view == talk.SIDE_BY_SIDE and not is_staged:
            bench.lineup.arrange(spaces)
        elif step.view == talk.EXPLORER:
            self._compare.explorer.show_step(replace(step, spaces=tuple(spaces)))
        elif step.view == talk.HEAD_TO_HEAD and len(spaces) == 2:
            selection.compare_spaces(*spaces)
        if step.view in (talk.SIDE_BY_SIDE, talk.ALL_MAPS):
            self._show_maps(step)
        self._compare.turn_to(self._pages[step.view])
        self._turn_to("compare")

    def _show_maps(self, step: TalkStep) -> None:
        bench, maps, usual = self._bench, step.maps, PanelStyle()
        collection, compare = bench.study.collection, self._compare
        switch = (compare.wall if step.view == talk.ALL_MAPS else compare.side_by_side).switch
        bench.panels.restyle(
            PanelStyle(
                mode=maps.mode or usual.mode,
                shared_scale=maps.shared_scale,
                order=maps.plane_order or usual.order,
                reference=maps.reference,
            )
        )
        if switch.order is not None:
            switch.order = maps.space_order
        switch.choose(maps.kind if maps.kind in switch.kinds else switch.kinds[0])
        bench.selection.select(collection.rows(sorted(step.selected, key=collection.row)))
        bench.selection.look_at(step.query.row(collection) if step.query else None)
