"""The study as views show it: filtered, with duplicates counted once, and with captions."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from shapescope.core.arrays import BoolArray
from shapescope.core.duplicates.grouping import counted_once
from shapescope.core.model.collection import Collection
from shapescope.core.model.study import Study

from .tasks import Tasks


class _Mask(NamedTuple):
    """The items of `collection` that pass `expression`, or the `error` that it gives there."""

    expression: str
    collection: Collection
    passing: BoolArray | None = None
    error: str = ""

    def fits(self, expression: str, collection: Collection) -> bool:
        old, new = self.collection, collection
        same_items = old.ids is new.ids and old.files is new.files
        same_columns = old.columns is new.columns and old.labels == new.labels
        return expression == self.expression and same_items and same_columns


class FilteredView(QObject):
    """Only workers evaluate the filter. `refused` gives the reason why a filter does not apply."""

    changed = Signal()
    refused = Signal(str)

    def __init__(self, tasks: Tasks) -> None:
        super().__init__(tasks)
        self._tasks = tasks
        self._waiting: list[Callable[[], Any]] = []
        self.reset(Study())
        tasks.stopped.connect(lambda: self._waiting.clear())

    def reset(self, study: Study) -> None:
        self._tasks.cancel("filter", "mask")
        self._waiting.clear()
        self.study = self._source = study
        self.expression = ""
        self._mask = self._next_mask = _Mask("", study.collection)
        self._captions: str | None = None
        self._once: tuple[list[str], Sequence[tuple[int, ...]]] = [], []

    def _mask_for(self, study: Study) -> _Mask | None:
        masks = self._mask, self._next_mask, _Mask("", study.collection)
        return next((mask for mask in masks if mask.fits(self.expression, study.collection)), None)

    def is_ready(self, study: Study, retry: Callable[[], Any]) -> bool:
        """Whether `study` can be shown now. If not, a worker filters it and `retry` is called."""
        if self._mask_for(study):
            return True

        def done(mask: _Mask) -> None:
            self._next_mask = mask
            waiting = self._waiting
            self._waiting = []
            for action in waiting:
                action()

        self._waiting.append(retry)
        self._evaluate("mask", self.expression, study, done)
        return False

    def _evaluate(self, slot: str, text: str, study: Study, done: Callable[[_Mask], None]) -> None:
        self._tasks.run(
            slot,
            lambda _: _Mask(text, study.collection, study.where(text).collection.mask),
            done,
            lambda error: done(_Mask(text, study.collection, error=error)),
            lane="query",
            title="Filtering",
        )

    def follow(self, study: Study, *, quietly: bool = False) -> None:
        """Show `study`. `quietly` is for new judgements or a new talk, which disturb no view."""
        self._source = study
        if quietly:
            self.study = replace(study, collection=self.study.collection)
            return
        mask = self._mask_for(study)
        assert mask, "is_ready must come first"
        self._mask = mask
        if mask.error:  # an edit took its column or its items away
            self.expression = ""
        if mask.passing is not None:
            study = replace(study, collection=replace(study.collection, mask=mask.passing))
        ids, groups = self._once
        if groups and study.collection.ids[: len(ids)] == ids:
            study = counted_once(study, groups)
        if self._captions:
            study = replace(study, collection=replace(study.collection, captions=self._captions))
        self.study = study
        self.changed.emit()
        if mask.error:
            self.refused.emit(mask.error)

    def filter_by(self, expression: str) -> None:
        def done(mask: _Mask) -> None:
            if not mask.fits(mask.expression, self._source.collection):  # edited meanwhile
                self.filter_by(expression)
            elif mask.error:
                self.refused.emit(mask.error)
            else:
                self.expression, self._mask = mask.expression, mask
                self.follow(self._source)

        if expression.strip() != self.expression:
            self._evaluate("filter", expression.strip(), self._source, done)

    def count_once(self, groups: Sequence[tuple[int, ...]]) -> None:
        """Show only one item of each of these groups of rows."""
        before = self._once
        self._once = (self._source.collection.ids, groups)
        if (groups or before[1]) and before != self._once:
            self.follow(self._source)

    def caption_by(self, column: str) -> None:
        self._captions = column
        self.follow(self._source)
