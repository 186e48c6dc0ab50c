"""Compiled kernels. numba is imported at the first call, which some commands never make."""

import os
import stat
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

_LOADING = threading.RLock()


class _Kernel:
    """A lazy proxy for numba's dispatcher, which other kernels can call too."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        self._function, self._options = function, options
        self._compiled: Any = None

    def _dispatcher(self) -> Any:
        with _LOADING:
            if self._compiled is None:
                self._compiled = _compile(self._function, self._options)
        return self._compiled

    def __call__(self, *arguments: object) -> Any:
        return (self._compiled or self._dispatcher())(*arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return resolve_name, (f"{self._function.__module__}:{self._function.__name__}",)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._dispatcher(), name)


def _compile(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    """Compile with a cache beside the code, in the home folder or a temporary one, or with none."""
    import numba

    from .kernel_cache import add_cache

    dispatcher = numba.njit(nogil=True, **options)(function)
    try:
        add_cache(dispatcher)
    except RuntimeError:  # numba found no folder that it can write to
        with suppress(RuntimeError, OSError):
            numba.config.CACHE_DIR = str(_private_folder())
            add_cache(dispatcher)
    return dispatcher


def _private_folder() -> Path:
    """Return a temporary folder that only this user can write to, since a cache holds code."""
    if not hasattr(os, "getuid"):
        return Path(tempfile.gettempdir(), "shapescope-kernels")  # Windows has one for each user
    folder = Path(tempfile.gettempdir(), f"shapescope-kernels-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise PermissionError(f"{folder} is not private")
    return folder


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Return `numba.njit` with these `options`, cached on disk and releasing the GIL."""
    return lambda function: _Kernel(function, options)
