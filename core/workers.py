"""Spreading work on items over threads, processes or a Dask cluster.

Threads begin at once, so that a small job waits for nothing. They queue for the interpreter lock,
so a job that proves long starts processes, and each takes a thread's place once it is ready.
"""

import logging
import os
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence, Sized
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from statistics import median
from time import perf_counter
from typing import Any, Generic, NamedTuple, TypeVar

from threadpoolctl import threadpool_limits

from .errors import ShapescopeError, import_extra
from .parallel import allowed_workers, threads
from .processes import WorkerProcess
from .progress import Progress, check_thread

T = TypeVar("T")
R = TypeVar("R")
_log = logging.getLogger("shapescope")

LONG_SECONDS = 2.0  # of work ahead; a process takes about one to start, and gains little on less
_MANY_STEPS = 500  # so many are long without being timed
_TIMED_STEPS = 5  # besides each thread's first, which loads code
_CHUNK_SECONDS = 0.15  # longer chunks cost fewer messages, but end more unevenly
_BUSY_PARENT = 4  # with more workers, this process has enough to do with their results
_CONNECT_SECONDS = 3
_WORKER_SECONDS = 20


class _Done(NamedTuple):
    """The `results` of a chunk of items, and the `seconds` that one took."""

    results: list[Any]
    seconds: float


def _run_chunk(step: Callable[[T], R], chunk: Sequence[T]) -> _Done:
    start = perf_counter()
    results = []
    for item in chunk:
        check_thread()
        results.append(step(item))
    return _Done(results, (perf_counter() - start) / len(chunk))


@dataclass(frozen=True)
class Workers:
    """So many workers: on this computer, or those of a Dask `client`."""

    count: int
    client: Any = None

    @classmethod
    def local(cls, jobs: int | None = None) -> "Workers":
        return cls(jobs or allowed_workers())

    def run(
        self,
        step: Callable[[T], R],
        items: Iterable[T],
        progress: Progress,
        *,
        is_portable: bool = True,
        grace: float = 0,
    ) -> Generator[tuple[T, R], None, None]:
        """Yield each item with its `step`, as they finish. Few are under way at once.

        A step that `is_portable` gives the same in another process, to which it is sent once. After
        a cancel or an error, steps that are under way have `grace` seconds to give their results.
        """
        with threads(self.count, "work", progress) as pool:
            job = _Job(self, step, items, pool, is_portable=is_portable)
            try:
                while job.fill():
                    progress.check()
                    finished = job.finished()
                    if finished and not grace:
                        job.fill()  # the workers go on while the caller takes these
                    yield from finished
            except (Exception, KeyboardInterrupt):
                yield from job.last_results(grace)
                raise
            finally:
                job.end()


