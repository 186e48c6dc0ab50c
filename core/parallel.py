"""Spreading work over the cores."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from .progress import Progress, stop_thread_on

T = TypeVar("T")
R = TypeVar("R")
_MAX_THREADS = 4  # each step holds a few matrices of its own


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@lru_cache(1)
def _libraries(modules: int) -> ThreadpoolController:
    """Find the BLAS libraries. This slow search is redone only when the `modules` change."""
    return ThreadpoolController()


class _Limit:
    """BLAS has one global thread limit, so overlapping jobs get the lowest that any asks for."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._requests: list[int] = []
        self._original = ExitStack()

    @contextmanager
    def at_most(self, count: int) -> Iterator[None]:
        self._change(lambda: self._requests.append(count))
        try:
            yield
        finally:
            self._change(lambda: self._requests.remove(count))

    def _change(self, edit: Callable[[], None]) -> None:
        with self._lock:
            self._original.close()
            edit()
            if self._requests:
                libraries = _libraries(len(sys.modules))
                self._original.enter_context(libraries.limit(limits=min(self._requests)))


blas_threads = _Limit().at_most


@contextmanager
def threads(count: int, name: str, progress: Progress) -> Iterator[ThreadPoolExecutor]:
    """Yield a thread pool, and limit BLAS to one thread while it is in use."""
    left = threading.Event()  # as by Ctrl+C, which only the main thread hears
    pool = ThreadPoolExecutor(count, f"shapescope-{name}", stop_thread_on, (progress.stop, left))
    with blas_threads(1):
        try:
            yield pool
        except BaseException:
            left.set()
            raise
        finally:
            pool.shutdown(wait=not progress.stop.is_set(), cancel_futures=True)


def spread(step: Callable[[T], R], items: Iterable[T], progress: Progress) -> list[R]:
    """Return `step` of each item, on no more threads than BLAS may use, which `--jobs` sets."""
    libraries = _libraries(len(sys.modules)).info()
    allowed = min((library["num_threads"] for library in libraries), default=cores())
    with threads(min(allowed, _MAX_THREADS), "step", progress) as pool:
        calls = [pool.submit(step, item) for item in items]
        return [call.result() for call in progress.over(calls)]
