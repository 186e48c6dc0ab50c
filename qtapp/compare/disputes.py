"""One query, with the results of two spaces for it."""

from typing import NamedTuple

import numpy as np
from PySide6.QtWidgets import QFrame

from shapescope.core.comparison.head_to_head import HeadToHead
from shapescope.core.model.queries.answer import Answer
from shapescope.core.model.queries.query import Query
from shapescope.core.model.study import Study
from shapescope.core.present.captions import answer_place
from shapescope.core.present.scenes.query_views import query_face
from shapescope.core.present.tokens import GAP
from shapescope.core.progress import Progress
from shapescope.core.search.answering import answer
from shapescope.core.search.known_answers import Known, answer_rows
from shapescope.core.search.queries.item import ItemQuery

from ..model.pictures import Shown, to_shown
from ..model.retrieval.search import words_to_mark
from ..model.workbench import Workbench
from ..widgets.controls import Name, WrappedName, column, label, panel, row, styled
from ..widgets.items.cards import CardList, Cards, card_width
from ..widgets.items.portrait import Portrait

_RESULTS, _PICTURE = 10, 256


class Disputed(NamedTuple):
    """A query and each space's `results`. One from a set has a `title`, and perhaps a `picture`."""

    query: Query
    results: list[Answer]
    title: str = ""
    picture: Shown | None = None
    words: frozenset[str] = frozenset()


def search_both(study: Study, found: HeadToHead, place: int, progress: Progress) -> Disputed:
    """On a worker thread. `place` is an item's row, or a place in the set that was asked."""
    pair, asked = [found.first, found.second], found.asked
    if not asked:
        item = ItemQuery(study.collection.ids[place])
        return Disputed(item, [answer(study, item, space, _RESULTS) for space in pair])
    view, alone = study.only(study.shared_rows(pair)), asked.take([place])
    query, known = alone.first, Known(alone, answer_rows(study, asked, place))
    return Disputed(
        query=query,
        results=[answer(view, query, s, _RESULTS, known=known) for s in progress.over(pair)],
        title=asked.title(asked.ids[place]),
        picture=to_shown(query_face(study, query, _PICTURE)) if alone.files else None,
        words=words_to_mark(study, query),
    )


class Dispute(QFrame):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self.title, self._portrait = WrappedName(role="active"), Portrait()
        self.query = CardList(bench.pictures, strip=True)
        self.query.across = 1
        self.strips = [CardList(bench.pictures, strip=True) for _ in range(2)]
        self._names = [Name(role="heading"), Name(role="heading")]
        self._places = [label(role="muted"), label(role="muted")]
        lines = []
        for name, place, strip in zip(self._names, self._places, self.strips):
            lines.append(column(row((name, 1), place), strip, gap=0))
        for cards in (self.query, *self.strips):
            cards.looked.connect(bench.selection.look_at)
        self._asked = panel(
            column(label("Query", "muted"), self.query, self._portrait, None, gap=0)
        )
        sides = row(self._asked, (column(*lines, gap=0), 1))
        styled(self, "card").setLayout(column(self.title, sides, margin=GAP // 2, gap=GAP // 2))

    def show_answers(self, disputed: Disputed, pair: list[str], width: int) -> None:
        collection = self._bench.study.collection
        own = disputed.query.row(collection)
        beside = own is not None or disputed.picture is not None
        narrowest = card_width(collection, self.fontMetrics().height())
        across = min(_RESULTS, max(2, width // narrowest - beside))
        side = width // (across + 1)
        self.title.setText(disputed.title)
        self.title.setVisible(bool(disputed.title))
        self._asked.setVisible(beside)
        self.query.setVisible(own is not None)
        self._portrait.setVisible(disputed.picture is not None)
        if own is not None:
            self.query.setFixedWidth(side)
            self.query.show_cards(Cards(collection, np.array([own])))
        elif disputed.picture is not None:
            self._portrait.seen = disputed.picture
            self._portrait.setFixedSize(side, side)
            self._portrait.update()
        for number, found in enumerate(disputed.results):
            self._names[number].setText(pair[number])
            self._places[number].setText(answer_place(found))
            self.strips[number].across = across
            self.strips[number].show_cards(Cards.of(found, slice(0, across), disputed.words))
