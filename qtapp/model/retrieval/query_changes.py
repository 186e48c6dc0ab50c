"""Changing the present query live."""

from PySide6.QtCore import QObject, QTimer, Signal

from shapescope.core.media.change import Change
from shapescope.core.model.queries.query import Query
from shapescope.core.search.queries.changed import Changed, changed_query
from shapescope.core.search.queries.item import ItemQuery

from ..workbench import Workbench

STEPS = 360  # of the strength; so many have a step at each strength that robustness tries


def strength_at(change: Change, step: int) -> float:
    """Return the strength at a slider step. A change such as mirroring is only on or off."""
    share = step / STEPS
    return change.strengths[-1] * (share if len(change.strengths) > 1 else step > 0)


def is_same_example(first: Query | None, second: Query | None) -> bool:
    """Whether both search by the same thing, however it is changed."""
    if first is None or second is None:
        return False
    if isinstance(second, Changed) or (isinstance(first, Changed) and first.origin):
        return _origin(first) == _origin(second)
    return first.example == second.example


def _origin(query: Query) -> str:
    """Return the id of the item that the query is, or was made from."""
    if isinstance(query, Changed):
        return query.origin
    return query.item if isinstance(query, ItemQuery) else ""


class QueryChanges(QObject):
    """The chosen `change`, if any, and the `step` of its strength.

    One changed query is made and searched at a time, and then the latest step. So results keep
    coming during a drag, and no work piles up.
    """

    changed = Signal()

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench.tasks)
        self._bench = bench
        self.change: Change | None = None
        self.step = 0
        self._made: Query | None = None
        self._outside_originals: dict[Query, Query] = {}
        self._waiting = QTimer(self, singleShot=True, interval=5)
        self._waiting.timeout.connect(self._make)
        bench.selection.query_changed.connect(self._follow_query)
        bench.document.replaced.connect(self._forget)
        bench.document.changed.connect(self._follow_study)

    def _forget(self) -> None:
        self.change = None
        self._outside_originals = {}

    @property
    def offered(self) -> tuple[Change, ...]:
        study = self._bench.study
        medium = study.collection.medium
        return medium.changes if medium and any(map(study.describes_files, study.spaces)) else ()

    @property
    def original(self) -> Query | None:
        """What the present query is, or was made from; None for words, vectors and pieces."""
        query = self._bench.selection.query
        if query and (item := _origin(query)):
            return ItemQuery(item)
        if not (query and query.source and query.searches_spaces):
            return None
        return self._outside_originals.get(query.example, query.example)

    def choose(self, change: Change | None) -> None:
        """Apply the change at its usual strength, or return to the original."""
        self.change = change
        self.step = round(STEPS * change.usual / change.strengths[-1]) if change else 0
        self.changed.emit()
        self._make()

    def choose_next(self) -> None:
        cycle = [None, *self.offered, None]
        if self.original:
            self.choose(cycle[cycle.index(self.change) + 1])

    def move_to(self, step: int) -> None:
        step = min(max(step, 0), STEPS)
        if self.change and self.original and step != self.step:
            self.step = step
            self.changed.emit()
            self._make()

    def nudge(self, direction: int) -> None:
        """Go a tenth weaker or stronger, or all the way if there is nothing between."""
        if self.change:
            stride = STEPS // 10 if len(self.change.strengths) > 1 else STEPS
            self.move_to(self.step + direction * stride)

    def _make(self) -> None:
        bench = self._bench
        original = self.original
        change = self.change
        if bench.tasks.running("change") or bench.tasks.running("search"):
            self._waiting.start()
            return
        self._waiting.stop()
        if original is None:
            return
        if not (change and self.step):
            self._return_to(original)
            return
        collection, strength = bench.study.collection, strength_at(change, self.step)

        def done(made: Changed) -> None:
            present = bench.selection.query
            if made == present:
                return
            self._made = made
            if not made.origin:
                self._outside_originals[made] = original
            if present and present.is_live and present == present.example:  # one step of history
                self._outside_originals.pop(present, None)
                bench.selection.amend(made)
            else:
                bench.selection.ask(made)

        bench.compute(
            "change",
            lambda _: changed_query(collection, original, change, strength),
            done,
            lane="query",
        )

    def _return_to(self, original: Query) -> None:
        selection = self._bench.selection
        if not (selection.query and selection.query.is_live):
            return
        if selection.previous_query and selection.previous_query.example == original:
            selection.step(-1)
        else:
            selection.ask(original)

    def _follow_study(self) -> None:
        if self.change not in self.offered:
            self.change = None
        self._made = None
        self._follow_query()

    def _follow_query(self) -> None:
        """Cancel the work on the last query, and move the slider to the new one's change."""
        query = self._bench.selection.query
        if query and query.example == self._made:
            return
        self._waiting.stop()
        self._bench.tasks.cancel("change")
        self._made = None
        self.step = 0
        if isinstance(query, Changed):
            for change in (each for each in self.offered if each.name == query.change):
                self.change = change
                self.step = round(STEPS * query.strength / change.strengths[-1])
        self.changed.emit()
