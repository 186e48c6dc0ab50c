"""The open study: its edits, their history, and where it is saved."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from shapescope.core.analysis.grouping import counted_once
from shapescope.core.errors import ShapescopeError
from shapescope.core.model.outcome import Outcome
from shapescope.core.model.study import Study
from shapescope.core.progress import Progress
from shapescope.core.storage.folder import StudyFolder

from .tasks import Tasks

_UNDO_STEPS, _KEPT_STUDIES = 500, 40


def warmed(study: Study) -> Study:
    """On a worker thread: fill the caches that views read, which take a while for many items."""
    collection = study.collection
    _ = collection.classes, collection.label_sets, [each.present for each in collection.columns]
    _ = collection.shows_texts, collection.metadata, collection.index.match(collection.ids[:9])
    return study


def _with_notes(study: Study, other: Study) -> Study:
    """With the judgements and the bookmarks of `other`."""
    return replace(study, judgements=other.judgements, bookmarks=other.bookmarks)


def _same_but_for_judgements(first: Study, second: Study) -> bool:
    same_spaces = first.spaces == second.spaces and first.damaged is second.damaged
    same_words = first.vocabulary == second.vocabulary
    return first.collection is second.collection and same_spaces and same_words


@dataclass(frozen=True)
class _Edit:
    title: str
    work: Callable[[Study, Progress], Outcome]
    then: Callable[[], Any] | None


class Step(NamedTuple):
    """Something that can be undone: the `study` as it was, and how to take back and to repeat
    what it did outside the study."""

    title: str
    study: Study
    back: Callable[[], Any] | None = None
    again: Callable[[], Any] | None = None


class Document(QObject):
    """`changed` tells of another study, and `replaced` comes first if it is another
    document too. If only its judgements or bookmarks are others, `judged` tells instead.

    Edits start from the `study`, and views show the `view`: the same, under the user's filter.
    """

    changed = Signal()
    replaced = Signal()
    judged = Signal()
    stepped = Signal()
    saved = Signal()
    noted = Signal(list)
    refused_filter = Signal(str)

    def __init__(self, tasks: Tasks) -> None:
        super().__init__(tasks)
        self._tasks = tasks
        self.study = self.view = Study()
        self.filter = ""
        self._captions: str | None = None
        self._once: tuple[list[str], Sequence[tuple[int, ...]]] = [], []
        self.title = ""
        self.folder: StudyFolder | None = None
        self.past: list[Step] = []
        self.future: list[Step] = []
        self._clean: Study | None = self.study
        self._opened = object()  # stands for this document, whatever its edits
        self._queue: list[_Edit] = []
        tasks.stopped.connect(self._drop_edits)

    @property
    def modified(self) -> bool:
        return self.study is not self._clean and bool(len(self.study.collection))

    @property
    def editing(self) -> bool:
        return bool(self._queue)

    def start(
        self, study: Study, title: str, folder: StudyFolder | None = None, *, clean: bool = True
    ) -> None:
        self._drop_edits()
        self._tasks.cancel("filter")
        self.study, self.title, self.folder = study, title, folder
        self.past, self.future, self._clean = [], [], study if clean else None
        self.view, self.filter, self._captions = study, "", None
        self._opened, self._once = object(), ([], [])
        self.replaced.emit()
        self._show()

    def take_as_opened(self) -> None:
        """The study has just been completed, and holds nothing of the user's to undo or to save."""
        self.past, self._clean = [], self.study
        self.judged.emit()
        self.stepped.emit()

    def _show(self) -> None:
        cause = ""
        try:
            view = self.study.where(self.filter)
        except ShapescopeError as error:  # an edit took its column or its items away
            view, self.filter, cause = self.study, "", str(error)
        ids, groups = self._once
        if groups and view.collection.ids[: len(ids)] == ids:
            view = counted_once(view, groups)
        if self._captions:
            view = replace(view, collection=replace(view.collection, captions=self._captions))
        self.view = view
        self.changed.emit()
        if cause:
            self.refused_filter.emit(cause)

    def filter_by(self, expression: str) -> None:
        """A worker tries it first, which also fills the caches that make it quick to repeat."""
        study, expression = self.study, expression.strip()

        def done(_: Study) -> None:
            self.filter = expression
            self._show()

        if expression != self.filter:
            self._tasks.run(
                "filter",
                lambda _: study.where(expression),
                done,
                self.refused_filter.emit,
                lane="query",
            )

    def count_once(self, groups: Sequence[tuple[int, ...]]) -> None:
        """Views show only one item of each of these groups of rows."""
        before, self._once = self._once, (self.study.collection.ids, groups)
        if (groups or before[1]) and before != self._once:
            self._show()

    def caption_by(self, column: str) -> None:
        self._captions = column
        self._show()

    def apply(self, title: str, study: Study) -> None:
        """An edit that took no computing."""
        if len(self.study.collection):
            self._remember(Step(title, self.study))
        self.study, self.future = study, []
        self._show()

    def _remember(self, step: Step) -> None:
        past, self.future = [*self.past[-_UNDO_STEPS:], step], []
        while len({id(each.study.spaces) for each in past}) > _KEPT_STUDIES:
            del past[0]
        self.past = past

    def record(
        self,
        title: str,
        back: Callable[[], Any] | None = None,
        again: Callable[[], Any] | None = None,
        judged: Study | None = None,
    ) -> None:
        """A small step, which disturbs no view.

        It may bring a `judged` study's judgements and bookmarks.
        """
        self._remember(Step(title, self.study, back, again))
        if judged:
            self._take_judgements(_with_notes(self.study, judged))
        self.stepped.emit()

    def _take_judgements(self, study: Study) -> None:
        self.study, self.view = study, _with_notes(self.view, study)
        self.judged.emit()

    def edit(
        self,
        title: str,
        work: Callable[[Study, Progress], Outcome],
        then: Callable[[], Any] | None = None,
    ) -> None:
        """Edits run in turn. One whose study changed meanwhile runs again, so none lands stale."""
        self._queue.append(_Edit(title, work, then))
        if len(self._queue) == 1:
            self._run_next()

    def _run_next(self) -> None:
        if not self._queue:
            return
        edit, base = self._queue[0], self.study

        def work(progress: Progress) -> Outcome:
            outcome = edit.work(base, progress)
            warmed(outcome.study)
            return outcome

        def done(outcome: Outcome) -> None:
            study, now = outcome.study, self.study
            if now is not base:
                # Judging meanwhile need not cost a long edit, as long as it keeps the items.
                same_items = study.collection.ids[: len(now.collection)] == now.collection.ids
                if not (_same_but_for_judgements(now, base) and same_items):
                    self._run_next()
                    return
                study = _with_notes(study, now)
            del self._queue[0]
            self.apply(edit.title, study)
            self._run_next()
            self.noted.emit(outcome.notes)
            if edit.then:
                edit.then()

        def failed(cause: str) -> None:
            del self._queue[0]
            self._run_next()
            self._tasks.failed.emit(cause)

        self._tasks.run("edit", work, done, failed, lane="work", title=edit.title)

    def _drop_edits(self) -> None:
        self._queue.clear()
        self._tasks.cancel("edit")

    def undo(self) -> None:
        if self.past:
            step = self.past.pop()
            self.future.append(step._replace(study=self.study))
            self._travel(step.study, step.back, f"Undone: {step.title}.")

    def redo(self) -> None:
        if self.future:
            step = self.future.pop()
            self.past.append(step._replace(study=self.study))
            self._travel(step.study, step.again, f"Done again: {step.title}.")

    def _travel(self, study: Study, also: Callable[[], Any] | None, note: str) -> None:
        if not _same_but_for_judgements(study, self.study):
            self.study = study
            self._show()
        elif study is not self.study:
            self._take_judgements(study)
        if also:
            also()
        self.noted.emit([note])
        self.stepped.emit()

    def save(self, folder: StudyFolder, then: Callable[[], Any] | None = None) -> None:
        """A study that is in another `folder` already is replaced; ask first."""
        study, overwrite, opened = self.study, folder is not self.folder, self._opened

        def done(_: None) -> None:
            if self._opened is opened:
                self.folder, self.title, self._clean = folder, folder.path.stem, study
                self.saved.emit()
                if then:
                    then()

        self._tasks.run(
            f"save {folder.path} {id(study)}",
            lambda progress: folder.save(study, progress, overwrite=overwrite),
            done,
            lane="files",
            title="Saving",
        )
