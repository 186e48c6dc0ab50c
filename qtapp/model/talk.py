"""Editing the study's talk, and the place in it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from shapescope.core.model.talk import TalkStep
from shapescope.core.present.talk import step_title
from shapescope.core.progress import Progress

from .workbench import Workbench


def _with_copy(step: TalkStep, progress: Progress) -> tuple[TalkStep, list[str]]:
    notes: list[str] = []
    return replace(step, query=step.query and step.query.as_bookmark(notes)), notes


class Talk(QObject):
    """`place` is that of the step that was shown or edited last, or -1. Each edit can be undone."""

    changed = Signal()
    added = Signal()

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench.tasks)
        self._bench = bench
        self._place = -1
        bench.document.replaced.connect(partial(self.go, -1))
        bench.document.judged.connect(self.changed)
        bench.document.changed.connect(self.changed)

    @property
    def steps(self) -> tuple[TalkStep, ...]:
        return self._bench.study.talk

    @property
    def place(self) -> int:
        return min(self._place, len(self.steps) - 1)

    def go(self, place: int) -> None:
        self._place = place
        self.changed.emit()

    def add(self, step: TalkStep, *, instead_of: int | None = None) -> None:
        """Put the step at the end, or in the place of another, whose caption it takes."""

        def done(kept: tuple[TalkStep, list[str]]) -> None:
            step, notes = kept
            steps = list(self.steps)
            if instead_of is None or instead_of >= len(steps):
                title = f"Adding {step_title(step, self._bench.study.collection)} to the talk"
                self._record(title, [*steps, step], len(steps))
            else:
                self.change(instead_of, replace(step, caption=steps[instead_of].caption))
            self.added.emit()
            if notes:
                self._bench.notes.post(notes)

        if step.query and step.query.reads_a_file:
            self._bench.compute(f"step {hash(step)}", partial(_with_copy, step), done, lane="query")
        else:
            done((step, []))

    def change(self, place: int, step: TalkStep) -> None:
        steps = list(self.steps)
        steps[place] = step
        self._record(f"Changing step {place + 1}", steps, place)

    def move(self, place: int, to: int) -> None:
        steps = list(self.steps)
        to = min(max(to, 0), len(steps) - 1)
        steps.insert(to, steps.pop(place))
        self._record(f"Moving step {place + 1}", steps, to)

    def remove(self, place: int) -> None:
        others = self.steps[:place] + self.steps[place + 1 :]
        self._record(f"Removing step {place + 1}", others, place)

    def _record(self, title: str, steps: Sequence[TalkStep], place: int) -> None:
        self._place = place
        if tuple(steps) != self.steps:
            study = replace(self._bench.document.study, talk=tuple(steps))
            self._bench.history.record(title, judged=study)
