"""numba's cache of compiled kernels, shared between processes, and filled ahead by helpers.

One process compiles one kernel at a time. So the kernels of the first minute, which
`resources/kernels.txt` lists, are compiled by several helper processes: during the installation,
or else once one of them is found missing.
"""

import atexit
import os
import subprocess
import sys
from contextlib import suppress
from functools import cache
from importlib.resources import files
from multiprocessing import parent_process
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import psutil
from filelock import FileLock, Timeout
from numba import types
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys

from .parallel import worker_count
from .processes import end_with

_MOST_HELPERS = 6  # each compiles numba's own functions again, so more gain little
_is_helper = False


class _Cache(FunctionCache):
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self.name = f"{function.__module__}:{function.__name__}"
        self.lock = FileLock(Path(self.cache_path, f"{self.name.replace(':', '.')}.lock"))

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Unlike numba's own, this does not load the compiler, which takes 0.4 s."""
        rtsys.initialize(context)
        found = None
        with self._guard_against_spurious_io_errors():
            found = self._load_overload(signature, context)
        if found is None and not (_is_helper or parent_process()) and self.name in listed():
            start_helpers()
        return found


def add_cache(dispatcher: Any) -> None:
    """Cache the kernel on disk. Raise `RuntimeError` if numba finds no folder for that."""
    dispatcher._cache = kept = _Cache(dispatcher.py_func)
    compile_alone = dispatcher.compile

    def compile_in_turn(signature: Any) -> Any:
        # Two processes would do the work twice, and could save two signatures under one name.
        with global_compiler_lock, kept.lock:
            return compile_alone(signature)

    dispatcher.compile = compile_in_turn


@cache
def listed() -> dict[str, list[str]]:
    """Return the signatures of each kernel in the list, in the order of their first use."""
    signatures: dict[str, list[str]] = {}
    for line in files("shapescope.resources").joinpath("kernels.txt").read_text().splitlines():
        if not line.startswith("#"):
            name, signature = line.split(" ", 1)
            signatures.setdefault(name, []).append(signature)
    return signatures


@cache
def start_helpers() -> list[subprocess.Popen[bytes]]:
    """Start the processes that compile the list. They end with this one."""
    helpers = []
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-P", "-c", f"import {__name__} as m; m._help({os.getpid()})"]
    with suppress(OSError):
        for _ in range(min(worker_count(), _MOST_HELPERS)):
            helpers.append(subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet))
            atexit.register(helpers[-1].wait)
            atexit.register(helpers[-1].kill)
    return helpers


def compile_listed() -> None:
    """Compile all the kernels in the list, on all cores."""
    for helper in start_helpers():
        helper.wait()


def _help(parent: int) -> None:
    """Compile the listed kernels that no other process is compiling."""
    global _is_helper
    _is_helper = True
    end_with(parent)
    psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 19))
    for name, signatures in listed().items():
        kernel = resolve_name(name)
        with suppress(Timeout), kernel._cache.lock.acquire(timeout=0):
            for signature in signatures:
                kernel.compile(eval(signature, dict(vars(types))))
