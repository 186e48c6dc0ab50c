"""What the window tells the user: the banner on top, and the job bar below."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QStatusBar

from shapescope.core.wording import listed

from ..model.tasks import in_window_words
from ..model.workbench import Workbench
from ..theme import GAP
from ..widgets import dialogs
from ..widgets.controls import Name, button, label, panel, row, styled


class Banner(QFrame):
    """One message at a time. It never blocks the window."""

    def __init__(self) -> None:
        super().__init__()
        self.text = label(wrap=True)
        self._actions = row()
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        layout = row((self.text, 1), self._actions, button("Dismiss", self.hide, role="link"))
        layout.setContentsMargins(2 * GAP, GAP // 2, GAP, GAP // 2)
        self.setLayout(layout)
        self.hide()

    def tell(
        self,
        text: str,
        actions: Mapping[str, Callable[[], Any]] | None = None,
        role: str = "notice",
    ) -> None:
        while item := self._actions.takeAt(0):
            if old := item.widget():
                old.hide()
                old.deleteLater()
        for title, action in (actions or {}).items():
            made = button(title, self.hide)
            made.clicked.connect(lambda _=False, act=action: act())
            self._actions.addWidget(made)
        self.text.setText(text if len(text) < 600 else f"{text[:600]}…")
        styled(self, role).show()

    def warn(self, text: str) -> None:
        self.tell(text, role="error")


class JobBar(QStatusBar):
    """The collection and the last edit's notes on the left, and the running job on the right."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self._notes: list[str] = []
        self.summary = label(role="muted")
        self.skipped = button("See the skipped files", self.list_skipped, role="link")
        self.note = Name(role="muted")
        self.details = button("Details…", self._list_notes, role="link")
        self._doing = Name(role="muted")
        self._bar = QProgressBar(maximum=1000, textVisible=False)
        self._bar.setFixedWidth(16 * GAP)
        self.cancel = button("Cancel", self._stop, "Stop all running jobs (Esc).", "link")
        self._job = panel(row(self._doing, self._bar, self.cancel))
        self.setSizeGripEnabled(False)
        self.setContentsMargins(GAP, 0, GAP, 0)
        parts = self.summary, self.skipped, self.note, self.details, None, self._job
        self.addWidget(panel(row(*parts)), 1)
        self._clock = QTimer(self, interval=100)
        self._clock.timeout.connect(self._watch)
        self._clock.start()
        bench.document.changed.connect(self._describe)
        bench.notes.posted.connect(self.show_notes)
        self._describe()
        self._watch()

    def _describe(self) -> None:
        collection = self._bench.study.collection
        self.summary.setText(collection.summary() if len(collection) else "No study is open")
        self.skipped.setVisible(bool(collection.skipped))
        self.show_notes([])

    def show_notes(self, notes: list[str]) -> None:
        self._notes = [in_window_words(note, note) for note in notes]
        self.note.setText(next(iter(self._notes), ""))
        self.details.setVisible(len(notes) > 1)

    def _running(self) -> str:
        return listed([job.title for job in self._bench.tasks.shown], 3)

    def ask_to_stop(self) -> None:
        if (jobs := self._running()) and dialogs.ask(self, f"Stop this work? {jobs}", "Stop"):
            self._stop()

    def _stop(self) -> None:
        if jobs := self._running():
            self._bench.tasks.stop()
            self.show_notes([f"Stopped: {jobs}."])

    def _list_notes(self) -> None:
        dialogs.show_text(self, "What was done", self._notes)

    def list_skipped(self) -> None:
        lines = [f"{entry.id}: {entry.cause}" for entry in self._bench.study.collection.skipped]
        dialogs.show_text(self, "Skipped files", lines or ["No file was skipped."])

    def _watch(self) -> None:
        jobs = [job for job in self._bench.tasks.shown if job.started]
        self._job.setVisible(bool(jobs))
        if jobs:
            others = f" (+{len(jobs) - 1})" if len(jobs) > 1 else ""
            text = "Stopping…" if jobs[0].stop.is_set() else jobs[0].text + others
            if text != self._doing.text():
                self._doing.setText(text)
            self._bar.setValue(round(1000 * jobs[0].fraction))