class _Job(Generic[T, R]):
    """Hands out the items in chunks. What fails in a process is done again by a thread."""

    def __init__(
        self,
        workers: Workers,
        step: Callable[[T], R],
        items: Iterable[T],
        pool: Executor,
        *,
        is_portable: bool,
    ) -> None:
        self._count, self._step = workers.count, step
        self._waiting = iter(items)
        self._left = len(items) if isinstance(items, Sized) and is_portable else 0
        self._may_spawn = self._count > 1 and not workers.client
        self._processes: list[WorkerProcess] = []
        self._running: dict[Future[_Done], tuple[list[T], WorkerProcess | None]] = {}
        self._timed = 0
        self._seconds: deque[float] = deque(maxlen=32)
        self._pool: Executor = pool
        self._shared: Any = step
        if client := workers.client:
            self._pool = client.get_executor(pure=False)
            [self._shared] = client.scatter([step], broadcast=True, hash=False)

    def fill(self) -> bool:
        """Give every worker a chunk, and the next too. Return whether any work is under way."""
        if self._may_spawn and self._is_long():
            self._spawn()
        ready = [process for process in self._processes if process.has_started]
        room: Counter[WorkerProcess | None] = Counter(dict.fromkeys(ready, 2))
        room[None] = self._count - len(ready) if ready else 2 * self._count
        room.subtract(process for _, process in self._running.values())
        for process in room.elements():
            if not (chunk := list(islice(self._waiting, self._chunk_size()))):
                break
            self._left -= len(chunk)
            self._hand_out(chunk, process)
        return bool(self._running)

    def finished(self) -> list[tuple[T, R]]:
        """Wait a moment, and return the results that have come. A failure comes after those."""
        done = wait(self._running, 0.05, FIRST_COMPLETED).done
        found: list[tuple[T, R]] = []
        for call in [call for call in done if not call.exception()] or done:
            chunk, process = self._running.pop(call)
            if process and (error := call.exception()):
                self._give_up(process, error)
                self._hand_out(chunk, None)
                continue
            results, seconds = call.result()
            found += zip(chunk, results)
            self._timed += 1
            if self._timed > self._count:
                self._seconds.append(seconds)
        return found

    def last_results(self, grace: float) -> Iterator[tuple[T, R]]:
        begun = [call for call in self._running if not call.cancel()] if grace else []
        for call in wait(begun, grace).done:
            if not call.exception():
                yield from zip(self._running[call][0], call.result().results)

    def end(self) -> None:
        for process in self._processes:
            process.kill()

    def _is_long(self) -> bool:
        if len(self._seconds) < _TIMED_STEPS:
            return self._left >= _MANY_STEPS
        return self._left * median(self._seconds) / self._count > LONG_SECONDS

    def _chunk_size(self) -> int:
        if not self._seconds:
            return 1
        fitting = _CHUNK_SECONDS / max(median(self._seconds), 1e-4)
        return max(1, int(min(fitting, self._left / (4 * self._count))))

    def _spawn(self) -> None:
        import cloudpickle

        self._may_spawn = False
        try:
            pickled = cloudpickle.dumps(partial(_run_chunk, self._step))
            for _ in range(self._count if self._count > _BUSY_PARENT else self._count - 1):
                self._processes.append(WorkerProcess(pickled))
        except Exception:  # as on a system without semaphores, or in a daemonic process
            _log.info("Worker processes cannot start, so threads do the work.", exc_info=True)

    def _hand_out(self, chunk: list[T], process: WorkerProcess | None) -> None:
        if process:
            try:
                self._running[process.submit(chunk)] = chunk, process
                return
            except Exception as error:
                self._give_up(process, error)
        self._running[self._pool.submit(_run_chunk, self._shared, chunk)] = chunk, None

    def _give_up(self, process: WorkerProcess, error: BaseException) -> None:
        if process in self._processes:
            _log.info("A worker process failed, so a thread takes its place.", exc_info=error)
            self._processes.remove(process)
            process.kill()


@contextmanager
def workers(jobs: int | None, scheduler: str | None, progress: Progress) -> Iterator[Workers]:
    """Yield the workers of the Dask `scheduler`, or else `jobs` local ones."""
    if not scheduler:
        yield Workers.local(jobs)
        return
    distributed = import_extra("distributed", extra="cluster", purpose="A scheduler")
    try:
        client = progress.wait_for(
            lambda: distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
        )
    except (OSError, ValueError) as error:
        message = f"The Dask scheduler at {scheduler} cannot be reached"
        raise ShapescopeError(f"{message}; check the address and that it runs.") from error
    with client:
        try:
            progress.wait_for(client.wait_for_workers, 1, _WORKER_SECONDS)
            client.run(_one_blas_thread, os.getpid())
        except TimeoutError as error:
            message = f"The scheduler at {scheduler} has no workers; start some."
            raise ShapescopeError(message) from error
        except ImportError as error:
            raise ShapescopeError("The Dask workers lack Shapescope; install it there.") from error
        yield Workers(sum(client.nthreads().values()), client)


def _one_blas_thread(client_process: int) -> None:
    if os.getpid() != client_process:  # a cluster of threads must not slow its own client for good
        threadpool_limits(1)
