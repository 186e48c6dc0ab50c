"""The job runner, joined to Qt's event loop."""

from collections import deque
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from shapescope.core.errors import explain
from shapescope.core.jobs import Job, JobRunner
from shapescope.core.progress import Progress
from shapescope.core.wording import with_option

_FIELDS = {
    "id_column": "“Id column”",
    "ignore_labels": "“Ignore labels”",
    "fill": "“Empty cells”",
    "decimal": "“Decimal mark”",
    "sheet": "“Sheet or array”",
    "encoding": "“Encoding”",
    "roles": "“Its role”",
    "as_features": "give “All plain numbers” the role Feature for that",
    "no_labels": "Study › Labels › None",
    "folder_labels": "Study › Labels › From Folders",
    "name_labels": "Study › Labels › From Starts of Names",
    "text_column": "give it the role Text",
    "ready": "Export Data › Ready to index",
    "for_items": "Export Data › Index of like texts",
    "plugin": "Run the File, in Extract",
    "prompts": "Descriptors and Networks",
    "device": "Edit › Build Settings",
    "service": "Edit › Embedding Services",
}


def in_window_words(text: str, about: object) -> str:
    return with_option(text, about, _FIELDS)


class Tasks(QObject):
    """`work` runs on a worker thread, and every other callback on the GUI thread."""

    failed = Signal(str)
    stopped = Signal()
    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._inbox: deque[Callable[[], None]] = deque()
        self._turn = QTimer(self, singleShot=True, interval=0)
        self._turn.timeout.connect(self._call_next)
        self._posted.connect(self._receive, Qt.ConnectionType.QueuedConnection)
        self._unasked: set[str] = set()
        self._runner = JobRunner(self._posted.emit)
        self.deliver = self._runner.deliver
        self.running = self._runner.running
        self.close = self._runner.close

    def cancel(self, *slots: str) -> None:
        for slot in slots:
            self._runner.cancel(slot)

    def report(self, cause: str) -> None:
        """Show an error in the banner."""
        self.failed.emit(cause)

    def _receive(self, callback: Callable[[], None]) -> None:
        self._inbox.append(callback)
        self._turn.start()

    def _call_next(self) -> None:
        """One callback per turn of the event loop, so that many results cannot delay input."""
        if len(self._inbox) > 1:
            self._turn.start()
        self._inbox.popleft()()

    def run(
        self,
        slot: str,
        work: Callable[[Progress], Any],
        done: Callable[[Any], Any],
        failed: Callable[[str], Any] | None = None,
        *,
        lane: str,
        title: str = "",
        unasked: bool = False,
    ) -> None:
        """A job with a `title` shows in the job bar. Its error goes to `failed`, or the banner.

        An `unasked` job is one that the window starts by itself, to keep a view up to date.
        """

        def explained(error: Exception) -> None:
            (failed or self.report)(in_window_words(explain(error), error))

        if unasked:
            self._unasked.add(slot)
        else:
            self._unasked.discard(slot)
        self._runner.submit(slot, work, done, explained, title=title, lane=lane)

    @property
    def shown(self) -> list[Job]:
        return [job for job in self._runner.jobs if job.title]

    @property
    def asked_for(self) -> list[Job]:
        """The shown jobs that the user started, and that are not stopping already."""
        return [job for job in self.shown if not (job.stop.is_set() or job.slot in self._unasked)]

    @property
    def busy(self) -> bool:
        """Whether any job runs, apart from the turntable's endless frames."""
        return any(job.slot != "turntable" for job in self._runner.jobs)

    @property
    def busy_lanes(self) -> set[str]:
        return {job.lane for job in self._runner.jobs}

    def stop(self) -> None:
        """Cancel the jobs that the job bar shows."""
        self.cancel(*(job.slot for job in self.shown))
        self.stopped.emit()
