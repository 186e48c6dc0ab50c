"""The query beside one space's results, or two spaces' with a running score."""

from functools import partial

from PySide6.QtGui import QHideEvent, QResizeEvent

from shapescope.core.comparison.duel import Duel
from shapescope.core.media.mesh.render.pictures import orbit_camera
from shapescope.core.media.registry import MESH
from shapescope.core.model.talk import TalkStep
from shapescope.core.present.captions import answer_place
from shapescope.core.present.talk import shown_results
from shapescope.core.present.tokens import GAP
from shapescope.core.wording import counted

from ..model.retrieval.search import Search
from ..model.workbench import Workbench
from ..widgets.controls import Headline, column, label, panel, row
from ..widgets.items.card_painter import Cards
from ..widgets.lazy_view import LazyView
from .piece_panel import PiecePanel
from .query_panel import QueryPanel
from .result_grid import ResultGrid


class StagedResults(LazyView):
    """`names` are the one or two spaces that are shown, and `place` counts through their cards."""

    def __init__(self, bench: Workbench, search: Search) -> None:
        super().__init__(bench)
        self._search = search
        self.query_panel = QueryPanel(bench, search.changes)
        self.piece_panel = PiecePanel(bench, search)
        self.piece_panel.hide()
        self._is_brushing = False
        self.grids = [ResultGrid(bench), ResultGrid(bench)]
        self.titles = [Headline("question") for _ in range(2)]
        self.points = [label(role="title") for _ in range(2)]
        for points in self.points:
            points.setFixedHeight(9 * GAP // 2)  # with or without a score, so that no card moves
        self.names: list[str] = []
        self._played = label(role="muted")
        self.duel: Duel | None = None
        self.place = 0
        self.wanted: list[str] = [""]
        self._sides = [
            panel(column(row((title, 1), *told, points, margin=GAP // 2), (grid, 1), gap=0))
            for title, told, points, grid in zip(
                self.titles, ([self._played], []), self.points, self.grids
            )
        ]
        sides = column(*((side, 1) for side in self._sides), gap=0)
        self.setLayout(row(self.query_panel, self.piece_panel, (sides, 1)))
        self.piece_panel.viewer.turned.connect(self._turn_results_with_piece)
        for side, grid in enumerate(self.grids):
            grid.chosen.connect(partial(self._choose, side))
            grid.asked.connect(bench.selection.ask_by)
            self.query_panel.posed.connect(grid.turn)
        bench.selection.query_changed.connect(self.invalidate)
        search.answered.connect(self._fill)
        bench.document.changed.connect(self._end_duel)

    def _end_duel(self) -> None:
        self.duel = None

    def start_with(self, name: str) -> None:
        self.wanted, self.duel = list(self.bench.selection.pair) or [name], None
        self.invalidate()

    def shown_step(self) -> TalkStep | None:
        search = self._search
        if search.query is None:
            return None
        if search.is_piece:
            return TalkStep(search.query, camera=self.piece_panel.viewer.camera)
        camera = self.query_panel.camera
        return TalkStep(search.query, spaces=tuple(self.names), rerank=search.rerank, camera=camera)

    def show_step(self, step: TalkStep) -> None:
        """Nothing glides, since the step has nothing to do with what was shown before."""
        assert step.query
        self.wanted = list(step.spaces)
        self._is_brushing = False
        self._search.rerank = step.rerank
        self._search.changes.change = None
        for grid in self.grids:
            grid.show_cards(Cards())
        self.query_panel.aim(step.query, step.camera)
        self.piece_panel.viewer.aim(step.camera)
        self.bench.selection.ask(step.query)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.query_panel.setFixedWidth(self.width() * 28 // 100)
        self.piece_panel.setFixedWidth(self.width() * 36 // 100)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        if not event.spontaneous():
            self._search.use_feedback(True)

    def refresh(self) -> None:
        if self.bench.selection.query is None:
            self._search.ask_first()
        else:
            self._search.run()

    def toggle_brush(self) -> None:
        """Show the brush, or put it away and return from a piece to its whole.

        A mesh file is then searched as a piece.
        """
        if self.piece_panel.isVisible():
            self._is_brushing = False
            self.piece_panel.tools.ask_whole()
        else:
            self._is_brushing = self.bench.study.collection.medium is MESH
            if self.piece_panel.tools.mesh_file:
                self.piece_panel.tools.follow_link()
        self._fill()

    def _turn_results_with_piece(self) -> None:
        viewer = self.piece_panel.viewer
        if self.grids[0].cards.piece:
            self.grids[0].turn(None, orbit_camera(viewer.azimuth, viewer.elevation))

    def toggle_duel(self) -> None:
        """End the duel, or start one against the selected space or else the next one."""
        others = [name for name in self._search.answers if name not in self.names]
        others.sort(key=lambda name: name != self.bench.selection.space)
        self.wanted = self.names[:1] + (others[:1] if len(self.names) == 1 else [])
        self._fill()

    def next_space(self) -> None:
        """In a duel, the lower side changes."""
        names = [name for name in self._search.answers if name not in self.names[:-1]]
        if self.names and self.names[-1] in names:
            self.wanted = [*self.names[:-1], names[(names.index(self.names[-1]) + 1) % len(names)]]
            self._fill()

    def _fill(self) -> None:
        search, collection = self._search, self.bench.study.collection
        if not (self.isVisible() and (query := search.query) and search.answers):
            return
        answered = [name for name in self.wanted if name in search.answers]
        self.names = answered or list(search.answers)[:1]
        if search.use_feedback(len(self.names) == 1):  # in a duel, a mark only judges
            return
        count = shown_results(len(self.names))
        if (before := self.grids[0].cards.query) is None or before.example != query.example:
            self.place = 0
        for grid, title, name in zip(self.grids, self.titles, self.names):
            answer, place = search.answers[name], ""
            if isinstance(answer, str):
                grid.show_cards(Cards(collection, query=query), answer)
            else:
                cards = Cards.of(answer, slice(0, count), search.words, search.piece)
                grid.show_cards(cards, "" if len(cards.rows) else "Nothing matches.")
                place = answer_place(answer)
            title.setText(": ".join(filter(None, [search.title(name), place])))
        if len(self.names) == 1:
            self.grids[1].show_cards(Cards())
            self.duel = None
        elif not self.duel or list(self.duel.names) != self.names:
            self.duel = Duel((self.names[0], self.names[1]))
            self.query_panel.send_pose()
        if self.duel and set(self.names) <= search.rankings.keys():
            self.duel.note([search.rankings[name] for name in self.names], count)
        self._played.setText(f"hits in {counted(self.duel.queries, 'query')}" if self.duel else "")
        for side, points in enumerate(self.points):
            points.setText(str(self.duel.scores[side]) if self.duel else "")
        self._sides[1].setVisible(bool(self.duel))
        has_brush = search.is_piece or (self._is_brushing and collection.medium is MESH)
        had_brush = self.query_panel.isHidden()
        self.query_panel.setVisible(not has_brush)
        self.piece_panel.setVisible(has_brush)
        if has_brush:
            self.piece_panel.show_query()
        else:
            self.query_panel.show_query(query)
            if had_brush:
                self.query_panel.send_pose()
        self.move_by(0)

    def _cards(self) -> list[int]:
        return [item for grid in self.grids for item in grid.rows]

    @property
    def item(self) -> int | None:
        cards = self._cards()
        return cards[self.place] if self.place < len(cards) else None

    def move_by(self, step: int) -> None:
        self.place = min(max(self.place + step, 0), max(len(self._cards()) - 1, 0))
        for grid, start in zip(self.grids, (0, len(self.grids[0].rows))):
            grid.current = self.place - start
            grid.update()
        if self.item is not None:
            self.bench.selection.look_at(self.item)

    def _choose(self, side: int, item: int) -> None:
        self.place = side * len(self.grids[0].rows) + list(self.grids[side].rows).index(item)
        self.move_by(0)

    def mark(self, good: bool) -> None:
        if self.item is not None:
            self.bench.selection.mark(self.item, good)

    def ask(self) -> None:
        if self.item is not None:
            self.bench.selection.ask_by(self.item)
