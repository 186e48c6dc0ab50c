"""What the window tells the user: the banner on top, and the job bar below."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QMessageBox, QProgressBar, QSizePolicy, QStatusBar

from shapescope.core.jobs import Job
from shapescope.core.present.tokens import GAP
from shapescope.core.wording import listed

from ..model.tasks import in_window_words
from ..model.workbench import Workbench
from ..widgets import dialogs
from ..widgets.controls import Name, button, label, menu_text, panel, row, styled

NOTE_MILLISECONDS = 12_000  # long enough to read a line of the bar twice
_KEPT_NOTES = 200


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


def _titles(jobs: list[Job]) -> str:
    return listed([job.title for job in jobs], 3)


class JobBar(QStatusBar):
    """The collection, a standing notice and a passing note on the left; the job on the right."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self._notes: list[str] = []  # the newest first
        self._in_question: list[Job] = []
        self._act: Callable[[], Any] | None = None
        self.summary = label(role="muted")
        self.skipped = button("See the skipped files", self.list_skipped, role="link")
        self.notice = Name(role="")
        self.notice_link = button("", lambda: self._act and self._act(), role="link")
        self.note = Name(role="muted")
        self.note.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.note.setMinimumWidth(24 * GAP)  # it takes what the others leave, and at least this
        self.details = button("Notes…", self._list_notes, "Read this study's notes.", "link")
        self._doing = Name(role="muted")
        self._bar = QProgressBar(maximum=1000, textVisible=False)
        self._bar.setFixedWidth(16 * GAP)
        self.cancel = button("Cancel", self._stop, "Stop all running jobs.", "link")
        self._job = panel(row(self._doing, self._bar, self.cancel))
        self.setSizeGripEnabled(False)
        self.setContentsMargins(GAP, 0, GAP, 0)
        self.setFixedHeight(7 * GAP // 2)  # with or without links, so that nothing above it moves
        standing = self.summary, self.skipped, self.notice, self.notice_link
        self.addWidget(panel(row(*standing, self.details, (self.note, 1), self._job)), 1)
        self._passing = QTimer(self, singleShot=True)
        self._passing.timeout.connect(self.note.clear)
        self._clock = QTimer(self, interval=100)
        self._clock.timeout.connect(self._watch)
        self._clock.start()
        bench.document.replaced.connect(lambda: self._notes.clear())
        bench.document.changed.connect(self._describe)
        bench.notes.posted.connect(self.show_notes)
        self.set_notice("")
        self._describe()
        self._watch()

    def _describe(self) -> None:
        collection = self._bench.study.collection
        self.summary.setText(collection.summary() if len(collection) else "No study is open")
        self.skipped.setVisible(bool(collection.skipped))
        self.show_notes([])

    def set_notice(self, text: str, action: str = "", act: Callable[[], Any] | None = None) -> None:
        """Show one line until it is replaced, or cleared by "". The link `action` calls `act`."""
        self._act = act
        self.notice.setText(text)
        self.notice.setVisible(bool(text))
        self.notice_link.setText(menu_text(action))
        self.notice_link.setVisible(bool(text and action))

    def show_notes(self, notes: list[str]) -> None:
        """Show the first of them for a while. All stay behind the link."""
        new = [in_window_words(note, note) for note in notes]
        self._notes = list(dict.fromkeys([*new, *self._notes]))[: len(new) + _KEPT_NOTES]
        self.note.setText(next(iter(new), ""))
        self.details.setVisible(bool(self._notes))
        self._passing.start(NOTE_MILLISECONDS)

    def ask_to_stop(self) -> None:
        """Ask about the user's own jobs, for as long as one of them runs."""
        if jobs := self._bench.tasks.asked_for:
            self._in_question = jobs
            answer = dialogs.ask(self, f"Stop this work? {_titles(jobs)}", "Stop")
            if answer and self._is_question_open():
                self._stop()
            self._in_question = []

    def _is_question_open(self) -> bool:
        return any(job in self._in_question for job in self._bench.tasks.asked_for)

    def _stop(self) -> None:
        if jobs := self._bench.tasks.shown:
            self._bench.tasks.stop()
            self.show_notes([f"Stopped: {_titles(jobs)}."])

    def _list_notes(self) -> None:
        dialogs.show_text(self, "Notes, the newest first", self._notes)

    def list_skipped(self) -> None:
        lines = [f"{entry.id}: {entry.cause}" for entry in self._bench.study.collection.skipped]
        dialogs.show_text(self, "Skipped files", lines or ["No file was skipped."])

    def _watch(self) -> None:
        if self._in_question and not self._is_question_open():
            for question in self.findChildren(QMessageBox):
                question.reject()
        jobs = [job for job in self._bench.tasks.shown if job.started]
        self._job.setVisible(bool(jobs))
        if jobs:
            others = f" (+{len(jobs) - 1})" if len(jobs) > 1 else ""
            text = "Stopping…" if jobs[0].stop.is_set() else jobs[0].text + others
            if text != self._doing.text():
                self._doing.setText(text)
            self._bar.setValue(round(1000 * jobs[0].fraction))
