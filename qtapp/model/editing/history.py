"""Changes of the open study as steps that can be undone."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from shapescope.core.model.study import Study

from ..document import Document, same_but_for_judgements, with_judgements_of
from ..notes import Notes

_UNDO_STEPS = 500
_KEPT_STUDIES = 40  # with different spaces, whose vectors fill the memory


class Step(NamedTuple):
    """The `study` as it was, and how to undo and redo what the step did outside the study."""

    title: str
    study: Study
    undo: Callable[[], Any] | None = None
    redo: Callable[[], Any] | None = None


class History(QObject):
    stepped = Signal()

    def __init__(self, document: Document, notes: Notes) -> None:
        super().__init__(document)
        self._document, self._notes = document, notes
        self.past: list[Step] = []
        self.future: list[Step] = []
        document.replaced.connect(self.clear)

    def clear(self) -> None:
        self.past, self.future = [], []

    def _remember(self, step: Step) -> None:
        self.past = [*self.past[-_UNDO_STEPS:], step]
        self.future = []
        while len({id(each.study.spaces) for each in self.past}) > _KEPT_STUDIES:
            del self.past[0]

    def apply(self, title: str, study: Study) -> None:
        """Make `study` the open one, as one step."""
        if self._document.view.is_ready(study, partial(self.apply, title, study)):
            if len(self._document.study.collection):
                self._remember(Step(title, self._document.study))
            self._document.show(study)

    def record(
        self,
        title: str,
        undo: Callable[[], Any] | None = None,
        redo: Callable[[], Any] | None = None,
        judged: Study | None = None,
    ) -> None:
        """Add a step for which no view is redrawn, and adopt any judgements of `judged`."""
        self._remember(Step(title, self._document.study, undo, redo))
        if judged:
            self._document.take_judgements(with_judgements_of(self._document.study, judged))
        self.stepped.emit()

    def undo(self) -> None:
        if self.past and self._document.view.is_ready(self.past[-1].study, self.undo):
            step = self.past.pop()
            self.future.append(step._replace(study=self._document.study))
            self._restore(step.study, step.undo, f"Undone: {step.title}.")

    def redo(self) -> None:
        if self.future and self._document.view.is_ready(self.future[-1].study, self.redo):
            step = self.future.pop()
            self.past.append(step._replace(study=self._document.study))
            self._restore(step.study, step.redo, f"Done again: {step.title}.")

    def _restore(self, study: Study, also: Callable[[], Any] | None, note: str) -> None:
        if not same_but_for_judgements(study, self._document.study):
            self._document.show(study)
        elif study is not self._document.study:
            self._document.take_judgements(study)
        if also:
            also()
        self._notes.post([note])
        self.stepped.emit()
