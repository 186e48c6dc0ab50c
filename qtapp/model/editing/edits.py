"""The queue of edits that a worker computes."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from shapescope.core.model.merging import keeps_items, with_judged_meanwhile
from shapescope.core.model.study import Outcome, Study
from shapescope.core.progress import Progress

from ..document import Document, same_but_for_judgements
from ..notes import Notes
from ..tasks import Tasks
from .history import History

Edit = Callable[[Study, Progress], Outcome]


class _Queued(NamedTuple):
    title: str
    edit: Edit
    then: Callable[[], Any] | None
    otherwise: Callable[[], Any] | None


def with_caches_filled(study: Study) -> Study:
    """On a worker thread: fill the caches that views read, which take a while for many items."""
    collection = study.collection
    _ = collection.classes, collection.label_sets, [each.present for each in collection.columns]
    _ = collection.shows_texts, collection.metadata, collection.index.match(collection.ids[:9])
    return study


class Edits:
    """Edits run in turn. One whose study changed meanwhile runs again on the new study."""

    def __init__(self, tasks: Tasks, document: Document, history: History, notes: Notes) -> None:
        self._tasks = tasks
        self._document = document
        self._history = history
        self._notes = notes
        self.queue: list[_Queued] = []
        tasks.stopped.connect(self._drop)
        document.replaced.connect(self._drop)

    def run(
        self,
        title: str,
        edit: Edit,
        then: Callable[[], Any] | None = None,
        otherwise: Callable[[], Any] | None = None,
    ) -> None:
        """`then` is called once the edit is applied, and `otherwise` if it fails or is dropped."""
        self.queue.append(_Queued(title, edit, then, otherwise))
        if len(self.queue) == 1:
            self._run_next()

    def _run_next(self) -> None:
        if not self.queue:
            return
        title, edit, then, otherwise = self.queue[0]
        base = self._document.study

        def work(progress: Progress) -> Outcome:
            outcome = edit(base, progress)
            with_caches_filled(outcome.study)
            return outcome

        def done(outcome: Outcome) -> None:
            study, now = outcome.study, self._document.study
            if now is not base:
                # Judging meanwhile need not cost a long edit, as long as it keeps the items.
                if not (same_but_for_judgements(now, base) and keeps_items(study, base)):
                    self._run_next()
                    return
                study = with_judged_meanwhile(study, base, now)
            if self._document.view.is_ready(study, partial(done, outcome)):
                del self.queue[0]
                self._history.apply(title, study)
                self._run_next()
                self._notes.post(outcome.notes)
                if then:
                    then()

        def failed(cause: str) -> None:
            del self.queue[0]
            self._run_next()
            self._tasks.report(cause)
            if otherwise:
                otherwise()

        self._tasks.run("edit", work, done, failed, lane="work", title=title)

    def _drop(self) -> None:
        dropped, self.queue = self.queue, []
        self._tasks.cancel("edit")
        for each in dropped:
            if each.otherwise:
                each.otherwise()
