"""The comparison of the shown spaces, kept up to date in the background."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from shapescope.core.comparison.comparing import Comparison, compare_in_steps
from shapescope.core.evaluation.verdict.rank_spaces import UNCOUNTED
from shapescope.core.evaluation.verdict.ranking import Ranking
from shapescope.core.mapping.maps import MapSettings
from shapescope.core.progress import Progress

from .document import Document
from .questions import Questions
from .selection import Selection
from .tasks import Tasks


class Analysis(QObject):
    """`comparison` always belongs to the open study. If it stopped short, `trouble` says why.

    It `is_provisional` while a build is still adding spaces: maps may show, but no verdict.
    """

    changed = Signal()
    settings_changed = Signal()

    def __init__(
        self, tasks: Tasks, document: Document, selection: Selection, questions: Questions
    ) -> None:
        super().__init__(tasks)
        self._tasks = tasks
        self._document = document
        self._selection = selection
        self._questions = questions
        self.settings = MapSettings()
        self.use_labels = True
        self.with_steps = False
        self._labels: tuple[object, ...] = ()
        self.comparison: Comparison | None = None
        self.trouble = ""
        self.finished = False
        self.is_provisional = False
        document.changed.connect(self._follow_study)
        document.replaced.connect(self._start_afresh)
        self._outdated = False
        document.judged.connect(self._note_judgements)
        selection.shown_changed.connect(self.restart)
        questions.changed.connect(self.restart)
        tasks.stopped.connect(self._stopped)

    @property
    def ranking(self) -> Ranking | None:
        """The ranking, once it may be shown."""
        return self.final.ranking if self.final else None

    @property
    def final(self) -> Comparison | None:
        """The comparison, if its ranks and its verdict may be shown."""
        return None if self.is_provisional else self.comparison

    def set_provisional(self, provisional: bool) -> None:
        if provisional != self.is_provisional:
            self.is_provisional = provisional
            self.changed.emit()

    def _start_afresh(self) -> None:
        """The change of study that follows tells the views."""
        self.use_labels = True
        self.is_provisional = False

    def use(self, settings: MapSettings) -> None:
        if settings != self.settings:
            self.settings = settings
            self.restart()
            self.settings_changed.emit()

    def decide_by_labels(self, wanted: bool, *, restart: bool = True) -> None:
        self.use_labels = wanted
        if restart:
            self.restart()

    def score_steps(self, wanted: bool) -> None:
        """Score every space whitened and re-ranked too, or stop doing so."""
        self.with_steps = wanted
        self.restart()

    def _follow_study(self) -> None:
        """Compare again. New labels are used even if the user had chosen judgements before."""
        collection = self._document.study.collection
        labels = collection.labels, collection.classes.tobytes()
        if labels != self._labels:
            self._labels, self.use_labels = labels, True
        self.restart()

    def _note_judgements(self) -> None:
        self._outdated = True

    def note_copies(self) -> None:
        """Once the duplicates are known, the verdict can say how many there are."""
        if self.comparison and self.comparison.ranking.copies == UNCOUNTED:
            self._outdated = True

    def catch_up(self) -> None:
        """Compare again if there are new judgements; they come too quickly to do so after each."""
        if self._outdated:
            self.restart()

    def restart(self) -> None:
        self._outdated = False
        study = self._document.view.study
        settings = self.settings
        queries = self._questions.name
        labelled = self.use_labels or bool(self._questions.asked)  # a set's answers always count
        names = [space.name for space in self._selection.shown]
        steps = self.with_steps
        self.comparison = None
        self.trouble = ""
        self.finished = not names

        def work(progress: Progress) -> None:
            for step in compare_in_steps(
                study,
                names,
                settings,
                use_labels=labelled,
                queries=queries,
                steps=steps,
                progress=progress,
            ):
                self._tasks.deliver(progress, partial(self._grow, step))

        if names:
            self._tasks.run(
                "compare",
                work,
                self._end,
                self._end,
                lane="analysis",
                title="Comparing",
                unasked=True,
            )
        else:
            self._tasks.cancel("compare")
        self.changed.emit()

    def _grow(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self.changed.emit()

    def _end(self, trouble: str | None) -> None:
        self.trouble, self.finished = trouble or "", True
        self.changed.emit()

    def _stopped(self) -> None:
        if not self.finished:
            self._end("The comparison was cancelled.")
