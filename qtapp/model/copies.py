"""The study's groups of duplicates, found when they are first wanted and then kept up to date."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from shapescope.core.duplicates.grouping import Grouping, duplicate_groups
from shapescope.core.model.study import Study

from .document import Document
from .tasks import Tasks


class Copies(QObject):
    """`grouping` covers all items, whatever the filter. If the search failed, see `trouble`."""

    changed = Signal()

    def __init__(self, tasks: Tasks, document: Document) -> None:
        super().__init__(tasks)
        self._tasks, self._document = tasks, document
        self.grouping: Grouping | None = None
        self.trouble = ""
        self.counts_once = False
        self._searched: Study | None = None
        self._watched = False
        document.replaced.connect(self._forget)
        document.changed.connect(self._follow)
        document.judged.connect(self._follow)
        tasks.stopped.connect(self._stopped)

    def _forget(self) -> None:
        self.counts_once = False
        self._drop("")

    def _drop(self, trouble: str) -> None:
        self._tasks.cancel("duplicates")
        self.grouping = None
        self.trouble = trouble
        self._searched = None
        self.changed.emit()

    def _fail(self, trouble: str) -> None:
        self.counts_once = False
        searched = self._searched
        self._drop(trouble)
        self._searched = searched  # so that it is tried again only when the user says so
        self._apply()

    def _stopped(self) -> None:
        if self._searched and not self.grouping and not self.trouble:
            self._fail("The search for duplicates was cancelled.")

    def watch(self, watched: bool) -> None:
        self._watched = watched
        self._follow()

    def count_once(self, wanted: bool) -> None:
        self.counts_once = wanted
        if wanted and self.trouble:
            self.search_again()
        self._follow()
        self._apply()
        self.changed.emit()

    def search_again(self) -> None:
        self._drop("")
        self._follow()

    def _follow(self) -> None:
        study = self._document.study
        if self._searched and self._searched.collection is not study.collection:
            self._drop("")
        if study is self._searched or not study.spaces or not (self._watched or self.counts_once):
            return
        self._searched = study
        work = partial(duplicate_groups, study)
        title = "" if self.grouping else "Looking for duplicates"
        self._tasks.run(
            "duplicates", work, self._take, self._fail, lane="duplicates", title=title, unasked=True
        )

    def _take(self, grouping: Grouping) -> None:
        self.grouping, self.trouble = grouping, ""
        self._apply()
        self.changed.emit()

    def _apply(self) -> None:
        if not self.counts_once:
            self._document.view.count_once([])
        elif self.grouping:
            self._document.view.count_once(self.grouping.same)
