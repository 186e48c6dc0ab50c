"""Running work on threads, with progress and cancellation, so that the caller never blocks."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar

from .errors import Cancelled, ShapescopeError
from .progress import Progress, stop_thread_on

T = TypeVar("T")
_log = logging.getLogger("shapescope")

# Each lane is one thread, so a long build never delays a query or a thumbnail.
LANES = (
    "work",
    "files",
    "analysis",
    "charts",
    "query",
    "trials",
    "sizes",
    "plan curve",
    "robustness",
    "turntable",
    "scene",
    "frames",
    "duplicates",
    "duplicate frames",
    "held",
    "pieces",
    "piece frames",
    "pictures",
    "play",
    "reading ahead",
)


@dataclass(eq=False)
class Job:
    slot: str
    title: str
    lane: str
    stop: threading.Event = field(default_factory=threading.Event)
    fraction: float = 0.0
    text: str = ""
    started: float | None = None


class JobRunner:
    """Call it from one thread only. `post` must hand a callback over to that thread.

    A new job cancels the earlier one in its slot, whose callbacks are then never called.
    """

    def __init__(self, post: Callable[[Callable[[], None]], None]) -> None:
        self._post = post
        self._lanes = {lane: ThreadPoolExecutor(1, f"shapescope-{lane}") for lane in LANES}
        self._closed = False
        self.jobs: list[Job] = []

    def submit(
        self,
        slot: str,
        work: Callable[[Progress], T],
        done: Callable[[T], Any],
        failed: Callable[[Exception], Any],
        *,
        title: str = "",
        lane: str = "work",
    ) -> None:
        if self._closed:
            return
        self.cancel(slot)
        job = Job(slot, title, lane, text=title)
        self.jobs.append(job)

        def listen(fraction: float, text: str) -> None:
            job.fraction, job.text = fraction, text

        def finish(callback: Callable[[Any], Any] | None, outcome: object) -> None:
            self.jobs.remove(job)
            if callback and not job.stop.is_set():
                callback(outcome)

        def run() -> None:
            job.started = time.monotonic()
            progress = Progress(listen, job.stop, title)
            stop_thread_on(job.stop)
            ending: tuple[Callable[[Any], Any] | None, object]
            try:
                progress.check()
                ending = done, work(progress)
            except Cancelled:
                ending = None, None
            except Exception as error:
                # A user's mistake needs no traceback, but its cause may help all the same.
                level = logging.INFO if isinstance(error, ShapescopeError) else logging.ERROR
                _log.log(level, "The job '%s' failed.", title or slot, exc_info=error)
                ending = failed, error
            self._post(lambda: finish(*ending))

        self._lanes[lane].submit(run)

    def deliver(self, progress: Progress, callback: Callable[[], Any]) -> None:
        """From a job: run `callback` on the caller's thread, unless the job is cancelled first."""
        self._post(lambda: None if progress.stop.is_set() else callback())

    def running(self, slot: str) -> bool:
        return any(job.slot == slot and not job.stop.is_set() for job in self.jobs)

    def cancel(self, slot: str | None = None) -> None:
        """Stop the job in `slot`, or all jobs."""
        for job in self.jobs:
            if slot in (None, job.slot):
                job.stop.set()

    def close(self) -> None:
        """Cancel everything, and wait for the threads to end."""
        self._closed = True
        self.cancel()
        for lane in self._lanes.values():
            lane.shutdown()
