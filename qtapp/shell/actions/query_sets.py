"""Adding, answering and removing the study's query sets, and tuning `fused` to one."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from shapescope.core.build.query_sets.adding import (
    only_answers,
    queries,
    remove_queries,
    summarise_set,
)
from shapescope.core.build.query_sets.beir import QRELS, questions_file
from shapescope.core.build.query_sets.sources import item_test
from shapescope.core.build.query_sets.vectors import described
from shapescope.core.errors import ShapescopeError
from shapescope.core.evaluation.relevance import FEWEST_QUERIES
from shapescope.core.model.study import FUSED, Outcome, Study
from shapescope.core.progress import Progress
from shapescope.core.search.queries.text import TYPED, TextQuery, keeping
from shapescope.core.tables.formats.recognition import TABLE_SUFFIXES
from shapescope.core.tables.questions.column_choice import UnclearQuestions
from shapescope.core.tables.questions.reading import read_questions
from shapescope.core.transforms.fuse.fusing import with_fused
from shapescope.core.transforms.fuse.tuning import tuned
from shapescope.core.wording import counted

from ...model.editing.edits import Edit
from ...model.tasks import in_window_words
from ...model.workbench import Workbench
from ...widgets import dialogs
from ...widgets.controls import column, hint_label
from ..status import Banner
from .building import with_models

_SUFFIXES = tuple(dict.fromkeys([".txt", ".qrels", ".trec", ".xml", *TABLE_SUFFIXES]))
_MOST_BUTTONS = 6
_MOST_COLUMNS = 12
_TEXTS = "Questions as texts"
_NEW = "A new set"


class _Contents(NamedTuple):
    """Whether a file has `only_answers`, or else the `columns` that may hold its questions."""

    only_answers: bool = False
    columns: Sequence[str] = ()


def _contents(study: Study, path: Path, progress: Progress) -> _Contents:
    try:
        found = read_questions(path, item_test(study.collection), progress)
    except UnclearQuestions as unclear:
        return _Contents(columns=unclear.columns)
    except ShapescopeError:  # it may hold vectors; if not, adding it gives the cause
        return _Contents()
    return _Contents(only_answers(study, found))


class QuestionsDialog(dialogs.Sheet):
    def __init__(self, parent: QWidget) -> None:
        self.box = dialogs.text_box()
        self._count = hint_label()
        self.box.setReadOnly(False)
        self.box.setAccessibleName("Questions, one a line")
        reading = hint_label("Type what users would ask, one question a line. No answer is needed.")
        content = column(reading, (self.box, 1), self._count)
        super().__init__(parent, "Your questions", content, "Compare for these")
        self.resize(560, 380)
        self.box.textChanged.connect(self._show_count)
        self._show_count()

    @property
    def questions(self) -> list[str]:
        lines = map(str.strip, self.box.toPlainText().splitlines())
        return list(dict.fromkeys(filter(None, lines)))

    def _show_count(self) -> None:
        count = len(self.questions)
        more = f"; a sure verdict needs {FEWEST_QUERIES} in all" if count < FEWEST_QUERIES else ""
        self._count.setText(f"{counted(count, 'question')}{more}.")
        self.go.setEnabled(bool(count))


class QuerySets:
    """A set that was added or answered becomes the chosen one."""

    def __init__(self, window: QWidget, bench: Workbench, banner: Banner) -> None:
        self._window = window
        self._bench = bench
        self._banner = banner

    def choose_file(self) -> None:
        if path := dialogs.choose_file(self._window, "Questions, or vectors", _SUFFIXES):
            self.add(path)

    def choose_folder(self) -> None:
        if path := dialogs.choose_folder(self._window, "A folder of files to query by"):
            self.add(path)

    def choose_pieces(self) -> None:
        if path := dialogs.choose_folder(self._window, "A folder of pieces to query by"):
            add = partial(queries, source=path, part=True)
            self._describe("Adding pieces", lambda whole, p: add(whole, progress=p))

    def choose_answers(self) -> None:
        if path := dialogs.choose_file(self._window, "The answers", _SUFFIXES):
            self._add_answers(path)

    def add(self, path: Path) -> None:
        """Add questions, answers, query files or vectors, and ask whatever the file leaves open."""
        study = self._bench.document.study
        is_beirs = path.parent.name == QRELS and questions_file(path.parent.parent)
        if path.is_dir() or is_beirs:
            self._describe("Adding queries", lambda whole, p: queries(whole, path, progress=p))
            return

        def done(contents: _Contents) -> None:
            if contents.only_answers and study.query_sets:
                self._add_answers(path)
            else:
                self._add_questions(path, contents)

        looking = partial(_contents, study, path)
        self._bench.tasks.run("open", looking, done, lane="files", title=f"Reading {path.name}")

    def _add_answers(self, path: Path) -> None:
        if name := self._ask_set(f"Which queries does {path.name} answer?"):
            add = partial(queries, answers=path, name=name)
            self._run("Adding answers", lambda study, p: add(study, None, progress=p), name)

    def _add_questions(self, path: Path, contents: _Contents) -> None:
        study = self._bench.study
        space = None
        name = None
        imported = [each.name for each in study.imported]
        if imported and not contents.only_answers:
            imported.sort(key=lambda each: each != self._bench.selection.space)
            kinds: dict[str, str | None] = {_TEXTS: None} if study.collection.takes_texts else {}
            kinds |= {f"Vectors for {each}": each for each in imported}
            question = f"What does {path.name} hold?"
            if not (kind := dialogs.pick(self._window, question, list(kinds)[:_MOST_BUTTONS])):
                return
            space = kinds[kind]
        if space and study.query_sets:
            if not (name := self._ask_set("Of which queries are these the vectors?", _NEW)):
                return
            name = None if name == _NEW else name
        chosen = None
        if contents.columns and not space:
            question = f"Which column of {path.name} holds the questions?"
            if not (
                chosen := dialogs.ask(self._window, question, *contents.columns[:_MOST_COLUMNS])
            ):
                return

        def work(whole: Study, progress: Progress) -> Outcome:
            return queries(
                whole, path, name=name, space=space, text_column=chosen, progress=progress
            )

        (self._run if space else self._describe)("Adding queries", work, name)

    def type_questions(self) -> None:
        dialog = QuestionsDialog(self._window)
        dialog.accepted.connect(lambda: self._keep(dialog.questions))
        dialog.open()

    def _keep(self, texts: list[str]) -> None:
        def work(study: Study, progress: Progress) -> Outcome:
            typed = (each for each in study.query_sets if each.name == TYPED)
            held = {query for each in typed for query in each.queries.values()}
            wanted = map(TextQuery, texts)
            study = keeping(study, *(query for query in wanted if query not in held))
            notes = [f"Kept the questions {summarise_set(study.query_set(TYPED))}."]
            asked, _ = described(study, study.query_set(TYPED), notes, progress)
            return Outcome(study.with_query_set(asked), notes)

        self._describe("Adding questions", work, TYPED)

    def remove(self) -> None:
        if name := self._ask_set("Which queries are to be removed, with their answers?"):
            self._bench.history.apply(
                f"Removing {name}", remove_queries(self._bench.document.study, name)
            )
            self._bench.notes.post([f"Removed the queries '{name}'; Undo brings them back."])

    def tune(self) -> None:
        def work(study: Study, progress: Progress) -> Outcome:
            assert name
            study = with_fused(study, progress.part(0, 0.2))
            return tuned(study, FUSED, study.query_set(name), progress.part(0.2, 1))

        if name := self._ask_set(f"To whose answers is {FUSED} to be tuned?"):
            self._bench.edits.run("Tuning", work)

    def _ask_set(self, question: str, *others: str) -> str | None:
        """The chosen set is offered first."""
        chosen = self._bench.questions.name
        names = sorted(self._bench.questions.names, key=lambda name: name != chosen)
        return dialogs.pick(
            self._window, question, [*names[: _MOST_BUTTONS - len(others)], *others]
        )

    def _describe(self, title: str, edit: Edit, name: str | None = None) -> None:
        """Run an edit that needs the study's networks."""
        with_models(self._window, self._bench, partial(self._run, title, edit, name))

    def _run(self, title: str, edit: Edit, name: str | None = None) -> None:
        """Notes beyond the first name what was left out, so they go in the banner."""
        told: list[str] = []
        added = name

        def work(study: Study, progress: Progress) -> Outcome:
            nonlocal added
            outcome = edit(study, progress)
            added = name or outcome.study.query_sets[-1].name
            told[:] = [in_window_words(note, note).strip() for note in outcome.notes]
            return outcome

        def then() -> None:
            assert added
            self._bench.questions.choose(added)
            if len(told) > 1:
                details = partial(dialogs.show_text, self._window, title, told)
                self._banner.tell(" ".join(told), {"Details…": details})

        self._bench.edits.run(title, work, then)
