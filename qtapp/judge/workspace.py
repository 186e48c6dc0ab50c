"""The screen of blind judging: a query, its candidates, and where the contest stands."""

from collections import Counter
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShortcut, QShowEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from shapescope.core.evaluation.judging.item_judging import CANDIDATES, ENOUGH, Question
from shapescope.core.model.study import FUSED, Outcome, Study
from shapescope.core.present.scenes.previews import sound_file
from shapescope.core.present.scenes.query_views import query_sound
from shapescope.core.present.tokens import GAP
from shapescope.core.progress import Progress
from shapescope.core.transforms.fuse.fusing import refit_to_judgements
from shapescope.core.wording import counted

from ..model.judging import Judging
from ..model.workbench import Workbench
from ..widgets.controls import button, card, column, hint_label, label, panel, row, styled
from .chances import ChanceBar
from .choices import Choices
from .tile import Tile

_TOO_EARLY = f"It shows after {ENOUGH} judgements, several of them alike and several not."
_OF_A_SET = ("answer", "Answers it", "right")
_OF_LIKE_ITEMS = ("are like", "Alike", "alike")
_CHOOSE = "What do you mean by alike?"
_MOVES = {"Left": (0, -1), "Right": (0, 1), "Up": (-1, 0), "Down": (1, 0)}


