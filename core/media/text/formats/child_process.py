"""Calling a function in a child process whose time and memory are capped.

A parser in C can be neither interrupted nor kept from taking all memory, but a process can be
killed. `multiprocessing` would either fork, or run the user's script again.
"""

import atexit
import faulthandler
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, TypeVar

import psutil

from ....errors import ItemError
from ....parallel import worker_count
from ....processes import end_with
from ....progress import check_thread

T = TypeVar("T")
_CHILD_BYTES = 2**31  # each may take all of its memory, so no more run than the free memory holds
_POLL_SECONDS = 0.05
_KEPT_BYTES = 2**29  # a child that has grown larger is not used again
_PATIENCE = 10  # times its processor time, after which a child that only waits ends itself
_START = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve()"


class Limits(NamedTuple):
    """The `seconds` are processor time, so that a busy machine refuses nothing more."""

    seconds: float
    memory: int


class OverLimit(ItemError):
    """A call took too much time or memory, or crashed."""


class _Child:
    def __init__(self) -> None:
        # Apart from the terminal, so that Ctrl+C is not mistaken for a crash.
        self._popen = subprocess.Popen(
            [sys.executable, "-c", _START, str(os.getpid()), *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._process: psutil.Process | None = None
        self._replies: SimpleQueue[Any] = SimpleQueue()
        threading.Thread(target=self._listen, name="document-reader", daemon=True).start()

    def _listen(self) -> None:
        """Queue each reply, and None at the end. On Windows, a pipe has no timeout of its own."""
        assert self._popen.stdout
        with suppress(Exception), self._popen.stdout as replies:
            while True:
                self._replies.put(pickle.load(replies))
        self._replies.put(None)

    def _reply(self, check: Callable[[], None] = lambda: None) -> Any:
        while True:
            with suppress(Empty):
                return self._replies.get(timeout=_POLL_SECONDS)
            check_thread()
            with suppress(psutil.NoSuchProcess):
                check()

    def call(self, function: Callable[..., Any], arguments: tuple[Any, ...], limits: Limits) -> Any:
        """Return the function's result, or the error that it raised."""
        if not self._process:
            # On Windows, what was started may be only a launcher, so the child gives its own id.
            if (child_id := self._reply()) is None:
                raise OSError("the process that reads documents did not start; reinstall the app")
            self._process = psutil.Process(child_id)
        process = self._process
        deadline = sum(process.cpu_times()[:2]) + limits.seconds

        def check_limits() -> None:
            if process.memory_info().rss > limits.memory:
                raise OverLimit(f"it needs over {limits.memory / 2**30:.2g} GiB of memory to read")
            if sum(process.cpu_times()[:2]) > deadline:
                raise OverLimit(f"it takes over {limits.seconds:.0f} seconds to read")

        assert self._popen.stdin
        with suppress(OSError):  # the child has ended, as its reply will show
            pickle.dump((function, arguments, limits.seconds), self._popen.stdin)
            self._popen.stdin.flush()
        if (reply := self._reply(check_limits)) is None or isinstance(reply, MemoryError):
            raise OverLimit("it made the reader crash or run out of memory")
        return reply

    def is_reusable(self) -> bool:
        with suppress(psutil.Error):
            if self._process and self._popen.poll() is None:
                # A killed child cannot be reaped until its last thread has ended.
                alive = self._process.status() != psutil.STATUS_ZOMBIE
                return alive and self._process.memory_info().rss < _KEPT_BYTES
        return False

    def end(self) -> None:
        self._popen.kill()
        self._popen.wait()
        assert self._popen.stdin
        with suppress(OSError):
            self._popen.stdin.close()


class _Pool:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._idle: list[_Child] = []
        self._free = threading.Semaphore(max(2, worker_count(_CHILD_BYTES)))

    def call(self, function: Callable[..., T], *arguments: object, limits: Limits) -> T:
        """Return `function(*arguments)`, which must not be None, or raise `OverLimit`.

        Any thread may call this. It raises `Cancelled` as soon as that thread's work is cancelled.
        """
        check_thread()
        while not self._free.acquire(timeout=_POLL_SECONDS):
            check_thread()
        child = None
        try:
            child = self._idle_child() or _Child()
            reply = child.call(function, arguments, limits)
            if child.is_reusable():
                self._idle.append(child)
                child = None
        finally:
            if child:
                child.end()
            self._free.release()
        if isinstance(reply, Exception):
            raise reply
        return reply

    def _idle_child(self) -> _Child | None:
        with suppress(IndexError):
            while not (child := self._idle.pop()).is_reusable():
                child.end()
            return child
        return None

    def close(self) -> None:
        while child := self._idle_child():
            child.end()


_pool = _Pool()
call_capped = _pool.call
atexit.register(_pool.close)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_pool.reset)  # a user's forks must not share our pipes


def serve() -> None:
    """Answer the parent's calls for as long as it lives. This is all that a child does."""
    end_with(int(sys.argv[1]))
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not get among the replies
    reply: object = os.getpid()
    while True:
        pickle.dump(reply, replies)
        replies.flush()
        reply = _answer(*pickle.load(sys.stdin.buffer))


def _answer(function: Callable[..., object], arguments: tuple[Any, ...], seconds: float) -> object:
    # Unlike a thread of ours, this timer works while a parser holds the interpreter lock.
    faulthandler.dump_traceback_later(_PATIENCE * seconds, exit=True)
    try:
        return function(*arguments)
    except Exception as error:
        return error
    finally:
        faulthandler.cancel_dump_traceback_later()
