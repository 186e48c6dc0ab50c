"""The brush's controls under a viewer. They turn strokes into queries, and show the matches."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSlider, QWidget

from shapescope.core.media.registry import MESH
from shapescope.core.model.queries.query import Query
from shapescope.core.present.scenes.mesh_scenes import Panel
from shapescope.core.present.scenes.piece_scenes import (
    MarkedPanel,
    Stroke,
    piece_query,
    piece_scene,
    stroked,
)
from shapescope.core.present.tokens import GAP
from shapescope.core.progress import Progress
from shapescope.core.search.queries.file import FileQuery
from shapescope.core.search.queries.item import ItemQuery
from shapescope.core.search.queries.piece import PieceQuery

from ..model.retrieval.search import Search
from ..model.workbench import Workbench
from ..widgets.controls import button, check, column, hint_label, label, panel, row, tip
from .brush_viewer import BrushViewer

_HINT = "Drag on a mesh to brush it, or click to take a smooth patch. Drag beside it to turn."


class PieceTools(QWidget):
    """Its scenes share their `slot` with the `viewer`'s other jobs, so the newest wins.

    Strokes are applied in turn, and `strokes_applied` is emitted after the last.
    """

    strokes_applied = Signal()
    brush_wanted = Signal()

    def __init__(self, bench: Workbench, search: Search, viewer: BrushViewer, slot: str) -> None:
        super().__init__()
        self._bench = bench
        self._search = search
        self._viewer = viewer
        self._slot = slot
        self._job = f"{slot} stroke"
        self._waiting: deque[tuple[int, Stroke, bool]] = deque()
        self._before: MarkedPanel | None = None  # the panel as the present stroke found it
        self._oriented_file: object = None  # the file of the piece that the camera suits
        self._whole: Query | None = None  # the query that the brush started from
        self.radius = tip(QSlider(Qt.Orientation.Horizontal), "The size of the brush.")
        self.radius.setAccessibleName("Size of the brush")
        self.radius.setRange(3, 60)
        self.radius.setValue(round(100 * viewer.share))
        self.radius.valueChanged.connect(self._adjust)
        self.erase = check("Erase", self._adjust, "Take away from the piece (or hold Shift).")
        self.clear = button("Clear", self.ask_whole, "Start another piece.", "link")
        self.any_scale = check(
            "Any scale", self.toggle_scale, "Also find the piece where it is larger or smaller."
        )
        self.offer = button("", self.follow_link, role="link")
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
        is_unanswered = asked != answered and bool(self._piece or self._search.is_piece)
        return bool(self._viewer.path) or self._bench.tasks.running(self._job) or is_unanswered

    @property
    def _piece(self) -> PieceQuery | None:
        query = self._bench.selection.query
        return query if isinstance(query, PieceQuery) else None

    @property
    def mesh_file(self) -> Path | None:
        """The present query's file, if it could be searched both whole and as a piece."""
        query = self._bench.selection.query
        file = query.file if isinstance(query, FileQuery) else None
        is_among_meshes = self._bench.study.collection.medium is MESH
        return file if is_among_meshes and isinstance(file, Path) else None

    def follow(self, *, brushing: bool, offering: bool = True) -> None:
        """Show the controls that suit the present query."""
        piece, is_item = self._piece, isinstance(self._bench.selection.query, ItemQuery)
        if brushing and not self._viewer.is_brushing:
            self._search.index_pieces()
        self._viewer.set_brushing(brushing)
        self._brush.setVisible(brushing)
        self.clear.setVisible(bool(piece and not self.mesh_file))
        self.any_scale.setChecked(bool(piece and piece.any_scale))
        self.any_scale.setVisible(bool(piece))
        text = ""
        if (is_item or piece) and not brushing:
            text = "Brush more…" if piece else "Search by a piece…"
        if self.mesh_file:
            text = "Search as a whole" if piece else "Search as a piece"
        self.offer.setText(text)
        is_changing = self._search.changes.change and not piece  # its slider takes the place
        self.offer.setVisible(bool(text) and offering and not is_changing)
        for control in (self.any_scale, self.clear):  # or the mesh would move under the brush
            policy = control.sizePolicy()
            policy.setRetainSizeWhenHidden(brushing)
            control.setSizePolicy(policy)

    def follow_link(self) -> None:
        """Switch a file query between piece and whole; for any other query, ask for the brush."""
        if file := self.mesh_file:
            self._bench.selection.ask(FileQuery(file) if self._piece else PieceQuery(file))
        else:
            self.brush_wanted.emit()

    def toggle_scale(self) -> None:
        if query := self._piece:
            self._bench.selection.ask(replace(query, any_scale=not query.any_scale))

    def _adjust(self) -> None:
        self._viewer.share = self.radius.value() / 100
        self._viewer.erases = self.erase.isChecked()

    def ask_whole(self) -> None:
        """Return from a piece to the mesh that it is of."""
        if not (query := self._piece):
            return
        self.erase.setChecked(False)
        self._adjust()
        whole = ItemQuery(query.origin) if query.origin else self._whole
        if self.mesh_file or whole is None:
            whole = FileQuery(query.file)
        self._bench.selection.ask(whole)

    def show_scene(self, query: Query, rows: Sequence[int]) -> None:
        collection, shown = self._bench.study.collection, self._search.piece

        def done(panels: list[Panel]) -> None:
            if self._viewer.path:
                return
            if shown and isinstance(query, PieceQuery) and query.file != self._oriented_file:
                self._oriented_file = query.file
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
        """Queue the stroke, in place of any shorter version of it that still waits."""
        self._bench.tasks.cancel(self._slot)
        if self._waiting and not self._waiting[-1][2]:
            self._waiting.pop()
        self._waiting.append((number, stroke, has_ended))
        if not self._bench.tasks.running(self._job):
            self._apply_next()

    def _apply_next(self) -> None:
        if not self._waiting:
            if not self._viewer.path:
                self.strokes_applied.emit()
            return
        number, stroke, has_ended = self._waiting.popleft()
        panels = list(self._viewer.panels)
        before = self._before or (panels[number] if number < len(panels) else None)
        if not isinstance(before, MarkedPanel):
            self._apply_next()
            return
        self._before = None if has_ended else before
        any_scale = self.any_scale.isChecked()

        def work(_: Progress) -> tuple[MarkedPanel, PieceQuery | None]:
            after = stroked(before, stroke)
            return after, piece_query(after.marked, any_scale=any_scale) if has_ended else None

        def done(made: tuple[MarkedPanel, PieceQuery | None]) -> None:
            after, query = made
            self._viewer.show_panels([*panels[:number], after, *panels[number + 1 :]])
            if has_ended and after is not before:
                self._ask(query, after, keeps_view=number == 0)
            self._apply_next()

        def failed(cause: str) -> None:
            self._drop_strokes()
            self._bench.tasks.report(cause)

        self._bench.compute(self._job, work, done, failed, lane="scene")

    def _ask(self, query: PieceQuery | None, brushed: MarkedPanel, *, keeps_view: bool) -> None:
        present = self._bench.selection.query
        if present and (not self._piece or self.mesh_file):
            self._whole = present
        if query is None:
            self.ask_whole()
            return
        if keeps_view:
            self._oriented_file = query.file
        self._search.ask_piece(query, brushed.marked.mesh)
