"""What the user has picked. All views share it."""

from dataclasses import replace
from functools import partial
from itertools import groupby

import numpy as np
from PySide6.QtCore import QObject, Signal

from shapescope.core.arrays import IntArray
from shapescope.core.model.queries.query import Query
from shapescope.core.model.space import Space
from shapescope.core.search.queries.item import ItemQuery
from shapescope.core.search.queries.text import TYPED

from .document import Document
from .editing.history import History
from .notes import Notes

PassingMarks = dict[tuple[Query, str], Query]  # for an example and an item, the query that marks it


class Selection(QObject):
    """`rows` are lit in every map, `current` is in the viewer, and `space` is the one to
    work on. A `pair` of spaces is being compared, and its results come first.

    `pointed` are the rows under the pointer. If the selected rows have an order of their own,
    `ranked` has them in it, with the words for it.

    `explored` asks for a space's map to fill the window, and `inspected` for one of its components.
    """

    rows_changed = Signal()
    pointed_changed = Signal()
    space_chosen = Signal(str)
    current_changed = Signal()
    space_changed = Signal()
    shown_changed = Signal()
    query_changed = Signal()
    paired = Signal(str)
    explored = Signal(str)
    inspected = Signal(str, int)

    def __init__(self, document: Document, history: History, notes: Notes) -> None:
        super().__init__(document)
        self._document = document
        self._history = history
        self._notes = notes
        self._explained_typed_set = False
        self._ids: list[str] = []
        self.rows: IntArray = np.empty(0, np.int64)
        self.pointed: IntArray = self.rows
        self.ranked: tuple[IntArray, str] | None = None
        self.current: int | None = None
        self.is_example = False
        self.space = ""
        self.decided = False
        self.hidden: frozenset[str] = frozenset()
        self.pair: tuple[str, ...] = ()
        self._queries: list[Query] = []
        self._place = -1
        self._passing_marks: PassingMarks | None = None
        document.replaced.connect(self._forget)
        document.changed.connect(self._follow)

    def _forget(self) -> None:
        self._ids = []
        self._explained_typed_set = False
        self.hidden = frozenset()
        self.space, self.decided = "", False
        self.pair = ()

    def _follow(self) -> None:
        """Adapt to a new study. This runs before any view is told of it."""
        study = self._document.study
        if not self._ids or study.collection.ids[: len(self._ids)] != self._ids:
            self.rows, self.current = self.rows[:0], None
            self.pointed, self.ranked = self.rows, None
            self._queries, self._place = [], -1
            if self._passing_marks:
                self._passing_marks.clear()
        self._ids = study.collection.ids
        self.hidden &= frozenset(study.names)
        if not set(self.pair) <= set(study.names):
            self.pair = ()
        if self.space not in study.names:
            self.space = next(iter(study.names), "")

    @property
    def shown(self) -> list[Space]:
        return [space for space in self._document.study.spaces if space.name not in self.hidden]

    def select(self, rows: IntArray, current: int | None = None) -> None:
        self.rows, self.ranked = rows, None
        self.rows_changed.emit()
        if len(rows):
            self.look_at(int(rows[0]) if current is None else current)

    def select_ranked(self, rows: IntArray, order: str) -> None:
        """Select rows that are listed in this `order`, and look at the first."""
        self.rows, self.ranked = np.sort(rows), (rows, order)
        self.rows_changed.emit()
        if len(rows):
            self.look_at(int(rows[0]))

    def point(self, rows: IntArray | None) -> None:
        rows = self.rows[:0] if rows is None else rows
        if not np.array_equal(rows, self.pointed):
            self.pointed = rows
            self.pointed_changed.emit()

    def look_at(self, row: int | None, *, as_example: bool = False) -> None:
        """An example is an item that the user did not pick."""
        self.is_example = as_example
        if row != self.current:
            self.current = row
            self.current_changed.emit()

    def choose_space(self, name: str) -> None:
        self.decided = False
        self.suggest_space(name)
        self.decided = True
        self.space_chosen.emit(name)

    def suggest_space(self, name: str) -> None:
        """Select the space, unless the user has `decided` on one in this study."""
        if not self.decided and name != self.space and name in self._document.study.names:
            self.space = name
            self.space_changed.emit()

    def compare_spaces(self, first: str, second: str, group: str = "") -> None:
        """Open two spaces head to head, on the queries of one class if a `group` is named."""
        if first != second and {first, second} <= set(self._document.study.names):
            self.pair = (first, second)
            self.paired.emit(group)

    def end_pair(self) -> None:
        self.pair = ()

    def explore(self, name: str) -> None:
        self.explored.emit(name)

    def inspect(self, name: str, component: int) -> None:
        self.inspected.emit(name, component)

    def hide(self, names: frozenset[str]) -> None:
        if names != self.hidden:
            self.hidden = names
            self.shown_changed.emit()

    @property
    def query(self) -> Query | None:
        return self._queries[self._place] if self._queries else None

    def ask(self, query: Query) -> None:
        """Make `query` the present one. If it equals that already, the history gains no step."""
        if query == self.query:
            self._queries[self._place] = query
        else:
            self._place += 1
            self._queries[self._place :] = [query]
        self.query_changed.emit()

    def amend(self, query: Query) -> None:
        """Ask a query in place of the present one."""
        self._queries[self._place :] = [query]
        self.query_changed.emit()

    @property
    def previous_query(self) -> Query | None:
        return self._queries[self._place - 1] if self._place > 0 else None

    def ask_by(self, row: int) -> None:
        self.ask(ItemQuery(self._document.study.collection.ids[row]))

    def mark(self, row: int, good: bool) -> None:
        """Mark a result. The study keeps that as a judgement, or as a typed question's answer."""
        before, study = self.query, self._document.study
        name, ids = study.collection.name(row), study.collection.ids
        query = before and before.marking(ids[row], good)
        if before is None or query is None or query == before:
            self.ask(before or ItemQuery(ids[row]))
            return
        held, mark = self._passing_marks, query.mark(ids[row])
        judged = query.recording_mark(study, ids[row]) if held is None else None
        title = f"Marking {name} {mark}" if mark else f"Unmarking {name}"

        def return_to(wanted: Query) -> None:
            if self._document.study.collection.ids[: len(ids)] == ids:
                if held is not None:
                    held[wanted.example, ids[row]] = wanted
                self.ask(wanted)

        self._history.record(title, partial(return_to, before), partial(return_to, query), judged)
        return_to(query)
        if judged and query.text and not self._explained_typed_set:
            self._explained_typed_set = True
            self._notes.post([f"A question that you mark is kept with its answers, in '{TYPED}'."])

    def hold_marks(self) -> None:
        """From now on a mark changes the results, but not the study."""
        self._passing_marks = {}

    def release_marks(self) -> PassingMarks:
        """Take the held marks off the queries, and return those that the study could keep."""
        held, self._passing_marks = self._passing_marks or {}, None

        def unmarked(query: Query) -> Query:
            items = {item for example, item in held if example == query.example}
            return replace(query, good=query.good - items, bad=query.bad - items)

        if held:
            earlier = map(unmarked, self._queries[: self._place + 1])
            self._queries = [query for query, _ in groupby(earlier)]
            self._place = len(self._queries) - 1
            self.query_changed.emit()
        study = self._document.study
        return {
            (example, item): query
            for (example, item), query in held.items()
            if query.mark(item) and query.recording_mark(study, item)
        }

    def keep_marks(self, marks: PassingMarks) -> None:
        """Record those marks as judgements and answers, as far as their items are still there."""
        study = self._document.study
        for (_, item), query in marks.items():
            if item in study.collection.ids and query.remap(study.collection.whole_id):
                study = query.recording_mark(study, item) or study
        self._history.record("Keeping the talk's marks", judged=study)

    def can_step(self, step: int) -> bool:
        return 0 <= self._place + step < len(self._queries)

    def step(self, step: int) -> None:
        """Go back or forward in the history of queries and their marks."""
        if self.can_step(step):
            self._place += step
            self.query_changed.emit()
