"""What the window shows while no study is open."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from shapescope.core.present.tokens import GAP

from ..model.workbench import Workbench
from ..theme import icon
from ..widgets.controls import button, column, hint_label, label, menu_text, panel, row
from .actions.files import FileActions


class Welcome(QWidget):
    def __init__(self, bench: Workbench, files: FileActions) -> None:
        super().__init__()
        self._files = files
        logo = label()
        logo.setPixmap(icon().pixmap(8 * GAP))
        about_demo = "400 synthetic meshes, made on this computer."
        self.demo = button("Open the demo", files.open_demo, about_demo, "primary")
        starts = row(
            self.demo,
            button(
                "Open your own folder…", partial(files.choose_folder, "The folder of the items")
            ),
            button("Import tables…", files.choose_tables),
            button("Open a study…", partial(files.choose_folder, "The study's folder")),
            None,
        )
        self._recent = column(gap=0)
        dropping = hint_label(
            "Or drop here a folder of meshes, photos, texts or sounds; tables; or a study."
        )
        self._choices = panel(column(starts, dropping, self._recent, gap=2 * GAP))
        self._waiting = label(role="verdict", wrap=True)
        self._compiling_note = label(
            "The first run after installing takes longer, to compile.", "muted"
        )
        pitch = label(
            "Which feature extractor is best for your collection, "
            "which components can you drop, and what does it retrieve?",
            "question",
            wrap=True,
        )
        terms = label(
            "An extractor describes each item by a list of numbers. These make a feature space, "
            "in which like items should lie close together.",
            wrap=True,
        )
        heading = row(logo, label("Shapescope", "title"), None, gap=2 * GAP)
        below = self._choices, self._waiting, self._compiling_note
        middle = panel(column(heading, pitch, terms, *below, gap=2 * GAP))
        middle.setFixedWidth(76 * GAP)
        self.setLayout(column(None, row(None, middle, None), None, None))
        files.opening.connect(self._wait)
        for ended in (bench.tasks.failed, bench.tasks.stopped, bench.document.changed):
            ended.connect(self._offer)
        self._offer()

    def _wait(self, text: str) -> None:
        self._waiting.setText(text)
        self._compiling_note.setVisible(bool(text))
        self._choices.setVisible(not text)

    def _offer(self) -> None:
        self._wait("")

    def showEvent(self, event: QShowEvent) -> None:
        while item := self._recent.takeAt(0):
            if old := item.widget():
                old.deleteLater()
        if recent := self._files.recent():
            self._recent.addWidget(label("Recent studies", "heading"))
        for path in recent[:6]:
            text = self.fontMetrics().elidedText(str(path), Qt.TextElideMode.ElideLeft, 66 * GAP)
            self._recent.addWidget(
                button(menu_text(text), partial(self._files.open_paths, [path]), role="link")
            )
