"""Compiled kernels. numba is imported at the first call, which some commands never make."""

import threading
from collections.abc import Callable
from typing import Any

_LOADING = threading.RLock()


class _Kernel:
    """It stands in for numba's dispatcher, also towards the kernels that call this one."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        self._function, self._options = function, options
        self._compiled: Any = None

    def _dispatcher(self) -> Any:
        with _LOADING:
            if self._compiled is None:
                from numba import njit

                self._compiled = njit(nogil=True, cache=True, **self._options)(self._function)
        return self._compiled

    def __call__(self, *arguments: object) -> Any:
        return (self._compiled or self._dispatcher())(*arguments)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._dispatcher(), name)


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """`numba.njit` with these `options`, cached on disk and free of the interpreter lock."""
    return lambda function: _Kernel(function, options)
