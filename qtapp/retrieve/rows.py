"""The results of one space, or a row of results for every space."""

import math

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QWidget

from shapescope.core.present.captions import result_tally
from shapescope.core.present.tokens import GAP
from shapescope.core.search.queries.words import WordsQuery

from ..model.retrieval.search import Search
from ..model.workbench import Workbench
from ..widgets.controls import Name, column, hint_label, label, row, scrolling, styled, tip
from ..widgets.items.cards import CardList, Cards, card_height, card_width

_LARGE = 160  # the least side of a picture, when one space is shown
_FEW_MATCHES = 9  # of a piece; so few share all the room
_NO_MATCH = "Try a smaller piece, any scale, or a looser filter."
_NOTHING = "Nothing was found. Try other words, or loosen the filter."


class ResultRow(QFrame):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench, self.name = bench, ""
        self.title = Name()
        self.hits = label(role="muted")
        self.cause = hint_label()
        self.strip = CardList(
            bench.pictures, strip=True, markable=True, facing=bench.facing_pictures
        )
        self.strip.looked.connect(bench.selection.look_at)
        self.strip.asked.connect(bench.selection.ask_by)
        self.strip.marked.connect(bench.selection.mark)
        heading = row((self.title, 1), self.hits)
        heading.setContentsMargins(GAP // 2, 0, GAP // 2, 0)
        styled(self, "card").setLayout(
            column(heading, self.cause, self.strip, margin=GAP // 2, gap=0)
        )

    def show_page(self, name: str, search: Search, page: slice) -> None:
        """Show the results of the space of that name, or the meshes that hold a piece."""
        self.name = name
        query = search.query
        answer = search.answers[name]
        title, study = search.title(name), self._bench.study
        if search.is_piece:
            self.title.setText(title)
            self.strip.setAccessibleName("Meshes that hold the piece")
        else:
            by_name = isinstance(query, WordsQuery) and query.is_by_name(study)
            self.title.setText("Found in names and columns" if by_name else f"Nearest in {title}")
            tip(self.title, study.space(name).summary)
            self.strip.setAccessibleName(f"Results in {name}")
        if isinstance(answer, str):
            told = [answer]
            tally = ""
            cards = Cards(study.collection)
        else:
            nothing = [] if len(answer.rows) else [_NO_MATCH if search.is_piece else _NOTHING]
            told = [*nothing, *answer.notes]
            tally = result_tally(answer, page) if len(answer.rows) else ""
            cards = Cards.of(answer, page, search.words, search.piece)
        self.cause.setText(" ".join(told))
        self.cause.setVisible(bool(told))
        styled(self.hits, "active" if query and query.is_live else "muted").setText(tally)
        self.strip.setVisible(bool(len(cards.rows)))
        self.strip.show_cards(cards)


class ResultRows(QWidget):
    """`active` is the selected space, if it has answered. `every` shows the others too."""

    paged = Signal()
    activated = Signal()

    def __init__(self, bench: Workbench, search: Search) -> None:
        super().__init__()
        self._bench, self._search = bench, search
        self.rows: list[ResultRow] = []
        self.start, self.across = 0, 6
        self.every = False
        self._example: object = None
        self._lines, self._card_height = 1, 0
        self._column = column(None, gap=GAP // 2)
        self.area = scrolling(self._column)
        # A bar that came and went would change the cards' width, and so their height, without end.
        self.area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        bar = self.area.verticalScrollBar()
        bar.setEnabled(False)
        bar.rangeChanged.connect(lambda _, most: bar.setEnabled(most > 0))
        self.setLayout(column(self.area))
        search.answered.connect(self._answered)
        bench.document.changed.connect(self._drop_other_items)
        bench.selection.space_changed.connect(self._follow_space)

    @property
    def active(self) -> str:
        names = self._search.rankings
        selected = self._bench.selection.space
        return selected if selected in names else next(iter(names), "")

    @property
    def total(self) -> int:
        results = self._search.rankings.get(self.active)
        return len(results.rows) if results else 0

    def _drop_other_items(self) -> None:
        """Results stay up until new ones come, unless their rows now mean other items."""
        ids = self._bench.study.collection.ids
        if self.rows and self.rows[0].strip.cards.collection.ids != ids:
            self._fill()

    def show_every(self, every: bool) -> None:
        self.every = every
        self._fill()

    def _follow_space(self) -> None:
        if self.isVisible():
            self._fill()
            for each in self.rows:
                if each.name == self.active and each.isVisible():
                    self.area.ensureWidgetVisible(each, 0, 0)
            self.activated.emit()

    def _activate(self, name: str) -> None:
        if name != self.active:
            self._bench.selection.choose_space(name)

    def _shown(self) -> list[str]:
        """The names of the answers that get a row."""
        answers = self._search.answers
        if self._search.is_piece:
            return list(answers)
        answered = [each.name for each in self._search.spaces if each.name in answers]
        if self.every:
            return answered
        return [self.active] if self.active in answered else answered[:1]

    def turn_page(self, step: int) -> None:
        if 0 <= self.start + step * self.across < self.total or step < 0:
            self.start = max(0, self.start + step * self.across)
            self._fill()

    def _answered(self) -> None:
        query = self._search.query
        if query and query.example != self._example:
            self._example, self.start = query.example, 0
        self._fill()

    def _fill(self) -> None:
        search = self._search
        self._fit_width()
        names = self._shown()
        focused = next((each for each in self.rows if each.strip.hasFocus()), None)
        place = focused.strip.currentIndex().row() if focused else 0
        while len(self.rows) < len(names):
            self._add_row()
        for each, name in zip(self.rows, names):
            each.strip.across, each.strip.lines = self.across // self._lines, self._lines
            each.strip.least_height = self._card_height
            each.show_page(name, search, slice(self.start, self.start + self.across))
            styled(each.title, "active" if each.name == self.active else "heading")
        # From the last, or the focus would pass to a row that still holds another study's items.
        for number, each in reversed(list(enumerate(self.rows))):
            each.setVisible(number < len(names))
        if focused:
            focused.strip.go_to(place)
        elif self.hasFocus():
            self.focus()
        self.paged.emit()

    def _add_row(self) -> None:
        made, number = ResultRow(self._bench), len(self.rows)
        made.strip.looked.connect(lambda: self._activate(made.name))
        made.strip.left.connect(
            lambda step: self.focus(number + step, made.strip.currentIndex().row())
        )
        self._column.insertWidget(number, made)
        self.setTabOrder(self.rows[-1].strip if self.rows else self.area, made.strip)
        self.rows.append(made)

    def focus(self, number: int = 0, place: int = 0) -> None:
        if 0 <= number < len(self.rows) and self.rows[number].strip.isVisible():
            self.rows[number].strip.setFocus()
            self.rows[number].strip.go_to(place)
            self._activate(self.rows[number].name)
        elif number == 0:
            self.setFocus()  # until there are results

    def _fit_width(self) -> None:
        """Choose how many cards fit. If few spaces are shown, each gets several lines."""
        collection, line = self._bench.study.collection, self.fontMetrics().height()
        count, width = max(1, len(self._shown())), self.width() - 3 * GAP
        narrowest = card_width(collection, line) if count > 1 else _LARGE + GAP
        in_line = min(10, max(2, width // narrowest))
        if collection.shows_texts and count == 1:
            in_line = 1
        height = card_height(collection, width // in_line, line)
        room = self.height() // count - line - 2 * GAP
        self._lines = max(1, room // height)
        self._card_height = min(room // self._lines, 4 * height // 3)
        if self._search.piece and 0 < self.total <= min(_FEW_MATCHES, in_line * self._lines):
            in_line = max(2, math.ceil(math.sqrt(self.total)))
            self._lines = math.ceil(self.total / in_line)
            self._card_height = min(room // self._lines, width // in_line + 3 * line)
        self.across = in_line * self._lines
        self.start = self.start // self.across * self.across

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fill()
