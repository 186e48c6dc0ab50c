"""The brush's controls under a viewer. They turn strokes into queries, and show the matches."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSlider, QWidget

from shapescope.core.model.queries.query import Query
from shapescope.core.present.scenes.mesh_scenes import Panel
from shapescope.core.present.scenes.piece_scenes import (
    MarkedPanel,
    Stroke,
    piece_query,
    piece_scene,
    stroked,
)
from shapescope.core.progress import Progress

from ..model.retrieval.search import Search
from ..model.workbench import Workbench
from ..theme import GAP
from ..widgets.controls import button, check, column, hint_label, label, panel, row, tip
from .brush_viewer import BrushViewer

_HINT = "Drag on a mesh to brush it, or click to take a smooth patch. Drag beside it to turn."


class PieceTools(QWidget):
    """Its scenes share their `slot` with the `viewer`'s other jobs, so the newest wins.

    Strokes are applied in turn, and `rested` is emitted after the last.
    """

    rested = Signal()
    brush_wanted = Signal()

    def __init__(self, bench: Workbench, search: Search, viewer: BrushViewer, slot: str) -> None:
        super().__init__()
        self._bench, self._search, self._viewer, self._slot = bench, search, viewer, slot
        self._job = f"{slot} stroke"
        self._waiting: deque[tuple[int, Stroke, bool]] = deque()
        self._before: MarkedPanel | None = None  # the panel as the present stroke found it
        self._faced: object = None  # the file of the piece that the camera suits
        self._whole: Query | None = None  # the query that the brush started from
        self.radius = tip(QSlider(Qt.Orientation.Horizontal), "The size of the brush.")
        self.radius.setAccessibleName("Size of the brush")
        self.radius.setRange(3, 60)
        self.radius.setValue(round(100 * viewer.share))
        self.radius.valueChanged.connect(self._adjust)
        self.erase = check("Erase", self._adjust, "Take away from the piece (or hold Shift).")
        self.clear = button("Clear", self.ask_whole, "Start another piece.", "link")
        self.any_scale = check(
            "Any scale", self.turn_scale, "Also find the piece where it is larger or smaller."
        )
        self.offer = button("", self.take_offer, role="link")
        sizing = row(label("Brush", "muted"), (self.radius, 1), self.erase, self.clear)
        self._brush = panel(column(hint_label(_HINT), sizing, gap=GAP // 2), "")
        self.setLayout(column(self._brush, row(self.any_scale, None, self.offer), gap=GAP // 2))
        for control in (self.erase, self.any_scale, self.radius):
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        viewer.stroked.connect(self._take_stroke)
        bench.document.changed.connect(self._drop_strokes)

    @property
    def is_busy(self) -> bool:
        """Whether the viewer shows a newer piece than the search has answered."""
        asked, answered = self._bench.selection.query, self._search.query
        is_unanswered = asked != answered and any(each and each.part for each in (asked, answered))
        return bool(self._viewer.path) or self._bench.tasks.running(self._job) or is_unanswered

    def follow(self, *, brushing: bool, offering: bool = True) -> None:
        """Show the controls that suit the present query."""
        query = self._bench.selection.query or Query()
        if brushing and not self._viewer.is_brushing:
            self._search.index_pieces()
        self._viewer.set_brushing(brushing)
        self._brush.setVisible(brushing)
        self.clear.setVisible(query.part and not self._search.is_mesh_file(query))
        self.any_scale.setChecked(query.any_scale)
        self.any_scale.setVisible(query.part)
        text = ""
        if (query.item or query.part) and not brushing:
            text = "Brush more…" if query.part else "Search by a piece…"
        if self._search.is_mesh_file(query):
            text = "Search as a whole" if query.part else "Search as a piece"
        self.offer.setText(text)
        is_changing = self._search.changes.change and not query.part  # its slider takes the place
        self.offer.setVisible(bool(text) and offering and not is_changing)
        for control in (self.any_scale, self.clear):  # or the mesh would move under the brush
            policy = control.sizePolicy()
            policy.setRetainSizeWhenHidden(brushing)
            control.setSizePolicy(policy)

    def take_offer(self) -> None:
        """A file changes between a piece and a whole. Anything else wants the brush."""
        query = self._bench.selection.query
        if query and self._search.is_mesh_file(query):
            self._bench.selection.ask(Query(file=query.file, part=not query.part))
        else:
            self.brush_wanted.emit()

    def turn_scale(self) -> None:
        if (query := self._bench.selection.query) and query.part:
            self._bench.selection.ask(replace(query, any_scale=not query.any_scale))

    def _adjust(self) -> None:
        self._viewer.share = self.radius.value() / 100
        self._viewer.erases = self.erase.isChecked()

    def ask_whole(self) -> None:
        """Return from a piece to the mesh that it is of."""
        query = self._bench.selection.query
        if not (query and query.part):
            return
        self.erase.setChecked(False)
        self._adjust()
        whole = Query(query.origin) if query.origin else self._whole
        if self._search.is_mesh_file(query) or whole is None:
            whole = Query(file=query.file)
        self._bench.selection.ask(whole)

    def show_scene(self, query: Query, rows: Sequence[int]) -> None:
        collection, shown = self._bench.study.collection, self._search.piece

        def done(panels: list[Panel]) -> None:
            if self._viewer.path:
                return
            if shown and query.file != self._faced:
                self._faced = query.file
                self._viewer.azimuth, self._viewer.elevation = shown.view
            self._viewer.show_panels(panels)
            self._viewer.turned.emit()

        def work(_: Progress) -> list[Panel]:
            return piece_scene(collection, query, shown, rows)

        self._bench.compute(self._slot, work, done, self._viewer.say, lane="scene")

    def _drop_strokes(self) -> None:
        self._waiting.clear()
        self._before = None

    def _take_stroke(self, number: int, stroke: Stroke, has_ended: bool) -> None:
        """A stroke that goes on replaces its own beginning."""
        self._bench.tasks.cancel(self._slot)
        if self._waiting and not self._waiting[-1][2]:
            self._waiting.pop()
        self._waiting.append((number, stroke, has_ended))
        if not self._bench.tasks.running(self._job):
            self._apply_next()

    def _apply_next(self) -> None:
        if not self._waiting:
            if not self._viewer.path:
                self.rested.emit()
            return
        number, stroke, has_ended = self._waiting.popleft()
        panels = list(self._viewer.panels)
        before = self._before or (panels[number] if number < len(panels) else None)
        if not isinstance(before, MarkedPanel):
            self._apply_next()
            return
        self._before = None if has_ended else before
        any_scale = self.any_scale.isChecked()

        def work(_: Progress) -> tuple[MarkedPanel, Query | None]:
            after = stroked(before, stroke)
            return after, piece_query(after.marked, any_scale=any_scale) if has_ended else None

        def done(made: tuple[MarkedPanel, Query | None]) -> None:
            after, query = made
            self._viewer.show_panels([*panels[:number], after, *panels[number + 1 :]])
            if has_ended and after is not before:
                self._ask(query, after, keeps_view=number == 0)
            self._apply_next()

        def failed(cause: str) -> None:
            self._drop_strokes()
            self._bench.tasks.report(cause)

        self._bench.compute(self._job, work, done, failed, lane="scene")

    def _ask(self, query: Query | None, brushed: MarkedPanel, *, keeps_view: bool) -> None:
        present = self._bench.selection.query
        if present and (not present.part or self._search.is_mesh_file(present)):
            self._whole = present
        if query is None:
            self.ask_whole()
            return
        if keeps_view:
            self._faced = query.file
        self._search.ask_piece(query, brushed.marked.mesh)
