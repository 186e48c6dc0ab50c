"""What the menus do for a talk: add a step, check the talk, and enter and leave the stage."""

from functools import cached_property, partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from shapescope.core.model.talk import EXPLORER, TalkStep
from shapescope.core.present.talk import TalkCheck, check_talk
from shapescope.core.wording import counted

from ..model.retrieval.search import Search
from ..model.talk import Talk
from ..model.workbench import Workbench
from ..shell.status import Banner
from ..stage.stage import Stage
from ..widgets.dialogs import ask
from .desk import Desk
from .filmstrip import Filmstrip
from .presenter import KEYS_HINT, Presenter

_MOST_PROBLEMS = 8  # that the question lists


class TalkActions(QObject):
    """`toggled` asks the window to give all its room to the `stage`, or to take it back."""

    toggled = Signal(bool)

    def __init__(self, window: QWidget, bench: Workbench, search: Search, desk: Desk) -> None:
        super().__init__(window)
        self._window = window
        self._bench = bench
        self._search = search
        self._desk = desk
        self.talk = Talk(bench)
        self.filmstrip = Filmstrip(bench, self.talk, desk, self.add_step)
        self.offer = Banner()
        self.is_presenting = self._had_filmstrip = False
        self.talk.added.connect(self._show_added)
        bench.document.replaced.connect(self.offer.hide)
        bench.document.replaced.connect(self.leave)

    @cached_property
    def stage(self) -> Stage:
        """Made when it is first needed, so that the window starts sooner."""
        return Stage(self._bench, self._search)

    @cached_property
    def presenter(self) -> Presenter:
        return Presenter(self._bench, self._search, self.talk, self.stage, self._desk)

    def add_step(self, instead_of: int | None = None) -> None:
        if step := (self.presenter if self.is_presenting else self._desk).shown_step():
            self.talk.add(step, instead_of=instead_of)
        else:
            self._bench.notes.post(["A talk keeps the views of Retrieve and Compare."])

    def _show_added(self) -> None:
        if self.is_presenting:
            self._had_filmstrip = True
            self.stage.give_hint(f"Added as step {self.talk.place + 1}.")
        else:
            self.filmstrip.show()

    def toggle_filmstrip(self) -> None:
        self.filmstrip.setVisible(self.filmstrip.isHidden() and not self.is_presenting)

    def present(self, *, here: bool = False) -> None:
        """Present the talk from its start or the filmstrip's step, or from the view `here`.

        If it is being presented already, leave the stage.
        """

        def checked(check: TalkCheck) -> None:
            lines = [check.summary, *map(str, check.problems[:_MOST_PROBLEMS])]
            if check.problems and not ask(self._window, "\n\n".join(lines), "Present Anyway"):
                return
            shown = self._desk.shown_step()
            place = max(self.talk.place, 0) if self.filmstrip.isVisible() else 0
            self._enter(None)
            self.presenter.start(shown if here and shown else place)

        if self.is_presenting:
            self.leave()
        elif self.talk.steps:
            work, title = partial(check_talk, self._bench.study), "Checking the talk"
            self._bench.compute(
                "talk", lambda progress: work(progress=progress), checked, lane="query", title=title
            )
        else:
            self._enter(self._desk.shown_step())
            self.stage.give_hint(KEYS_HINT)

    def _enter(self, shown: TalkStep | None) -> None:
        self.is_presenting = True
        self._had_filmstrip = self.filmstrip.isVisible()
        self.filmstrip.hide()
        self.offer.hide()
        self._bench.selection.hold_marks()
        maps = shown if shown and shown.view == EXPLORER else None
        self.stage.open_on(self._desk.active_space, maps)
        self.toggled.emit(True)

    def leave(self) -> None:
        if not self.is_presenting:
            return
        self.is_presenting = False
        self.presenter.stop()
        self._bench.lineup.stage([])
        marks = self._bench.selection.release_marks()
        self.toggled.emit(False)
        self.filmstrip.setVisible(self._had_filmstrip)
        if marks:
            text = (
                f"You marked {counted(len(marks), 'result')} on the stage. "
                "Marks that you keep count as judgements, and can change the verdict."
            )
            self.offer.tell(text, {"Keep": partial(self._bench.selection.keep_marks, marks)})
