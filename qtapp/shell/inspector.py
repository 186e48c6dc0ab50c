"""The right-hand panel: the viewer, above the selected items, the collection or their results."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
from PySide6.QtCore import Signal

from shapescope.core.arrays import IntArray
from shapescope.core.media.registry import MESH
from shapescope.core.present.captions import in_reading_order, named_with_caption
from shapescope.core.present.scenes.differences import difference_of
from shapescope.core.present.scenes.mesh_scenes import BRUSH, CHANGES, SCENES, WHY, Panel, scene
from shapescope.core.present.scenes.previews import sound_file
from shapescope.core.present.scenes.query_views import query_sound
from shapescope.core.present.scenes.viewer_items import ViewerItem, viewer_items
from shapescope.core.present.tokens import GAP
from shapescope.core.progress import Progress
from shapescope.core.wording import counted, listed

from ..compare.maps.results import Results
from ..compare.maps.selection_strip import SelectionStrip
from ..model.retrieval.search import Search
from ..model.workbench import Workbench
from ..retrieve.workspace import RetrieveWorkspace
from ..viewer import player
from ..viewer.brush_viewer import BrushViewer
from ..viewer.difference_controls import DifferenceControls
from ..viewer.explanation_controls import ExplanationControls
from ..viewer.flat import FlatViewer
from ..viewer.piece_tools import PieceTools
from ..widgets.controls import (
    Choice,
    Name,
    button,
    check,
    column,
    hint_label,
    label,
    panel,
    row,
    split,
    tip,
)
from ..widgets.items.cards import CardList, Cards
from ..widgets.lazy_view import LazyView

_Shown = TypeVar("_Shown", Panel, ViewerItem)
_GALLERY = 8
_NOTHING = "Nothing matches."


class Inspector(LazyView):
    """While `retrieving`, the viewer also shows the query, and the list only what `typed` names.

    While `comparing`, each space's results stand below, and the viewer can collapse.
    """

    asked = Signal()

    def __init__(self, bench: Workbench, search: Search, retrieve: RetrieveWorkspace) -> None:
        super().__init__(bench)
        self._search = search
        self._rows = retrieve.rows
        self.typed = retrieve.words.text
        self.retrieving = self.browsing = self.comparing = False
        self._example: object = None
        self._playing: Path | bytes | None = None
        self._scene: tuple[object, ...] = ()
        self.viewer = BrushViewer(bench.tasks)
        self.flat = FlatViewer()
        self.flat.played.connect(self.play)
        self.mode = Choice(SCENES, self._show_scene, "How the query and its results are shown (V).")
        self.cards = CardList(bench.pictures, markable=True)
        self._heading = Name()
        self._summary = hint_label()
        self.use = button(
            "Find similar", self._ask_current, "Make the item in the viewer the query.", "link"
        )
        self.difference = DifferenceControls(bench, self.viewer, "scene")
        self.explanation = ExplanationControls(bench, self.viewer, self.flat, self._show_scene)
        self.true_scale = check(
            "True scale", self._show_scene, "Draw the meshes at their real sizes."
        )
        self.pieces = PieceTools(bench, search, self.viewer, "scene")
        self.pieces.brush_wanted.connect(partial(self.mode.setCurrentText, BRUSH))
        self.pieces.strokes_applied.connect(self._redraw_scene)
        tools = row(self.mode, self.true_scale, (self.explanation.second, 99), None, self.use)
        below = self.difference, self.pieces, (self.flat, 1), self.explanation
        self._upper = panel(column(tools, (self.viewer, 1), *below, gap=GAP // 2))
        self.browser = panel(column(self._heading, self._summary, (self.cards, 1), gap=2))
        self.item, self.strip, self.results = Name(), SelectionStrip(bench), Results(bench)
        self.collapse = button("", self._toggle_viewer, role="link")
        self._is_collapsed = False
        ring = tip(label(role="ring"), "This item has a ring on every map.")
        ring.setFixedSize(12, 12)
        self._naming = panel(row(ring, (self.item, 1), self.collapse, gap=GAP // 2))
        self._halves = split("inspector", {self._upper: 2, self.browser: 3}, vertical=True)
        parts = self._naming, (self._halves, 1), self.strip, (self.results, 3)
        self.setLayout(column(*parts, margin=GAP, gap=0))
        self.strip.faces.asked.connect(self.ask)
        optional = self.difference, self.pieces, self.flat, self.explanation, self.true_scale
        for part in (*optional, self.explanation.second, self.browser):  # or they widen the window
            part.hide()
        self.results.asked.connect(self.ask)
        self.typed.textChanged.connect(self._list)
        self.cards.looked.connect(bench.selection.look_at)
        self.cards.asked.connect(self.ask)
        self.cards.marked.connect(bench.selection.mark)
        bench.selection.rows_changed.connect(self._list)
        bench.selection.current_changed.connect(self._show_scene)
        bench.selection.query_changed.connect(self._mark)
        search.answered.connect(self._answered)
        self._rows.activated.connect(self._show_scene)
        bench.document.changed.connect(self._forget)
        bench.document.replaced.connect(self.viewer.reset)

    def _forget(self) -> None:
        self.bench.tasks.cancel("play")
        self._example = None

    def refresh(self) -> None:
        self._scene = ()
        self.browser.setVisible(self.browsing or not (self.retrieving or self.comparing))
        collection = self.bench.study.collection
        has_viewer = collection.shows_texts or collection.has_pictures
        self._upper.setVisible(has_viewer and not (self.comparing and self._is_collapsed))
        self.collapse.setText("▸ Viewer" if self._is_collapsed else "▾ Viewer")
        self.collapse.setVisible(has_viewer)
        self._halves.setVisible(not (self.comparing and self._upper.isHidden()))
        for part in (self._naming, self.strip, self.results):
            part.setVisible(self.comparing)
        self.viewer.setVisible(self.bench.shows_meshes)
        self.flat.setVisible(not self.bench.shows_meshes)
        self.mode.setVisible(self.retrieving)
        self._list()
        self._show_scene()

    def _toggle_viewer(self) -> None:
        self._is_collapsed = not self._is_collapsed
        self.invalidate()

    def _answered(self) -> None:
        """A new query's best result goes beside it. Beside the maps, the chosen item stays."""
        if self.comparing and self.isVisible():
            return
        query, results = self._search.query, self._search.rankings.get(self._rows.active)
        if query and results and len(results.rows) and query.example != self._example:
            self._example = query.example
            ids, rows = self.bench.study.collection.ids, results.rows[:2].tolist()
            piece = self._search.piece
            if piece and ids[rows[0]] == piece.query.item:  # which the viewer shows already
                rows.reverse()
            self.bench.selection.look_at(rows[0])
        self._show_scene()

    def _list(self) -> None:
        if self.comparing:
            return
        collection = self.bench.study.collection
        rows = self.bench.selection.rows
        text = self.typed.text().strip()
        browsing = self.retrieving or not len(rows)
        selected = f"Selection: {counted(len(rows), 'item')}"
        searching = self.retrieving and bool(text)
        whole = f"Names with “{text}”" if searching else "Collection"
        self._heading.setText(whole if browsing else selected)

        def work(progress: Progress) -> IntArray:
            kept = collection.kept(np.arange(len(collection))) if browsing else rows
            return in_reading_order(collection, collection.matching(text) if searching else kept)

        if self.cards.cards.collection.ids != collection.ids:
            self.cards.show_cards(Cards(collection))
        if self.isVisible():
            self.bench.compute("browse", work, self._show_rows, lane="query")
        self._say("")
        if not browsing:
            counts = np.bincount(collection.classes[rows] + 1)[1:]
            commonest = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
            self._say(listed((f"{counts[i]:,} {collection.class_names[i]}" for i in commonest), 3))

    def _say(self, text: str) -> None:
        self._summary.setText(text)
        self._summary.setVisible(bool(text))

    def _show_rows(self, rows: IntArray) -> None:
        query = self.bench.selection.query if self.retrieving else None
        self.cards.show_cards(Cards(self.bench.study.collection, rows, query=query))
        wanted = self.browsing or (len(rows) and self.typed.text().strip())
        if not self.comparing:
            self.browser.setVisible(not self.retrieving or self._upper.isHidden() or bool(wanted))
        if not len(rows) or self._summary.text() == _NOTHING:
            self._say("" if len(rows) else _NOTHING)

    def _mark(self) -> None:
        if self.retrieving and self.cards.cards.collection is self.bench.study.collection:
            self._show_rows(self.cards.cards.rows)

    def _offer_modes(self, is_piece: bool) -> None:
        lacking = [CHANGES, WHY] if is_piece else []
        if not self.bench.shows_meshes:
            lacking.append(CHANGES)
        if self.bench.study.collection.medium is not MESH:
            lacking.append(BRUSH)
        if (kinds := [kind for kind in SCENES if kind not in lacking]) != self.mode.texts:
            self.mode.offer(kinds)

    def _redraw_scene(self) -> None:
        self._scene = ()
        self._show_scene()

    def _show_scene(self) -> None:
        collection, current = self.bench.study.collection, self.bench.selection.current
        self.item.setText("" if current is None else named_with_caption(collection, current))
        query = self._search.query if self.retrieving else None
        results = self._search.rankings.get(self._rows.active)
        is_piece = self.retrieving and self._search.is_piece
        self._offer_modes(is_piece)
        kind, rows = self.mode.value, [current or 0]
        if query and results and kind == "Gallery":
            rows = results.rows[: _GALLERY if collection.has_pictures else 2].tolist()
        is_3d = self.bench.shows_meshes
        is_overlay = bool(query) and kind == CHANGES
        self.difference.setVisible(is_3d and is_overlay)
        is_why = bool(query and results) and kind == WHY
        self.explanation.setVisible(is_why)
        self.explanation.second.setVisible(is_why)
        is_brush = self.retrieving and kind == BRUSH
        self.pieces.setVisible(self.retrieving and BRUSH in self.mode.texts)
        self.pieces.follow(brushing=is_brush, offering=not (is_overlay or is_why))
        self.use.setVisible(not (is_why or is_brush or self.comparing))
        if is_why:
            self.explanation.offer(self._rows.active, self._search.spaces)
        is_plain = not (is_overlay or is_why or is_brush or is_piece)
        self.true_scale.setVisible(is_3d and self.retrieving and is_plain)
        true_scale = self.retrieving and self.true_scale.isChecked()
        spaces = (self._rows.active, self.explanation.second.value) if is_why or not is_3d else ()
        wanted = (kind, query and query.example, rows, true_scale, spaces, self._search.piece)
        is_busy = self.retrieving and self.pieces.is_busy
        if not self._upper.isVisible() or wanted == self._scene or is_busy:
            return
        self._scene = wanted
        compute = partial(self.bench.compute, "scene", lane="scene")
        if query and (is_piece or is_brush):
            self.pieces.show_scene(query, rows)
        elif query and is_overlay:
            self.difference.show_difference(partial(difference_of, collection, query, rows[0]))
        elif query and is_why:
            self.explanation.explain(self._rows.active, query, rows[0])
        elif is_3d:
            work = partial(scene, collection, query, rows, true_scale)
            compute(work, lambda got: self.viewer.show_panels(self._titled(got)), self.viewer.say)
        else:
            listing = partial(viewer_items, self.bench.study, self._rows.active, query, rows)
            compute(listing, lambda got: self.flat.show_items(self._titled(got)), self.flat.say)

    def _titled(self, shown: list[_Shown]) -> list[_Shown]:
        """Beside the maps, the item's name stands above the viewer already."""
        return [replace(each, caption="") for each in shown] if self.comparing else shown

    def play(self, path: Path | bytes) -> None:
        """Asking again for the sound that is playing stops it."""
        tasks = self.bench.tasks
        if tasks.running("play") and path == self._playing:
            tasks.cancel("play")
        else:
            self._playing = path
            tasks.run("play", partial(player.play, path), lambda _: None, lane="play")

    def play_current(self) -> None:
        if path := sound_file(self.bench.study.collection, self.bench.selection.current or 0):
            self.play(path)

    def play_query(self) -> None:
        query = self.bench.selection.query if self.retrieving else None
        if sound := query and query_sound(self.bench.study.collection, query):
            self.play(sound)

    def ask(self, item: int) -> None:
        self.bench.selection.ask_by(item)
        self.asked.emit()

    def _ask_current(self) -> None:
        self.ask(self.bench.selection.current or 0)

    def next_mode(self) -> None:
        self.mode.setCurrentIndex((self.mode.currentIndex() + 1) % self.mode.count())
