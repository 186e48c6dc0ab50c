"""The verdict, and the three ways to look at the comparison."""

from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from ..model.workbench import Workbench
from ..theme import GAP
from ..widgets.controls import Name, button, column, label, panel, row, styled
from .agreement import Agreement
from .map_settings import MapSettingsDialog
from .maps import Maps
from .score_table import ScoreTable

SCORES_TAB = 1


class CompareWorkspace(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self.maps, self.scores, self.agreement = Maps(bench), ScoreTable(bench), Agreement(bench)
        self.tabs, pages = QTabBar(), QStackedWidget()
        for name, page in {
            "Maps": self.maps,
            "Scores": self.scores,
            "Agreement": self.agreement,
        }.items():
            self.tabs.addTab(name)
            pages.addWidget(page)
        self.verdict = Name(role="verdict")
        self._again = button("Compare again", bench.analysis.restart, role="link")
        self._why = button(
            "Why?",
            lambda: self.tabs.setCurrentIndex(SCORES_TAB),
            "What the estimate is made of, and what it cannot know.",
            "link",
        )
        options = panel(
            row(
                label("Order by", "muted"),
                self.maps.order,
                label("Show", "muted"),
                self.maps.mode,
                self.maps.shared_scale,
            )
        )
        settings = button("Map settings…", lambda: MapSettingsDialog(self, bench).open())
        self.tabs.setUsesScrollButtons(False)
        self.tabs.currentChanged.connect(pages.setCurrentIndex)
        self.tabs.currentChanged.connect(lambda tab: options.setVisible(tab == 0))
        verdict = row(self.verdict, self._why, self._again, None)
        self.setLayout(
            column(row(self.tabs, None, options, settings), verdict, (pages, 1), gap=GAP // 2)
        )
        bench.analysis.changed.connect(self._tell)

    def _tell(self) -> None:
        analysis = self._bench.analysis
        waiting = (
            "Ranking the spaces…" if self._bench.selection.shown else "Tick a space on the left."
        )
        text = analysis.comparison.ranking.verdict if analysis.comparison else waiting
        styled(self.verdict, "warning" if analysis.trouble else "verdict").setText(
            analysis.trouble or text
        )
        if analysis.comparison and self.isVisible():
            spaces = self._bench.study.chosen(analysis.comparison.ranking.estimates)
            self._bench.selection.suggest_space(min(spaces, key=lambda s: bool(s.fusion)).name)
        self._again.setVisible(bool(analysis.trouble))
        self._why.setVisible(bool(analysis.comparison) and not analysis.trouble)
