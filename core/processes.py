"""A worker process. loky spawns it on every system, without running the user's script again."""

import gc
import os
import pickle
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

import psutil

_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",  # loky would replace a worker whose caches have grown
}
_function: Callable[..., Any]  # in a worker: what it runs


class WorkerProcess:
    """Runs one function, which it is sent once, as `pickled` bytes. It `has_started` by then."""

    def __init__(self, pickled: bytes) -> None:
        from loky import ProcessPoolExecutor

        self._executor = ProcessPoolExecutor(
            1, initializer=_start, initargs=(os.getpid(),), env=_ENVIRONMENT
        )
        self._adopted = self._executor.submit(_adopt, pickled)

    @property
    def has_started(self) -> bool:
        return bool(self._adopted.done())

    def submit(self, *arguments: object) -> Future[Any]:
        self._adopted.result()
        return self._executor.submit(_call, *arguments)

    def kill(self) -> None:
        self._executor.shutdown(kill_workers=True)


def _start(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl+C too, and ends this
    end_with(parent)


def _adopt(pickled: bytes) -> None:
    global _function
    _function = pickle.loads(pickled)
    gc.freeze()


def _call(*arguments: object) -> object:
    return _function(*arguments)


def end_with(parent: int) -> None:
    """End this process as soon as that one has ended, also if it was killed."""

    def watch() -> None:
        with suppress(psutil.Error):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.25)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
