"""The one object through which algorithms report progress and learn of cancellation."""

import threading
from collections.abc import Callable, Collection, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import TypeVar

from .errors import Cancelled

T = TypeVar("T")
_thread = threading.local()


def stop_thread_on(*stops: threading.Event) -> None:
    """Name the events that cancel what the calling thread does from now on."""
    _thread.stops = stops


def check_thread() -> None:
    """Raise `Cancelled` if this thread's work is. It serves a long wait that has no `Progress`."""
    if any(stop.is_set() for stop in getattr(_thread, "stops", ())):
        raise Cancelled


@dataclass(frozen=True)
class Progress:
    """Follows long work, and cancels it once the event `stop` is set.

    It calls `listener` with a fraction and a `text`, on the working thread. A part covers
    a `span` of the whole from `start` on.
    """

    listener: Callable[[float, str], None] | None = None
    stop: threading.Event = field(default_factory=threading.Event)
    text: str = ""
    start: float = 0.0
    span: float = 1.0

    def check(self) -> None:
        if self.stop.is_set():
            raise Cancelled

    def report(self, fraction: float, detail: str = "") -> None:
        self.check()
        if self.listener:
            self.listener(self.start + fraction * self.span, f"{self.text} {detail}".strip())

    def part(self, start: float, end: float, text: str = "") -> "Progress":
        """Return the progress of the step from fraction `start` to `end` of this work."""
        offset, span = self.start + start * self.span, (end - start) * self.span
        part = replace(self, text=text or self.text, start=offset, span=span)
        part.report(0)
        return part

    def counting(self, results: Generator[T, None, None], total: int) -> Iterator[T]:
        """Yield the `results`, and report how many of the `total` have come."""
        with closing(results):
            for done, result in enumerate(results, 1):
                yield result
                self.report(done / total, f"{done:,}/{total:,}")

    def quiet(self) -> "Progress":
        """Return a progress that reports nothing, but can still be cancelled."""
        return replace(self, listener=None)

    def wait_for(self, function: Callable[..., T], *arguments: object) -> T:
        """Return the result of an uninterruptible call. If cancelled, leave it to finish unused."""
        helper = ThreadPoolExecutor(1, "shapescope-call")
        call = helper.submit(function, *arguments)
        try:
            while not wait([call], timeout=0.05).done:
                self.check()
        finally:
            helper.shutdown(wait=call.done())
        return call.result()

    def over(self, items: Collection[T]) -> Iterator[T]:
        for done, item in enumerate(items):
            self.report(done / len(items))
            yield item

    def split(self, items: Collection[T], text: str = "") -> Iterator[tuple[T, "Progress"]]:
        """Yield each item with an equal share of the work, and a count after any `text`."""
        count = len(items)
        for done, item in enumerate(items):
            label = f"{text} {done + 1}/{count}" if text else ""
            yield item, self.part(done / count, (done + 1) / count, label)


SILENT = Progress()
