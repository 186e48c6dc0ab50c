"""Analyses that were already computed, found by content, parameters and seed."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

import numpy as np

T = TypeVar("T")


def rows_key(rows: np.ndarray) -> bytes:
    return hashlib.sha256(np.ascontiguousarray(rows).data).digest()


class Memo(Generic[T]):
    """An LRU cache with explicit keys. It holds up to `size` in all, and always the latest two.

    Another process gets it empty.
    """

    def __init__(self, size: int, size_of: Callable[[T], int] = lambda value: 1) -> None:
        self._size, self._size_of = size, size_of
        self._room = size
        self._lock = threading.Lock()
        self._values: OrderedDict[Hashable, T] = OrderedDict()

    def __reduce__(self) -> tuple[Any, ...]:
        return Memo, (self._size, self._size_of)

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._lock:
            if key in self._values:
                self._values.move_to_end(key)
                return self._values[key]
        value = compute()
        with self._lock:
            if key not in self._values:
                self._values[key] = value
                self._room -= self._size_of(value)
            while self._room < 0 and len(self._values) > 2:
                self._room += self._size_of(self._values.popitem(last=False)[1])
        return value

    def peek(self, key: Hashable) -> T | None:
        return self._values.get(key)