class JudgeWorkspace(QWidget):
    """`played` gives a sound's file, and `done` says that the user wants to leave.

    With `only_to_choose`, a choice between camps of spaces also ends the judging.
    """

    played = Signal(object)
    done = Signal()

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self.judging = Judging(bench)
        self._running = self._was_saved = False
        self.only_to_choose = False
        self.query = Tile(bench, is_query=True)
        self.choices = Choices(bench)
        self.choices.chosen.connect(self._choose)
        self.tiles = [Tile(bench, str(number + 1)) for number in range(CANDIDATES)]
        self._grid = QGridLayout()
        self._across = 4
        self._grid.setSpacing(GAP // 2)
        self._grid.setContentsMargins(0, 0, 0, 0)
        for number, tile in enumerate(self.tiles):
            tile.clicked.connect(partial(self._toggle, number))
        in_rows = (tile for each in self.choices.rows for tile in each.tiles)
        for tile in (self.query, *self.tiles, *in_rows):
            tile.played.connect(partial(self._play, tile))
        self.next = button("", self.judging.answer, "Enter", "primary")
        self.next.setMinimumWidth(20 * GAP)
        self.skip = button("Skip", self.judging.skip, "If you cannot tell (S).")
        self.undo = button("Undo", self.judging.undo, "Back to the last screen (Backspace).")
        self.stop = button("Stop", self.done.emit, "Keep the answers, and see the verdict (Esc).")
        self.chances = [ChanceBar() for _ in range(5)]
        self.state = label(role="verdict", wrap=True)
        self._count = label(role="muted")
        self._reading = hint_label()
        self.message = hint_label(centred=True)
        self._chances_card = card(
            label("Chance of being the best", "heading"), *self.chances, self.state, self._count
        )
        self._candidates = panel(self._grid)
        self._arrange()
        left = column((self.query, 1), self._chances_card)
        self.asking = label(role="question")
        self._shown: Question | None = None
        heading = row(self.asking, None, self.undo, self.skip, self.next, self.stop)
        right = column((self._candidates, 1), (self.choices, 1), (self.message, 1))
        self.setLayout(column(heading, self._reading, (row((left, 2), (right, 7)), 1)))
        self._add_keys()
        self.judging.changed.connect(self._show)
        bench.document.changed.connect(self._follow_study)

    def _add_keys(self) -> None:
        keys = {"Return": self.next, "Enter": self.next, "S": self.skip, "Backspace": self.undo}
        for key, control in keys.items():
            QShortcut(key, self, control.click).setAutoRepeat(False)
        for number in range(CANDIDATES):
            QShortcut(str(number + 1), self, partial(self._toggle, number)).setAutoRepeat(False)
        for key, step in _MOVES.items():
            QShortcut(key, self, partial(self._move, *step))

    def showEvent(self, event: QShowEvent) -> None:
        if not self._running:
            self._running, self._was_saved = True, not self._bench.saving.modified
            self._follow_study()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # as when the window is minimised
            self._running = self.only_to_choose = False

    def _follow_study(self) -> None:
        if self._running and self._bench.study.spaces:
            self._arrange()
            self.judging.start()

    def _arrange(self) -> None:
        """Lay out wide tiles for texts, and square ones for pictures."""
        self._across = 4 if self._bench.study.collection.has_pictures else 2
        for number, tile in enumerate(self.tiles):
            self._grid.removeWidget(tile)
            self._grid.addWidget(tile, *divmod(number, self._across))

    def finish(self) -> None:
        """Let the answers decide the verdict, fit `fused` to like items, and save a saved study."""
        answers = self.judging.answers
        self.judging.end()
        if not self._running or not answers:
            return

        def work(study: Study, progress: Progress) -> Outcome:
            fitted = refit_to_judgements(study, progress)
            notes = [f"The study has {counted(len(study.likenesses), 'judgement')}."]
            if fitted is not study and FUSED in fitted.names:
                notes[0] += f" {FUSED}: {fitted.space(FUSED).summary}"
            return Outcome(fitted, notes)

        saving = self._bench.saving
        save = partial(saving.save, saving.folder) if saving.folder and self._was_saved else None
        if self.judging.is_on_a_set:
            self._bench.notes.post([f"The marks are kept in '{self.judging.queries}'."])
            if save:
                save()
            return
        self._bench.analysis.decide_by_labels(False, restart=False)  # the edit restarts it
        self._bench.edits.run("Fitting to the judgements", work, save)

    def _current(self) -> int:
        return next((n for n, tile in enumerate(self.tiles) if tile.hasFocus()), 0)

    def _move(self, down: int, right: int) -> None:
        """Moving to a sound plays it."""
        number = self._current() + down * self._across + right
        if 0 <= number < CANDIDATES and self.tiles[number].row is not None:
            self.tiles[number].setFocus()
            self._play(self.tiles[number])

    def _choose(self, place: int) -> None:
        if self.judging.question:
            self.judging.choose(place)
            if self.only_to_choose:
                self.done.emit()

    def _toggle(self, number: int) -> None:
        question = self.judging.question
        if question and question.choices:
            if number < len(question.choices):
                self._choose(number)
        elif question and number < len(question.candidates):
            self.tiles[number].setFocus()
            self.judging.toggle(question.candidates[number])
        else:
            self._show()

    def _play(self, tile: Tile) -> None:
        study, question = self._bench.study, self.judging.question
        file: Path | bytes | None = None
        if tile.row is not None:
            file = sound_file(study.collection, tile.row)
        elif tile is self.query and question and question.queries:
            asked = study.query_set(question.queries)
            file = query_sound(study.collection, asked.queries[question.query])
        if file:
            self.played.emit(file)

    def play_current(self) -> None:
        self._play(self.tiles[self._current()])

    def play_query(self) -> None:
        self._play(self.query)

    def _show_screen(self, question: Question, verb: str) -> None:
        collection, faces = self._bench.study.collection, self.judging.faces
        if question != self._shown:
            self._shown = question
            self.tiles[0].setFocus()
        own = None if question.queries else collection.row(question.query)
        self.query.show_item(own, face=faces.query)
        self.choices.show_question(question, faces.candidates)
        singles = () if question.choices else question.candidates
        for tile, name in zip(self.tiles, [*singles, *[""] * CANDIDATES]):
            tile.verb = verb
            item = collection.row(name) if name else None
            tile.show_item(item, name in self.judging.marked, faces.candidates.get(name))

    def _show(self) -> None:
        judging = self.judging
        question, found = judging.question, judging.assessment
        doing, verb, marked = _OF_A_SET if judging.is_on_a_set else _OF_LIKE_ITEMS
        if question:  # until the next one comes the last stays up, so that nothing flickers
            self._show_screen(question, verb)
        waiting = bool(judging.trouble) or not (found or question)
        if waiting:
            self._shown = None
            self.query.show_item(None)
        choosing = bool(self._shown and self._shown.choices)
        self.asking.setText(_CHOOSE if choosing else f"Which of these {doing} the query?")
        self._candidates.setVisible(not (waiting or choosing))
        self.choices.setVisible(choosing)
        self._chances_card.setVisible(not choosing)
        self.next.setVisible(not choosing)
        self.skip.setText("Another query" if choosing else "Skip")
        self.message.setVisible(waiting)
        self.message.setText(judging.trouble or "Choosing the first question…")
        self.next.setText(f"Next: {len(judging.marked) or 'none'} {marked}")
        self.next.setEnabled(bool(question) and not choosing)
        self.skip.setEnabled(bool(question))
        self.undo.setEnabled(judging.can_undo)
        ended = bool(found and found.outcome != "open")
        chances = Counter(found.stated_chances if found else {}).most_common()
        for place, bar in enumerate(self.chances):
            bar.setVisible(place < len(chances))
            if place < len(chances):
                bar.show_chance(*chances[place])
        early = "It shows once there are more questions." if judging.is_on_a_set else _TOO_EARLY
        self.state.setText(found.headline if found and ended else early)
        styled(self.state, "verdict" if ended else "muted")
        self.state.setVisible(ended or not chances)
        self.stop.setText("Finish" if ended else "Stop")
        styled(self.stop, "primary" if ended else "")
        styled(self.next, "" if ended else "primary")
        screens, judged = counted(judging.answers, "screen"), found.count if found else 0
        self._count.setText(f"{screens} now, {counted(judged, 'judgement')} in all")
        reading = "Click them or press their numbers, then Enter. Go by what matters to you."
        if choosing:
            reading = (
                "Each row comes from another space. Click the one that is more like the query."
            )
        if self._bench.study.collection.shows_texts:
            reading += " Point at a text to read more of it."
        if self._bench.display.plays and not choosing:
            reading += " The arrows play each in turn, Space marks it, and Shift+P plays the query."
        self._reading.setText(reading)
