"""The query, and the marks that the user has given."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QFrame

from shapescope.core.model.queries import Query
from shapescope.core.reporting.captions import query_caption, size_words
from shapescope.core.reporting.previews import query_face

from ..model.pictures import Shown, to_shown
from ..model.workbench import Workbench
from ..theme import GAP
from ..widgets.cards import CardList, Cards, card_width
from ..widgets.controls import WrappedName, button, check, column, hint_label, label, styled
from ..widgets.portrait import Portrait


class QueryCard(QFrame):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self._portrait = Portrait()
        self.name = WrappedName()
        self._class = WrappedName(role="muted")
        self._hint = hint_label("To refine it, mark results good (G) or bad (B).")
        self._size = WrappedName(role="muted")
        self.sized = check(
            "About this size", self._keep_to_size, "Only meshes within a quarter of its span."
        )
        self.marks = CardList(bench.pictures, markable=True)
        self.marks.marked.connect(bench.selection.mark)
        self.marks.looked.connect(bench.selection.look_at)
        self.clear = button("Clear marks", self._clear, role="link")
        about = self.name, self._class, self._size, self.sized
        marking = self._hint, (self.marks, 1), self.clear
        parts = label("Query", "muted"), (self._portrait, 99), *about, *marking
        styled(self, "card").setLayout(column(*parts, margin=GAP, gap=GAP // 2))

    def show_query(self, query: Query) -> None:
        study, line = self._bench.study, self.fontMetrics().height()
        collection, side = study.collection, 8 * line
        self.setFixedWidth(max(side, card_width(collection, line)) + 2 * GAP + 2)
        self._portrait.setMaximumHeight(side)
        self.name.setText(query.name(collection))
        self._class.setText(query_caption(study, query))
        marked = np.concatenate([np.sort(collection.rows(ids)) for ids in (query.good, query.bad)])
        self.marks.show_cards(Cards(collection, marked, query=query))
        self._hint.setVisible(not len(marked))
        self.clear.setVisible(bool(len(marked)))
        self._show_size(query)
        pixels = int(side * self.devicePixelRatio())

        compute = partial(self._bench.compute, "portrait", lane="charts")
        compute(lambda _: to_shown(query_face(study, query, pixels)), self._show_portrait)

    def _show_size(self, query: Query) -> None:
        collection = self._bench.study.collection
        size = collection.size(collection.row(query.item)) if query.item else None
        self._size.setText(size_words(size))
        self._size.setVisible(bool(size))
        self.sized.setVisible(bool(collection.size_columns and (size or query.file)))
        self.sized.setChecked(query.same_size)

    def _keep_to_size(self) -> None:
        if query := self._bench.selection.query:
            self._bench.selection.ask(replace(query, same_size=self.sized.isChecked()))

    def _show_portrait(self, seen: Shown) -> None:
        self._portrait.seen = seen
        query = self._bench.selection.query
        named = query and query.is_words(self._bench.study.collection)  # its name says it all
        self._portrait.setVisible(not named and (isinstance(seen, str) or not seen.isNull()))
        self._portrait.update()

    def _clear(self) -> None:
        if query := self._bench.selection.query:
            self._bench.selection.ask(replace(query, good=frozenset(), bad=frozenset()))
