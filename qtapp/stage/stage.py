"""What the audience sees, and the keys that drive it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from shapescope.core.media.registry import MESH
from shapescope.core.present.charts.score_charts import ranking_chart, scores
from shapescope.core.present.tokens import GAP, TYPE
from shapescope.core.search.picture_search import takes_pictures

from ..explore.explorer import Explorer
from ..model.retrieval.bookmarks import Bookmarks
from ..model.retrieval.search import Search
from ..model.workbench import Workbench
from ..retrieve.query_input import QueryInput
from ..retrieve.words_box import WordsBox
from ..widgets.charts.chart_view import ChartView
from ..widgets.controls import card, column, hint_label, label, row
from .results import StagedResults

_KEY = Qt.Key
# For the back of a room, text and questions are larger than any size that the window gives them.
_LARGE_TYPE = f"""
QWidget {{ font-size: 17px; }}
*[role="question"] {{ font-size: 24px; }}
*[role="title"] {{ font-size: {TYPE["title"]}px; }}
"""
_HELP = (
    "T type  ·  O open  ·  R random  ·  Enter query  ·  G good  ·  B bad  ·  D re-rank  ·  "
    "C duel  ·  S space  ·  E explorer  ·  K ranking  ·  Esc leave"
)


class Stage(QWidget):
    def __init__(self, bench: Workbench, search: Search, bookmarks: Bookmarks) -> None:
        super().__init__()
        self._bench = bench
        self._bookmarks = bookmarks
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
        self._scenes = QStackedWidget()
        for scene in (self.results, self.explorer, self._ranked):
            self._scenes.addWidget(scene)
        self.place = label(role="active")
        self._keys = hint_label()
        self.setLayout(
            column(self.words, (self._scenes, 1), row((self._keys, 1), self.place), margin=GAP)
        )
        self._scenes.setStyleSheet(_LARGE_TYPE)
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
            _KEY.Key_Left: partial(self._step, -1),
            _KEY.Key_Right: partial(self._step, 1),
            _KEY.Key_PageUp: partial(bookmarks.step, -1),
            _KEY.Key_PageDown: partial(bookmarks.step, 1),
        }
        self.explorer.asked.connect(bench.selection.ask_by)
        bench.selection.query_changed.connect(self._show_results)
        bench.analysis.changed.connect(self._rank)
        bookmarks.changed.connect(self._update_texts)
        QShortcut(QKeySequence.StandardKey.Paste, self, self.query_input.paste)

    def open_on(self, space: str, maps: list[str]) -> None:
        """Show that space's results or, if there are any `maps`, the explorer."""
        self.results.start_with(space)
        if maps:
            self.explorer.open_on(*maps)
        self._scenes.setCurrentWidget(self.explorer if maps else self.results)

    def showEvent(self, event: QShowEvent) -> None:
        self._update_texts()
        self.setFocus()

    def _show_results(self) -> None:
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

    def _step(self, step: int) -> None:
        """Step through the bookmarks if there are any, and otherwise through the results."""
        if self._bench.study.talk:
            self._bookmarks.step(step)
        else:
            self.results.move_by(step)

    def _update_texts(self) -> None:
        collection, count = self._bench.study.collection, len(self._bench.study.talk)
        notice = "Synthetic items.   " if collection.synthetic else ""
        playing = "P play  ·  " if self._bench.display.plays else ""
        changing = "X change  ·  , . strength  ·  " if self._changes.offered else ""
        brushing = "F piece  ·  " if collection.medium is MESH else ""
        drawing = "W draw  ·  " if takes_pictures(collection) else ""
        self._keys.setText(notice + playing + drawing + brushing + changing + _HELP)
        self.place.setText(
            f"←  {min(self._bookmarks.place + 1, count)} of {count}  →" if count else ""
        )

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
        if self.words.isVisible():  # the box passes on its Enter, and keys that it does not use
            if event.key() in (_KEY.Key_Return, _KEY.Key_Enter):
                self.stop_typing()
        elif event.key() in self._actions and not with_control:
            self._actions[event.key()]()
        else:
            event.ignore()
