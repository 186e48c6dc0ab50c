"""The verdict, and the ways to look at the comparison."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from shapescope.core.search.relevance import NO_QUERIES

from ..explore.explorer import Explorer
from ..model.workbench import Workbench
from ..theme import GAP
from ..widgets.controls import (
    Choice,
    Name,
    WrappedName,
    button,
    check,
    column,
    hint_label,
    label,
    panel,
    row,
    styled,
)
from .agreement import Agreement
from .classes import Classes
from .components import Components
from .head_to_head import HeadToHeadView
from .maps import Maps
from .score_table import ScoreTable

MAPS_TAB, EXPLORER_TAB, COMPONENTS_TAB, SCORES_TAB, _, PAIR_TAB, CLASSES_TAB = range(7)


class CompareWorkspace(QWidget):
    """The signals say that the user wants to judge, to type questions, or to see the duplicates."""

    judging_wanted = Signal()
    questions_wanted = Signal()
    duplicates_wanted = Signal()

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self.maps, self.scores, self.agreement = Maps(bench), ScoreTable(bench), Agreement(bench)
        self.head_to_head, self.classes = HeadToHeadView(bench), Classes(bench)
        self.explorer, self.components = Explorer(bench), Components(bench)
        self._few = False
        self.tabs, pages = QTabBar(), QStackedWidget()
        for name, page in {
            "Maps": self.maps,
            "Explorer": self.explorer,
            "Components": self.components,
            "Scores": self.scores,
            "Agreement": self.agreement,
            "Head to head": self.head_to_head,
            "Classes": self.classes,
        }.items():
            self.tabs.addTab(name)
            pages.addWidget(page)
        self.verdict = WrappedName(role="verdict")
        self.aside = Name(role="muted")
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
        self._why = button(
            "Why?",
            lambda: self.tabs.setCurrentIndex(SCORES_TAB),
            "What the verdict rests on, and what it cannot know.",
            "link",
        )
        self.judge = button(
            "Settle it by judging",
            self.judging_wanted.emit,
            "Say which results are right to you. About twenty screens take five minutes.",
            "primary",
        )
        self.tabs.setUsesScrollButtons(False)
        self.tabs.currentChanged.connect(pages.setCurrentIndex)
        verdict = row(self.verdict, self._why, self.judge, self._again, (self.aside, 1))
        heading = row(self.tabs, None, self.use_labels, self._for)
        warnings = self.warning, self._on_copies, self._inviting
        self.setLayout(column(heading, verdict, *warnings, (pages, 1), gap=GAP // 2))
        bench.analysis.changed.connect(self._tell)
        bench.document.judged.connect(self._catch_up)
        bench.selection.paired.connect(lambda: self.tabs.setCurrentIndex(PAIR_TAB))
        self.tabs.currentChanged.connect(self._leave_pair)
        bench.selection.explored.connect(self._explore)
        bench.selection.inspected.connect(self._inspect)
        bench.selection.shown_changed.connect(self._follow_ticks)
        bench.document.changed.connect(self._follow_ticks)

    def _explore(self, name: str) -> None:
        selection = self._bench.selection
        selection.hide(selection.hidden - {name})
        self.explorer.open_on(name)
        self.tabs.setCurrentIndex(EXPLORER_TAB)
        self.explorer.panes[0].view.setFocus()

    def _inspect(self, name: str, component: int) -> None:
        self.components.open_on(name, component)
        self.tabs.setCurrentIndex(COMPONENTS_TAB)

    def _follow_ticks(self) -> None:
        """One or two ticked spaces fill the window by themselves."""
        few, count = self._few, len(self._bench.selection.shown)
        self._few = 0 < count <= 2 or (few and not count)
        if few != self._few and self.tabs.currentIndex() in (MAPS_TAB, EXPLORER_TAB):
            self.tabs.setCurrentIndex(EXPLORER_TAB if self._few else MAPS_TAB)

    @property
    def fills_window(self) -> bool:
        """Whether a map was opened from among many, and takes the room of their list too."""
        return self.tabs.currentIndex() == EXPLORER_TAB and len(self._bench.selection.shown) > 2

    @property
    def needs_width(self) -> bool:
        """Whether the tab that is up leaves no room for the inspector."""
        if self.tabs.currentIndex() == EXPLORER_TAB:  # two maps beside the list of spaces
            return len(self._bench.selection.shown) == 2 and self.window().width() < 1600
        return self.tabs.currentIndex() in (COMPONENTS_TAB, SCORES_TAB, PAIR_TAB)

    def showEvent(self, event: QShowEvent) -> None:
        self._catch_up()

    def _catch_up(self) -> None:
        if self.isVisible():
            self._bench.analysis.catch_up()

    def _offer_purposes(self) -> None:
        questions = self._bench.questions
        options = {"Like items": NO_QUERIES} | {f"Queries: {n}": n for n in questions.names}
        if list(options) != [self.purpose.itemText(i) for i in range(self.purpose.count())]:
            self.purpose.offer(options)
        self.purpose.show_value(questions.name)
        self._for.setVisible(bool(questions.names))

    def _leave_pair(self, tab: int) -> None:
        if tab != PAIR_TAB:
            self._bench.selection.end_pair()
            self.head_to_head.invalidate()

    def _tell(self) -> None:
        analysis = self._bench.analysis
        waiting = (
            "Ranking the spaces…" if self._bench.selection.shown else "Tick a space on the left."
        )
        ranking = analysis.comparison and analysis.comparison.ranking
        text = ranking.decision.headline if ranking else waiting
        unsettled = bool(ranking and ranking.can_be_settled)
        # Beside the button there is no room for it, and the bars say it too.
        self.aside.setText(ranking.aside if ranking and not unsettled else "")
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
        if self.tabs.isTabVisible(CLASSES_TAB) != labelled:  # or Qt forgets to lay the bar out
            self.tabs.setTabVisible(CLASSES_TAB, labelled)
        self.judge.setVisible(unsettled)
        styled(self.verdict, "warning" if analysis.trouble else "verdict").setText(
            analysis.trouble or text
        )
        if ranking and self.isVisible():
            self._bench.selection.suggest_space(ranking.best)
        self._again.setVisible(bool(analysis.trouble))
        self._why.setVisible(bool(analysis.comparison) and not analysis.trouble)
