"""What can go from a space, and what that would do: by components, and by bytes."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QTabBar, QWidget

from shapescope.core.model.study import Outcome, Study
from shapescope.core.present.tokens import GAP
from shapescope.core.progress import Progress

from ..model.workbench import Workbench
from ..widgets.controls import Headline, Name, button, column, panel, row
from .bytes_page import BytesPage
from .components_page import ComponentsPage
from .page import Page


class PruneWorkspace(QWidget):
    """The headline, and the space that can be kept, are those of the `page` in view."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self.answer, self.detail = Headline(), Name(role="muted")
        self.components, self.bytes = ComponentsPage(bench), BytesPage(bench)
        self.tabs, self._pages = QTabBar(), QStackedWidget()
        self.tabs.setUsesScrollButtons(False)
        for title, page in (("Components", self.components), ("Bytes", self.bytes)):
            self.tabs.addTab(title)
            self._pages.addWidget(page)
            page.told.connect(self._tell)
        self.name = QLineEdit()
        self.name.setAccessibleName("Name of the smaller space")
        self.name.setFixedWidth(22 * GAP)
        self.keep = button(
            "Keep as a space", self._keep, "Add the smaller space to the study.", "primary"
        )
        words = panel(column(self.answer, self.detail, gap=0))
        words.setFixedHeight(11 * GAP // 2)
        tools = row(self.tabs, None, self.name, self.keep)
        tools.setAlignment(self.tabs, Qt.AlignmentFlag.AlignBottom)
        heading = panel(tools, "tabs")
        heading.setFixedHeight(4 * GAP)
        self.setLayout(column(words, heading, (self._pages, 1), gap=GAP // 2))
        self.tabs.currentChanged.connect(self._turn)

    @property
    def page(self) -> Page:
        return self.bytes if self.tabs.currentIndex() else self.components

    def _turn(self) -> None:
        self._pages.setCurrentWidget(self.page)
        self._tell()

    def _tell(self) -> None:
        page, study = self.page, self._bench.study
        self.answer.setText(page.words[0])
        self.detail.setText(page.words[1])
        offer = page.offer() if study.spaces else None
        name = study.free_name(f"{page.parent_space.name}-{offer[0]}") if offer else ""
        self.name.setPlaceholderText(name)
        self.keep.setEnabled(bool(offer))
        for each in (self.name, self.keep):
            each.setVisible(bool(offer))

    def _keep(self) -> None:
        page, name = self.page, self.name.text().strip() or self.name.placeholderText()
        parent, plan, offer = page.parent_space, self.components.plan, page.offer()
        assert offer

        def work(study: Study, progress: Progress) -> Outcome:
            notes = [f"Added '{name}' under '{parent.name}'."]
            return Outcome(offer[1](study, name, progress), notes)

        def then() -> None:
            self.name.clear()
            self._bench.selection.choose_space(name)
            if page is self.components:
                self._bench.drafts.finish(parent, plan)

        self._bench.edits.run("Pruning", work, then)
