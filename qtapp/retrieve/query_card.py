"""The query, and the marks that the user has given."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QFrame

from shapescope.core.model.queries.query import Query
from shapescope.core.present.scenes.query_views import query_caption, query_face
from shapescope.core.wording import counted

from ..model.pictures import Shown, to_shown
from ..model.workbench import Workbench
from ..widgets.controls import Name, button, check, column, row
from ..widgets.items.cards import CardList, Cards
from ..widgets.items.portrait import Portrait

_HINT = "Double-click a result to query by it."


class QueryCard(QFrame):
    """The list of `marks` and the check box `sized` are left for its owner to lay out."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self._portrait = Portrait()
        line = self.fontMetrics().height()
        self._portrait.setFixedSize(3 * line, 3 * line)
        self.name, self._class = Name(role="question"), Name(role="muted")
        self.sized = check(
            "About this size", self._keep_to_size, "Only meshes within a quarter of its span."
        )
        self.marks = CardList(bench.pictures, strip=True, markable=True)
        self.marks.marked.connect(bench.selection.mark)
        self.marks.looked.connect(bench.selection.look_at)
        self.clear = button("", self._clear, role="link")
        about = column(None, self.name, self._class, None, gap=0)
        self.setLayout(row(self._portrait, (about, 1), self.clear))

    def show_query(self, query: Query) -> None:
        study, collection = self._bench.study, self._bench.study.collection
        self.name.setText(query.heading(collection))
        self._class.setText(query_caption(study, query) or _HINT)
        marked = np.concatenate([np.sort(collection.rows(ids)) for ids in (query.good, query.bad)])
        self.marks.across = max(8, len(marked))
        self.marks.show_cards(Cards(collection, marked, query=query))
        self.marks.setVisible(bool(len(marked)))
        self.clear.setVisible(bool(len(marked)))
        self.clear.setText(f"Clear {counted(len(marked), 'mark')}")
        self.sized.setVisible(bool(collection.size_columns and query.has_real_size(collection)))
        self.sized.setChecked(query.same_size)
        pixels = int(self._portrait.width() * self.devicePixelRatio())
        compute = partial(self._bench.compute, "portrait", lane="charts")
        compute(lambda _: to_shown(query_face(study, query, pixels)), self._show_portrait)

    def _keep_to_size(self) -> None:
        if query := self._bench.selection.query:
            self._bench.selection.ask(replace(query, same_size=self.sized.isChecked()))

    def _show_portrait(self, seen: Shown) -> None:
        self._portrait.show_face(seen)
        self._portrait.setVisible(not isinstance(seen, str) and not seen.isNull())

    def _clear(self) -> None:
        if query := self._bench.selection.query:
            self._bench.selection.ask(replace(query, good=frozenset(), bad=frozenset()))
