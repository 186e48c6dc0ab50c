"""One query's results in a space and in another that was made from it."""

import numpy as np
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QWidget

from shapescope.core.model.queries.answer import Answer
from shapescope.core.model.queries.query import Query
from shapescope.core.model.space import Space
from shapescope.core.present.tokens import GAP
from shapescope.core.search.answering import answer
from shapescope.core.search.queries.item import ItemQuery

from ...model.workbench import Workbench
from ..controls import Name, button, column, label, row, styled
from .cards import CardList, Cards, card_width

_MOST = 12


class PairedResults(QFrame):
    """`titles` name the two rows, and any `extras` join the heading."""

    def __init__(self, bench: Workbench, titles: tuple[str, str], *extras: QWidget) -> None:
        super().__init__()
        self._bench, self._slot = bench, f"paired {titles}"
        self._rng = np.random.default_rng(0)
        self._example = 0.0
        self._spaces: tuple[Space, ...] = ()
        self._found: tuple[Query, list[Answer]] | None = None
        self._query = Name()
        self.strips = [CardList(bench.pictures, strip=True) for _ in titles]
        self.another = button("Another query", self._ask_another, role="link")
        lines = []
        for title, strip in zip(titles, self.strips):
            name = label(title, "muted")
            name.setFixedWidth(7 * GAP)
            lines.append(row(name, (strip, 1)))
        heading = row((self._query, 1), self.another, *extras)
        styled(self, "card").setLayout(column(heading, *lines, None, margin=GAP, gap=GAP // 2))
        bench.document.changed.connect(self._forget)

    def _forget(self) -> None:
        self._spaces, self._found = (), None

    def _ask_another(self) -> None:
        self._example = self._rng.random()
        if self._spaces:
            self.show_spaces(*self._spaces)

    def show_spaces(self, parent: Space, child: Space) -> None:
        study = self._bench.study
        self._spaces = (parent, child)
        query = ItemQuery(study.collection.ids[child.rows[int(self._example * len(child.rows))]])

        def done(found: list[Answer]) -> None:
            self._found = query, found
            self._fill()

        self._bench.compute(
            self._slot,
            lambda _: [answer(study, query, space, _MOST) for space in (parent, child)],
            done,
            lane="query",
        )

    def _fill(self) -> None:
        if not self._found:
            return
        (query, found), collection = self._found, self._bench.study.collection
        title, kind = f"Nearest to {query.name(collection)}", query.label(collection)
        self._query.setText(f"{title} ({kind})" if kind else title)
        narrowest = card_width(collection, self.fontMetrics().height())
        across = min(_MOST, max(2, (self.width() - 10 * GAP) // max(narrowest, self.height() // 4)))
        for strip, results in zip(self.strips, found):
            strip.across = across
            strip.show_cards(Cards.of(results, slice(0, across)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fill()
