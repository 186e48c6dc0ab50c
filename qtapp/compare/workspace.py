"""The verdict, and the ways to look at the comparison."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from shapescope.core.model.contents import content_medium
from shapescope.core.present.tokens import GAP

from ..explore.explorer import Explorer
from ..model.workbench import Workbench
from ..widgets.controls import button, column, panel, row
from .components import Components
from .head_to_head import HeadToHeadView
from .maps.peek import Peek
from .maps.side_by_side import SideBySide
from .maps.wall import Wall
from .robustness.overview import RobustnessView
from .scores.score_table import ScoreTable
from .verdict import VerdictBar

_TABS = ("Side by side", "All maps", "Scores", "Head to head", "Robustness")


class CompareWorkspace(QWidget):
    """The explorer and the components open from a view of maps, and share its tab."""

    turned = Signal()

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self.verdict, self.peek = VerdictBar(bench), Peek(bench, self)
        self.side_by_side, self.wall = SideBySide(bench, self.peek), Wall(bench, self.peek)
        self.scores = ScoreTable(bench)
        self.head_to_head = HeadToHeadView(bench)
        self.robustness = RobustnessView(bench)
        self.explorer, self.components = Explorer(bench), Components(bench)
        self.maps: SideBySide | Wall = self.side_by_side  # whichever was open last
        self.tabs, self._pages = QTabBar(), QStackedWidget()
        tabbed = self.side_by_side, self.wall, self.scores, self.head_to_head, self.robustness
        for page in (*tabbed, self.explorer, self.components):
            self._pages.addWidget(page)
        for name in _TABS:
            self.tabs.addTab(name)
        self.tabs.setUsesScrollButtons(False)
        switches = self.side_by_side.switch, self.wall.switch
        self.back = button("‹ Back", lambda: self.turn_to(self.maps), "To the maps (Esc).", "link")
        tools = row(self.tabs, self.verdict.basis, None, self.back, *switches)
        tools.setAlignment(self.tabs, Qt.AlignmentFlag.AlignBottom)
        self.heading = panel(tools, "tabs")
        self.heading.setFixedHeight(4 * GAP)
        self.setLayout(column(self.verdict, self.heading, (self._pages, 1), gap=GAP // 2))
        for later in (self.back, self.wall.switch, self.verdict.basis):
            later.hide()
        self._connect()

    def _connect(self) -> None:
        bench = self._bench
        for signal in (self.tabs.currentChanged, self.tabs.tabBarClicked):
            signal.connect(lambda place: self.turn_to(self._pages.widget(place) or self.page))
        self.wall.uniformity_wanted.connect(self._chart_uniformity)
        self.explorer.beside.clicked.connect(lambda: self.turned.emit())
        bench.analysis.changed.connect(self._suggest_best)
        bench.document.judged.connect(self._catch_up)
        bench.document.changed.connect(self._offer_robustness)
        bench.selection.paired.connect(lambda: self.turn_to(self.head_to_head))
        bench.selection.explored.connect(self._explore)
        bench.selection.inspected.connect(self._inspect)
        bench.selection.space_chosen.connect(self._bring)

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
        if isinstance(page, SideBySide | Wall):
            self.maps = page
            self._bench.lineup.show_results_of()
        place = self._pages.indexOf(page)
        with QSignalBlocker(self.tabs):
            self.tabs.setCurrentIndex(
                place if place < len(_TABS) else self._pages.indexOf(self.maps)
            )
        if self.page is self.head_to_head and page is not self.head_to_head:
            self._bench.selection.end_pair()
        self._pages.setCurrentWidget(page)
        for view in (self.side_by_side, self.wall):
            view.switch.setVisible(view is page)
        self.back.setVisible(place >= len(_TABS))
        self.head_to_head.invalidate()
        self.turned.emit()

    def _bring(self, name: str) -> None:
        if self.side_by_side.isVisible():
            self._bench.lineup.bring(name)
        elif self.wall.isVisible():
            self.wall.bring(name)

    def _chart_uniformity(self) -> None:
        self.scores.open_chart("Uniformity")
        self.turn_to(self.scores)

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

    @property
    def wants_inspector(self) -> bool:
        """Two explored maps leave room for it only on a wide screen."""
        roomy = not self.explorer.panes[1].isVisible() or self.window().width() >= 1600
        return self.page is self.maps or (self.page is self.explorer and roomy)

    def showEvent(self, event: QShowEvent) -> None:
        self._catch_up()

    def _catch_up(self) -> None:
        if self.isVisible():
            self._bench.analysis.catch_up()

    def _suggest_best(self) -> None:
        if (ranking := self._bench.analysis.ranking) and self.isVisible():
            self._bench.selection.suggest_space(ranking.best)
