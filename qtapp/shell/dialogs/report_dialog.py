"""The choice of the report's sections, with what the page will then hold of the items."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from shapescope.core.present.report.contents import SECTIONS, offered_sections, report_contents
from shapescope.core.present.tokens import GAP

from ...model.workbench import Workbench
from ...widgets.controls import card, check, column, label, panel, row
from ...widgets.dialogs import Sheet


class ReportDialog(Sheet):
    """It cannot be accepted before it has said what the chosen `sections` will hold."""

    def __init__(self, parent: QWidget, bench: Workbench) -> None:
        self._bench = bench
        self.boxes = {
            name: check(SECTIONS[name].title, self._ask) for name in offered_sections(bench.study)
        }
        self.contents = label(wrap=True)
        self.contents.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.contents.setMinimumSize(70 * GAP, 10 * self.contents.fontMetrics().height())
        content = column(
            label("After the answer, the page has", "heading"),
            card(*map(self._line, self.boxes)),
            label("What a reader gets of your data", "heading"),
            (self.contents, 1),
        )
        super().__init__(parent, "Write report", content, "Save…")
        self._ask()

    def _line(self, name: str) -> QWidget:
        box, purpose = self.boxes[name], SECTIONS[name].purpose
        box.setChecked(True)
        box.setAccessibleDescription(purpose)
        box.setMinimumWidth(20 * GAP)
        return panel(row(box, (label(purpose, "muted"), 1), margin=GAP // 2))

    @property
    def sections(self) -> frozenset[str]:
        return frozenset(name for name, box in self.boxes.items() if box.isChecked())

    def _ask(self) -> None:
        study, sections, queries = self._bench.study, self.sections, self._bench.questions.name
        self.go.setEnabled(False)
        self._bench.tasks.run(
            "report contents",
            lambda _: report_contents(study, sections, queries),
            self._tell,
            lane="charts",
        )

    def _tell(self, lines: list[str]) -> None:
        self.contents.setText("\n".join(f"• {line}" for line in lines))
        self.go.setEnabled(True)

    def done(self, result: int) -> None:
        self._bench.tasks.cancel("report contents")
        super().done(result)
