"""A run of blind judging: the screen that is up, and the ones before it."""

from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from shapescope.core.errors import ShapescopeError
from shapescope.core.evaluation.judging.item_judging import Assessment, Question, answered
from shapescope.core.evaluation.judging.question_judging import ask, assess_singles
from shapescope.core.evaluation.relevance import NO_QUERIES
from shapescope.core.model.study import Study
from shapescope.core.present.captions import blind_words
from shapescope.core.present.scenes.previews import long_text
from shapescope.core.present.scenes.query_views import query_face
from shapescope.core.progress import Progress

from .pictures import Shown, to_shown
from .workbench import Workbench

_PICTURE = 400


class Faces(NamedTuple):
    """What a screen shows in place of thumbnails: of the `query`, and of candidates by id."""

    query: Shown | None
    candidates: dict[str, str]


def _faces(study: Study, question: Question) -> Faces:
    """Return what the screen shows. It never shows a glyph, which would favour one space."""
    collection, texts = study.collection, {}
    items = question.candidates if question.queries else (question.query, *question.candidates)
    query = study.query_set(question.queries).queries[question.query] if question.queries else None
    if collection.shows_texts:
        texts = {name: long_text(study, collection.row(name), query) for name in items}
    elif not collection.has_pictures:
        texts = {name: blind_words(collection, collection.row(name)) for name in items}
    if query is None:
        return Faces(texts.get(question.query), texts)
    face = query_face(study, query, _PICTURE)
    return Faces(question.query if face is None else to_shown(face), texts)


class Judging(QObject):
    """Without a `question`, the next is being chosen, or `trouble` says why there is none."""

    changed = Signal()

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench.tasks)
        self._bench = bench
        self.question: Question | None = None
        self.faces = Faces(None, {})
        self.queries = NO_QUERIES
        self.marked: frozenset[str] = frozenset()
        self.assessment: Assessment | None = None
        self.trouble = ""
        self._history: list[tuple[Question, frozenset[str] | None]] = []  # None: it was skipped

    @property
    def answers(self) -> int:
        return sum(marked is not None for _, marked in self._history)

    @property
    def can_undo(self) -> bool:
        return bool(self._history)

    @property
    def is_on_a_set(self) -> bool:
        return self.queries != NO_QUERIES

    def start(self) -> None:
        self.queries = self._bench.questions.name
        self._history, self.assessment = [], None
        self._advance()

    def toggle(self, name: str) -> None:
        self.marked ^= {name}
        self.changed.emit()

    def answer(self) -> None:
        if self.question:
            judged = answered(self._bench.document.study, self.question, self.marked)
            self._record("Answering a screen", self.marked, judged)

    def choose(self, place: int) -> None:
        """Answer that the results of one camp are alike, and those of the others are not."""
        if self.question:
            self.marked = frozenset(self.question.choices[place])
            self.answer()

    def skip(self) -> None:
        if self.question:
            self._record("Skipping a screen", None, None)

    def _record(self, title: str, marked: frozenset[str] | None, judged: Study | None) -> None:
        """Record the screen as a step. During this run, Undo brings it back with its marks."""
        question, history = self.question, self._history
        assert question

        def again() -> None:
            if history is self._history:
                history.append((question, marked))
                self._advance()

        def back() -> None:
            if history is self._history:
                history.pop()
                self._advance(question, marked or frozenset())

        self._bench.history.record(title, back, again, judged)
        again()

    def undo(self) -> None:
        if self._history:
            self._bench.history.undo()

    def end(self) -> None:
        self._history = []
        self._bench.tasks.cancel("judging")

    def _advance(
        self, wanted: Question | None = None, marked: frozenset[str] = frozenset()
    ) -> None:
        study, names = self._bench.study, [space.name for space in self._bench.selection.shown]
        skipped = [question.query for question, said in self._history if said is None]
        self.question = None
        self.marked = marked
        self.trouble = ""
        queries = self.queries

        def work(progress: Progress) -> tuple[Assessment, tuple[Question, Faces] | str]:
            found = assess_singles(study, names, queries, progress)
            try:
                question = wanted or ask(study, found, skip=skipped)
            except ShapescopeError as error:
                return found, str(error)
            return found, (question, _faces(study, question))

        title = "" if self.assessment else "Preparing the questions"
        self._bench.compute("judging", work, self._take, self._stop, lane="query", title=title)
        self.changed.emit()

    def _take(self, found: tuple[Assessment, tuple[Question, Faces] | str]) -> None:
        self.assessment, screen = found
        if isinstance(screen, str):
            self.trouble = screen
        else:
            self.question, self.faces = screen
        self.changed.emit()

    def _stop(self, cause: str) -> None:
        self.trouble = cause
        self.changed.emit()
