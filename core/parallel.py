"""Spreading the steps of array work over threads. Work on items is spread by `workers`."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from itertools import islice
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from .progress import Progress, stop_thread_on

T = TypeVar("T")
R = TypeVar("R")
_WORKER_BYTES = 2**29  # what a process, or a step with its matrices, needs at most as a rule
_thread = threading.local()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def worker_count(bytes_each: int = _WORKER_BYTES) -> int:
    """Return one worker for each core, or as many as the free memory holds."""
    import psutil

    return max(1, min(cores(), psutil.virtual_memory().available // bytes_each))


@lru_cache(1)
def _found(modules: int) -> ThreadpoolController:
    """Find the threaded libraries. This slow search is redone only when the `modules` change."""
    return ThreadpoolController()


def _libraries(*, per_thread: bool) -> ThreadpoolController:
    """Return those on OpenMP, as torch is, whose limit holds for one thread; or the others."""
    found = _found(len(sys.modules))
    paths = [
        each["filepath"]
        for each in found.info()
        if per_thread == ("openmp" in (each["user_api"], each.get("threading_layer")))
    ]
    return found.select(filepath=paths)


class _Limit:
    """BLAS has one global thread limit, so overlapping jobs get the lowest that any asks for."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._requests: list[int] = []
        self._restore: Callable[[], object] = lambda: None
        self._users = 1

    @contextmanager
    def at_most(self, count: int) -> Iterator[None]:
        self._change(lambda: self._requests.append(count))
        try:
            yield
        finally:
            self._change(lambda: self._requests.remove(count))

    def of_user(self) -> int:
        """Return the limit without ours, as an environment variable or a caller has set it."""
        with self._lock:
            return self._users if self._requests else self._present()

    def _present(self) -> int:
        libraries = _libraries(per_thread=False).info()
        return min((library["num_threads"] for library in libraries), default=cores())

    def _change(self, edit: Callable[[], None]) -> None:
        with self._lock:
            self._restore()
            self._users = self._present()
            edit()
            libraries = _libraries(per_thread=False)
            limiter = libraries.limit(limits=min(self._requests, default=None))
            self._restore = limiter.restore_original_limits if self._requests else lambda: None
            # threadpoolctl ignores all other threads until this one has left such a block.
            with libraries.limit():
                pass


_limit = _Limit()
blas_threads = _limit.at_most


@contextmanager
def at_most(jobs: int | None) -> Iterator[None]:
    """Keep the calling thread's work to so many cores, if a number is given."""
    former = getattr(_thread, "jobs", None)
    with ExitStack() as stack:
        if jobs:
            stack.enter_context(blas_threads(jobs))
            stack.enter_context(_libraries(per_thread=True).limit(limits=jobs))
            stack.callback(setattr, _thread, "jobs", former)
            _thread.jobs = jobs
        yield


@contextmanager
def threads(count: int, name: str, progress: Progress) -> Iterator[ThreadPoolExecutor]:
    """Yield a thread pool, and limit BLAS and torch to one thread each while it is in use."""
    left = threading.Event()  # as by Ctrl+C, which only the main thread hears

    def start() -> None:
        stop_thread_on(progress.stop, left)
        _thread.jobs = 1
        _libraries(per_thread=True).limit(limits=1)

    pool = ThreadPoolExecutor(count, f"shapescope-{name}", start)
    with blas_threads(1):
        try:
            yield pool
        except BaseException:
            left.set()
            raise
        finally:
            pool.shutdown(wait=not progress.stop.is_set(), cancel_futures=True)


def allowed_workers() -> int:
    """Return how many workers the calling thread may use: one, if it is a worker itself."""
    return getattr(_thread, "jobs", None) or worker_count()


def spread(step: Callable[[T], R], items: Iterable[T], progress: Progress) -> list[R]:
    """Return `step` of each item, from a thread for each core. A step spreads no further.

    The steps should release the interpreter lock, as numpy and the kernels do.
    """
    items = list(items)
    return list(spread_lazily(step, items, progress, ahead=len(items)))


def spread_lazily(
    step: Callable[[T], R], items: Iterable[T], progress: Progress, *, ahead: int = 2
) -> Iterator[R]:
    """Yield what `spread` returns. Each thread is at most so many steps `ahead` of the caller."""
    items = list(items)
    count = getattr(_thread, "jobs", None) if len(items) > 1 else 1
    count = count or min(_limit.of_user(), worker_count())
    if count == 1:
        yield from map(step, progress.over(items))
        return
    with threads(count, "step", progress) as pool:
        submitting = (pool.submit(step, item) for item in items)
        calls = deque(islice(submitting, ahead * count))
        for _ in progress.over(items):
            calls.extend(islice(submitting, 1))
            yield calls.popleft().result()
