"""The study's bookmarked queries, and the place among them."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from shapescope.core.model.queries.query import Query
from shapescope.core.model.talk import TalkStep
from shapescope.core.progress import Progress
from shapescope.core.search.queries.item import ItemQuery

from ..workbench import Workbench


def _kept(query: Query, progress: Progress) -> tuple[Query, list[str]]:
    notes: list[str] = []
    return query.as_bookmark(notes), notes


class Bookmarks(QObject):
    """`place` is that of the bookmark that was shown last, or -1."""

    changed = Signal()

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench.tasks)
        self._bench = bench
        self.place = -1
        bench.document.replaced.connect(self._rewind)
        bench.document.judged.connect(self.changed)
        bench.document.changed.connect(self.changed)
        bench.selection.query_changed.connect(self.changed)

    def _rewind(self) -> None:
        self.place = -1

    @property
    def has_query(self) -> bool:
        """Whether the present query is bookmarked."""
        return self._bench.selection.query in [step.query for step in self._bench.study.talk]

    def toggle(self) -> None:
        """Add the present query as the last bookmark, or remove its bookmark."""
        query = self._bench.selection.query
        if query is None:
            return
        if self.has_query:
            self._record("Dropping the bookmark of", query, self._others(query))
        elif query.reads_a_file:
            slot = f"bookmark {hash(query)}"
            self._bench.compute(slot, partial(_kept, query), self._add, lane="query")
        else:
            self._add((query, []))

    def _others(self, query: Query) -> tuple[TalkStep, ...]:
        return tuple(each for each in self._bench.study.talk if each.query != query)

    def _add(self, kept: tuple[Query, list[str]]) -> None:
        query, notes = kept
        self._record("Bookmarking", query, (*self._others(query), TalkStep(query)))
        if notes:
            self._bench.notes.post(notes)

    def _record(self, verb: str, query: Query, talk: tuple[TalkStep, ...]) -> None:
        study = self._bench.document.study
        title = f"{verb} {query.name(study.collection)}"
        self._bench.history.record(title, judged=replace(study, talk=talk))

    def step(self, step: int) -> None:
        if self._bench.study.talk:
            self.go(min(max(self.place + step, 0), len(self._bench.study.talk) - 1))

    def go(self, place: int) -> None:
        study = self._bench.study
        self.place = place

        def work(_: object) -> Query:
            return (study.talk[place].query or ItemQuery(study.collection.ids[0])).among(
                study.collection
            )

        self._bench.compute("file_query", work, self._bench.selection.ask, lane="query")
        self.changed.emit()
