"""What the audience sees, and the keys that drive it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent, QShortcut, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from shapescope.core.media.registry import MESH
from shapescope.core.model.queries.query import Query
from shapescope.core.model.talk import EXPLORER, RANKING, RESULTS, TalkStep
from shapescope.core.present.charts.score_charts import ranking_chart, scores
from shapescope.core.present.tokens import GAP, TYPE
from shapescope.core.search.picture_search import takes_pictures

from ..explore.explorer import Explorer
from ..model.retrieval.query_changes import is_same_example
from ..model.retrieval.search import Search
from ..model.workbench import Workbench
from ..retrieve.query_input import QueryInput
from ..retrieve.words_box import WordsBox
from ..widgets.charts.chart_view import ChartView
from ..widgets.controls import card, column, hint_label, label, panel, row
from .cover import Cover
from .results import StagedResults

SCENES = (RESULTS, EXPLORER, RANKING)  # other views are the window's own
_KEY = Qt.Key
# For the back of a room, text and questions are larger than any size that the window gives them.
_LARGE_TYPE = f"""
QWidget {{ font-size: 17px; }}
*[role="question"] {{ font-size: 24px; }}
*[role="title"] {{ font-size: {TYPE["title"]}px; }}
"""
_HINT_MILLISECONDS = 4000
_STEPS = {_KEY.Key_PageUp: -1, _KEY.Key_PageDown: 1, _KEY.Key_Left: -1, _KEY.Key_Right: 1}


class Stage(QWidget):
    """`stepped` asks for the next or the previous step, and `touched` precedes any other input.

    The `body` is all that the audience sees, unless the `cover` is in front of it.
    """

    stepped = Signal(int)
    touched = Signal()
    resized = Signal()

    def __init__(self, bench: Workbench, search: Search) -> None:
        super().__init__()
        self._bench = bench
        self.query_input = QueryInput(self, bench)
        self._changes = search.changes
        self.results = StagedResults(bench, search)
        self.explorer = Explorer(bench)
        self.verdict = label(role="title", wrap=True)
        self.ranking = ChartView()
        self._ranked = card(self.verdict, (self.ranking, 1))
        self.pad = self.results.query_panel.pad
        self.pad.toggled.connect(self._take_keys)
        self.words = WordsBox(bench, self.query_input, self.pad)
        self._trouble = hint_label(centred=True)
        self._scenes = QStackedWidget()
        for scene in (self.results, self.explorer, self._ranked, self._trouble):
            scene.setStyleSheet(_LARGE_TYPE)
            self._scenes.addWidget(scene)
        self.caption = label(role="title", wrap=True)
        self.caption.setContentsMargins(GAP, GAP // 2, GAP, GAP // 2)
        self.place, self.hint = label(role="muted"), hint_label()
        self._notice = label(role="muted")
        self._hinting = QTimer(self, singleShot=True, interval=_HINT_MILLISECONDS)
        self._hinting.timeout.connect(self.hint.clear)
        foot = row(self._notice, (self.hint, 1), self.place, gap=2 * GAP)
        self.body = panel(column(self.caption, self.words, (self._scenes, 1), foot, margin=GAP))
        self.setLayout(column(self.body))
        self.cover = Cover(self)
        self.cover.clicked.connect(self.touched)
        self.is_listening = True
        self._captioned: Query | None = None
        self.words.setStyleSheet(f"QWidget {{ font-size: {TYPE['headline']}px; }}")
        self.words.hide()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._actions: dict[int, Callable[[], object]] = {
            _KEY.Key_T: self._type,
            _KEY.Key_Slash: self._type,
            _KEY.Key_O: self.query_input.choose_file,
            _KEY.Key_W: self._toggle_pad,
            _KEY.Key_R: search.ask_at_random,
            _KEY.Key_Return: self.results.ask,
            _KEY.Key_Enter: self.results.ask,
            _KEY.Key_G: partial(self.results.mark, True),
            _KEY.Key_B: partial(self.results.mark, False),
            _KEY.Key_D: search.toggle_reranking,
            _KEY.Key_C: self.results.toggle_duel,
            _KEY.Key_F: self.results.toggle_brush,
            _KEY.Key_S: self.results.next_space,
            _KEY.Key_X: search.changes.choose_next,
            _KEY.Key_Comma: partial(search.changes.nudge, -1),
            _KEY.Key_Period: partial(search.changes.nudge, 1),
            _KEY.Key_E: partial(self._turn_to, self.explorer),
            _KEY.Key_K: partial(self._turn_to, self._ranked),
            _KEY.Key_Backspace: partial(bench.selection.step, -1),
            _KEY.Key_Up: partial(self.results.move_by, -1),
            _KEY.Key_Down: partial(self.results.move_by, 1),
            _KEY.Key_Left: partial(self.results.move_by, -1),
            _KEY.Key_Right: partial(self.results.move_by, 1),
            _KEY.Key_H: self._toggle_keys,
        }
        self.explorer.asked.connect(bench.selection.ask_by)
        bench.selection.query_changed.connect(self._show_results)
        bench.analysis.changed.connect(self._rank)
        QShortcut(QKeySequence.StandardKey.Paste, self, self.query_input.paste)

    def open_on(self, space: str, maps: TalkStep | None) -> None:
        """Show that space's results or, given its step, the explorer."""
        self.results.start_with(space)
        if maps:
            self.explorer.show_step(maps)
        self._scenes.setCurrentWidget(self.explorer if maps else self.results)
        self.label_step("", "")

    def shown_step(self) -> TalkStep | None:
        """Return what the stage's own scenes show."""
        if self._ranked.isVisible():
            return TalkStep(view=RANKING)
        if self.explorer.isVisible():
            return self.explorer.shown_step()
        return self.results.shown_step() if self.results.isVisible() else None

    def show_step(self, step: TalkStep) -> None:
        """Show a step of one of the `SCENES`."""
        if step.view == RESULTS:
            self.results.show_step(step)
        elif step.view == EXPLORER:
            self.explorer.show_step(step)
        scenes = {RESULTS: self.results, EXPLORER: self.explorer, RANKING: self._ranked}
        self._scenes.setCurrentWidget(scenes[step.view])
        self._rank()

    def show_guest(self, view: QWidget) -> None:
        """Show a view of the window, which is the stage's until the window takes it back."""
        self._scenes.addWidget(view)
        self._scenes.setCurrentWidget(view)

    def say(self, trouble: str) -> None:
        self._trouble.setText(trouble)
        self._scenes.setCurrentWidget(self._trouble)

    def label_step(self, caption: str, place: str) -> None:
        self.caption.setText(caption)
        self.caption.setVisible(bool(caption))
        self.place.setText(place)
        self.hint.clear()
        self.stop_typing()

    def give_hint(self, text: str) -> None:
        """Tell the speaker something, in small type and for a moment."""
        self.hint.setText(text)
        self._hinting.start()

    def showEvent(self, event: QShowEvent) -> None:
        self._notice.setText("Synthetic items" if self._bench.study.collection.synthetic else "")
        self.setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.cover.resize(self.size())
        self.resized.emit()

    def _show_results(self) -> None:
        """A new query has nothing to do with the step's caption, but its marks and changes do."""
        query = self._bench.selection.query
        if not is_same_example(query, self._captioned):
            self.caption.hide()
        self._captioned = query
        if self.isVisible():
            self._scenes.setCurrentWidget(self.results)

    def _toggle_pad(self) -> None:
        self._show_results()
        if self.results.piece_panel.isVisible():
            self.results.toggle_brush()
        self.pad.toggle()

    def _take_keys(self) -> None:
        if self.isVisible() and not self.pad.is_open:
            self.setFocus()

    def _turn_to(self, scene: QWidget) -> None:
        self._scenes.setCurrentWidget(self.results if scene.isVisible() else scene)
        self.setFocus()
        self._rank()

    def _rank(self) -> None:
        comparison = self._bench.analysis.final
        if not self._ranked.isVisible():
            return
        self._bench.analysis.catch_up()
        self.verdict.setText(comparison.ranking.decision.headline if comparison else "")
        if comparison:
            ranking = comparison.ranking
            self.ranking.show_chart(ranking_chart(scores(comparison, ranking.measure), ranking))
        else:
            self.ranking.say("Ranking the spaces…")

    def _toggle_keys(self) -> None:
        collection = self._bench.study.collection
        keys = {
            "← → step": self._bench.study.talk,
            "Ctrl+D add a step": True,
            "T type": True,
            "O open": True,
            "W draw": takes_pictures(collection),
            "F piece": collection.medium is MESH,
            "R random": True,
            "Enter query": True,
            "P play": self._bench.display.plays,
            "G good": True,
            "B bad": True,
            "X change": self._changes.offered,
            ", . strength": self._changes.offered,
            "D re-rank": True,
            "C duel": True,
            "S space": True,
            "E explorer": True,
            "K ranking": True,
            "Esc leave": True,
        }
        text = "  ·  ".join(words for words, applies in keys.items() if applies)
        self._hinting.stop()
        self.hint.setText("" if self.hint.text() == text else text)

    def _type(self) -> None:
        self.words.show()
        self.words.text.setFocus()
        self.words.text.selectAll()
        self.query_input.prepare()

    def stop_typing(self) -> None:
        self.setFocus()
        self.words.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        with_control = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        if not self.is_listening:
            return
        if self.words.isVisible():  # the box passes on its Enter, and keys that it does not use
            if event.key() in (_KEY.Key_Return, _KEY.Key_Enter):
                self.stop_typing()
        elif event.key() in _STEPS and self._bench.study.talk:
            self.stepped.emit(_STEPS[Qt.Key(event.key())])
        elif event.key() in self._actions and not with_control:
            self.touched.emit()
            self._actions[event.key()]()
        else:
            event.ignore()
