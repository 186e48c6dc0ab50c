"""Items as extractors take them, kept in memory for the next extractor that is tried."""

import threading
from collections.abc import Callable, Hashable
from copy import deepcopy
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ...media.medium import EncodedFile, Medium, Source

T = TypeVar("T")
ROOM = 1_500_000_000  # bytes, which hold about a thousand meshes; the rest are read every time


class PreparedItems:
    """The first items that fit its `room` stay, since every pass goes through all of them."""

    def __init__(self, room: int = ROOM) -> None:
        self._room = room
        self._kept: dict[Hashable, Any] = {}
        self._counted: set[int] = set()
        self._lock = threading.Lock()

    @property
    def is_full(self) -> bool:
        return self._room <= 0

    def get(self, medium: Medium, source: Source, how: Hashable, read: Callable[[], T]) -> T:
        """Return what `read` gives for the source as it is now, as a copy that may be changed."""
        stamp = medium.stamp(Path(str(source))) if isinstance(source, Path | EncodedFile) else "-"
        key = source, stamp, how
        if key in self._kept:
            return deepcopy(self._kept[key])
        found = read()
        with self._lock:
            if not stamp or self.is_full:
                return found
            self._room -= self._bytes(found)
            self._kept[key] = found
        return deepcopy(found)

    def _bytes(self, value: Any) -> int:
        """Return about how much memory it adds. An array that all items share counts once."""
        if isinstance(value, np.ndarray):
            is_new = id(value) not in self._counted
            self._counted.add(id(value))
            return value.nbytes if is_new else 0
        if isinstance(value, str):
            return 2 * len(value) + 500
        if hasattr(value, "getbands"):  # a Pillow image
            return int(4 * value.width * value.height)
        parts = value if isinstance(value, tuple) else getattr(value, "__dict__", {}).values()
        return sum(map(self._bytes, parts))
