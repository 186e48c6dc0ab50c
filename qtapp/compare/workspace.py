"""The verdict, and the ways to look at the comparison."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from shapescope.core.evaluation.relevance import NO_QUERIES
from shapescope.core.model.contents import content_medium
from shapescope.core.present.newcomer_notes import about_the_best

from ..explore.explorer import Explorer
from ..model.workbench import Workbench
from ..theme import GAP
from ..widgets.controls import (
    Choice,
    WrappedName,
    button,
    check,
    column,
    hint_label,
    label,
    panel,
    row,
    styled,
    tip,
)
from .components import Components
from .head_to_head import HeadToHeadView
from .maps import Maps
from .robustness.overview import RobustnessView
from .score_table import ScoreTable

_JUDGING = (
    "Settle it by judging",
    "Say which results are right to you. About twenty screens take five minutes.",
)
_CHOOSING = ("See them, and choose", "Each camp answers one query, and you click the better row.")


class CompareWorkspace(QWidget):
    """The explorer and the components open from the maps, and share their tab."""

    judging_wanted = Signal()
    questions_wanted = Signal()
    duplicates_wanted = Signal()
    turned = Signal()

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self.maps, self.scores = Maps(bench), ScoreTable(bench)
        self.head_to_head = HeadToHeadView(bench)
        self.explorer, self.components = Explorer(bench), Components(bench)
        self.robustness = RobustnessView(bench)
        self._few = False
        self.tabs, self._pages = QTabBar(), QStackedWidget()
        tabbed = self.maps, self.scores, self.head_to_head, self.robustness
        for page in (*tabbed, self.explorer, self.components):
            self._pages.addWidget(page)
        for name in ("Maps", "Scores", "Head to head", "Robustness"):
            self.tabs.addTab(name)
        self.verdict, self.meaning = WrappedName(role="answer"), label(wrap=True)
        self.warning = label(role="warning", wrap=True)
        self.warning.hide()
        self.copies = hint_label()
        self.see_copies = button("See the duplicates", self.duplicates_wanted.emit, role="link")
        self._on_copies = panel(row((self.copies, 1), self.see_copies))
        self._on_copies.hide()
        self.invitation = hint_label()
        self.type_questions = button("Type questions…", self.questions_wanted.emit, role="link")
        self._inviting = panel(row((self.invitation, 1), self.type_questions))
        self._inviting.hide()
        self.purpose = Choice(
            (),
            lambda: bench.questions.choose(self.purpose.value),
            "What the verdict is for: finding like items, or answering a set of queries.",
        )
        self.purpose.setAccessibleName("What the verdict is for")
        self._for = panel(row(label("For", "muted"), self.purpose))
        self._for.hide()
        self.use_labels = check(
            "Use labels",
            lambda: bench.analysis.decide_by_labels(self.use_labels.isChecked()),
            "Labels decide the verdict. Switch them off to hear your judgements, or the estimate.",
        )
        self.use_labels.setChecked(True)
        self._again = button("Compare again", bench.analysis.restart, role="link")
        self.judge = button(_JUDGING[0], self.judging_wanted.emit, role="primary")
        self.tabs.setUsesScrollButtons(False)
        for signal in (self.tabs.currentChanged, self.tabs.tabBarClicked):
            signal.connect(lambda place: self.turn_to(self._pages.widget(place) or self.page))
        verdict = row((self.verdict, 1), self.judge, self._again)
        heading = row(self.tabs, None, self.use_labels, self._for)
        notes = self.meaning, self.warning, self._on_copies, self._inviting
        self.setLayout(column(verdict, *notes, heading, (self._pages, 1), gap=GAP // 2))
        bench.analysis.changed.connect(self._tell)
        bench.document.judged.connect(self._catch_up)
        bench.selection.paired.connect(lambda: self.turn_to(self.head_to_head))
        bench.selection.explored.connect(self._explore)
        self.explorer.beside.clicked.connect(lambda: self.turned.emit())
        bench.selection.inspected.connect(self._inspect)
        bench.selection.shown_changed.connect(self._follow_ticks)
        bench.document.changed.connect(self._follow_ticks)
        bench.document.changed.connect(self._offer_robustness)

    def _offer_robustness(self) -> None:
        """Items that are only vectors cannot be changed."""
        medium = content_medium(self._bench.study.collection)
        is_offered = bool(medium and medium.changes)
        if not is_offered and self.page is self.robustness:
            self.turn_to(self.maps)
        place = self._pages.indexOf(self.robustness)
        if self.tabs.isTabVisible(place) != is_offered:  # a second call cancels Qt's new layout
            with QSignalBlocker(self.tabs):
                self.tabs.setTabVisible(place, is_offered)

    @property
    def page(self) -> QWidget:
        return self._pages.currentWidget() or self.maps

    def turn_to(self, page: QWidget) -> None:
        place = self._pages.indexOf(page)
        is_inner = place >= self.tabs.count()
        with QSignalBlocker(self.tabs):
            self.tabs.setCurrentIndex(0 if is_inner else place)
            self.tabs.setTabText(0, "‹ Maps" if is_inner else "Maps")
        if self.page is self.head_to_head and page is not self.head_to_head:
            self._bench.selection.end_pair()
        self._pages.setCurrentWidget(page)
        self.head_to_head.invalidate()
        self.turned.emit()

    def _explore(self, name: str) -> None:
        selection = self._bench.selection
        selection.hide(selection.hidden - {name})
        self.explorer.open_on(name)
        self.turn_to(self.explorer)
        self.explorer.panes[0].view.setFocus()

    def _inspect(self, name: str, component: int) -> None:
        if component >= 0:
            self.components.open_on(name, component)
        self.turn_to(self.components)

    def _follow_ticks(self) -> None:
        """One or two ticked spaces fill the window by themselves."""
        few, count = self._few, len(self._bench.selection.shown)
        self._few = 0 < count <= 2 or (few and not count)
        if few != self._few and self.page in (self.maps, self.explorer):
            self.turn_to(self.explorer if self._few else self.maps)

    @property
    def wants_inspector(self) -> bool:
        """Two explored maps leave room for it only on a wide screen."""
        two = len(self._bench.selection.shown) == 2 or self.explorer.panes[1].isVisible()
        roomy = not two or self.window().width() >= 1600
        return self.page is self.maps or (self.page is self.explorer and roomy)

    def showEvent(self, event: QShowEvent) -> None:
        self._catch_up()

    def _catch_up(self) -> None:
        if self.isVisible():
            self._bench.analysis.catch_up()

    def _offer_purposes(self) -> None:
        questions = self._bench.questions
        options = {"Like items": NO_QUERIES} | {f"Queries: {n}": n for n in questions.names}
        if list(options) != self.purpose.texts:
            self.purpose.offer(options)
        self.purpose.show_value(questions.name)
        self._for.setVisible(bool(questions.names))

    def _tell(self) -> None:
        analysis = self._bench.analysis
        waiting = (
            "Ranking the spaces…" if self._bench.selection.shown else "Tick a space on the left."
        )
        ranking = analysis.comparison and analysis.comparison.ranking
        text = ranking.decision.headline if ranking else waiting
        unsettled = bool(ranking and ranking.can_be_settled)
        meaning = f"{about_the_best(ranking)} {ranking.remarks}" if ranking else ""
        self.meaning.setText(meaning.strip())
        self.warning.setText(ranking.warning if ranking else "")
        self.warning.setVisible(bool(self.warning.text()))
        self.copies.setText(ranking.copies if ranking else "")
        self._on_copies.setVisible(bool(self.copies.text()) and not self._bench.copies.counts_once)
        self._offer_purposes()
        invitation = ranking.invitation if ranking else ""
        self.invitation.setText(invitation)
        self.type_questions.setVisible(getattr(invitation, "option", "") == "add_queries")
        self._inviting.setVisible(bool(invitation))
        labelled = bool(
            self._bench.study.collection.class_names and not self._bench.questions.asked
        )
        self.use_labels.setVisible(labelled)
        self.use_labels.setChecked(analysis.use_labels)
        self.judge.setVisible(unsettled)
        words, hint = _CHOOSING if ranking and ranking.camps else _JUDGING
        tip(self.judge, hint).setText(words)
        styled(self.verdict, "warning" if analysis.trouble else "answer").setText(
            analysis.trouble or text
        )
        if ranking and self.isVisible():
            self._bench.selection.suggest_space(ranking.best)
        self._again.setVisible(bool(analysis.trouble))
